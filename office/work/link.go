package work

import (
	"regexp"
	"strings"
)

// A MessageLink is the address of a message in Slack, taken apart.
type MessageLink struct {
	Channel string
	Message string // its mark
	Thread  string // the mark of its thread's first message, if the address gives one
}

var messageLink = regexp.MustCompile(`https?://[^\s/<>|]+/archives/([A-Z0-9]+)/p(\d{10})(\d{6})(?:\?[^\s<>|]*?thread_ts=(\d+\.\d+))?`)

// MessageLinks returns the links to Slack messages in a text.
func MessageLinks(text string) (links []MessageLink) {
	for _, m := range messageLink.FindAllStringSubmatch(text, -1) {
		links = append(links, MessageLink{Channel: m[1], Message: m[2] + "." + m[3], Thread: m[4]})
	}
	return links
}

// ClientsWords returns all that people have written to the request, in which an
// address counts as given.
func (r *Request) ClientsWords() []string {
	texts := []string{r.Text, r.Context}
	for _, line := range r.Earlier {
		if line.From != "" && line.Employee == 0 {
			texts = append(texts, line.Text)
		}
	}
	for _, m := range r.Remarks {
		texts = append(texts, m.Text)
	}
	for _, t := range r.Tasks {
		if t.Kind == ChangesRound {
			texts = append(texts, t.Brief)
		}
	}
	return texts
}

// FileName returns the name of a file from Slack as one part of a path.
func FileName(name string) string {
	name = strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.Join(strings.Fields(name), " "))
	if strings.Trim(name, ".") == "" {
		return "file"
	}
	return name
}
