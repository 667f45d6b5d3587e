// Package shell runs commands on a draft, in the sandbox, and says what they changed.
//
// A [Folder] is a copy of the draft on disk that is kept from one command to the next. Before a command, the
// files that differ from the draft are written; after it, those whose metadata changed are read back. So the
// draft alone is the truth: changes that the caller does not take into it are undone before the next
// command, and a folder that is lost in a crash is simply made again.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"strings"
	"time"

	"deskforce/office/sandbox"
	"deskforce/office/work"
)

// The limits of one command.
const (
	DefaultTime  = 2 * time.Minute
	MaxTime      = 15 * time.Minute
	MaxMemory    = 2 << 30
	MaxProcesses = 512
	MaxOutput    = 32 << 20
	MaxDisk      = 4 << 30

	// outputEnd is how much is kept of the output's start, and of its end.
	outputEnd = 6 << 10
)

// A Tree is a project at one moment: a commit or a draft.
type Tree interface {
	// Files and Read give the files that employees see.
	Files() []work.File
	Read(path string) ([]byte, error)
	// Tracked and Content give what a command finds: those files, and links and the like, sorted by path.
	Tracked() []work.File
	Content(work.File) ([]byte, error)
	// Ignores returns git's ignore rules, for which it calls read with the path of each .gitignore file.
	Ignores(read func(path string) string) func(path string, isDir bool) bool
}

// Packages gives a project its dependencies. The project's name is "" while it has none.
type Packages interface {
	// Provide returns what a command in folder needs in order to use, offline, what has been installed.
	Provide(ctx context.Context, project string, files Tree, folder string) (sandbox.Tool, error)
}

// A Runner makes folders to run commands in. It is safe for concurrent use.
type Runner struct {
	Sandbox  *sandbox.Sandbox
	Packages Packages // may be nil

	work     string
	builds   buildCaches
	programs programs
}

// New returns a runner that keeps its folders and caches under dir, which the sandbox must hold private.
// It does no I/O.
func New(dir string, box *sandbox.Sandbox) *Runner {
	return &Runner{
		Sandbox: box,
		work:    filepath.Join(dir, "work"),
		builds:  buildCaches{dir: filepath.Join(dir, "go-build"), maxCount: maxCaches, maxSize: maxCacheSize, users: map[string]int{}},
	}
}

// Sweep removes the folders that a crash left. It is for the start of the one process that uses the directory.
func (r *Runner) Sweep() error { return removeAll(r.work) }

// A Command is a line for the shell, which is bash where the machine has it.
type Command struct {
	Line string
	Time time.Duration // 0 for DefaultTime, and never more than MaxTime

	Dir         string            // where it starts, within the project
	Temporary   map[string]string // files to put in /tmp first, by name
	WholeOutput bool              // rather than its start and end

	// Take is given each file that was written as soon as it is read, and returns the change as the result is
	// to have it. Without it, the result's changes have no content.
	Take func(work.Change) (work.Change, error)
}

// Hold is a [Command.Take] that keeps the content in memory.
func Hold(c work.Change) (work.Change, error) { return c, nil }

// A Result is what came of a command.
type Result struct {
	Exit     int
	Output   string // valid UTF-8
	Stopped  string // the limit that ended it, as in "it ran for more than 2m0s"; or ""
	TimedOut bool   // that limit was the one on time
	Changes  []work.Change
	Left     []string // a sentence on each thing that it made or changed and that is not among the changes
}

// Failed reports whether the command was stopped, or ended with an error.
func (r Result) Failed() bool { return r.Exit != 0 || r.Stopped != "" }

// A Folder runs the commands of one round or one check, one at a time.
type Folder struct {
	runner  *Runner
	project string
	seed    maphash.Seed

	dir       string              // "" until a command needs it
	laid      map[string]laidFile // by path
	mentioned map[string]bool     // the paths that a result has said were left
	build     string              // the project's build cache, once it is in use
}

// Folder returns a folder for a project's commands. It takes no space until the first, and must be closed.
func (r *Runner) Folder(project string) *Folder {
	return &Folder{runner: r, project: project, seed: maphash.MakeSeed()}
}

// Close removes the folder from the disk.
func (f *Folder) Close() error {
	var err error
	if f.build != "" {
		err, f.build = f.runner.builds.release(f.build), ""
	}
	return errors.Join(err, f.clear())
}

