package sandbox

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Tool is an interpreter or other program, with the files that it needs to run in a sandbox. Those never
// include the folder that it was installed into, which may be somebody's home.
type Tool struct {
	Commands map[string]string // real paths, by the name that a job uses
	Paths    []string          // shown where they are, read-only, if they exist
	Mounts   []Mount
	Bin      []string // folders that are searched for programs before any other
	Env      []string // as NAME=value
}

// A Mount shows a job one of the machine's folders, files or sockets.
type Mount struct {
	Source, Target string
	Writable       bool
}

// With returns both tools as one. Where they differ, other wins.
func (t Tool) With(other Tool) Tool {
	commands := map[string]string{}
	maps.Copy(commands, t.Commands)
	maps.Copy(commands, other.Commands)
	return Tool{
		Commands: commands,
		Paths:    slices.Concat(t.Paths, other.Paths),
		Mounts:   slices.Concat(t.Mounts, other.Mounts),
		Bin:      slices.Concat(other.Bin, t.Bin),
		Env:      slices.Concat(t.Env, other.Env),
	}
}

// Toolkit returns the prefix of the installed toolkit, or "".
func (s *Sandbox) Toolkit() string {
	if s.config.Toolkit == nil {
		return ""
	}
	return s.config.Toolkit()
}

const askPython = `import os, site, sys
print(os.path.realpath(sys.executable), sys.base_prefix, sep="\n")
print(os.pathsep.join(site.getsitepackages()) if sys.prefix != sys.base_prefix else "")`

// Python returns the toolkit's Python, with the rest of the toolkit. If there is none it returns the python3
// on the office's PATH, with the packages installed for it.
func (s *Sandbox) Python() (Tool, error) {
	env := []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "OPENBLAS_NUM_THREADS=1", "MPLBACKEND=Agg"}
	if prefix := s.Toolkit(); prefix != "" {
		// A conda environment works only at the path that it was installed to.
		return Tool{Paths: []string{prefix}, Bin: []string{prefix + "/bin"}, Env: env}, nil
	}
	return s.Find("Python 3", []string{"python3"}, func(program string) (Tool, bool) {
		lines := ask(program, "-I", "-c", askPython)
		if len(lines) != 3 {
			return Tool{}, false
		}
		real, prefix, packages := lines[0], lines[1], lines[2]
		return Tool{
			Commands: map[string]string{"python3": real, "python": real},
			Paths:    append(filepath.SplitList(packages), real, prefix+"/lib", prefix+"/lib64"),
			Env:      append(env, "PYTHONPATH="+packages),
		}, true
	})
}

// Node returns the node on the office's PATH, with its npm.
func (s *Sandbox) Node() (Tool, error) {
	return s.Find("Node.js", []string{"node"}, func(program string) (Tool, bool) {
		lines := ask(program, "-p", "process.execPath")
		if len(lines) != 1 {
			return Tool{}, false
		}
		bin := filepath.Dir(lines[0])
		tool := Tool{Commands: map[string]string{"node": lines[0]}, Paths: []string{lines[0]}}
		libraries, _ := filepath.Glob(filepath.Join(filepath.Dir(bin), "lib", "lib*.so*")) // the pattern is sound
		if len(libraries) > 0 {
			tool.Paths = append(tool.Paths, filepath.Dir(libraries[0]))
		}
		for _, name := range []string{"npm", "npx"} {
			if real, err := filepath.EvalSymlinks(filepath.Join(bin, name)); err == nil && filepath.Base(real) == name+"-cli.js" {
				tool.Commands[name] = real
				tool.Paths = append(tool.Paths, filepath.Dir(filepath.Dir(real)))
			}
		}
		return tool, true
	})
}

// Go returns the go on the office's PATH. Its module cache is left out, as it may hold private code.
func (s *Sandbox) Go() (Tool, error) {
	return s.Find("Go", []string{"go"}, func(program string) (Tool, bool) {
		lines := ask(program, "env", "GOROOT")
		if len(lines) != 1 {
			return Tool{}, false
		}
		commands := map[string]string{"go": lines[0] + "/bin/go", "gofmt": lines[0] + "/bin/gofmt"}
		return Tool{Commands: commands, Paths: lines, Env: []string{"GOROOT=" + lines[0]}}, true
	})
}

// Chromium returns the Chromium or Chrome on the office's PATH.
func (s *Sandbox) Chromium() (Tool, error) {
	return s.Find("Chromium", []string{"chromium", "chromium-browser", "google-chrome"}, func(program string) (Tool, bool) {
		real, err := filepath.EvalSymlinks(program)
		tool := Tool{Commands: map[string]string{"chromium": real}, Paths: []string{real, "/etc/chromium.d"}}
		if _, err := os.Stat(filepath.Join(filepath.Dir(real), "resources.pak")); err == nil {
			tool.Paths[0] = filepath.Dir(real)
		}
		return tool, err == nil
	})
}

// A search is the outcome of looking for a tool.
type search struct {
	tool  Tool
	found bool
	at    time.Time
}

// searchAgain is how long a tool is taken to be missing, so that installing it needs no restart.
const searchAgain = time.Minute

// Find returns the first program on the office's PATH that has one of the names, and that describe accepts.
// The answer is remembered under title.
func (s *Sandbox) Find(title string, names []string, describe func(program string) (Tool, bool)) (Tool, error) {
	s.searching.Lock()
	defer s.searching.Unlock()
	last := s.tools[title]
	if !last.found && time.Since(last.at) > searchAgain {
		last.tool, last.found = firstOnPath(names, describe)
		last.at = time.Now()
		s.tools[title] = last
	}
	if !last.found {
		return Tool{}, fmt.Errorf("%s is not installed where the office runs: install it and put %s on the office's PATH", title, names[0])
	}
	return last.tool, nil
}

// firstOnPath goes on past a program that does not work, since a version manager's shim may have no
// version behind it.
func firstOnPath(names []string, describe func(program string) (Tool, bool)) (Tool, bool) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range names {
			program, err := exec.LookPath(filepath.Join(dir, name))
			if err != nil || !filepath.IsAbs(dir) {
				continue
			}
			tool, ok := describe(program)
			if ok {
				return tool, true
			}
		}
	}
	return Tool{}, false
}

// ask runs a program outside the sandbox, away from any project, and returns the lines that it prints.
func ask(program string, args ...string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = "/", time.Second
	output, err := cmd.Output()
	if err != nil || len(output) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}
