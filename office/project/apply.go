package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"deskforce/git"
	"deskforce/office/work"
)

// symbolicLink is the mode that git gives a link.
const symbolicLink git.Mode = 0o120000

func modeOf(e git.Entry) work.FileMode {
	switch e.Mode {
	case git.Executable:
		return work.ExecutableFile
	case symbolicLink:
		return work.LinkFile
	}
	return work.PlainFile
}

// newMode returns the mode that a change needs in order to make old into new.
func newMode(old, new git.Entry) work.FileMode {
	if !new.Exists() || modeOf(old) == modeOf(new) {
		return work.KeepMode
	}
	return modeOf(new)
}

func withMode(e git.Entry, mode work.FileMode) git.Entry {
	switch mode {
	case work.PlainFile:
		e.Mode = git.Regular
	case work.ExecutableFile:
		e.Mode = git.Executable
	}
	return e
}

func fileOf(d git.Delta) work.File {
	return work.File{Path: d.Path, Size: d.New.Size, Hash: d.New.Hash.String(), Mode: modeOf(d.New)}
}

// Tracked lists, by path, what a command finds in its copy of the draft. Besides [Draft.Files], that is the
// links and the .env files meant for tests that the repository holds.
func (d *Draft) Tracked() []work.File {
	all := git.Compare(nil, d.tree)
	files := make([]work.File, 0, len(all))
	for _, f := range all {
		if (f.New.IsFile() || f.New.Mode == symbolicLink) && copied(f.Path) {
			files = append(files, fileOf(f))
		}
	}
	return files
}

// copied reports whether commands may see the file at a path. What they see, a model can read.
func copied(file string) bool {
	forTests := false
	for name := range strings.SplitSeq(file, "/") {
		forTests = forTests || namesTests(name)
		if !git.ValidName(name) || isSecret(name) && !forTests {
			return false
		}
	}
	return true
}

// namesTests reports whether a name says that it is for tests, as .env.test and testdata do.
func namesTests(name string) bool {
	for word := range strings.SplitSeq(strings.ToLower(name), ".") {
		switch strings.Trim(word, "_") {
		case "test", "tests", "testing", "testdata", "fixtures", "spec":
			return true
		}
	}
	return false
}

// Content returns one of [Draft.Tracked], in bytes that the caller must not change. A link's is its target.
func (d *Draft) Content(f work.File) ([]byte, error) { return d.checkedOut(f.Path, d.tree.At(f.Path)) }

// Ignores returns a test of paths against the draft's ignore rules, with the .gitignore files that read gives.
func (d *Draft) Ignores(read func(path string) string) func(path string, isDir bool) bool {
	return git.NewIgnore(d.excludes, read).Match
}

// Apply takes a command's changes into the draft, which keeps their content. It returns those that it took,
// and a sentence on each of the others. Leaving out ignored files is up to the caller.
func (d *Draft) Apply(changes []work.Change) (taken []work.Change, refused []string) {
	// Removals go first, since they may make room for the rest.
	for _, removals := range []bool{true, false} {
		b := batch{Draft: d, entries: map[string]git.Entry{}, spellings: map[string]string{}}
		b.files, b.size = d.tree.Total()
		for _, c := range changes {
			if c.Deleted != removals {
				continue
			}
			if err := b.add(c); err != nil {
				refused = append(refused, fmt.Sprintf("The change to %q is undone. %v", c.Path, err))
			} else {
				taken = append(taken, c)
			}
		}
		d.tree = d.tree.With(b.entries)
	}
	slices.SortFunc(taken, func(a, b work.Change) int { return strings.Compare(a.Path, b.Path) })
	return taken, refused
}

// A batch is changes that go into a draft together, since one at a time would copy a folder for each file.
type batch struct {
	*Draft
	entries   map[string]git.Entry
	spellings map[string]string // of its paths and their folders, by their folded form
	files     int
	size      int64
}

func (b *batch) add(c work.Change) error {
	clean, err := CleanPath(c.Path)
	if err != nil {
		return err
	}
	if clean != c.Path {
		return Mistake("Its name has a backslash, or starts or ends with a space. Use a plain name.")
	}
	if err := b.checkPlace(c.Path); err != nil {
		return err
	}
	if c.Deleted {
		b.entries[c.Path] = git.Entry{}
		return nil
	}
	if err := b.checkCommittable(c.Path); err != nil {
		return err
	}
	old := b.tree.At(c.Path)
	if err := checkRoom(c.Path, c.Size(), old, b.files, b.size); err != nil {
		return err
	}
	if !old.Exists() {
		if err := b.checkSpelling(c.Path); err != nil {
			return err
		}
		b.files++
	}
	b.size += int64(c.Size()) - old.Size
	b.entries[c.Path] = b.take(c.Path, c)
	return nil
}

// checkSpelling refuses a new path that some file systems would take for another in the batch.
func (b *batch) checkSpelling(file string) error {
	for ; file != "."; file = path.Dir(file) {
		folded := strings.ToLower(norm.NFC.String(file))
		if other, ok := b.spellings[folded]; ok && other != file {
			return mistakef("Many computers cannot tell %s from %s. Use one spelling.", file, other)
		}
		b.spellings[folded] = file
	}
	return nil
}
