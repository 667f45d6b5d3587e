package fit

import (
	"path"
	"slices"
	"strings"

	"deskforce/office/check/source"
	"deskforce/office/work"
)

// A pythonModule is where a dotted name leads.
type pythonModule struct {
	path  string // without an extension
	found bool
	file  *File // x.py or x/__init__.py; nil for a namespace package or a compiled module
}

// A pythonImport is an import whose first element is nowhere in the project.
type pythonImport struct {
	by  *File
	ref source.Ref
}

func (c *checker) python() {
	var outside []pythonImport
	for _, f := range c.read {
		if f.Language != source.Python {
			continue
		}
		for _, call := range f.Python.Early {
			c.report(EarlyCall, f, call.Line, "This runs before %s, which it needs, is defined.", call.Name)
		}
		for _, ref := range f.Refs {
			if m, ours := c.pythonModule(f, ref.Target); ours {
				c.pythonImport(f, ref, m)
			} else if !ref.Optional && !f.Python.MovesPath {
				outside = append(outside, pythonImport{f, ref})
			}
		}
	}
	var unused []*File
	for _, f := range c.read {
		if f.Language == source.Python && len(c.uses[f]) == 0 && !isTest(f.Path) {
			unused = append(unused, f)
		}
	}
	for _, i := range outside {
		if c.meantOurs(i, unused) {
			c.lost = append(c.lost, stem(i.ref.Target))
			c.missing(i.by, i.ref, path.Join(path.Dir(i.by.Path), i.ref.Target+".py"))
		}
	}
}

func (c *checker) pythonImport(f *File, ref source.Ref, m pythonModule) {
	if m.file != nil {
		c.uses[m.file] = append(c.uses[m.file], use{f, ref.Kind})
	}
	if !m.found && !ref.Optional && !c.madeForPython(m.path) {
		c.missing(f, ref, m.path+".py")
	}
	for _, name := range ref.Names {
		sub := c.pythonAt(path.Join(m.path, name.Text))
		switch {
		case sub.file != nil:
			c.uses[sub.file] = append(c.uses[sub.file], use{f, ref.Kind})
		case !m.found || sub.found || ref.Optional || strings.HasPrefix(name.Text, "__") && isModuleAttribute(name.Text):
		case c.defines(m, name.Text, map[*File]bool{}) || c.dirs[m.path] && c.madeForPython(sub.path):
		default:
			c.report(MissingName, f, name.Line, "%s has no %s to import.", describe(ref.Target), name.Text)
		}
	}
}

func describe(module string) string {
	if strings.Trim(module, ".") == "" {
		return "The package"
	}
	return "The module " + module
}

func isModuleAttribute(name string) bool {
	return slices.Contains([]string{"name", "doc", "file", "path", "package", "spec", "loader", "dict"}, strings.Trim(name, "_"))
}

// madeForPython reports whether a module that is absent may be generated, compiled or supplied as the
// package loads.
func (p *Project) madeForPython(module string) bool {
	name := path.Base(module)
	if name == "_version" || strings.Contains(name, "_pb2") || p.generated(module+".py") {
		return true
	}
	for dir := range upFrom(path.Dir(module)) {
		if m := p.pythonAt(dir); m.found {
			return m.file != nil && (m.file.Facts == nil || m.file.Open)
		}
	}
	return false
}

func (p *Project) pythonAt(module string) pythonModule {
	m := pythonModule{path: module, found: true}
	m.file = p.files[path.Join(module, "__init__.py")]
	if m.file != nil {
		return m
	}
	m.file = p.files[module+".py"]
	if m.file != nil {
		return m
	}
	m.found = p.dirs[module] || p.compiled[module]
	return m
}

// pythonModule follows a dotted name in f. ours is false if it may as well be a library's.
func (p *Project) pythonModule(f *File, dotted string) (m pythonModule, ours bool) {
	name := strings.TrimLeft(dotted, ".")
	rest := strings.ReplaceAll(name, ".", "/")
	if dots := len(dotted) - len(name); dots > 0 {
		module := path.Join(path.Dir(f.Path), strings.Repeat("../", dots-1), rest)
		return p.pythonAt(module), !strings.HasPrefix(module, "..")
	}
	if isStandard(stem(name)) {
		return m, false
	}
	for dir := range upFrom(path.Dir(f.Path)) {
		for _, root := range []string{dir, path.Join(dir, "src")} {
			if !p.offers(root, stem(name), f) {
				continue
			}
			m, ours = p.pythonAt(path.Join(root, rest)), true
			if m.found {
				return m, true
			}
		}
	}
	return m, ours
}

