package storage

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/office/work"
)

func addTask(r *work.Request) {
	id := len(r.Tasks) + 1
	r.Tasks = append(r.Tasks, &work.Task{ID: work.TaskID(id), Step: work.Step{Employee: work.EmployeeID(id), Files: []string{"a.md"}}})
	r.Rounds = append(r.Rounds, &work.Round{
		ID: work.RoundID(id), Task: work.TaskID(id), Commit: fmt.Sprint("commit ", id), Paths: []string{fmt.Sprint("attachments/", id)},
	})
}

func longRequest(t *testing.T, db *DB, tasks int) *work.Request {
	r := &work.Request{Project: "shop", Stage: work.Working}
	for range tasks {
		addTask(r)
	}
	mustWrite(t, db, func(tx *Tx) error { return cmp.Or(tx.AddRequest(r), tx.SaveProgress(r, time.Time{})) })
	return r
}

func change(db *DB, edit func(*work.Request), outcome error) error {
	return db.Write(func(tx *Tx) error {
		r, err := tx.Request(1)
		if err != nil {
			return err
		}
		edit(r)
		return cmp.Or(tx.SaveProgress(r, time.Time{}), outcome)
	})
}

func mustEqual(t *testing.T, db *DB, want *work.Request, when string) {
	t.Helper()
	got, err := db.Request(1)
	if err != nil {
		t.Fatal(err)
	}
	a, _ := doc{got}.encode()
	if b, _ := (doc{want}).encode(); !slices.Equal(a, b) {
		t.Fatalf("%s, it is\n%s\nwant\n%s", when, a, b)
	}
}

func TestALongRequestKeepsEachChangeThatIsCommittedAndNoOther(t *testing.T) {
	dir, random, undo := t.TempDir(), rand.New(rand.NewPCG(1, 2)), errors.New("undone")
	db := mustOpen(t, dir)
	defer func() { _ = db.Close() }()
	want := longRequest(t, db, 3)
	for step := range 400 {
		n := random.IntN(len(want.Tasks))
		edit := []func(*work.Request){
			addTask,
			func(r *work.Request) { r.Tasks[n].Undone = !r.Tasks[n].Undone },
			func(r *work.Request) { r.Tasks[n].Notes = append(slices.Clip(r.Tasks[n].Notes), "<note>") },
			func(r *work.Request) { r.Rounds[n].Summary = fmt.Sprintf("%03d", step) },
			func(r *work.Request) { r.Questions = append(r.Questions, &work.Question{ID: step, Round: 1}) },
			func(r *work.Request) { r.Remarks = slices.Repeat([]*work.Remark{{Text: "Yes"}}, 1+n*n%150) },
		}[random.IntN(6)]
		outcome := []error{nil, nil, undo}[random.IntN(3)]
		if err := change(db, edit, outcome); !errors.Is(err, outcome) {
			t.Fatal(err)
		}
		if outcome == nil {
			edit(want)
		}
		if step%50 == 49 {
			if err := db.Close(); err != nil {
				t.Fatal(err)
			}
			db = mustOpen(t, dir)
		}
		mustEqual(t, db, want, fmt.Sprint("after step ", step))
	}
}

func TestAReaderSeesAllPagesAsOfOneCommit(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	longRequest(t, db, 4*pageLength)
	written := make(chan error, 1)
	go func() {
		var err error
		for range 100 {
			err = errors.Join(err, change(db, func(r *work.Request) {
				for _, round := range r.Rounds {
					round.Replies++
				}
			}, nil))
		}
		written <- err
	}()
	for len(written) == 0 {
		r, err := db.Request(1)
		if err != nil || slices.ContainsFunc(r.Rounds, func(round *work.Round) bool { return round.Replies != r.Rounds[0].Replies }) {
			t.Errorf("it read parts of two commits, or failed: %v", err)
			break
		}
	}
	if err := <-written; err != nil {
		t.Fatal(err)
	}
}

func TestATransactionWritesOnlyThePageThatItChanges(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	longRequest(t, db, 5*pageLength)
	before, err := value[int](db.Queries, "SELECT max(rowid) FROM request_pages")
	if err := cmp.Or(err, change(db, func(r *work.Request) { r.Rounds[2*pageLength].Replies++ }, nil)); err != nil {
		t.Fatal(err)
	}
	if pages, err := values[int](db.Queries, "SELECT number FROM request_pages WHERE rowid > ?", before); err != nil || !slices.Equal(pages, []int{2}) {
		t.Errorf("it wrote pages %v: %v", pages, err)
	}
}

func TestQueriesReachEveryPage(t *testing.T) {
	db := mustOpen(t, t.TempDir())
	defer db.Close()
	const tasks = 3 * pageLength
	longRequest(t, db, tasks)
	if ids, err := db.ActiveWith([]work.EmployeeID{tasks - 1, tasks}); err != nil || len(ids) != 1 {
		t.Errorf("the last task's employee works on %v: %v", ids, err)
	}
	if files, err := db.AttachedInProject("shop"); err != nil || len(files) != tasks {
		t.Errorf("%d attached files: %v", len(files), err)
	}
	commits, err := db.CommitsInProject("shop", work.Sight{Public: true})
	if err != nil || len(commits) != tasks || !slices.IsSortedFunc(commits, func(a, b TaskCommit) int { return int(a.Task - b.Task) }) {
		t.Errorf("the commits are %v: %v", commits, err)
	}
}

func TestALongRequestOfTheFirstReleaseStaysWhole(t *testing.T) {
	want := &work.Request{}
	for range 3 * pageLength {
		addTask(want)
	}
	whole, _ := doc{want}.encode()
	db := openFromFirstRelease(t, oldRequest(strings.TrimSpace(string(whole))))
	mustEqual(t, db, want, "once opened")
	if err := change(db, addTask, nil); err != nil {
		t.Fatal(err)
	}
	addTask(want)
	mustEqual(t, db, want, "once changed")
}
