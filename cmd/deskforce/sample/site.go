package sample

import (
	"cmp"
	"embed"
	"regexp"
	"strings"
	"text/template"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/office/work"
)

//go:embed site
var files embed.FS

// A site is the bakery's website at one stage of the work.
type site struct {
	Name         string
	Hours, Stamp bool
}

// write returns the call that writes one of the site's files.
func (s site) write(path string) model.ToolCall {
	var content strings.Builder
	if err := template.Must(template.ParseFS(files, "site/"+path)).Execute(&content, s); err != nil {
		panic(err) // the files are embedded
	}
	return modeltest.Write(path, content.String())
}

// nameIn takes the name out of an answer such as “It's called Rosie's.”
func nameIn(answer string) string {
	name := regexp.MustCompile(`(?i)^.*\b(called|call it|name is|named)\s+|^\W*cora\s*[:,]`).ReplaceAllString(answer, "")
	return cmp.Or(work.Headline(strings.Trim(name, " \n.!*_`\"“”"), 40), "Morning Loaf")
}
