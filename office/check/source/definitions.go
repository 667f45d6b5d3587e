package source

// Definitions returns the functions, classes and methods of a program, in order, a method as
// "Class.method". Functions inside functions are left out. whole is false if part of the program could
// not be parsed, so that some may be missing.
func Definitions(lang Language, content []byte) (names []string, whole bool) {
	content = trimBOM(content)
	switch lang {
	case Go:
		return goDefinitions(content)
	case Python, JavaScript, TypeScript, TSX:
		tree := parseTree(lang, content)
		return definitions(tree.root, ""), !tree.broken
	}
	return nil, true
}

func definitions(scope *node, prefix string) (names []string) {
	scope.walk(func(n *node) bool {
		name, value := defined(n)
		switch {
		case value.is("class_definition", "class_declaration", "abstract_class_declaration", "class"):
			names = append(names, prefix+name)
			names = append(names, definitions(value.get("body"), prefix+name+".")...)
		case value.is("object"):
			names = append(names, definitions(value, qualifier(prefix, name))...)
		case isFunction(value):
			names = append(names, prefix+name)
		default:
			return !n.is("arguments") || wrapsScript(n)
		}
		return false
	})
	return names
}

// qualifier returns the prefix of the functions in an object. Those of module.exports need none.
func qualifier(prefix, object string) string {
	if object == "exports" {
		return prefix
	}
	return prefix + object + "."
}

// wrapsScript reports whether an argument list is that of a call such as
// addEventListener("DOMContentLoaded", …), whose callback holds what is in effect the top level.
func wrapsScript(arguments *node) bool {
	event := unquote(arguments.child("string"))
	return event == "DOMContentLoaded" || event == "load"
}

// defined returns the name that n gives to something, and that something; or nil if it names nothing.
func defined(n *node) (name string, value *node) {
	switch n.kind {
	case "function_definition", "class_definition", "function_declaration", "generator_function_declaration",
		"class_declaration", "abstract_class_declaration", "method_definition":
		return unquote(n.get("name")), n
	case "variable_declarator", "public_field_definition", "pair":
		return unquote(keyOf(n)), n.get("value")
	case "assignment_expression":
		switch owner := n.get("left").get("object"); {
		case owner.String() == "module" || owner.String() == "module.exports" || owner.String() == "exports" || owner.String() == "window":
			return n.get("left").get("property").String(), n.get("right")
		case owner.get("property").String() == "prototype":
			return owner.get("object").String() + "." + n.get("left").get("property").String(), n.get("right")
		}
	}
	return "", nil
}

func isFunction(n *node) bool {
	return n.is("function_definition", "function_declaration", "generator_function_declaration", "method_definition",
		"function_expression", "generator_function", "arrow_function")
}
