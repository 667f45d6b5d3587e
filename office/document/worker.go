package document

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"syscall"
	"time"
)

const (
	workerFlag = "--be-the-document-reader"
	// startTime is allowed on top of a file's own time, since the first PDF has its engine compiled.
	startTime = 4 * time.Minute
	// cpuSeconds ends a worker whose office has died.
	cpuSeconds = 600

	sendLess = "; please send the part that matters"
)

// A job is what the office asks of a worker.
type job struct {
	Kind    Kind
	Content []byte
	Draw    []int // pages of a PDF to draw, in place of reading it

	Compiled string
	Memory   uint64
}

// A reply is what comes of a job.
type reply struct {
	Begun bool // the file's time starts now, and the real reply follows

	Document Document
	Text     []byte // the document's, deflated, so that a request's large files can all be remembered at once
	Pictures [][]byte
	Problem  Problem
}

func (r reply) err() error {
	if r.Problem == "" {
		return nil
	}
	return r.Problem
}

// document returns the document with its text.
func (r reply) document() (Document, error) {
	if r.Problem != "" {
		return r.Document, r.Problem
	}
	var text strings.Builder
	_, err := io.Copy(&text, flate.NewReader(bytes.NewReader(r.Text)))
	r.Document.Text = text.String()
	return r.Document, err
}

func deflate(text string) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.BestSpeed) // the level is valid, and a buffer takes anything
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Bytes()
}

// ask has a new worker do a job. An error says nothing about the file.
func (r *Reader) ask(parent context.Context, j job) (got reply, _ error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-parent.Done():
		return got, parent.Err()
	}
	j.Compiled, j.Memory = r.compiled, r.memory
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(j); err != nil {
		return got, err
	}
	self, err := os.Executable()
	if err != nil {
		return got, err
	}
	ctx, stop := context.WithTimeout(parent, startTime+r.time)
	defer stop()
	cmd := exec.CommandContext(ctx, self, workerFlag)
	cmd.Stdin, cmd.Env = &input, []string{}
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return got, fmt.Errorf("the document reader did not start: %w", err)
	}
	replies := gob.NewDecoder(output)
	err = replies.Decode(&got)
	late := time.AfterFunc(r.time, stop)
	if err == nil && got.Begun {
		got = reply{}
		err = replies.Decode(&got)
	}
	if !late.Stop() && err != nil {
		got = reply{Problem: Problem(fmt.Sprintf("it takes more than %v to read%s", r.time, sendLess))}
	} else if err != nil {
		got = reply{Problem: "it is damaged, or too complex to read; please save or export it again"}
	}
	stop()
	_ = cmd.Wait() // it has been killed, and its reply says all there is to say
	return got, parent.Err()
}

// Being in init, the worker is part of any program that has this package, tests included.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerFlag {
		work()
	}
}

// work does one job, and ends the process.
func work() {
	var j job
	if gob.NewDecoder(os.Stdin).Decode(&j) != nil {
		os.Exit(1)
	}
	_ = syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: cpuSeconds, Max: cpuSeconds}) // it fails only if the limit is lower already
	debug.SetMaxStack(64 << 20)
	// The encoder may be used from two goroutines, and the office takes a part of a reply for none.
	replies := gob.NewEncoder(os.Stdout)
	got, err := j.read(func() {
		_ = replies.Encode(reply{Begun: true})
		go func() {
			awaitMemory(j.Memory)
			_ = replies.Encode(reply{Problem: Problem(fmt.Sprintf("it takes more than %d MB of memory to read%s", j.Memory>>20, sendLess))})
			os.Exit(0)
		}()
	})
	if err != nil {
		got = reply{Problem: explain(err)}
	}
	got.Text, got.Document.Kind, got.Document.Text = deflate(bounded(got.Document.Text)), j.Kind, ""
	_ = replies.Encode(got)
	os.Exit(0)
}

// awaitMemory returns when the process holds more than limit.
func awaitMemory(limit uint64) {
	debug.SetMemoryLimit(int64(limit) * 3 / 4)
	used := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(used)
		if used[0].Value.Uint64() > limit {
			return
		}
	}
}
