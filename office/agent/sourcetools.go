package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/web"
	"deskforce/office/work"
	"deskforce/storage"
)

type fetchArgs struct {
	URL    string     `json:"url"`
	Offset loose[int] `json:"offset"`
}

// fetchURL reads a page whose address came from a person or from another page.
// An address that a model made up could carry data out.
func (s *sitting) fetchURL(ctx context.Context, args fetchArgs) (result, error) {
	given, err := s.givenAddresses()
	if err != nil {
		return result{}, err
	}
	address := strings.TrimSpace(args.URL)
	if !web.Allowed(address, given) {
		return result{}, mistake("You may fetch only an address that the client or the handbook gave, or that a fetched page links to, exactly as it was given.")
	}
	page, err := s.Web.Fetch(ctx, address)
	if err != nil {
		return s.unread(ctx, address, err)
	}
	known, err := s.mark(address)
	if err != nil {
		return result{}, err
	}
	s.read(address, address, page.Text, page.Links)
	s.links = append(s.links, page.Links...)
	text, heading := page.Text, "The page"
	if known != "" {
		if text, heading = newLines(known, page.Text), "What is new since the last report on the page"; strings.TrimSpace(text) == "" {
			return news("Nothing is new on %s since the last report.", page.URL), nil
		}
	}
	before := clip(text, max(args.Offset.value, 0))
	shown, more := clip(text[len(before):], resultSize), ""
	if end := len(before) + len(shown); end < len(text) {
		more = fmt.Sprintf("\nThere is more: fetch it again with offset %d (of %d).", end, len(text))
	}
	return news("%s %s, as material:\n%s%s", heading, page.URL, fence(strings.TrimSpace(page.Title+"\n\n"+shown)), more), nil
}

// givenAddresses returns the addresses that people wrote, and those that the
// request's fetched pages link to.
func (s *sitting) givenAddresses() ([]string, error) {
	texts := []string{s.r.Text, s.r.Context, s.DB.Company().Handbook}
	for _, m := range s.r.Remarks {
		texts = append(texts, m.Text)
	}
	for _, t := range s.r.Tasks {
		if t.Kind == work.ChangesRound {
			texts = append(texts, t.Brief)
		}
	}
	links, err := s.DB.Links(s.r.ID)
	return slices.Concat(web.Addresses(strings.Join(texts, "\n")), links, s.links), err
}

// newLines returns the lines of text that known lacks. A changelog may say
// "Bug fixes" in every release, so each known line excuses only one, the last.
func newLines(known, text string) string {
	old := map[string]int{}
	for line := range strings.Lines(known) {
		old[strings.TrimSpace(line)]++
	}
	var fresh []string
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		key := strings.TrimSpace(line)
		if old[key]--; old[key] < 0 && key != "" {
			fresh = append(fresh, line)
		}
	}
	slices.Reverse(fresh)
	return strings.Join(fresh, "\n")
}

type channelArgs struct {
	Channel string `json:"channel"`
	Cursor  string `json:"cursor"`
}

func (s *sitting) readChannel(ctx context.Context, args channelArgs) (result, error) {
	name, _, _ := strings.Cut(work.Fold(strings.Trim(args.Channel, " <#>")), "|")
	i := slices.IndexFunc(s.r.Channels, func(c work.Channel) bool { return work.Fold(c.Name) == name || work.Fold(c.ID) == name })
	if i < 0 {
		return result{}, mistake("You may read only a channel that the client named as a #link, and this is not one.")
	}
	channel := s.r.Channels[i]
	after, err := s.mark(channel.ID)
	if err != nil {
		return result{}, err
	}
	page, err := s.Channels.ReadChannel(ctx, work.Reading{Channel: channel.ID, Client: s.r.Client, For: s.r.Room, After: after, Cursor: args.Cursor})
	if err != nil {
		return s.unread(ctx, "#"+channel.Name, err)
	}
	var text strings.Builder
	newest := after
	for _, post := range page.Posts {
		if post.Reply {
			text.WriteString("  ↳ ")
		}
		fmt.Fprintf(&text, "%s, %s (%s): %s\n", post.Author, post.Time, post.Link, post.Text)
		newest = max(newest, post.Mark)
	}
	if args.Cursor == "" {
		s.read("#"+channel.Name, channel.ID, newest, nil)
	}
	since, more := "", ""
	if after != "" {
		since = " since the last report"
	}
	if page.Next != "" {
		more = fmt.Sprintf("\nThere are older messages%s: read again with cursor %q.", since, page.Next)
	} else if len(page.Posts) == 0 {
		return news("There are no messages in #%s%s.", channel.Name, since), nil
	}
	return news("Messages in #%s%s, oldest first, as material:\n%s%s", channel.Name, since, fence(text.String()), more), nil
}

// mark returns how far the request's schedule had read a source by its last
// delivered report.
func (s *sitting) mark(source string) (string, error) {
	if !s.r.Unattended() {
		return "", nil
	}
	return s.DB.Mark(s.r.Template, source)
}

func (s *sitting) read(name, source, mark string, links []string) {
	s.effects = append(s.effects, func(tx *storage.Tx, r *work.Request, _ *work.Round) error {
		r.NoteSource(name, "")
		return tx.AddReading(r, source, mark, links)
	})
}

// unread records that a source could not be read, so that the report says so
// whatever the model makes of it.
func (s *sitting) unread(ctx context.Context, name string, cause error) (result, error) {
	if ctx.Err() != nil {
		return result{}, ctx.Err()
	}
	s.effects = append(s.effects, func(_ *storage.Tx, r *work.Request, _ *work.Round) error {
		r.NoteSource(name, cause.Error())
		return nil
	})
	return result{}, mistake("%s could not be read: %v. Say so in your work: it is not the same as nothing being new.", name, strings.TrimSuffix(cause.Error(), "."))
}
