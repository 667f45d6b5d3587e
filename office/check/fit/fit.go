// Package fit finds the ways in which a project's files do not fit together.
//
// It works on [source.Facts] alone and reads no file. A finding costs the client a round of work, so each
// rule speaks only where the fault is plain: what a server, a build or a script may supply is let pass.
// The fewer tools a project uses, the stricter the check therefore is.
package fit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"deskforce/office/check/source"
	"deskforce/office/work"
)

// The kinds of finding.
const (
	MissingFile    = "missing-file"
	MissingName    = "missing-name"
	MissingAnchor  = "missing-anchor"
	UnstyledPage   = "unstyled-page"
	UnlinkedPage   = "unlinked-page"
	UnloadedScript = "unloaded-script"
	EarlyCall      = "early-call"
)

// A File is one of a project's files, with what it says if it was read.
type File struct {
	Path     string
	Language source.Language
	*source.Facts
}

// Findings returns what is wrong with the project, sorted by file and line.
func (p *Project) Findings() []work.Finding {
	c := checker{Project: p, uses: map[*File][]use{}}
	for _, f := range p.read {
		switch f.Language {
		case source.HTML, source.CSS, source.JavaScript, source.TypeScript, source.TSX:
			c.webRefs(f)
		case source.Markdown:
			c.markdownRefs(f)
		case source.Go:
			c.goImports(f)
		}
	}
	c.pages()
	c.scripts()
	c.python()
	slices.SortFunc(c.findings, func(a, b work.Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
	// A file is told of each fault once, where it first shows.
	told := map[[2]string]bool{}
	return slices.DeleteFunc(c.findings, func(f work.Finding) bool {
		key := [2]string{f.File, f.Message}
		again := told[key]
		told[key] = true
		return again
	})
}

type checker struct {
	*Project
	uses     map[*File][]use // by the file that is used
	lost     []string        // Python modules that were meant to be in the project
	findings []work.Finding
}

// A use is a reference that was followed to its target.
type use struct {
	by   *File
	kind source.RefKind
}

func (c *checker) report(kind string, f *File, line int, format string, args ...any) {
	c.findings = append(c.findings, work.Finding{Kind: kind, File: f.Path, Line: line, Message: fmt.Sprintf(format, args...)})
}

// missing reports a reference to a file that should be at the path wanted.
func (c *checker) missing(f *File, ref source.Ref, wanted string) {
	hint := ""
	for _, other := range c.named[strings.ToLower(path.Base(wanted))] {
		if other.Path != wanted && strings.EqualFold(other.Path, wanted) {
			hint = ", except in another letter case"
		}
	}
	target, _, _ := strings.Cut(ref.Target, "#")
	subject := fmt.Sprintf("The %s %s", ref.Kind, target)
	switch ref.Kind {
	case source.Link:
		subject = "The link's target " + target
	case source.Import:
		subject = "The imported module " + target
	}
	c.report(MissingFile, f, ref.Line, "%s is not in the project%s.", subject, hint)
}

// goImports checks the imports that lie within the file's own module.
func (c *checker) goImports(f *File) {
	mod := c.nearest(f.Path, "go.mod")
	if mod == nil || mod.Module == "" || slices.Contains(strings.Split(f.Path, "/"), "testdata") {
		return
	}
	for _, ref := range f.Refs {
		rest, own := strings.CutPrefix(ref.Target, mod.Module+"/")
		if !own {
			continue
		}
		wanted := path.Join(path.Dir(mod.Path), rest)
		required := slices.ContainsFunc(mod.Names, func(module string) bool {
			return len(module) > len(mod.Module) && strings.HasPrefix(ref.Target+"/", module+"/")
		})
		if !c.dirs[wanted] && !required && !c.generated(wanted) {
			c.missing(f, ref, wanted)
		}
	}
}
