// Package source reads one file at a time and says what it refers to and what it offers.
//
// [Facts] depend only on a file's [Language] and content, never on where it lies or on other files, so
// they can be cached by content. They share no memory with the content. Whatever a parser cannot be
// sure of is left out or marked open: a doubt must end in silence, not in a finding.
package source

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// MaxSize is the size of the largest file worth passing to [Parse].
const MaxSize = 32 << 20

// A Language says how a file is read.
type Language uint8

// The languages. The last four are not parsed, only searched for the names in them.
const (
	Unread Language = iota
	HTML
	CSS
	Markdown
	JavaScript // with JSX
	TypeScript
	TSX
	Python
	Go
	NodeManifest // package.json
	Manifest     // another list of dependencies
	IgnoreList   // .gitignore
	Program      // in a language for which there is no parser here
	Data         // settings, content and templates
)

// LanguageOf tells a file's language from its name.
func LanguageOf(file string) Language {
	name := strings.ToLower(path.Base(file))
	switch name {
	case "package.json":
		return NodeManifest
	case "go.mod", "pyproject.toml", "setup.cfg", "pipfile", "environment.yml":
		return Manifest
	case ".gitignore":
		return IgnoreList
	case "makefile", "dockerfile", "justfile":
		return Program
	case "_redirects", ".htaccess":
		return Data
	case "package-lock.json", "pnpm-lock.yaml":
		return Unread
	}
	switch path.Ext(name) {
	case ".html", ".htm", ".xhtml":
		return HTML
	case ".css":
		return CSS
	case ".md", ".markdown":
		return Markdown
	case ".js", ".mjs", ".cjs", ".jsx":
		if strings.HasSuffix(name, ".min.js") {
			return Unread
		}
		return JavaScript
	case ".ts", ".mts", ".cts":
		return TypeScript
	case ".tsx":
		return TSX
	case ".py":
		return Python
	case ".go":
		return Go
	case ".sh", ".php", ".rb", ".rs", ".java", ".kt", ".cs", ".r":
		return Program
	case ".json", ".webmanifest", ".yml", ".yaml", ".toml", ".conf", ".svg", ".vue", ".svelte", ".astro",
		".mdx", ".ejs", ".hbs", ".njk", ".pug", ".liquid", ".j2", ".tmpl", ".scss", ".sass", ".less":
		return Data
	case ".txt":
		if strings.Contains(name, "requirements") {
			return Manifest
		}
	}
	return Unread
}

// A RefKind says what a reference is for. Its value is the word for it in a message.
type RefKind string

// The kinds of reference.
const (
	Link       RefKind = "link"
	Frame      RefKind = "frame"
	Script     RefKind = "script"
	Stylesheet RefKind = "stylesheet"
	Image      RefKind = "image"
	Asset      RefKind = "file"
	Import     RefKind = "import"
)

// A Ref is a file's reference to another.
type Ref struct {
	Kind     RefKind
	Target   string // as written: a URL, a module specifier or a dotted name
	Line     int
	Names    []Name // what an import takes from its target
	Star     bool   // the import passes all of its target's names on
	Optional bool   // the code is ready for the target to be absent
}

// A Name is an identifier and the line on which it stands.
type Name struct {
	Text string
	Line int
}

// Facts are what one file says.
type Facts struct {
	Refs []Ref
	// Mentions are the last parts of whatever looks like a path in the file's strings. [AnyPage] is among
	// them if the file computes the names of pages.
	Mentions Set
	// Names are what the file offers: a module's exports, a page's ids or a manifest's dependencies.
	Names Set
	// Open says that the file may offer more than Names.
	Open bool

	Page   Page
	Script ScriptTraits
	Python PythonModule
	Module string   // the module path in go.mod
	Test   string   // the test script in package.json
	Ignore []string // the patterns in .gitignore
}

// Parse reads a file. It never fails: a file that makes no sense has few facts and is open.
func Parse(lang Language, content []byte) *Facts {
	f := &Facts{}
	content = trimBOM(content)
	if Binary(content) {
		f.Open = true
		return f
	}
	switch lang {
	case HTML:
		f.readHTML(content)
		f.Script.Loader = loadsScripts(content)
	case CSS:
		f.readCSS(content, 1)
	case Markdown:
		f.readMarkdown(content)
	case JavaScript, TypeScript, TSX:
		f.readScript(lang, content)
		f.Script = traitsOf(content)
	case Python:
		f.readPython(content)
	case Go:
		f.readGo(content)
	case NodeManifest:
		f.readNodeManifest(content)
	case Manifest:
		f.readManifest(string(content))
	case IgnoreList:
		f.readIgnoreList(string(content))
	default:
		f.mention(string(content))
		f.Open = true
	}
	f.Mentions, f.Names = f.Mentions.sorted(), f.Names.sorted()
	return f
}

// Size estimates the bytes of memory that f holds.
func (f *Facts) Size() int {
	const facts, ref, word = 256, 112, 40
	size := facts + word*(len(f.Mentions)+len(f.Names)+len(f.Python.Defined)+len(f.Python.Used)+len(f.Ignore))
	for _, r := range f.Refs {
		size += ref + len(r.Target) + word*len(r.Names)
	}
	return size
}

// Binary is git's test, a zero byte near the start, extended to PDF files, which may have none.
func Binary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 || bytes.HasPrefix(content, []byte("%PDF-"))
}

func trimBOM(content []byte) []byte { return bytes.TrimPrefix(content, []byte("\ufeff")) }

func newlines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// A Set is a sorted list of distinct words.
type Set []string

// Has reports whether word is in the set.
func (s Set) Has(word string) bool {
	_, found := slices.BinarySearch(s, word)
	return found
}

// sorted turns words gathered in any order into a set with memory of its own.
func (s Set) sorted() Set {
	slices.Sort(s)
	s = slices.Clone(slices.Compact(s))
	for i, word := range s {
		s[i] = strings.Clone(word)
	}
	return s
}
