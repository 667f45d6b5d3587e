package officefile

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// smartQuoted matches a value that an editor has put between curly quotes, which YAML takes for part of it.
var smartQuoted = regexp.MustCompile(`^(?:“([^“”\n]*)”|‘([^‘’\n]*)’)$`)

// prose lists the settings whose quotes may be meant.
var prose = []string{"handbook", "instructions", "request"}

// asMeant returns a file with its settings' names in lower case, and straight quotes around its
// values. Each line keeps its number. A file that is not YAML is left for the decoder to explain.
func asMeant(text string) string {
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) != nil {
		return text
	}
	lines := strings.Split(text, "\n")
	respell := func(node *yaml.Node, spelling string) {
		if node.Style == 0 && node.Line <= len(lines) && spelling != node.Value {
			line := []rune(lines[node.Line-1])
			at := min(node.Column-1, len(line))
			if rest, found := strings.CutPrefix(string(line[at:]), node.Value); found {
				lines[node.Line-1] = string(line[:at]) + spelling + rest
			}
		}
	}
	var walk func(node *yaml.Node, setting string)
	walk = func(node *yaml.Node, setting string) {
		if m := smartQuoted.FindStringSubmatch(node.Value); m != nil && !slices.Contains(prose, setting) {
			respell(node, "'"+strings.ReplaceAll(m[1]+m[2], "'", "''")+"'")
		}
		for i, child := range slices.Backward(node.Content) { // so that no change moves what is yet to be changed
			switch {
			case node.Kind != yaml.MappingNode || i%2 == 0 && setting == "prices":
				walk(child, "")
			case i%2 == 1:
				walk(child, strings.ToLower(node.Content[i-1].Value))
			default:
				respell(child, strings.ToLower(child.Value))
			}
		}
	}
	walk(&root, "")
	return strings.Join(lines, "\n")
}
