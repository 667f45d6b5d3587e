package main

import (
	"context"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"deskforce/office/toolkit"
)

// toolkitDirectory returns DESKFORCE_TOOLKIT, or else the toolkit's place in the data directory.
func toolkitDirectory(getenv func(string) string) (string, error) {
	if dir := getenv("DESKFORCE_TOOLKIT"); dir != "" {
		return typedPath(dir, getenv)
	}
	data, err := dataDirectory(getenv)
	return filepath.Join(data, "toolkit"), err
}

func installToolkit(ctx context.Context, getenv func(string) string, out io.Writer) error {
	dir, err := toolkitDirectory(getenv)
	if err != nil {
		return err
	}
	return toolkit.Install(ctx, dir, getenv, out)
}

// offerToolkit is the last step of setup. The office can do without a toolkit, so a failure does not stop it.
func (s *setup) offerToolkit(ctx context.Context) error {
	dir, err := toolkitDirectory(s.setting)
	if err != nil || runtime.GOOS != "linux" { // elsewhere there is no sandbox to use it in
		return err
	}
	s.say("\n4. Toolkit\nEmployees compute, draw charts and write documents with %s.", toolkit.Contents)
	if toolkit.Prefix(dir) != "" {
		s.say("  ✓ It is installed in %s.", dir)
		return nil
	}
	if _, err := toolkit.Installer(s.setting); err != nil {
		s.say("  ! For now they have only this machine's own programs, since %v.", err)
		return nil
	}
	for {
		answer, err := s.read(ctx, "Install it now? It downloads about 200 MB, and takes 1 GB. [Y/n] ", false)
		if err != nil {
			return err
		}
		switch strings.ToLower(answer) {
		case "n", "no":
			s.say("  \"deskforce toolkit\" installs it at any time.")
			return nil
		case "", "y", "yes":
			if err := toolkit.Install(ctx, dir, s.setting, s.out); err != nil {
				s.say("  ✗ %v", err)
			}
			return nil
		}
	}
}

func (d *doctor) checkToolkit() {
	if toolkit.Prefix(d.toolkit) == "" {
		d.print(optional, "Toolkit", "employees have only this machine's own programs: run deskforce toolkit to give them pandas, charts and document formats")
		return
	}
	d.print(fine, "Toolkit", d.toolkit+" has "+toolkit.Contents)
}
