package git

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Attributes applies .gitattributes rules, which it reads when it first needs them.
//
// go-git's matcher differs from git: it lets an earlier line override a later one.
type Attributes struct {
	read   func(path string) string
	rules  map[string][]attributeRule // by folder, with those of its parents first
	macros map[string][]string
}

type attributeRule struct {
	rule
	settings []string // such as text, -text and eol=lf
}

// NewAttributes takes a function that returns the text of a .gitattributes file, or "".
func NewAttributes(read func(path string) string) *Attributes {
	return &Attributes{read, map[string][]attributeRule{}, map[string][]string{"binary": {"-text"}}}
}

// A Conversion is what git does to one file between the work tree and a commit.
type Conversion struct {
	Filter    string // the program that rewrites it, such as lfs
	text, eol string
}

// Of returns the conversion of the file at a path.
func (a *Attributes) Of(path string) (c Conversion) {
	names := strings.Split(path, "/")
	for _, r := range a.rulesIn(names[:len(names)-1]) {
		if matchSegments(r.segments, names) {
			for _, setting := range r.settings {
				c.set(setting)
			}
		}
	}
	return c
}

func (c *Conversion) set(setting string) {
	name, value, valued := strings.Cut(setting, "=")
	switch bare := strings.TrimLeft(name, "-!"); {
	case bare == "filter":
		c.Filter = value
	case bare == "eol":
		c.eol = value
	case bare != "text" && bare != "crlf": // the second is its old name
	case name[0] == '!':
		c.text = ""
	case name[0] == '-':
		c.text = "never"
	case !valued || value == "input":
		c.text = "always"
	default:
		c.text = value
	}
}

func (a *Attributes) rulesIn(folder []string) []attributeRule {
	file := path.Join(path.Join(folder...), ".gitattributes")
	rules, ok := a.rules[file]
	if ok {
		return rules
	}
	if len(folder) > 0 {
		rules = slices.Clip(a.rulesIn(folder[:len(folder)-1]))
	}
	for line := range strings.Lines(strings.TrimPrefix(a.read(file), "\uFEFF")) {
		pattern, settings := a.parseLine(strings.TrimSpace(line))
		if macro, ok := strings.CutPrefix(pattern, "[attr]"); ok {
			a.macros[macro] = settings
			continue
		}
		for _, r := range parseRules(strings.ReplaceAll(pattern, "[[:space:]]", "[ ]"), folder) {
			if !r.negated && !r.folder { // git applies neither to a file
				rules = append(rules, attributeRule{r, settings})
			}
		}
	}
	a.rules[file] = rules
	return rules
}

func (a *Attributes) parseLine(line string) (pattern string, settings []string) {
	fields := strings.Fields(line)
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		pattern, _ = strconv.Unquote(quoted) // it was just found to be well quoted
		fields = strings.Fields(line[len(quoted):])
	} else if len(fields) > 0 {
		pattern, fields = fields[0], fields[1:]
	}
	for _, setting := range fields {
		settings = append(append(settings, setting), a.macros[setting]...)
	}
	return pattern, settings
}

var lf, crlf = []byte("\n"), []byte("\r\n")

// converts reports whether git changes the line endings of a file that holds content.
func (c Conversion) converts(content []byte) bool {
	if c.text == "auto" {
		return !isBinary(content) && bytes.Count(content, []byte("\r")) == bytes.Count(content, crlf)
	}
	return c.text == "always" || c.text == "" && c.eol != ""
}

// Stored returns content as a commit holds it, in place of old.
func (c Conversion) Stored(content []byte, old func() []byte) []byte {
	if !bytes.Contains(content, crlf) || !c.converts(content) || c.text == "auto" && bytes.Contains(old(), crlf) {
		return content
	}
	return bytes.ReplaceAll(content, crlf, lf)
}

// CheckedOut returns a commit's content as git puts it in a work tree.
func (c Conversion) CheckedOut(content []byte) []byte {
	if c.eol != "crlf" || !c.converts(content) || c.text == "auto" && bytes.Contains(content, crlf) {
		return content
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, crlf, lf), lf, crlf)
}
