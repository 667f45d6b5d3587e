// Package recipe tells employees how to make documents and charts with the toolkit. A recipe is in a prompt only
// when the work speaks of its format.
package recipe

import (
	"embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed recipes/*.md
var files embed.FS

// Calculate is a Python script that stores the values of the formulas in the workbooks that it is given.
//
//go:embed calculate.py
var Calculate string

type recipe struct {
	name   string
	needs  string // among the machine's programs
	wanted *regexp.Regexp
}

var all = sync.OnceValue(func() []recipe {
	return []recipe{
		{"word", "pandoc", regexp.MustCompile(`\bWord\b|(?i:\bdocx?\b|\bword (doc|file|format|version)|\b(in|as|to|ms) word\b)`)},
		{"pdf", "typst", regexp.MustCompile(`(?i)\bpdf`)},
		{"workbook", "openpyxl", regexp.MustCompile(`(?i)\b(xlsx?|excel|spreadsheet|workbook)s?\b`)},
		{"slides", "pandoc", regexp.MustCompile(`(?i)\b(pptx?|powerpoint|slide|deck|presentation)s?\b`)},
		{"chart", "matplotlib", regexp.MustCompile(`(?i)\b(chart|graph|plot|histogram|png)s?\b`)},
	}
})

// For returns the recipes for the formats that a text speaks of, as far as the machine's programs allow them.
func For(text, programs string) (recipes []string) {
	for _, r := range all() {
		if strings.Contains(programs, r.needs) && r.wanted.MatchString(text) {
			content, _ := files.ReadFile("recipes/" + r.name + ".md") // a test reads each
			recipes = append(recipes, strings.TrimSpace(string(content)))
		}
	}
	return recipes
}
