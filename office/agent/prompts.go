package agent

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/text"

	"deskforce/office/model"
	"deskforce/office/work"
)

//go:embed prompts/*.md
var promptFiles embed.FS

//go:embed prompts/tools.json
var toolsFile []byte

// prompts holds the parsed templates and tool descriptions.
type prompts struct {
	templates     *template.Template
	withChecks    []model.Tool
	withoutChecks []model.Tool
}

// loadPrompts parses the embedded files, and panics if they are malformed.
func loadPrompts() *prompts {
	p := &prompts{templates: template.Must(template.New("").Funcs(promptFuncs()).ParseFS(promptFiles, "prompts/*.md"))}
	var compact bytes.Buffer
	if err := json.Compact(&compact, toolsFile); err != nil {
		panic(err)
	}
	if err := json.Unmarshal(compact.Bytes(), &p.withChecks); err != nil {
		panic(err)
	}
	p.withoutChecks = slices.DeleteFunc(slices.Clone(p.withChecks), func(t model.Tool) bool { return t.Name == "run_checks" })
	return p
}

func (p *prompts) tools(checks bool) []model.Tool {
	if checks {
		return p.withChecks
	}
	return p.withoutChecks
}

func (p *prompts) render(name string, data any) (string, error) {
	var text strings.Builder
	err := p.templates.ExecuteTemplate(&text, name, data)
	return strings.TrimSpace(text.String()), err
}

// opening returns the first turn of a conversation: what the whole office
// shares, then the request and its files, then the one task.
func (p *prompts) opening(b *briefing) (turn, error) {
	var texts [3]string
	for i, name := range []string{"system.md", "request.md", "task.md"} {
		var err error
		if texts[i], err = p.render(name, b); err != nil {
			return turn{}, err
		}
	}
	parts, heading := []model.Part{{Text: texts[1], Shared: true}}, "# The project's files\n"
	// A part for each file, so that a later briefing with more of them still finds these in the cache.
	shared := slices.IndexFunc(b.Shown, func(e excerpt) bool { return work.IsProse(e.Path) })
	if shared <= 0 { // otherwise colleagues share the code, which comes first
		shared = len(b.Shown)
	}
	for i, file := range b.Shown {
		parts, heading = append(parts, model.Part{Text: heading + file.Path + ":\n" + fence(file.Text), Shared: i+1 == shared}), ""
	}
	first := userTurn(slices.Concat(parts, b.Images, []model.Part{{Text: texts[2]}})...)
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
