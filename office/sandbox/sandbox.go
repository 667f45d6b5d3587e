// Package sandbox runs a project's code where it can do no harm, in bubblewrap.
//
// A job sees the system's programs and libraries, its [Tool], and the one folder that it works in. It has no
// network, no capabilities and none of the office's environment. However the office ends, the kernel kills
// the job with it.
package sandbox

import (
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
	Disk      int64 // bytes in all the machine's folders that it can write to; and in each that is in memory, up to 512 MiB
}

// A Job is one command to run.
type Job struct {
	Tool    Tool
	Command []string
	Env     []string                      // as NAME=value
	Folder  string                        // shown at ProjectDir, to be written to; "" for an empty one in memory
	Dir     string                        // within the folder
	Project func(archive io.Writer) error // writes the project's files in tar format; nil for none
	Pipes   []*os.File                    // become descriptors 3 and up
	Limits  Limits
	Keep    int // how many bytes to keep of each end of the output; 0 for all of it
}

// A Result is how a job ended.
type Result struct {
	Exit     int
	Output   string // standard output and error, as they were mixed
	Stopped  string // the limit that ended it, as in "it ran for more than 45s"; or ""
	TimedOut bool   // that limit was the one on time
	Full     bool   // that limit was the one on disk space
}

// Config says what jobs see of the machine, beyond its programs.
type Config struct {
	// Private paths are never seen, even if one lies among the system's files. The home directory and the
	// working directory always are private.
	Private []string
	// Toolkit returns the prefix of the installed toolkit, or "" while there is none. It may be nil.
	Toolkit func() string
}

// A Sandbox runs jobs. It is safe for concurrent use.
type Sandbox struct {
	config Config
	queue  *queue

	mu    sync.Mutex
	bwrap string // once it has been seen to work

	searching sync.Mutex
	tools     map[string]search
}

// New returns a sandbox. It does no I/O.
func New(config Config) *Sandbox {
	return &Sandbox{config: config, queue: newQueue(max(runtime.NumCPU(), 4), maxJobs, headStart), tools: map[string]search{}}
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
	result, err := s.run(context.Background(), bwrap, Job{Command: []string{"true"}, Limits: limits})
	if err == nil && result.Exit != 0 {
		err = errors.New(strings.TrimSpace(result.Output + result.Stopped))
	}
	if err != nil {
		return "", fmt.Errorf("%w. %s", err, remedy(err.Error()))
	}
	s.bwrap = bwrap
	return bwrap, nil
}

// remedy says what to do about bubblewrap's complaint.
func remedy(complaint string) string {
	if strings.Contains(complaint, "RTM_NEWADDR") || strings.Contains(complaint, "uid map") {
		return "On Ubuntu, AppArmor keeps bubblewrap from working. To allow it: sudo apt install apparmor-profiles && " +
			"sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && " +
			"sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict. " +
			"Failing that: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
	}
	return "It takes bubblewrap 0.8 or later, and a system that allows user namespaces"
}

// Run waits for its turn and runs a job. When it returns, every process of the job has been killed. An
// error means that the job did not start, or that ctx ended: it says nothing about the project.
func (s *Sandbox) Run(ctx context.Context, job Job) (Result, error) {
	bwrap, err := s.program()
	if err != nil {
		return Result{}, err
	}
	leave, err := s.queue.enter(ctx)
	if err != nil {
		return Result{}, err
	}
	defer leave()
	if err := job.clearMountPoints(); err != nil {
		return Result{}, fmt.Errorf("the sandbox did not start: %w", err)
	}
	return s.run(ctx, bwrap, job)
}

// A breach is a limit that a job went past.
type breach string

func (b breach) Error() string { return string(b) }

func overtime(limit time.Duration) breach {
	return breach(fmt.Sprintf("it ran for more than %v", limit))
}

func (s *Sandbox) run(parent context.Context, bwrap string, job Job) (Result, error) {
	// The kernel ends the sandbox when the thread that started it ends, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	output := &output{limit: job.Limits.Output, keep: job.Keep, stop: stop}
	disk := newDiskMeter(job)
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
	helpers.Go(func() { watch(ctx, cmd.Process.Pid, job.Limits, disk, stop) })
	helpers.Go(func() {
		defer input.Close()
		if job.Project != nil {
			unsent = job.Project(input)
			if unsent != nil {
				stop(unsent) // before the pipe closes, or the job would start on part of the project
			}
		}
	})
	_ = cmd.Wait() // the exit code and the cause say all there is to say
	var stopped breach
	errors.As(context.Cause(ctx), &stopped)
	stop(nil)
	helpers.Wait()
	if stopped == "" {
		stopped = disk.check()
	}
	switch {
	case parent.Err() != nil:
		return Result{}, parent.Err()
	case unsent != nil && !errors.Is(unsent, syscall.EPIPE) && !errors.Is(unsent, os.ErrClosed):
		return Result{}, fmt.Errorf("the project could not be copied: %w", unsent)
	case !output.started:
		cause, _, _ := strings.Cut(strings.TrimSpace(output.String()+string(stopped)), "\n")
		return Result{}, fmt.Errorf("the sandbox did not start (%s)", cause)
	}
	return Result{Exit: cmd.ProcessState.ExitCode(), Output: output.String(), Stopped: string(stopped), TimedOut: stopped == overtime(job.Limits.Time), Full: disk.full}, nil
}
