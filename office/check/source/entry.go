package source

import (
	"slices"
	"strings"
)

// An EarlyCall is a statement at the top of a Python module that needs a function or class which is
// defined only further down, and so ends in a NameError.
type EarlyCall struct {
	Line int    // of the statement
	Name string // what it needs
}

// builtins are the functions that a module is apt to define anew, and which work until it does.
const builtins = " abs all any bin bool bytes callable chr compile dict dir divmod enumerate eval exit filter float format" +
	" getattr hasattr hash help hex id input int isinstance iter len list map max min next object oct open ord pow print quit" +
	" range repr reversed round set slice sorted str sum super tuple type zip "

// A runner follows the calls that a module makes as it is loaded.
type runner struct {
	first   map[string]*node // where each of the module's names is first given a value
	now     *node            // the statement being run
	entered map[*node]bool
	classes []*node // those that were used, whose methods can be called
	missing []string
}

func earlyCalls(t syntaxTree) (early []EarlyCall) {
	first := map[string]*node{}
	bindings(t.root, func(name *node) {
		if first[name.text] == nil {
			first[name.text] = name
		}
	})
	t.root.walk(func(n *node) bool {
		switch n.kind { // these give values at times, or to names, that cannot be told
		case "global_statement":
			targets(n, func(name *node) { delete(first, name.text) })
		case "wildcard_import":
			clear(first)
		}
		return true
	})
	r := runner{first: first, entered: map[*node]bool{}}
	for _, r.now = range t.root.children {
		if isEntry(r.now) {
			clear(r.entered) // it takes branches that earlier statements did not
		}
		reported := len(r.missing)
		r.run(r.now, nil)
		for _, name := range r.missing[reported:] {
			early = append(early, EarlyCall{t.line(r.now), strings.Clone(name)})
		}
	}
	return early
}

// run follows the code under n, in which the names in local are not the module's.
func (r *runner) run(n *node, local map[string]bool) {
	n.walk(func(n *node) bool {
		switch n.kind {
		case "function_definition", "class_definition", "lambda", "generator_expression":
			return false
		case "try_statement":
			return !strings.Contains(n.text, "NameError")
		case "if_statement":
			// An entry point is there to reach every branch. Other code run at loading takes few of them.
			return local == nil || isEntry(r.now)
		case "call":
			r.call(n, local)
			return false
		}
		return true
	})
}

// isEntry reports whether a statement is a main guard or a call made for its effect.
func isEntry(statement *node) bool {
	return strings.Contains(statement.get("condition").String(), "__main__") ||
		statement.is("expression_statement") && statement.child("call") != nil
}

func (r *runner) call(n *node, local map[string]bool) {
	callee := n.get("function")
	r.run(callee, local)
	r.run(n.get("arguments"), local)
	for _, argument := range n.get("arguments").all() {
		if argument.is("keyword_argument") {
			argument = argument.get("value")
		}
		r.lookUp(argument, local)
	}
	if callee.is("attribute") {
		r.lookUp(callee.get("object"), local)
		r.method(callee.get("attribute").String())
	} else if definition := r.lookUp(callee, local); definition.is("class_definition") {
		r.method("__init__")
	} else {
		r.enter(definition)
	}
}

// lookUp returns the definition that an identifier stands for, or notes that it does not exist yet.
func (r *runner) lookUp(n *node, local map[string]bool) *node {
	if !n.is("identifier") || local[n.text] {
		return nil
	}
	name := r.first[n.text]
	if name == nil || !name.parent.is("function_definition", "class_definition") {
		return nil
	}
	if name.start >= r.now.start+len(r.now.text) {
		if !slices.Contains(r.missing, n.text) && !strings.Contains(builtins, " "+n.text+" ") {
			r.missing = append(r.missing, n.text)
		}
		return nil
	}
	if name.parent.is("class_definition") && !slices.Contains(r.classes, name.parent) {
		r.classes = append(r.classes, name.parent)
	}
	return name.parent
}

// method enters the methods of that name in the classes that an entry point has used.
func (r *runner) method(name string) {
	if !isEntry(r.now) {
		return
	}
	for _, class := range r.classes {
		for _, member := range class.get("body").all() {
			if member.is("function_definition") && member.get("name").String() == name {
				r.enter(member)
			}
		}
	}
}

func (r *runner) enter(function *node) {
	if function == nil || r.entered[function] || holds(function.get("body"), "yield") { // a generator runs later
		return
	}
	r.entered[function] = true
	local := map[string]bool{}
	bind := func(name *node) { local[name.text] = true }
	targets(function.get("parameters"), bind)
	bindings(function.get("body"), bind)
	for _, statement := range function.get("body").all() {
		r.run(statement, local)
		if !isEntry(r.now) && holds(statement, "return_statement") {
			return
		}
	}
}

// holds reports whether there is a node of some kind under n, outside any function that is defined there.
func holds(n *node, kind string) (found bool) {
	n.walk(func(n *node) bool {
		found = found || n.is(kind)
		return !n.is("function_definition")
	})
	return found
}
