// Package sandbox runs a project's code where it can do no harm, in bubblewrap.
//
// A job sees the system's programs and libraries, the one interpreter that it needs, and a copy of the
// project. It has no network, no capabilities and none of the office's environment. All that it can write
// to is in memory, and the project reaches it through a pipe, so nothing is left to clean up however the
// office ends: the kernel kills the job with it.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Limits are what a job may use before it is stopped.
type Limits struct {
	Time      time.Duration
	Memory    int64 // resident bytes, over all its processes
	Processes int
	Output    int   // bytes printed
	Disk      int64 // bytes, in each of the project's copy, /tmp and /dev/shm
}

// A Job is one command to run.
type Job struct {
	Tool    Tool
	Command []string
	Env     []string                      // as NAME=value
	Dir     string                        // within the project
	Project func(archive io.Writer) error // writes the project's files in tar format; nil for none
	Cache   string                        // a folder to show at CacheDir
	// Trusted lets the job write to its Cache. It is never for a job that runs a project's code.
	Trusted bool
	Pipes   []*os.File // become descriptors 3 and up
	Limits  Limits
}

// A Result is how a job ended.
type Result struct {
	Exit    int
	Output  string // standard output and error, as they were mixed
	Stopped string // the limit that ended it, as in "it ran for more than 45s"; or ""
}

// A Sandbox runs jobs, a few at a time. It is safe for concurrent use.
type Sandbox struct {
	private []string
	slots   chan struct{}

	mu    sync.Mutex
	bwrap string // once it has been seen to work
	tools map[string]Tool
}

// New returns a sandbox that runs up to slots jobs at once. Jobs never see the private paths, the home
// directory or the working directory, even if one lies among the system's files. New does no I/O.
func New(slots int, private ...string) *Sandbox {
	return &Sandbox{private: private, slots: make(chan struct{}, slots), tools: map[string]Tool{}}
}

// Check returns nil if jobs can be run, and otherwise says why not and what to do about it.
func (s *Sandbox) Check() error {
	_, err := s.program()
	return err
}

// program finds bubblewrap and tries it. Only success is remembered, so that installing it needs no restart.
func (s *Sandbox) program() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bwrap != "" {
		return s.bwrap, nil
	}
	if runtime.GOOS != "linux" {
		return "", errors.New("there is no sandbox on this system: run the office on Linux, with bubblewrap installed")
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return "", errors.New("there is no sandbox: install bubblewrap (apt install bubblewrap)")
	}
	limits := Limits{Time: 30 * time.Second, Memory: 1 << 30, Processes: 16, Output: 1 << 16, Disk: 1 << 20}
	result, err := s.run(context.Background(), bwrap, Job{Command: []string{"tar", "--version"}, Limits: limits})
	if err == nil && result.Exit != 0 {
		err = errors.New(strings.TrimSpace(result.Output + result.Stopped))
	}
	if err != nil {
		return "", fmt.Errorf("%w; it takes bubblewrap 0.8 or later, sh, tar, and a system that allows user namespaces", err)
	}
	s.bwrap = bwrap
	return bwrap, nil
}

// Run waits for a free slot and runs a job. When it returns, every process of the job has been killed. An
// error means that the job did not start, or that ctx ended: it says nothing about the project.
func (s *Sandbox) Run(ctx context.Context, job Job) (Result, error) {
	bwrap, err := s.program()
	if err != nil {
		return Result{}, err
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
		return s.run(ctx, bwrap, job)
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

// A breach is a limit that a job went past.
type breach string

func (b breach) Error() string { return string(b) }

func (s *Sandbox) run(parent context.Context, bwrap string, job Job) (Result, error) {
	// The kernel ends the sandbox when the thread that started it ends, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	output := &boundedOutput{limit: job.Limits.Output, stop: stop}
	cmd := exec.CommandContext(ctx, bwrap, s.arguments(job)...)
	cmd.Env = []string{} // the job could read bubblewrap's own in /proc
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.WaitDelay = output, output, job.Pipes, 2*time.Second
	killAsGroup(cmd)
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Result{}, fmt.Errorf("the sandbox did not start: %w", err)
	}
	var helpers sync.WaitGroup
	var unsent error
	helpers.Go(func() { watch(ctx, cmd.Process.Pid, job.Limits, stop) })
	helpers.Go(func() {
		defer input.Close()
		if job.Project != nil {
			if unsent = job.Project(input); unsent != nil {
				stop(unsent) // before the pipe closes, or the job would start on part of the project
			}
		}
	})
	_ = cmd.Wait() // the exit code and the cause say all there is to say
	var stopped breach
	errors.As(context.Cause(ctx), &stopped)
	stop(nil)
	helpers.Wait()
	before, after, started := strings.Cut(output.text.String(), startMark+"\n")
	switch {
	case parent.Err() != nil:
		return Result{}, parent.Err()
	case unsent != nil && !errors.Is(unsent, syscall.EPIPE) && !errors.Is(unsent, os.ErrClosed):
		return Result{}, fmt.Errorf("the project could not be copied: %w", unsent)
	case !started:
		cause, _, _ := strings.Cut(strings.TrimSpace(before+string(stopped)), "\n")
		return Result{}, fmt.Errorf("the sandbox did not start (%s)", cause)
	}
	return Result{Exit: cmd.ProcessState.ExitCode(), Output: after, Stopped: string(stopped)}, nil
}

// A boundedOutput keeps what a job prints, and stops a job that prints too much.
type boundedOutput struct {
	text  bytes.Buffer
	limit int
	stop  context.CancelCauseFunc
}

func (o *boundedOutput) Write(p []byte) (int, error) {
	room := o.limit - o.text.Len()
	o.text.Write(p[:min(len(p), room)])
	if len(p) > room {
		o.stop(breach(fmt.Sprintf("it printed more than %d KiB", o.limit>>10)))
	}
	return len(p), nil
}
