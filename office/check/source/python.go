package source

import "strings"

// A PythonModule is what a Python file says beyond its imports and names.
type PythonModule struct {
	Defined   Set         // the functions and classes among its names
	Used      Set         // each m.x where it says "import m"
	MovesPath bool        // it changes where imports are looked for
	Early     []EarlyCall // calls that are made before their function exists
}

type pythonReader struct {
	*Facts
	syntaxTree
	imported map[string]bool
}

func (f *Facts) readPython(content []byte) {
	r := pythonReader{f, parseTree(Python, content), map[string]bool{}}
	r.root.walk(r.visit)
	bindings(r.root, func(name *node) {
		f.Names = append(f.Names, name.text)
		if name.parent.is("function_definition", "class_definition") {
			f.Python.Defined = append(f.Python.Defined, name.text)
		}
		f.Open = f.Open || name.text == "__getattr__"
	})
	f.Open = f.Open || r.broken
	f.Python.Defined, f.Python.Used = f.Python.Defined.sorted(), f.Python.Used.sorted()
	if !f.Open {
		f.Python.Early = earlyCalls(r.syntaxTree)
	}
}

func (r *pythonReader) visit(n *node) bool {
	switch n.kind {
	case "import_statement":
		for _, module := range importedNames(n) {
			r.imported[module.text] = true
			r.Refs = append(r.Refs, r.ref(module))
		}
		return false
	case "import_from_statement":
		r.importFrom(n)
		return false
	case "string":
		docstring := n.parent.is("expression_statement")
		if !docstring && (unquote(n) != AnyPage || n.parent.is("binary_operator")) {
			r.mention(n.text)
		}
	case "global_statement":
		for _, name := range n.children {
			if name.is("identifier") {
				r.Names = append(r.Names, name.text)
			}
		}
	case "attribute":
		if r.imported[n.get("object").String()] {
			r.Python.Used = append(r.Python.Used, n.text)
		}
		r.Open = r.Open || n.text == "sys.modules"
		r.Python.MovesPath = r.Python.MovesPath || n.text == "sys.path" || n.text == "sys.meta_path"
	case "identifier":
		switch n.text {
		case "globals", "exec", "global_enum", "_convert_", "initpkg", "__path__":
			r.Open = true
		case "locals", "vars":
			r.Open = r.Open || !n.within("function_definition")
		}
	}
	return true
}

func (r *pythonReader) importFrom(n *node) {
	module := n.get("module_name")
	if module == nil {
		return
	}
	ref := r.ref(module)
	ref.Star = n.child("wildcard_import") != nil
	for _, name := range importedNames(n) {
		ref.Names = append(ref.Names, r.name(name.text, name))
	}
	r.Refs = append(r.Refs, ref)
}

func (r *pythonReader) ref(module *node) Ref {
	target := strings.Clone(strings.Join(strings.Fields(module.text), ""))
	return Ref{Kind: Import, Target: target, Line: r.line(module), Optional: guarded(module)}
}

// importedNames returns what an import statement lists, without the aliases.
func importedNames(statement *node) (names []*node) {
	for _, n := range statement.children {
		if n.field != "name" {
			continue
		}
		if n.is("aliased_import") {
			n = n.get("name")
		}
		names = append(names, n)
	}
	return names
}

// guarded reports whether an import is only tried, or made only under some condition.
func guarded(n *node) bool {
	for ; n != nil; n = n.parent {
		// A function within a function may be meant to run somewhere else.
		if n.is("try_statement", "with_statement", "ERROR") || n.is("function_definition") && n.within("function_definition") {
			return true
		}
		condition := n.get("condition").String()
		if n.is("if_statement") && !strings.Contains(condition, "__main__") && !strings.HasSuffix(condition, "TYPE_CHECKING") {
			return true
		}
	}
	return false
}

// bindings calls bind for each name that the code under n gives a value to in its own scope.
func bindings(n *node, bind func(name *node)) {
	n.walk(func(n *node) bool {
		switch n.kind {
		case "function_definition", "class_definition", "named_expression":
			targets(n.get("name"), bind)
			return n.is("named_expression")
		case "assignment", "augmented_assignment", "for_statement", "for_in_clause":
			targets(n.get("left"), bind)
		case "type_alias_statement":
			targets(n.child("type"), bind)
		case "as_pattern_target", "case_pattern":
			targets(n, bind)
		case "import_statement", "import_from_statement", "future_import_statement":
			for _, name := range n.children {
				if alias := name.get("alias"); alias != nil {
					bind(alias)
				} else if first := name.child("identifier"); name.field == "name" && first != nil {
					bind(first)
				}
			}
		}
		return true
	})
}

// targets calls bind for each name in the target of an assignment, such as "a, (b, *c)".
func targets(n *node, bind func(name *node)) {
	n.walk(func(n *node) bool {
		if n.is("identifier") {
			bind(n)
		}
		return !n.is("attribute", "subscript")
	})
}
