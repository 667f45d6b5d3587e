package source

import (
	"slices"
	"strings"
)

// A scriptReader reads JavaScript and TypeScript, whether they use ES modules or CommonJS.
type scriptReader struct {
	*Facts
	syntaxTree
	requires   []Ref
	ownRequire bool // the file defines require, as a bundle does
}

func (f *Facts) readScript(lang Language, content []byte) {
	r := scriptReader{Facts: f, syntaxTree: parseTree(lang, content)}
	for _, statement := range r.root.all() {
		switch statement.kind {
		case "import_statement":
			r.importStatement(statement)
		case "export_statement":
			r.exportStatement(statement)
		}
	}
	r.root.walk(r.visit)
	if !r.broken && !r.ownRequire {
		f.Refs = append(f.Refs, r.requires...)
	}
	f.Open = f.Open || r.broken
}

func unquote(n *node) string { return strings.Trim(n.String(), "\"'`") }

func (r *scriptReader) ref(specifier *node) Ref {
	return Ref{Kind: Import, Target: strings.Clone(unquote(specifier)), Line: r.line(specifier)}
}

func (r *scriptReader) importStatement(n *node) {
	specifier := n.get("source")
	if specifier == nil {
		specifier = n.child("import_require_clause").get("source")
	}
	if specifier == nil {
		return
	}
	ref, clause := r.ref(specifier), n.child("import_clause")
	if name := clause.child("identifier"); name != nil {
		ref.Names = append(ref.Names, r.name("default", name))
	}
	ref.Names = append(ref.Names, r.specified(clause.child("named_imports"))...)
	r.Refs = append(r.Refs, ref)
}

// specified returns the names that a list such as { a, b as c } takes: a and b.
func (r *scriptReader) specified(list *node) (names []Name) {
	for _, specifier := range list.all() {
		if name := specifier.get("name"); name != nil && list.child("ERROR") == nil && specifier.child("ERROR") == nil {
			names = append(names, r.name(unquote(name), name))
		}
	}
	return names
}

func (r *scriptReader) exportStatement(n *node) {
	clause := n.child("export_clause")
	if specifier := n.get("source"); specifier != nil {
		ref := r.ref(specifier)
		ref.Names, ref.Star = r.specified(clause), n.child("'*'") != nil
		r.Refs = append(r.Refs, ref)
	}
	for _, specifier := range clause.all() {
		if alias := specifier.get("alias"); alias != nil {
			r.export(alias)
		} else {
			r.export(specifier.get("name"))
		}
	}
	switch namespace := n.child("namespace_export"); {
	case namespace != nil:
		r.export(namespace.children[len(namespace.children)-1])
	case n.child("'default'") != nil:
		r.Names = append(r.Names, "default")
	case n.child("'='") != nil:
		r.Open = true
	default:
		r.exportDeclared(n.get("declaration"))
	}
}

func (r *scriptReader) export(name *node) {
	if name != nil {
		first, _, _ := strings.Cut(unquote(name), ".") // namespace A.B declares A
		r.Names = append(r.Names, first)
	}
}

func (r *scriptReader) exportDeclared(n *node) {
	switch {
	case n.is("ambient_declaration", "lexical_declaration", "variable_declaration"):
		for _, child := range n.children {
			r.exportDeclared(child)
		}
	case n.is("variable_declarator"):
		n.get("name").walk(func(part *node) bool {
			if part.is("identifier", "shorthand_property_identifier_pattern") {
				r.export(part)
			}
			return part.field != "right"
		})
	case n.is("import_alias"):
		r.export(n.child("identifier"))
	default:
		r.export(n.get("name"))
	}
}

func (r *scriptReader) visit(n *node) bool {
	switch n.kind {
	case "import_statement":
		return false
	case "string", "template_string":
		// A lone ".html" builds a name when it is added to something; otherwise it tests one.
		if unquote(n) != AnyPage || n.parent.get("operator").is("'+'") {
			r.mention(n.text)
		}
	case "call_expression":
		r.call(n)
	case "identifier", "shorthand_property_identifier":
		switch n.text {
		case "module", "exports":
			r.commonJS(n)
		case "require":
			r.ownRequire = r.ownRequire || n.field == "name" || n.field == "pattern" || n.field == "parameter"
		case "define":
			r.Open = r.Open || n.field == "function"
		}
	}
	return true
}

// call records require("x") and import("x"). One that is guarded may be meant to fail.
func (r *scriptReader) call(n *node) {
	callee, arguments := n.get("function").String(), n.get("arguments").all()
	if callee != "require" && callee != "import" || len(arguments) < 3 || !arguments[1].is("string") {
		return
	}
	ref := r.ref(arguments[1])
	ref.Optional = n.within("try_statement") || n.parent.get("property").String() == "catch" ||
		callee == "require" && n.within("if_statement", "ternary_expression", "switch_case", "binary_expression")
	result := n
	if callee == "import" {
		result = n.parent
		if !result.is("await_expression") {
			result = nil
		}
	}
	if result != nil && result.field == "value" && result.parent.get("name").is("object_pattern") {
		for _, part := range result.parent.get("name").children {
			if part.is("pair_pattern") && !part.get("value").is("assignment_pattern") {
				part = part.get("key")
			}
			if part.is("shorthand_property_identifier_pattern", "property_identifier") {
				ref.Names = append(ref.Names, r.name(part.text, part))
			}
		}
	}
	r.requires = append(r.requires, ref)
}

// commonJS looks at one use of module or exports. The plain ways of exporting give names; any other
// use leaves the module open.
func (r *scriptReader) commonJS(n *node) {
	if n.parent.is("binary_expression") && strings.Contains(n.parent.text, "require.main") {
		return
	}
	r.Names = append(r.Names, "default") // which is how an ES module sees the whole of it
	if n.text == "module" {
		if n.parent.is("unary_expression") {
			return // typeof module
		}
		n = n.parent
		if n.text != "module.exports" {
			r.Open = true
			return
		}
	}
	switch use := n.parent; {
	case use.is("member_expression") && n.field == "object":
		r.export(use.get("property"))
	case use.is("assignment_expression") && use.parent.is("expression_statement") && use.get("right").is("object"):
		r.exportKeys(use.get("right"))
	case use.is("binary_expression") && use.parent.field == "condition": // if (… && module.exports)
	default:
		r.Open = true
	}
}

func (r *scriptReader) exportKeys(object *node) {
	for _, member := range object.children {
		key := keyOf(member)
		switch {
		case key.is("shorthand_property_identifier", "property_identifier", "string") && key.text != "__proto__":
			r.export(key)
		case !slices.Contains([]string{"{", ",", "}"}, member.text):
			r.Open = true
		}
	}
}

// keyOf returns what names a member of an object or class.
func keyOf(member *node) *node {
	for _, field := range []string{"key", "name"} {
		if key := member.get(field); key != nil {
			return key
		}
	}
	return member
}
