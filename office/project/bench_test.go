package project

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// measureCPU returns a function that reports the CPU time since, for each of count units.
func measureCPU(b *testing.B, unit string) func(count int) {
	var before, after syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	return func(count int) {
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
		b.ReportMetric(float64(after.Utime.Nano()-before.Utime.Nano())/1e6/float64(count), "user-ms/"+unit)
		b.ReportMetric(float64(after.Stime.Nano()-before.Stime.Nano())/1e6/float64(count), "system-ms/"+unit)
	}
}

// standardRequest is a new project, nine rounds of which four write a file, and a zip.
func standardRequest(s *Store, name string) error {
	if err := s.Create(name); err != nil {
		return err
	}
	var d *Draft
	for round := range 9 {
		head, err := s.Head(name, "")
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
		if _, err := s.Commit(d, Deed{By: leo, Message: "Write a page", Key: fmt.Sprint(round)}); err != nil {
			return err
		}
	}
	return d.Zip(io.Discard, name)
}

// BenchmarkStandardRequest runs 200 requests at once, and reports CPU time for each.
func BenchmarkStandardRequest(b *testing.B) {
	f, count := newStore(b), 0
	report := measureCPU(b, "request")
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
	report(count)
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
	f.begin(BranchPrefix + "1")
	round := func() {
		d := f.draft(files{"pkg0/part0/file0.go": fmt.Sprintln("// round", f.keys)})
		if len(d.Files()) != len(all) || f.commit(d).Commit == "" {
			b.Fatal("the round did not land")
		}
	}
	round()
	b.Run("running", func(b *testing.B) {
		report := measureCPU(b, "op")
		for b.Loop() {
			round()
		}
		report(b.N)
	})
	b.Run("after a restart", func(b *testing.B) {
		report := measureCPU(b, "op")
		for b.Loop() {
			f.restart()
			round()
		}
		report(b.N)
	})
}

// BenchmarkCommit is the wait for one small commit, which is mostly the disk's.
func BenchmarkCommit(b *testing.B) {
	f := newProject(b, nil)
	for b.Loop() {
		f.land(files{"count": fmt.Sprint(f.keys)})
	}
}
