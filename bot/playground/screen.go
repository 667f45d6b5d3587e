package playground

import (
	"encoding/json"
	"fmt"
	"html/template"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"deskforce/bot/slacksim"
)

// framePause spaces the updates of a page, so that a burst of changes is rendered once.
const framePause = 30 * time.Millisecond

// A screen is all that is shown at one address: ?c=CHANNEL, with &t=ROOT for a thread, or ?c=home.
type screen struct {
	Options
	Me       *slacksim.Person
	Channels []*slacksim.Channel
	Channel  *slacksim.Channel // nil on Home
	Feed     []post
	Root     string
	Thread   []post
	Home     slacksim.View
	Modal    slacksim.View
	Offline  bool
}

// A post is a message in a list.
type post struct {
	slacksim.Message
	InFeed bool
	ForMe  bool // the last word in its thread mentions the visitor
}

func (p *Page) screen(r *http.Request) screen {
	s := screen{Options: p.opts, Me: p.me, Channels: p.me.Channels(), Root: r.FormValue("t"), Offline: p.sim.Connections() == 0}
	s.Modal, _ = p.me.Modal()
	s.Channel = p.channel(r)
	if s.Channel == nil {
		s.Home, _ = p.me.Home()
		s.Root = ""
		return s
	}
	for _, m := range p.withTold(s.Channel.Messages(), s.Channel, "") {
		s.Feed = append(s.Feed, post{Message: m, InFeed: true, ForMe: p.waitsOnMe(m)})
	}
	if s.Root != "" {
		for _, m := range p.withTold(s.Channel.Thread(s.Root), s.Channel, s.Root) {
			s.Thread = append(s.Thread, post{Message: m})
		}
	}
	return s
}

// channel returns the conversation that the request names, the visitor's first
// if it names none of theirs, and nil for Home.
func (p *Page) channel(r *http.Request) *slacksim.Channel {
	id, mine := r.FormValue("c"), p.me.Channels()
	if id == "home" {
		return nil
	}
	return mine[max(0, slices.IndexFunc(mine, func(c *slacksim.Channel) bool { return c.ID == id }))]
}

// withTold adds the ephemeral messages of a channel or thread, in their places.
func (p *Page) withTold(messages []slacksim.Message, c *slacksim.Channel, root string) []slacksim.Message {
	for _, m := range p.me.Told() {
		if m.Channel == c && m.ThreadTS == root {
			messages = append(messages, m)
		}
	}
	slices.SortFunc(messages, func(a, b slacksim.Message) int { return strings.Compare(a.TS, b.TS) })
	return messages
}

func (p *Page) waitsOnMe(root slacksim.Message) bool {
	thread := root.Thread()
	return len(thread) > 1 && thread[len(thread)-1].Mentions(p.me)
}

func (p *Page) render(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := p.templates.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

func (p *Page) servePage(w http.ResponseWriter, r *http.Request) {
	s := p.screen(r)
	if s.Channel == nil {
		p.me.OpenHome()
	} else if s.Channel.Kind == slacksim.Direct {
		p.me.OpenMessages()
	}
	page, err := p.render("page", s)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, page)
}

// serveEvents streams each region of the page whenever its HTML changes.
func (p *Page) serveEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	sent := map[string]template.HTML{}
	for {
		changed := p.sim.Changed()
		if err := p.sendChanges(w, p.screen(r), sent); err != nil {
			return // the browser reconnects, and says so meanwhile
		}
		time.Sleep(framePause)
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func (p *Page) sendChanges(w http.ResponseWriter, s screen, sent map[string]template.HTML) error {
	for _, region := range []string{"nav", "feed", "thread", "modal"} {
		html, err := p.render(region, s)
		if err != nil {
			return err
		}
		if last, ok := sent[region]; ok && last == html {
			continue
		}
		sent[region] = html
		data, err := json.Marshal([]string{region, string(html)})
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	return http.NewResponseController(w).Flush()
}

func (p *Page) serveFile(w http.ResponseWriter, r *http.Request) {
	f := p.sim.File(r.PathValue("id"))
	if f == nil {
		http.NotFound(w, r)
		return
	}
	kind, disposition := "application/octet-stream", "attachment"
	if isPicture(f) {
		kind, disposition = f.MIMEType(), "inline"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": f.Name}))
	w.Header().Add("Content-Security-Policy", "sandbox")
	_, _ = w.Write(f.Data) // a browser that left needs no answer
}

// isPicture leaves out SVG, which can hold scripts.
func isPicture(f *slacksim.File) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, f.MIMEType())
}
