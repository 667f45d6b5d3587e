package project

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var kills = flag.Int("kills", 30, "how often TestKilledAtRandom kills its writer")

// round is the whole project after round n. Each round edits, adds and deletes
// files, and swaps a file with a folder.
func round(n int) files {
	text := fmt.Sprintln(n)
	all := files{"count": text, "deep/er/count": text, fmt.Sprintf("only/%d/file", n): text}
	all[[]string{"swap", "swap/inner"}[n%2]] = text
	return all
}

// writeForEver is the other process of the tests below. It commits rounds,
// beginning with the last that it reported, and prints each number.
func writeForEver(t *testing.T, dir string) {
	f := &fixture{t: t, Store: NewStore(dir, func(string) string { return "" })}
	n, err := strconv.Atoi(os.Getenv("WRITER_FROM"))
	must(t, err)
	for ; ; n++ {
		changes := files{}
		for _, file := range f.draft(nil).Files() {
			changes[file.Path] = gone
		}
		d := f.draft(changes)
		for path, content := range round(n) {
			_, err := d.Write(path, []byte(content))
			must(t, err)
		}
		_, err := f.Commit(d, Deed{By: leo, Message: "Count", Key: fmt.Sprint("count-", n)})
		must(t, err)
		fmt.Println(n)
	}
}

// startWriter returns once the writer has landed round from and the next, with
// how long that one took.
func startWriter(t *testing.T, f *fixture, from int) (took time.Duration, kill func()) {
	cmd := exec.Command(os.Args[0], "-test.run=^TestKilledAtRandom$")
	cmd.Env = append(os.Environ(), "WRITER_DIR="+f.dir, fmt.Sprint("WRITER_FROM=", from))
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	kill = func() {
		_ = cmd.Process.Kill()
		expectError(t, cmd.Wait(), "killed")
	}
	said := bufio.NewReader(out)
	for n := from; n <= from+1; n++ {
		began := time.Now()
		if line, _ := said.ReadString('\n'); line != fmt.Sprintln(n) {
			kill()
			t.Fatalf("the writer said %q", line)
		}
		took = time.Since(began)
	}
	return took, kill
}

// expectWholeRounds checks that each round so far is one commit, and that
// nothing was taken for an edit by hand.
func expectWholeRounds(f *fixture) (last int) {
	f.t.Helper()
	f.sync()
	authors := strings.Fields(f.git("log", "--format=%an"))
	equal(f.t, strings.Join(authors, ""), strings.Repeat("Leo", len(authors)))
	f.expect(round(len(authors)))
	return len(authors)
}

func TestKilledAtRandom(t *testing.T) {
	if dir := os.Getenv("WRITER_DIR"); dir != "" { // this is the process to be killed
		writeForEver(t, dir)
	}
	t.Parallel()
	f := newProject(t, nil)
	random, last := rand.New(rand.NewPCG(1, 2)), 1
	for range *kills {
		took, kill := startWriter(t, f, last)
		time.Sleep(time.Duration(random.Float64() * 1.5 * float64(took))) // picks the moment of the crash
		kill()
		f.restart()
		last = expectWholeRounds(f)
	}
}

func TestBackupWhileAnotherProcessCommits(t *testing.T) {
	t.Parallel()
	f := newProject(t, nil)
	f.byHand(files{".env": "KEY=1"})
	_, kill := startWriter(t, f, 1)
	defer kill()
	for range 4 {
		restored := newStore(t)
		must(t, f.Backup(name, restored.Dir(name)))
		expectSound(t, restored.Dir(name))
		expectWholeRounds(restored)
		equal(t, readFile(t, restored.path(".env")), "KEY=1")
	}
	expectError(t, f.Backup(name, t.TempDir()), "name a new folder")
	expectError(t, f.Backup(name, filepath.Join(f.Dir(name), "copy")), "name a new folder")
}

func TestHandEditsAfterACrashAreKept(t *testing.T) {
	before := files{"merged": lines(9, nil), "clash": "old", "late": "old", "removed": "old", "doomed": "old"}
	f := newProject(t, before)
	from, index := f.sync(), readFile(t, f.path(".git/index"))
	to := f.land(files{"merged": lines(9, map[int]string{1: "leo"}), "clash": "leo", "late": "leo", "removed": "leo", "doomed": gone, "added": "leo"})

	// The branch had moved, but no file had, when the process died.
	f.byHand(before)
	f.byHand(files{"added": gone, ".git/index": index, ".git/index.lock": "", ".git/deskforce-journal": from + " " + to + " refs/heads/main\n"})
	f.byHand(files{"merged": lines(9, map[int]string{9: "pat"}), "clash": "pat", "removed": gone, "doomed": "pat", "new": "pat"})
	f.restart()
	f.expect(files{"merged": lines(9, map[int]string{1: "leo", 9: "pat"}), "clash": "pat", "late": "leo", "doomed": "pat", "added": "leo", "new": "pat"})
	equal(t, f.git("rev-parse", "HEAD^"), to)
}
