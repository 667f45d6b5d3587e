package check

import (
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"deskforce/office/check/fit"
	"deskforce/office/check/source"
	"deskforce/office/work"
)

// factsKey identifies one reading of one content.
type factsKey struct {
	hash     string
	language source.Language
}

// Fit returns the ways in which the files of t do not fit together, sorted by file and line. It runs no
// project code, reads only the files that it has not seen before, and fails only if one cannot be read.
// Planned names files that were meant to be written, which tells a missing Python module from a library.
func (c *Checker) Fit(t Tree, planned ...string) ([]work.Finding, error) {
	files := t.Files()
	key := maphash.String(c.seed, strings.Join(planned, "\n"))
	for _, f := range files {
		key += maphash.Comparable(c.seed, f)
	}
	findings, ok := c.findings.Get(key)
	if !ok {
		project, err := c.index(t, files)
		if err != nil {
			return nil, err
		}
		project.Planned = planned
		findings = project.Findings()
		c.findings.Put(key, findings)
	}
	return slices.Clone(findings), nil
}

// index parses what is not in the cache, on every core. The tree is read from one goroutine only.
func (c *Checker) index(t Tree, list []work.File) (*fit.Project, error) {
	files := make([]fit.File, len(list))
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range list {
		file := &files[i]
		file.Path, file.Language = f.Path, source.LanguageOf(f.Path)
		if file.Language == source.Unread || f.Size > source.MaxSize || fit.Foreign(f.Path) {
			continue
		}
		key, cached := factsKey{f.Hash, file.Language}, false
		file.Facts, cached = c.facts.Get(key)
		if cached {
			continue
		}
		content, err := t.Read(f.Path)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", f.Path, err)
		}
		parsers.Go(func() (err error) {
			defer func() { // a file that trips a parser must not bring the office down at every start
				if cause := recover(); cause != nil {
					err = fmt.Errorf("parse %s: %v", f.Path, cause)
				}
			}()
			file.Facts = source.Parse(key.language, content)
			c.facts.Put(key, file.Facts)
			return nil
		})
	}
	err := parsers.Wait()
	slices.SortFunc(files, func(a, b fit.File) int { return strings.Compare(a.Path, b.Path) })
	return fit.NewProject(files), err
}

// Fresh returns the findings of after that before did not have. Lines are ignored, since any edit
// moves them, but a second finding just like an old one is new.
func Fresh(before, after []work.Finding) []work.Finding {
	known := make(map[work.Finding]int, len(before))
	for _, f := range before {
		known[essence(f)]++
	}
	var fresh []work.Finding
	for _, f := range after {
		known[essence(f)]--
		if known[essence(f)] < 0 {
			fresh = append(fresh, f)
		}
	}
	return fresh
}

func essence(f work.Finding) work.Finding {
	f.Line = 0
	return f
}
