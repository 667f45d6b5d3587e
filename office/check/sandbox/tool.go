package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A Tool is an interpreter or other program, with the files that it needs to run in a sandbox. Those never
// include the folder that it was installed into, which may be somebody's home.
type Tool struct {
	commands map[string]string // real paths, by the name that a job uses
	paths    []string
	env      []string
}

const askPython = `import os, site, sys
print(os.path.realpath(sys.executable), sys.base_prefix, sep="\n")
print(os.pathsep.join(site.getsitepackages()) if sys.prefix != sys.base_prefix else "")`

// Python returns the python3 on the office's PATH, with the packages installed for it.
func (s *Sandbox) Python() (Tool, error) {
	return s.tool("Python 3", []string{"python3"}, func(program string) (Tool, bool) {
		lines := ask(program, "-I", "-c", askPython)
		if len(lines) != 3 {
			return Tool{}, false
		}
		real, prefix, packages := lines[0], lines[1], lines[2]
		return Tool{
			commands: map[string]string{"python3": real, "python": real},
			paths:    append(filepath.SplitList(packages), real, prefix+"/lib", prefix+"/lib64"),
			env:      []string{"PYTHONPATH=" + packages, "PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1"},
		}, true
	})
}

// Node returns the node on the office's PATH, with its npm.
func (s *Sandbox) Node() (Tool, error) {
	return s.tool("Node.js", []string{"node"}, func(program string) (Tool, bool) {
		lines := ask(program, "-p", "process.execPath")
		if len(lines) != 1 {
			return Tool{}, false
		}
		bin := filepath.Dir(lines[0])
		tool := Tool{commands: map[string]string{"node": lines[0]}, paths: []string{lines[0]}}
		libraries, _ := filepath.Glob(filepath.Join(filepath.Dir(bin), "lib", "lib*.so*")) // the pattern is sound
		if len(libraries) > 0 {
			tool.paths = append(tool.paths, filepath.Dir(libraries[0]))
		}
		for _, name := range []string{"npm", "npx"} {
			if real, err := filepath.EvalSymlinks(filepath.Join(bin, name)); err == nil && filepath.Base(real) == name+"-cli.js" {
				tool.commands[name] = real
				tool.paths = append(tool.paths, filepath.Dir(filepath.Dir(real)))
			}
		}
		return tool, true
	})
}

// Go returns the go on the office's PATH. Its module cache is left out, as it may hold private code.
func (s *Sandbox) Go() (Tool, error) {
	return s.tool("Go", []string{"go"}, func(program string) (Tool, bool) {
		lines := ask(program, "env", "GOROOT")
		if len(lines) != 1 {
			return Tool{}, false
		}
		return Tool{commands: map[string]string{"go": lines[0] + "/bin/go"}, paths: lines, env: []string{"GOROOT=" + lines[0]}}, true
	})
}

// Chromium returns the Chromium or Chrome on the office's PATH.
func (s *Sandbox) Chromium() (Tool, error) {
	return s.tool("Chromium", []string{"chromium", "chromium-browser", "google-chrome"}, func(program string) (Tool, bool) {
		real, err := filepath.EvalSymlinks(program)
		tool := Tool{commands: map[string]string{"chromium": real}, paths: []string{real, "/etc/chromium.d"}}
		if _, err := os.Stat(filepath.Join(filepath.Dir(real), "resources.pak")); err == nil {
			tool.paths[0] = filepath.Dir(real)
		}
		return tool, err == nil
	})
}

// tool returns the first program on PATH with one of the names that describe accepts. A version manager's
// shim may be there with no version behind it, so the search goes on past one that does not work.
func (s *Sandbox) tool(title string, names []string, describe func(program string) (Tool, bool)) (Tool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tool, ok := s.tools[title]; ok {
		return tool, nil
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range names {
			program, err := exec.LookPath(filepath.Join(dir, name))
			if err != nil || !filepath.IsAbs(dir) {
				continue
			}
			if tool, ok := describe(program); ok {
				s.tools[title] = tool
				return tool, nil
			}
		}
	}
	return Tool{}, fmt.Errorf("%s is not installed where the office runs: install it and put %s on the office's PATH", title, names[0])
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