// clear makes the next command start afresh.
func (f *Folder) clear() error {
	dir := f.dir
	f.dir, f.laid, f.mentioned = "", nil, nil
	if dir == "" {
		return nil
	}
	return removeAll(dir)
}

func (f *Folder) projectDir() string { return filepath.Join(f.dir, "project") }
func (f *Folder) tempDir() string    { return filepath.Join(f.dir, "tmp") }

func (f *Folder) create() error {
	if err := os.MkdirAll(f.runner.work, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(f.runner.work, "")
	if err != nil {
		return err
	}
	f.dir, f.laid, f.mentioned = dir, map[string]laidFile{}, map[string]bool{}
	return errors.Join(os.Mkdir(f.projectDir(), 0o755), os.Mkdir(f.tempDir(), 0o755))
}

// Run runs a command on the files of tree, which it does not change. An error means that the command did not
// start, that ctx ended, or that the machine's disk failed: it says nothing about the project.
func (f *Folder) Run(ctx context.Context, tree Tree, c Command) (Result, error) {
	if err := f.runner.Sandbox.Check(); err != nil {
		return Result{}, err
	}
	result, err := f.run(ctx, tree, c)
	if err != nil {
		return Result{}, errors.Join(err, f.clear())
	}
	return result, nil
}

func (f *Folder) run(ctx context.Context, tree Tree, c Command) (Result, error) {
	if err := f.lay(ctx, tree, c.Temporary); err != nil {
		return Result{}, fmt.Errorf("the project could not be copied: %w", err)
	}
	job, err := f.job(ctx, tree, c)
	if err != nil {
		return Result{}, err
	}
	began := time.Now()
	ended, err := f.runner.Sandbox.Run(ctx, job)
	if err != nil {
		return Result{}, err
	}
	output := strings.ToValidUTF8(strings.ReplaceAll(ended.Output, "\x00", ""), "\ufffd")
	result := Result{Exit: ended.Exit, Output: output, Stopped: ended.Stopped, TimedOut: ended.TimedOut}
	if ended.Full {
		result.Left = []string{"None of its changes is kept, and /tmp was emptied."}
		return result, f.clear()
	}
	result.Changes, result.Left, err = f.readBack(tree, began, c.Take)
	if errors.Is(err, errTooMuch) {
		result.Left = []string{fmt.Sprintf("None of its changes is kept, and /tmp was emptied: it wrote more than %d files or %d MB into the project.", maxChanged, maxChangedSize>>20)}
		return result, f.clear()
	}
	if err != nil {
		return Result{}, fmt.Errorf("the command's files could not be read: %w", err)
	}
	return result, nil
}

// launch hands a line to bash, which models write for, or else to sh.
const launch = `command -v bash >/dev/null && exec bash -c "$1" bash; exec sh -c "$1" sh`

func (f *Folder) job(ctx context.Context, tree Tree, c Command) (sandbox.Job, error) {
	tool := f.runner.interpreters()
	tool.Mounts = append(tool.Mounts, sandbox.Mount{Source: f.tempDir(), Target: "/tmp", Writable: true})
	if err := f.findBuildCache(); err != nil {
		return sandbox.Job{}, err
	}
	if f.build != "" {
		tool = tool.With(sandbox.Tool{Mounts: []sandbox.Mount{{Source: f.build, Target: "/go-build", Writable: true}}, Env: []string{"GOCACHE=/go-build"}})
	}
	if f.runner.Packages != nil {
		packages, err := f.runner.Packages.Provide(ctx, f.project, tree, f.projectDir())
		if err != nil {
			return sandbox.Job{}, err
		}
		tool = tool.With(packages)
	}
	job := sandbox.Job{Tool: tool, Command: []string{"sh", "-c", launch, "sh", c.Line}, Folder: f.projectDir(), Dir: c.Dir, Limits: limits(c.Time)}
	if !c.WholeOutput {
		job.Keep = outputEnd
	}
	return job, nil
}

func limits(asked time.Duration) sandbox.Limits {
	return sandbox.Limits{Time: min(cmp.Or(asked, DefaultTime), MaxTime), Memory: MaxMemory, Processes: MaxProcesses, Output: MaxOutput, Disk: MaxDisk}
}

// findBuildCache takes the project's cache into use, if the project has a name and Go files.
func (f *Folder) findBuildCache() (err error) {
	if f.build != "" || f.project == "" {
		return nil
	}
	for path := range f.laid {
		if strings.HasSuffix(path, ".go") {
			f.build, err = f.runner.builds.acquire(f.project)
			return err
		}
	}
	return nil
}
