package project

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func cpuTime(b *testing.B) (user, system time.Duration) {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano())
}

// standardRequest is a new project, nine rounds of which four write a file, and a zip.
func standardRequest(s *Store, name string) error {
	if err := s.Create(name); err != nil {
		return err
	}
	var d *Draft
	for round := range 9 {
		head, err := s.Sync(name)
		if err != nil {
			return err
		}
		if d, err = s.Draft(name, head, nil); err != nil {
			return err
		}
		if d.Files(); round%2 == 0 {
			continue
		}
		if _, err := d.Write(fmt.Sprint(round, ".html"), []byte(strings.Repeat(fmt.Sprintln("<p>", name, round), 50))); err != nil {
			return err
		}
		if _, err := s.Commit(d, leo, "Write a page", fmt.Sprint(round)); err != nil {
			return err
		}
	}
	_, err := d.Zip(name)
	return err
}

// BenchmarkStandardRequest runs 200 requests at once, and reports CPU time for each.
func BenchmarkStandardRequest(b *testing.B) {
	f, count := newStore(b), 0
	userBefore, systemBefore := cpuTime(b)
	for b.Loop() {
		var requests sync.WaitGroup
		for range 200 {
			count++
			name := fmt.Sprint("project-", count)
			requests.Go(func() {
				if err := standardRequest(f.Store, name); err != nil {
					b.Error(err)
				}
			})
		}
		requests.Wait()
	}
	user, system := cpuTime(b)
	b.ReportMetric((user-userBefore).Seconds()*1000/float64(count), "user-ms/request")
	b.ReportMetric((system-systemBefore).Seconds()*1000/float64(count), "system-ms/request")
}

// BenchmarkRoundWith5000Files starts a round in a cloned repository, lists the
// files, and commits one.
func BenchmarkRoundWith5000Files(b *testing.B) {
	upstream, all := b.TempDir(), files{}
	for i := range 5000 {
		all[fmt.Sprintf("pkg%d/part%d/file%d.go", i/250, i/25, i)] = strings.Repeat(fmt.Sprintln("// line of file", i), 50)
	}
	writeFiles(b, upstream, all)
	runGit(b, upstream, "init", "--quiet")
	runGit(b, upstream, "add", "--all")
	runGit(b, upstream, "commit", "--quiet", "-m", "Start")
	f := newStore(b)
	must(b, f.Clone(b.Context(), name, upstream))
	round := func() {
		d := f.draft(files{"pkg0/part0/file0.go": fmt.Sprintln("// round", f.keys)})
		if len(d.Files()) != len(all) || f.commit(d).Commit == "" {
			b.Fatal("the round did not land")
		}
	}
	round()
	b.Run("running", func(b *testing.B) {
		for b.Loop() {
			round()
		}
	})
	b.Run("after a restart", func(b *testing.B) {
		for b.Loop() {
			f.restart()
			round()
		}
	})
}

// BenchmarkCommit is the wait for one small commit, which is mostly the disk's.
func BenchmarkCommit(b *testing.B) {
	f := newProject(b, nil)
	for b.Loop() {
		f.land(files{"count": fmt.Sprint(f.keys)})
	}
}
