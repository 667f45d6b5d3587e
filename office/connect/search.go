package connect

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"deskforce/office/work"
)

var (
	hump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	word = regexp.MustCompile(`[\pL\pN]+`)
)

// wordsOf returns a text's words in lower case and roughly in the singular, however they were joined.
func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, w := range word.FindAllString(strings.ToLower(hump.ReplaceAllString(text, "$1 $2")), 500) {
		if stem, plural := strings.CutSuffix(w, "ies"); plural {
			w = stem + "y"
		}
		words[cmp.Or(strings.TrimRight(w, "es"), w)] = true
	}
	return words
}

// Search returns the tools that a query's words fit, the best first. A rare word counts for more than a
// common one, and one in a name for more than one in a description. A tool's whole name finds it alone.
func Search(tools []work.OutsideTool, query string) []work.OutsideTool {
	if at := slices.IndexFunc(tools, func(t work.OutsideTool) bool { return strings.EqualFold(t.FullName(), strings.TrimSpace(query)) }); at >= 0 {
		return tools[at : at+1]
	}
	type candidate struct {
		work.OutsideTool
		name, about map[string]bool
		score       float64
	}
	candidates := make([]*candidate, len(tools))
	for n, t := range tools {
		candidates[n] = &candidate{OutsideTool: t, name: wordsOf(t.FullName()), about: wordsOf(t.Description)}
	}
	for _, w := range slices.Sorted(maps.Keys(wordsOf(query))) {
		having := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !c.name[w] && !c.about[w] })
		weight := math.Log(1 + float64(len(tools))/float64(max(len(having), 1)))
		for _, c := range having {
			c.score += weight
			if c.name[w] {
				c.score += weight * (1 + 1/float64(len(c.name)))
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	var found []work.OutsideTool
	for _, c := range candidates {
		if c.score > 0 {
			found = append(found, c.OutsideTool)
		}
	}
	return found
}

// Fits says how arguments break a tool's schema, so that nobody is asked to approve a call that would be
// refused. A schema that cannot be understood is left to its server.
func Fits(tool work.OutsideTool, arguments string) error {
	var schema jsonschema.Schema
	var value any
	if json.Unmarshal([]byte(tool.Schema), &schema) != nil || json.Unmarshal([]byte(arguments), &value) != nil {
		return nil
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil
	}
	err = resolved.Validate(value)
	if err != nil && strings.Contains(err.Error(), "cannot validate version") {
		return nil
	}
	return err
}
