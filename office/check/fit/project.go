package fit

import (
	"iter"
	"path"
	"slices"
	"strings"

	"deskforce/office/check/source"
)

// A Project is an index of files and of what they say.
type Project struct {
	Planned []string // files that were meant to be written, as [work.Step.Names] gives them

	read      []*File // those with facts, by path
	files     map[string]*File
	dirs      map[string]bool
	dirNames  map[string]bool
	named     map[string][]*File // by last element, in lower case
	stems     map[string][]*File // by last element up to its first dot
	compiled  map[string]bool    // Python modules that are, or are built from, files in other languages
	mentioned map[string][]*File // who mentions each word
	ignored   []string           // last elements of the patterns in .gitignore files
	declared  map[string]bool    // dependencies, in lower case, with _ for -
	// tooled says that something other than a plain file server stands between the files and a browser.
	tooled bool
}

// NewProject indexes files, which must be sorted by path.
func NewProject(files []File) *Project {
	p := &Project{
		files: make(map[string]*File, len(files)), dirs: map[string]bool{".": true}, dirNames: map[string]bool{},
		named: map[string][]*File{}, stems: map[string][]*File{}, mentioned: map[string][]*File{}, declared: map[string]bool{},
		compiled: map[string]bool{},
	}
	for i := range files {
		f := &files[i]
		name := path.Base(f.Path)
		p.files[f.Path] = f
		p.named[strings.ToLower(name)] = append(p.named[strings.ToLower(name)], f)
		p.stems[stem(name)] = append(p.stems[stem(name)], f)
		if slices.Contains([]string{".so", ".pyd", ".pyi", ".pyx", ".pyc", ".c", ".cpp", ".in"}, path.Ext(name)) {
			p.compiled[path.Join(path.Dir(f.Path), stem(name))] = true
		}
		for dir := path.Dir(f.Path); !p.dirs[dir]; dir = path.Dir(dir) {
			p.dirs[dir], p.dirNames[path.Base(dir)] = true, true
		}
		if f.Facts != nil {
			p.add(f)
		}
	}
	return p
}

func (p *Project) add(f *File) {
	p.read = append(p.read, f)
	if isTest(f.Path) {
		return
	}
	p.tooled = p.tooled || isTool(f)
	for _, word := range f.Mentions {
		p.mentioned[word] = append(p.mentioned[word], f)
	}
	for _, pattern := range f.Ignore {
		if name := path.Base(strings.TrimRight(pattern, "/*")); name != "." {
			p.ignored = append(p.ignored, name)
		}
	}
	if f.Language == source.Manifest || f.Language == source.NodeManifest {
		for _, name := range f.Names {
			p.declared[dependency(name)] = true
		}
	}
}

// Files returns the files that were read, by path.
func (p *Project) Files() []*File { return p.read }

// Foreign reports whether a file is somebody else's code kept in the project. Such a file can be referred
// to, but is not itself checked.
func Foreign(file string) bool {
	return within(file, "node_modules", "bower_components", "vendor", "third_party", "site-packages", ".venv", "venv")
}

func dependency(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

// isTool reports whether a file is, or belongs to, a server, a build or a host that rewrites addresses.
func isTool(f *File) bool {
	name := path.Base(f.Path)
	switch f.Language {
	case source.Python, source.Go, source.Program, source.NodeManifest:
		return true
	case source.JavaScript, source.TypeScript:
		return stem(name) == "server" || strings.Contains(name, ".config.") || stem(name) == "gulpfile" ||
			slices.ContainsFunc(f.Refs, func(r source.Ref) bool {
				return slices.Contains([]string{"express", "http", "fs"}, strings.TrimPrefix(r.Target, "node:"))
			})
	}
	return slices.Contains([]string{"_redirects", ".htaccess", "nginx.conf", "netlify.toml", "vercel.json", "firebase.json",
		"_config.yml", "mkdocs.yml", "hugo.toml", "config.toml", "book.toml"}, name)
}

func isTest(file string) bool {
	name := path.Base(file)
	return within(file, "test", "tests", "__tests__") || strings.HasPrefix(name, "test_") || stem(name) == "test" ||
		strings.Contains(name, "_test.") || strings.Contains(name, ".test.") || strings.Contains(name, ".spec.")
}

// generated reports whether a file that is absent may be left out on purpose, to be made or installed.
func (p *Project) generated(file string) bool {
	for dir := range upFrom(file) {
		if dir == "." {
			break
		}
		name := path.Base(dir)
		if slices.ContainsFunc(p.ignored, func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
			return matched || stem(pattern) == name && dir == file
		}) {
			return true
		}
		output := slices.Contains([]string{"node_modules", "bower_components", "dist", "build", "out", "target", "gen"}, name)
		if p.tooled && output && !p.dirs[dir] || strings.Contains(name, "generated") || strings.Contains(name, ".gen") {
			return true
		}
	}
	return false
}

// nearest returns the file of the given name in the closest folder above file, if it was read.
func (p *Project) nearest(file, name string) *File {
	for dir := range upFrom(path.Dir(file)) {
		if f := p.files[path.Join(dir, name)]; f != nil && f.Facts != nil {
			return f
		}
	}
	return nil
}

// upFrom yields a path and each folder above it, ending with ".".
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := dir; yield(dir) && dir != "." && dir != "/"; {
			dir = path.Dir(dir)
		}
	}
}

// within reports whether one of the folders above a file has one of the given names.
func within(file string, names ...string) bool {
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(names, dir) {
			return true
		}
	}
	return false
}

func stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}
