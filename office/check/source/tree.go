package source

import (
	"bytes"
	"slices"
	"strings"
	"time"

	sitter "github.com/tree-sitter/go-tree-sitter"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// Only the start of a longer program is parsed, and only the top of a deeper one. The time limit is there
// because tree-sitter's recovery from a syntax error now and then never ends.
const (
	maxProgram = 1 << 20
	maxDepth   = 400
	maxTime    = 3 * time.Second
)

// A node is a tree-sitter node copied into Go, where walking costs no calls into C.
// Its methods accept nil, so that a path through the tree needs one test, at its end.
type node struct {
	kind     string
	field    string // its role in its parent
	text     string
	start    int
	parent   *node
	children []*node
}

// A syntaxTree is a parsed program.
type syntaxTree struct {
	root   *node
	lines  lineIndex
	broken bool // part of the program was not understood
}

func parseTree(lang Language, content []byte) syntaxTree {
	grammar := typescript.LanguageTSX() // which also covers JavaScript and JSX
	switch lang {
	case Python:
		grammar = python.Language()
	case TypeScript:
		grammar = typescript.LanguageTypescript()
	}
	cut := len(content) > maxProgram
	content = content[:min(len(content), maxProgram)]
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(grammar)); err != nil {
		panic(err) // go.mod pairs the library with a grammar that it cannot load
	}
	parser.SetTimeoutMicros(uint64(maxTime.Microseconds())) //nolint:staticcheck // its successor leaks memory on every call
	tree := parser.Parse(content, nil)
	if tree == nil {
		return syntaxTree{root: &node{}, broken: true}
	}
	defer tree.Close()
	c := copier{cursor: tree.Walk(), source: string(content), kinds: map[uint16]string{}, fields: map[uint16]string{}}
	defer c.cursor.Close()
	root := c.copy(nil, 0)
	return syntaxTree{root, indexLines(content), cut || c.tooDeep || tree.RootNode().HasError()}
}

type copier struct {
	cursor        *sitter.TreeCursor
	source        string
	kinds, fields map[uint16]string
	spare         []node
	tooDeep       bool
}

// copy copies the subtree at the cursor, without its comments.
func (c *copier) copy(parent *node, depth int) *node {
	from := c.cursor.Node()
	kind, field := from.KindId(), c.cursor.FieldId()
	if _, ok := c.kinds[kind]; !ok {
		c.kinds[kind] = from.Kind()
		if !from.IsNamed() {
			c.kinds[kind] = "'" + from.Kind() + "'" // the keyword class is not the expression class
		}
	}
	if _, ok := c.fields[field]; !ok {
		c.fields[field] = c.cursor.FieldName()
	}
	if len(c.spare) == 0 {
		c.spare = make([]node, 64)
	}
	n := &c.spare[0]
	c.spare = c.spare[1:]
	start, end := from.ByteRange()
	*n = node{kind: c.kinds[kind], field: c.fields[field], text: c.source[start:end], start: int(start), parent: parent}
	if depth == maxDepth {
		c.tooDeep = true
	} else if c.cursor.GotoFirstChild() {
		for more := true; more; more = c.cursor.GotoNextSibling() {
			if child := c.copy(n, depth+1); child.kind != "comment" {
				n.children = append(n.children, child)
			}
		}
		c.cursor.GotoParent()
	}
	return n
}

func (t syntaxTree) line(n *node) int { return t.lines.at(n.start) }

// name returns a copy of text with the line of n.
func (t syntaxTree) name(text string, n *node) Name { return Name{strings.Clone(text), t.line(n)} }

func (n *node) is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.kind) }

func (n *node) String() string {
	if n == nil {
		return ""
	}
	return n.text
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// get returns the child that plays the given role.
func (n *node) get(field string) *node {
	for _, child := range n.all() {
		if child.field == field {
			return child
		}
	}
	return nil
}

// child returns the first child of one of the given kinds.
func (n *node) child(kinds ...string) *node {
	for _, child := range n.all() {
		if child.is(kinds...) {
			return child
		}
	}
	return nil
}

// within reports whether an ancestor of n is of one of the given kinds.
func (n *node) within(kinds ...string) bool {
	return n.parent != nil && (n.parent.is(kinds...) || n.parent.within(kinds...))
}

// walk visits n and, for as long as visit returns true, what lies beneath it.
func (n *node) walk(visit func(*node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.children {
			child.walk(visit)
		}
	}
}

// A lineIndex holds the offset of each line break in a text.
type lineIndex []int

func indexLines(content []byte) lineIndex {
	var index lineIndex
	offset := 0
	for line := range bytes.Lines(content) {
		offset += len(line)
		index = append(index, offset-1)
	}
	return index
}

func (x lineIndex) at(offset int) int {
	before, _ := slices.BinarySearch(x, offset)
	return before + 1
}
