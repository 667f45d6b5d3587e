package slacksim

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type wireChannel struct {
	ID        string `json:"id"`
	Name      string `json:"name,omitempty"`
	User      string `json:"user,omitempty"`
	IsChannel bool   `json:"is_channel,omitempty"`
	IsIM      bool   `json:"is_im,omitempty"`
	Private   bool   `json:"is_private,omitempty"`
	Member    bool   `json:"is_member,omitempty"`
	Archived  bool   `json:"is_archived,omitempty"`
	Shared    bool   `json:"is_shared,omitempty"`
	ExtShared bool   `json:"is_ext_shared,omitempty"`
}

type oneChannel struct {
	Channel wireChannel `json:"channel"`
}

// wire describes the conversation. As in Slack, a DM is marked neither private nor joined.
func (c *Channel) wire() wireChannel {
	if c.Kind == Direct {
		w := wireChannel{ID: c.ID, IsIM: true, Archived: c.archived}
		if other := first(c.members, func(p *Person) bool { return p != c.sim.App }); other != nil {
			w.User = other.ID
		}
		return w
	}
	return wireChannel{
		ID: c.ID, Name: c.Name, IsChannel: true, Private: c.Kind == Private, Member: c.has(c.sim.App),
		Archived: c.archived, Shared: c.Kind == Shared, ExtShared: c.Kind == Shared,
	}
}

// readable returns the conversation if the app has its "read" or "history" scope.
func (s *Sim) readable(args url.Values, access string) (*Channel, error) {
	c, err := s.visible(args.Get("channel"))
	if err != nil {
		return nil, err
	}
	if access == "history" && !c.has(s.App) {
		return nil, refuse("not_in_channel")
	}
	return c, s.need(c.family() + ":" + access)
}

func (s *Sim) conversationInfo(args url.Values) (any, error) {
	c, err := s.readable(args, "read")
	if err != nil {
		return nil, err
	}
	return oneChannel{c.wire()}, nil
}

func (s *Sim) conversationMembers(args url.Values) (any, error) {
	c, err := s.readable(args, "read")
	if err != nil {
		return nil, err
	}
	ids, more, err := page(s, c.members, args, func(p *Person) string { return p.ID })
	return struct {
		Members []string `json:"members"`
		paging
	}{ids, more}, err
}

func (s *Sim) joinConversation(args url.Values) (any, error) {
	c, err := s.visible(args.Get("channel"))
	switch {
	case err != nil:
		return nil, err
	case c.hidden():
		return nil, refuse("method_not_supported_for_channel_type")
	case c.archived:
		return nil, refuse("is_archived")
	}
	c.join(s.App)
	return oneChannel{c.wire()}, nil
}

func (s *Sim) openConversation(args url.Values) (any, error) {
	p := s.person(args.Get("users"))
	switch {
	case p == nil:
		return nil, refuse("user_not_found")
	case p.Standing == Outsider:
		return nil, refuse("user_not_visible")
	case p.Standing == Bot:
		return nil, refuse("cannot_dm_bot")
	}
	return oneChannel{p.dm().wire()}, nil
}

func (s *Sim) listConversations(args url.Values) (any, error) { return s.list(s.channels, args) }

func (s *Sim) userConversations(args url.Values) (any, error) {
	p := s.person(cmp.Or(args.Get("user"), s.App.ID))
	if p == nil {
		return nil, refuse("user_not_found")
	}
	return s.list(p.channels(), args)
}

// list answers with those of the channels that the app can see and asked for.
func (s *Sim) list(channels []*Channel, args url.Values) (any, error) {
	families := map[string]string{"public_channel": "channels", "private_channel": "groups", "im": "im", "mpim": "mpim"}
	wanted := map[string]bool{}
	for kind := range strings.SplitSeq(cmp.Or(args.Get("types"), "public_channel"), ",") {
		if families[kind] == "" {
			return nil, misuse("invalid_types", kind)
		}
		if err := s.need(families[kind] + ":read"); err != nil {
			return nil, err
		}
		wanted[families[kind]] = true
	}
	channels = slices.DeleteFunc(slices.Clone(channels), func(c *Channel) bool {
		return !wanted[c.family()] || c.hidden() && !c.has(s.App) || c.archived && isTrue(args.Get("exclude_archived"))
	})
	found, more, err := page(s, channels, args, (*Channel).wire)
	return struct {
		Channels []wireChannel `json:"channels"`
		paging
	}{found, more}, err
}

