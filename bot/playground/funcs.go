package playground

import (
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"deskforce/bot/slacksim"
)

// funcs returns what the templates may call.
func (p *Page) funcs() template.FuncMap {
	zone, err := time.LoadLocation(p.me.Zone)
	if err != nil {
		zone = time.UTC
	}
	f := formatter{nameOf: p.sim.NameOf, zone: zone, now: time.Now}
	return template.FuncMap{
		"text":     f.text,
		"mrkdwn":   f.mrkdwn,
		"clock":    f.clock,
		"markdown": markdown,
		"emoji":    withEmoji,
		"blocks":   placeBlocks,
		"noView":   func() slacksim.View { return slacksim.View{} },
		"choices":  p.me.Choices,
		"title":    title,
		"latest":   latest,
		"initial":  func(name string) string { return fmt.Sprintf("%.1s", name) },
		"picture":  isPicture,
		"preview":  preview,
		"site":     p.siteAddress,
		"size":     size,
		"shortcut": func() string { return slacksim.ShortcutName },
		"isApp":    func(who *slacksim.Person) bool { return who.Standing == slacksim.Bot },
		"has":      slices.Contains[[]string],
		"join":     strings.Join,
	}
}

// A placedBlock is a block with the view that it is in, if any.
type placedBlock struct {
	slacksim.Block
	view slacksim.View
}

func placeBlocks(v slacksim.View, blocks []slacksim.Block) (placed []placedBlock) {
	for _, b := range blocks {
		placed = append(placed, placedBlock{b, v})
	}
	return placed
}

// Problem is what the last submission found wrong with this input.
func (b placedBlock) Problem() string { return b.view.Errors[b.ID] }

// Field returns one of the block's elements, ready to draw.
func (b placedBlock) Field(e slacksim.Element) field {
	f := field{Element: e, Block: b.Block, Values: b.view.Values(b.ID, e), Acts: b.Type != "input" || b.Dispatch}
	f.Name = "input:" + b.ID
	if b.Type != "input" {
		f.Name = "control:" + b.ID + ":" + e.ActionID
	}
	return f
}

// A field is an element with what it holds.
type field struct {
	slacksim.Element
	Block  slacksim.Block
	Name   string
	Values []string
	Acts   bool // using it tells the app at once
}

// InputType is the HTML input that stands for the element, or empty if none does.
func (f field) InputType() string {
	return map[string]string{
		"plain_text_input": "text", "number_input": "number", "email_text_input": "email", "url_text_input": "url",
		"datepicker": "date", "timepicker": "time",
	}[f.Type]
}

func title(c *slacksim.Channel) string {
	if c.Kind == slacksim.Direct {
		return "Deskforce"
	}
	return "#" + c.Name
}

// latest returns the timestamp of the newest message in the channel itself.
func latest(c *slacksim.Channel) string {
	if messages := c.Messages(); len(messages) > 0 {
		return messages[len(messages)-1].TS
	}
	return ""
}

// markdown renders a markdown block. goldmark drops raw HTML and unsafe links.
func markdown(t *slacksim.Text) (template.HTML, error) {
	var out strings.Builder
	err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(t.Text), &out)
	return template.HTML(out.String()), err
}

// preview returns the start of a text file, and nothing for any other.
func preview(f *slacksim.File) string {
	if !strings.HasPrefix(f.MIMEType(), "text/") || !utf8.Valid(f.Data) {
		return ""
	}
	return fmt.Sprintf("%.2000s", f.Data)
}

func size(f *slacksim.File) string {
	if len(f.Data) < 1000 {
		return strconv.Itoa(len(f.Data)) + " B"
	}
	return fmt.Sprintf("%.1f kB", float64(len(f.Data))/1000)
}
