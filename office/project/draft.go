package project

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"deskforce/git"
	"deskforce/office/work"
)

// A Draft is a commit with changes laid over it in memory. Several goroutines
// may read one, as long as none changes it.
type Draft struct {
	store      *Store
	name       string
	repo       *git.Repo // nil over the empty tree
	commit     git.Hash
	base, tree *git.Tree
	contents   map[git.Hash][]byte           // of the files written
	stored     map[git.Hash]*work.StoredFile // of those that are not held in memory
	lent       []string

	attributes struct {
		sync.Mutex
		rules *git.Attributes
		tree  *git.Tree // that they were read from
	}
}

// Draft returns the commit base with changes applied; of several to one path,
// the last counts. Base "" is the empty tree, for which the project need not exist.
func (s *Store) Draft(name, base string, changes []work.Change) (*Draft, error) {
	d := s.draftOver(name, nil, git.Hash{}, nil)
	if base != "" {
		err := s.with(name, func(repo *git.Repo) error {
			commit, err := git.ParseHash(base)
			if err != nil {
				return err
			}
			tree, err := repo.Tree(commit)
			d = s.draftOver(name, repo, commit, tree)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return d.Lay(changes)
}

// Lay puts changes over the draft's files, unchecked, and returns the draft.
func (d *Draft) Lay(changes []work.Change) (*Draft, error) {
	entries := make(map[string]git.Entry, len(changes))
	for _, c := range changes {
		path, err := CleanPath(c.Path)
		if err != nil {
			return nil, err
		}
		entries[path] = (git.Entry{})
		if !c.Deleted {
			entries[path] = d.take(path, c)
		}
	}
	d.tree = d.tree.With(entries)
	return d, nil
}

// Current returns the files of one of the office's own projects as they are in its
// folder, with the changes made by hand. It commits nothing.
func (s *Store) Current(name string) (d *Draft, err error) {
	err = s.persistently(name, func(repo *git.Repo) error {
		tree, contents, err := repo.Uncommitted()
		head, base := repo.Head()
		d = s.draftOver(name, repo, head, base)
		d.tree, d.contents = tree, contents
		return err
	})
	return d, err
}

// Base returns the commit that the draft is laid over, or "".
func (d *Draft) Base() string { return git.FormatHash(d.commit) }

// Fingerprint identifies how the draft differs from its base, and is "" if it does not.
func (d *Draft) Fingerprint() string {
	deltas := git.Compare(d.base, d.tree)
	if len(deltas) == 0 {
		return ""
	}
	return git.FormatHash(git.HashBlob(fmt.Append(nil, deltas)))
}

func (s *Store) draftOver(name string, repo *git.Repo, commit git.Hash, base *git.Tree) *Draft {
	return &Draft{store: s, name: name, repo: repo, commit: commit, base: base, tree: base, contents: map[git.Hash][]byte{}, stored: map[git.Hash]*work.StoredFile{}}
}

func treeAt(repo *git.Repo, commit string) (*git.Tree, error) {
	h, err := git.ParseHash(commit)
	if err != nil {
		return nil, err
	}
	return repo.Tree(h)
}

// hold keeps content, and returns its entry as the file at path.
func (d *Draft) hold(path string, content []byte) git.Entry {
	e := d.entry(path, git.HashBlob(content), len(content))
	d.contents[e.Hash] = content
	return e
}

// take is hold for a change, whose content may be stored elsewhere.
func (d *Draft) take(path string, c work.Change) git.Entry {
	if c.Stored == nil {
		return withMode(d.hold(path, c.Content), c.Mode)
	}
	h, _ := git.ParseHash(c.Stored.Hash)        // it is from work.HashOf
	d.stored[h] = cmp.Or(d.stored[h], c.Stored) // the original may outlast its copy
	return withMode(d.entry(path, h, c.Stored.Size), c.Mode)
}

func (d *Draft) entry(path string, h git.Hash, size int) git.Entry {
	e := git.Entry{Mode: git.Regular, Hash: h, Size: int64(size)}
	if d.base.At(path).Mode == git.Executable {
		e.Mode = git.Executable
	}
	return e
}

func (d *Draft) set(path string, e git.Entry) { d.tree = d.tree.With(map[string]git.Entry{path: e}) }

// blob returns bytes that the caller must not change.
func (d *Draft) blob(e git.Entry) ([]byte, error) {
	if content, ok := d.contents[e.Hash]; ok {
		return content, nil
	}
	if stored := d.stored[e.Hash]; stored != nil {
		// A copy of a committed file is no longer stored once it has been deleted, and the original is still read.
		if content, err := stored.Read(); err == nil || d.repo == nil {
			return content, err
		}
	}
	return d.repo.Blob(e.Hash)
}

// content is blob for callers whose errors the store does not explain.
func (d *Draft) content(e git.Entry) ([]byte, error) {
	content, err := d.blob(e)
	return content, d.store.explain(d.name, err)
}

// changesBetween lists the differences in files that a draft shows.
func changesBetween(old, new *git.Tree) []git.Delta {
	return slices.DeleteFunc(git.Compare(old, new), func(d git.Delta) bool {
		return d.Old.Exists() && !shown(d.Path, d.Old) || d.New.Exists() && !shown(d.Path, d.New)
	})
}

// Files lists the draft's files by path.
func (d *Draft) Files() []work.File {
	all := changesBetween(nil, d.tree)
	files := make([]work.File, len(all))
	for i, f := range all {
		files[i] = fileOf(f)
	}
	return files
}

// Changes lists, by path, how the draft differs from its commit.
func (d *Draft) Changes() []work.Change {
	var changes []work.Change
	for _, c := range git.Compare(d.base, d.tree) {
		change, held := work.Change{Path: c.Path, Deleted: !c.New.Exists(), Mode: newMode(c.Old, c.New)}, false
		if change.Content, held = d.contents[c.New.Hash]; !held {
			change.Stored = d.stored[c.New.Hash]
		}
		changes = append(changes, change)
	}
	return changes
}

// Read returns a file's content.
func (d *Draft) Read(path string) ([]byte, error) {
	_, e, err := d.file(path)
	if err != nil {
		return nil, err
	}
	if held, ok := d.contents[e.Hash]; ok {
		return bytes.Clone(held), nil
	}
	return d.content(e)
}

// file finds an existing file.
func (d *Draft) file(path string) (string, git.Entry, error) {
	path, err := CleanPath(path)
	if err != nil {
		return "", git.Entry{}, err
	}
	if e := d.tree.At(path); e.IsFile() {
		return path, e, nil
	}
	if err := clash(d.tree, path); err != nil {
		return "", git.Entry{}, err
	}
	return "", git.Entry{}, mistakef("There is no file %s. List the files to see what there is.", path)
}

// Write creates or replaces a file. An executable file stays executable.
func (d *Draft) Write(path string, content []byte) (work.Change, error) {
	if file, err := CleanPath(path); err == nil && d.ignores(file) {
		return work.Change{}, mistakef("%s is ignored by git here, so it would not be kept. Use another path, or change .gitignore first.", file)
	}
	return d.Force(path, content)
}

// Force is [Draft.Write] for a file that a person has chosen to add, whatever
// the ignore rules say.
func (d *Draft) Force(path string, content []byte) (work.Change, error) {
	path, err := CleanPath(path)
	if err != nil {
		return work.Change{}, err
	}
	if err := cmp.Or(d.checkPlace(path), d.checkCommittable(path)); err != nil {
		return work.Change{}, err
	}
	if err := d.checkSize(path, len(content)); err != nil {
		return work.Change{}, err
	}
	content = append([]byte{}, content...)
	change := work.Change{Path: path, Content: content, Mode: newMode(d.base.At(path), d.tree.At(path))}
	d.set(path, withMode(d.hold(path, content), change.Mode))
	return change, nil
}

// Delete removes a file.
func (d *Draft) Delete(path string) (work.Change, error) {
	path, _, err := d.file(path)
	if err != nil {
		return work.Change{}, err
	}
	d.set(path, git.Entry{})
	return work.Change{Path: path, Deleted: true}, nil
}

func (d *Draft) checkPlace(file string) error {
	for name := range strings.SplitSeq(file, "/") {
		if git.Spells(name, ".gitmodules") || git.Spells(name, "gitmod~1") {
			return mistakef("%s sets up submodules, which only a person can change. Leave it, and say what is needed.", file)
		}
	}
	return clash(d.tree, file)
}

func (d *Draft) ignores(file string) bool {
	return !d.tree.At(file).Exists() && !d.base.At(file).Exists() && git.NewIgnore(d.excludes, d.ruleFile).Match(file, false)
}

func (d *Draft) excludes() string {
	if d.repo == nil {
		return d.store.options.User().Excludes
	}
	return d.repo.Excludes()
}

func (d *Draft) checkSize(path string, size int) error {
	files, total := d.tree.Total()
	return checkRoom(path, size, d.tree.At(path), files, total)
}

// checkRoom says why a file cannot take the place of old in a project of that many files and bytes.
func checkRoom(path string, size int, old git.Entry, files int, total int64) error {
	switch growth := int64(size) - old.Size; {
	case size > MaxFileSize:
		return mistakef("%s would be over %d MB, the limit for one file. Make it smaller or split it.", path, MaxFileSize>>20)
	case growth > 0 && total+growth > MaxProjectSize:
		return mistakef("%s would take the project over its limit of %d MB. Delete files that are not needed first.", path, MaxProjectSize>>20)
	case !old.Exists() && files >= MaxFiles:
		return mistakef("%s would take the project over its limit of %d files. Delete files that are not needed first.", path, MaxFiles)
	}
	return nil
}

// clash says why tree cannot have a file at path, if it cannot.
func clash(tree *git.Tree, path string) error {
	var parent string
	for name := range strings.SplitSeq(path, "/") {
		here, e := parent+name, tree.At(name)
		switch {
		case !e.Exists():
			for other := range tree.Children() {
				if alike(name, other) {
					return mistakef("The project spells %s as %s. Use that spelling: many computers cannot tell them apart.", here, parent+other)
				}
			}
			return nil
		case e.Mode == git.Dir && here == path:
			return mistakef("%s is a folder. Name a file in it.", path)
		case e.Mode != git.Dir && !e.IsFile():
			return mistakef("%s is a symbolic link or a submodule, which only a person can use. Choose another path.", here)
		case e.IsFile() && here != path:
			return mistakef("%s is a file, so it cannot hold %s. Choose another path.", here, path)
		}
		parent, tree = here+"/", tree.Sub(name)
	}
	return nil
}