type messagePage struct {
	Messages []wireMessage `json:"messages"`
	paging
}

func (s *Sim) history(args url.Values) (any, error) {
	c, err := s.readable(args, "history")
	if err != nil {
		return nil, err
	}
	found, err := within(c.top, args)
	if err != nil {
		return nil, err
	}
	// Each page has its newest first. With oldest alone, the pages run forwards from there.
	if args.Get("oldest") == "" || args.Get("latest") != "" {
		slices.Reverse(found)
		return s.messagePage(found, args)
	}
	result, err := s.messagePage(found, args)
	slices.Reverse(result.Messages)
	return result, err
}

// replies starts every page with the root, whatever span was asked for.
func (s *Sim) replies(args url.Values) (any, error) {
	c, err := s.readable(args, "history")
	if err != nil {
		return nil, err
	}
	root := c.byTS[args.Get("ts")]
	if root == nil {
		return nil, refuse("thread_not_found")
	}
	found, err := within(c.replies[root.TS], args)
	if err != nil {
		return nil, err
	}
	result, err := s.messagePage(found, args)
	result.Messages = slices.Insert(result.Messages, 0, root.wire(isTrue(args.Get("include_all_metadata"))))
	return result, err
}

func (s *Sim) messagePage(found []*Message, args url.Values) (messagePage, error) {
	withPayload := isTrue(args.Get("include_all_metadata"))
	messages, more, err := page(s, found, args, func(m *Message) wireMessage { return m.wire(withPayload) })
	return messagePage{messages, more}, err
}

// within returns a copy of the messages between the arguments oldest and latest.
func within(messages []*Message, args url.Values) ([]*Message, error) {
	for _, bound := range []string{"oldest", "latest"} {
		if ts := args.Get(bound); ts != "" && !timestamp.MatchString(ts) {
			return nil, misuse("invalid_ts_"+bound, ts)
		}
	}
	inclusive := isTrue(args.Get("inclusive"))
	from, exact := slices.BinarySearchFunc(messages, fullTS(args.Get("oldest")), compareTS)
	if exact && !inclusive {
		from++
	}
	messages = messages[from:]
	to, exact := slices.BinarySearchFunc(messages, fullTS(cmp.Or(args.Get("latest"), "9999999999")), compareTS)
	if exact && inclusive {
		to++
	}
	return slices.Clone(messages[:to]), nil
}

// timestamp matches what Slack takes as a bound. It refuses a zero that is padded.
var timestamp = regexp.MustCompile(`^(0|[1-9]\d*(\.\d+)?)$`)

// fullTS pads a timestamp so that it compares as a string.
func fullTS(ts string) string {
	seconds, micros, _ := strings.Cut(ts, ".")
	return strings.Repeat("0", max(0, 10-len(seconds))) + seconds + "." + (micros + "000000")[:6]
}

type paging struct {
	HasMore  bool `json:"has_more"`
	Metadata struct {
		Next string `json:"next_cursor"`
	} `json:"response_metadata"`
}

// page returns the page at the cursor. Pages are a quarter shorter than asked, so
// that a client cannot take a short one for the last.
func page[T, W any](s *Sim, all []T, args url.Values, wire func(T) W) (items []W, more paging, err error) {
	from, err := strconv.Atoi(strings.TrimPrefix(cmp.Or(args.Get("cursor"), "0"), "next:"))
	if err != nil || from < 0 {
		return nil, more, misuse("invalid_cursor")
	}
	limit, err := strconv.Atoi(args.Get("limit"))
	if err != nil || limit <= 0 {
		limit = 100
	}
	from = min(from, len(all))
	to := from + min(limit-limit/4, cmp.Or(s.trouble.pageSize, 1000), len(all)-from)
	items = make([]W, 0, to-from)
	for _, item := range all[from:to] {
		items = append(items, wire(item))
	}
	more.HasMore = to < len(all)
	if more.HasMore {
		more.Metadata.Next = "next:" + strconv.Itoa(to)
	}
	return items, more, nil
}