// offers reports whether an import of top in f would be answered from the folder root.
func (p *Project) offers(root, top string, f *File) bool {
	m := p.pythonAt(path.Join(root, top))
	// Inside a package, a sibling named redis.py does not stand in the way of the library.
	if !m.found || m.file == f && path.Base(f.Path) != "__init__.py" || p.files[path.Join(root, "__init__.py")] != nil {
		return false
	}
	// A folder with no __init__.py gives way to any library of its name.
	return m.file != nil || !p.declared[dependency(top)] && !isWellKnown(top) && p.holdsPython(m.path)
}

func (p *Project) holdsPython(dir string) bool {
	i, _ := slices.BinarySearchFunc(p.read, dir+"/", func(f *File, prefix string) int { return strings.Compare(f.Path, prefix) })
	for ; i < len(p.read) && strings.HasPrefix(p.read[i].Path, dir+"/"); i++ {
		if p.read[i].Language == source.Python {
			return true
		}
	}
	return false
}

// defines reports whether a module may have a name.
func (p *Project) defines(m pythonModule, name string, seen map[*File]bool) bool {
	f := m.file
	if f == nil {
		return !p.dirs[m.path]
	}
	if f.Facts == nil || f.Open || f.Names.Has(name) {
		return true
	}
	if seen[f] {
		return false
	}
	seen[f] = true
	return slices.ContainsFunc(f.Refs, func(ref source.Ref) bool {
		if !ref.Star {
			return false
		}
		next, ours := p.pythonModule(f, ref.Target)
		return !ours || p.defines(next, name, seen) || p.pythonAt(path.Join(next.path, name)).found
	})
}

// meantOurs reports whether an import that the project cannot answer was meant for one of its own
// modules and not for a library. The name alone cannot tell, so it takes one of three signs.
func (c *checker) meantOurs(i pythonImport, unused []*File) bool {
	top := stem(i.ref.Target)
	elsewhere := c.dirNames[top] || slices.ContainsFunc(c.stems[top], func(f *File) bool { return f.Language == source.Python })
	if top == "" || top[0] == '_' || elsewhere || isStandard(top) || isWellKnown(top) || c.declared[dependency(top)] || c.madeForPython(top) {
		return false
	}
	planned := slices.ContainsFunc(c.Planned, func(file string) bool { return path.Base(file) == work.Fold(top)+".py" })
	if planned || isHomely(top) || c.underTest(i) {
		return true
	}
	var needs []string
	for _, name := range i.ref.Names {
		needs = append(needs, name.Text)
	}
	for _, used := range i.by.Python.Used {
		if name, ok := strings.CutPrefix(used, i.ref.Target+"."); ok {
			needs = append(needs, name)
		}
	}
	// A module nearby that nothing imports has all that is asked for: it is this one under another name.
	return len(needs) > 0 && top == i.ref.Target && slices.ContainsFunc(unused, func(f *File) bool {
		dir := path.Dir(f.Path)
		near := c.files[path.Join(dir, "__init__.py")] == nil && (dir == "." || dir == path.Dir(i.by.Path))
		imports := slices.ContainsFunc(f.Refs, func(ref source.Ref) bool { return stem(ref.Target) == top })
		return near && !imports && !slices.ContainsFunc(needs, func(name string) bool { return !f.Python.Defined.Has(name) })
	})
}

// underTest reports whether an import is of what its file tests, as that of x is in test_x.py. A file that
// tests how the project works with a library imports parts of the library, or the project's code too.
func (c *checker) underTest(i pythonImport) bool {
	top := stem(i.ref.Target)
	return path.Base(i.by.Path) == "test_"+top+".py" && !slices.ContainsFunc(i.by.Refs, func(ref source.Ref) bool {
		m, ours := c.pythonModule(i.by, ref.Target)
		return strings.HasPrefix(ref.Target, top+".") || ours && m.found && !isTest(m.path+".py")
	})
}

// OwnModules returns the top names of the Python modules that the project has, or was meant to have.
func (p *Project) OwnModules() []string {
	c := checker{Project: p, uses: map[*File][]use{}}
	c.python()
	for _, f := range p.read {
		if f.Language == source.Python && !isWellKnown(stem(path.Base(f.Path))) {
			c.lost = append(c.lost, stem(path.Base(f.Path)), path.Base(path.Dir(f.Path)))
		}
	}
	return slices.DeleteFunc(c.lost, func(name string) bool { return p.declared[dependency(name)] })
}
