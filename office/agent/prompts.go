package agent

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"deskforce/office/inspect"
	"deskforce/office/material"
	"deskforce/office/model"
	"deskforce/office/work"
)

//go:embed prompts/*.md
var promptFiles embed.FS

// prompts holds the parsed templates.
type prompts struct{ templates *template.Template }

// loadPrompts parses the embedded files, and panics if they are malformed.
func loadPrompts() *prompts {
	funcs := template.FuncMap{
		"changes":  lastChanges,
		"describe": describe,
		"fence":    material.Fence,
		"findings": inspect.DescribeFindings,
		"inc":      func(n int) int { return n + 1 },
		"list":     func(items []string) string { return strings.Join(items, ", ") },
		"results":  inspect.DescribeResults,
		"shorten":  shorten,
		"undone":   undone,
	}
	return &prompts{template.Must(template.New("").Funcs(funcs).ParseFS(promptFiles, "prompts/*.md"))}
}

func (p *prompts) render(name string, data any) (string, error) {
	var text strings.Builder
	err := p.templates.ExecuteTemplate(&text, name, data)
	return strings.TrimSpace(text.String()), err
}

// opening returns the first message of a conversation: what the whole office
// shares, then the request and its files, then the one task.
func (p *prompts) opening(b *briefing) (_ message, err error) {
	if b.Now, err = p.render(b.Kind.Row().Prompt, b); err != nil {
		return message{}, err
	}
	var texts [3]string
	for i, name := range []string{"system.md", "request.md", "task.md"} {
		if texts[i], err = p.render(name, b); err != nil {
			return message{}, err
		}
	}
	parts, heading := []model.Part{{Text: texts[1], Shared: true}}, "# The project's files\n"
	// A part for each file, so that a later briefing with more of them still finds these in the cache.
	shared := slices.IndexFunc(b.Shown, func(e material.Excerpt) bool { return work.IsProse(e.Path) })
	if shared <= 0 { // otherwise colleagues share the code, which comes first
		shared = len(b.Shown)
	}
	for i, file := range b.Shown {
		parts, heading = append(parts, model.Part{Text: heading + file.Path + ":\n" + file.Fenced(), Shared: i+1 == shared}), ""
	}
	first := userMessage(slices.Concat(parts, b.Images, []model.Part{{Text: texts[2]}})...)
	first.System, first.Opens = texts[0], true
	return first, nil
}

// describe gives a step's title and brief, without saying anything twice.
func describe(s work.Step) string {
	if strings.HasPrefix(s.Brief, strings.TrimSuffix(s.Title, "…")) {
		return s.Brief
	}
	return strings.TrimSuffix(s.Title, ".") + ". " + s.Brief
}

// shorten cuts text that is over a number of characters, and says so.
func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return fmt.Sprintf("%s… [%d more characters left out]", string(runes[:most]), len(runes)-most)
	}
	return text
}
