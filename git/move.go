package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	// The journal's first line is empty, or names a move in progress:
	// the commit that the files are from, the commit that they are going to,
	// and the branch; or the branch alone, if no file moves with it. A lock on the file keeps backups and moves apart.
	journalName = "deskforce-journal"
	indexLock   = "index.lock"
	lockWait    = 2 * time.Second // for real git to finish
)

// A move takes HEAD, the index and the work tree to another commit.
type move struct {
	to       head
	tree     *Tree
	deltas   []Delta         // files to update; none if they are in place already
	contents map[Hash][]byte // blobs that need not be read back
}

func (r *Repo) move(m move) error {
	if err := r.awaitLocks(locks(m.to.ref)...); err != nil {
		return err
	}
	if err := r.checkIdle(); err != nil {
		return err
	}
	from := r.head.commit
	if len(m.deltas) == 0 {
		from = m.to.commit
	}
	journal, err := r.openJournal(fmt.Sprintf("%s %s %s", from, m.to.commit, m.to.ref))
	if err != nil {
		return err
	}
	defer journal.Close()
	// After any other failure the journal stays, for the next Sync.
	err = r.carryOut(m)
	if err != nil && !errors.Is(err, ErrMoved) {
		return err
	}
	return errors.Join(err, clearJournal(journal))
}

func (r *Repo) carryOut(m move) error {
	index, err := r.encodeIndex(m.tree)
	if err != nil {
		return err
	}
	// The index is not flushed: Sync rebuilds one that a power loss has torn.
	if err := create(r.gitPath(indexLock), index, 0o666, false); err != nil {
		return movedIfLocked(err)
	}
	if err := r.moveHead(m.to); err != nil {
		return errors.Join(err, os.Remove(r.gitPath(indexLock)))
	}
	if err := r.checkout(m.deltas, m.contents); err != nil {
		return err
	}
	if err := r.newBatch().rename(r.gitPath(indexLock), r.gitPath("index")); err != nil {
		return err
	}
	r.head, r.tree, r.indexed = m.to, m.tree, true
	r.index = r.indexStamp()
	return nil
}

// moveHead replaces HEAD's branch, if neither changed since the last Sync.
func (r *Repo) moveHead(to head) error {
	if to == r.head {
		return r.checkUnmoved()
	}
	return r.replaceLocked(r.gitPath(to.ref), to.commit.String(), r.checkUnmoved)
}

// replaceLocked replaces a ref as git does, if check passes while its lock is held.
func (r *Repo) replaceLocked(path, content string, check func() error) error {
	b, lock := r.newBatch(), path+".lock"
	if err := b.mkdir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := create(lock, []byte(content+"\n"), 0o666, true); err != nil {
		return movedIfLocked(err)
	}
	if err := check(); err != nil {
		return errors.Join(err, os.Remove(lock))
	}
	if err := b.rename(lock, path); err != nil {
		return err
	}
	return b.flush()
}

func (r *Repo) checkUnmoved() error {
	now, err := r.readHead()
	if err == nil && (now != r.head || r.indexStamp() != r.index) {
		return ErrMoved
	}
	return err
}

// movedIfLocked explains a failure to take a lock: git holds it, or has just
// packed the refs and removed their folder.
func movedIfLocked(err error) error {
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return ErrMoved
	}
	return err
}

// locks are the lock files that a move to ref may hold.
func locks(ref string) []string { return []string{indexLock, "HEAD.lock", ref + ".lock"} }

// awaitLocks waits for real git to let go of lock files. Git offers nothing to
// wait on, so this polls.
func (r *Repo) awaitLocks(locks ...string) error {
	deadline := time.Now().Add(lockWait)
	for _, lock := range locks {
		for exists(r.gitPath(lock)) {
			if time.Now().After(deadline) {
				return fmt.Errorf("%w: .git/%s exists, and can be deleted if git is not running", ErrBusy, lock)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	return nil
}

// openJournal locks the journal, and has it name a move before it returns.
func (r *Repo) openJournal(line string) (*os.File, error) {
	journal, err := r.lockJournal()
	if err != nil {
		return nil, err
	}
	_, err = journal.WriteAt([]byte(line+"\n"), 0)
	if err == nil {
		err = journal.Sync()
	}
	if err != nil {
		return nil, errors.Join(err, journal.Close())
	}
	return journal, nil
}

// lockJournal opens the journal. Closing it releases the lock.
func (r *Repo) lockJournal() (*os.File, error) {
	f, err := os.OpenFile(r.gitPath(journalName), os.O_RDWR, 0)
	if absent(err) {
		err = create(r.gitPath(journalName), nil, 0o666, false)
		if err == nil || errors.Is(err, fs.ErrExist) {
			err = flushPath(r.gitDir)
		}
		if err != nil {
			return nil, damaged(r.gitDir, "journal", err)
		}
		f, err = os.OpenFile(r.gitPath(journalName), os.O_RDWR, 0)
	}
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// clearJournal overwrites rather than truncates, which keeps the disk block.
func clearJournal(journal *os.File) error {
	_, err := journal.WriteAt([]byte("\n"), 0)
	return err
}

// recover finishes a move that was interrupted after HEAD changed, and forgets
// one that was interrupted before. The index is left for Sync to rebuild.
func (r *Repo) recover() error {
	if raw, _ := readFile(r.gitPath(journalName)); len(raw) == 0 || raw[0] == '\n' {
		return nil
	}
	journal, err := r.lockJournal()
	if err != nil {
		return err
	}
	defer journal.Close()
	line, err := bufio.NewReader(journal).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch fields := strings.Fields(line); len(fields) {
	case 1:
		err = r.unlock(fields[0] + ".lock")
	case 3:
		err = r.resume(plumbing.NewHash(fields[0]), head{fields[2], plumbing.NewHash(fields[1])})
	default:
		err = nil
	}
	if err != nil {
		return err
	}
	return clearJournal(journal)
}

func (r *Repo) resume(from Hash, to head) error {
	now, err := r.readHead()
	if err != nil {
		return err
	}
	if now == to {
		if err := r.checkoutAgain(from, to.commit); err != nil {
			return err
		}
	}
	return r.unlock(locks(to.ref)...)
}

func (r *Repo) unlock(locks ...string) error {
	b := r.newBatch()
	for _, lock := range locks {
		if err := os.Remove(r.gitPath(lock)); err != nil && !absent(err) {
			return err
		}
		b.touch(r.gitPath(lock))
	}
	return b.flush()
}

func (r *Repo) checkoutAgain(from, to Hash) error {
	old, err := r.Tree(from)
	if err != nil {
		return err
	}
	tree, err := r.Tree(to)
	if err != nil {
		return err
	}
	return r.checkout(Compare(old, tree), nil)
}
