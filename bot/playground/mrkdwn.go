package playground

import (
	"cmp"
	"html"
	"html/template"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"deskforce/bot/slacksim"
)

var (
	fenced = regexp.MustCompile("(?s)\n?```\n?(.+?)\n?```\n?")
	quoted = regexp.MustCompile(`(?m)(?:^(?:&gt;|>).*\n?)+`)
	marker = regexp.MustCompile(`(?m)^(?:&gt;|>) ?`)
	angled = regexp.MustCompile(`<[^<>]+>`)
	// atom matches what emphasis can surround but not enter.
	atom     = regexp.MustCompile("`[^`\n]+`|<[^<>]+>|" + shortcodePattern)
	emphasis = regexp.MustCompile(`\B\*[^\s*](?:[^*\n]*[^\s*])?\*\B|\b_[^\s_](?:[^\n]*?\S)??_\b|\B~[^\s~](?:[^~\n]*[^\s~])?~\B`)
)

// A formatter turns Slack's text into HTML for one reader. All that it does not
// recognise as markup is escaped.
type formatter struct {
	nameOf func(id string) string
	zone   *time.Location
	now    func() time.Time
}

func (f formatter) text(t *slacksim.Text) template.HTML {
	if t != nil && t.Type == "mrkdwn" {
		return f.mrkdwn(t.Text)
	}
	if t != nil && t.Emoji != nil && !*t.Emoji {
		return template.HTML(html.EscapeString(t.String()))
	}
	return template.HTML(html.EscapeString(withEmoji(t.String())))
}

func (f formatter) mrkdwn(text string) template.HTML {
	block := func(code string) string { return "<pre>" + f.code(fenced.FindStringSubmatch(code)[1]) + "</pre>" }
	quote := func(lines string) string {
		return "<blockquote>" + f.inline(marker.ReplaceAllString(strings.TrimSuffix(lines, "\n"), "")) + "</blockquote>"
	}
	prose := func(s string) string { return convert(s, quoted, quote, f.inline) }
	return template.HTML(convert(text, fenced, block, prose))
}

// convert passes the matches of re through match, and the text between them through rest.
func convert(text string, re *regexp.Regexp, match, rest func(string) string) string {
	var out strings.Builder
	done := 0
	for _, span := range re.FindAllStringIndex(text, -1) {
		out.WriteString(rest(text[done:span[0]]))
		out.WriteString(match(text[span[0]:span[1]]))
		done = span[1]
	}
	return out.String() + rest(text[done:])
}

func literal(text string) string { return html.EscapeString(slacksim.Unescape(text)) }

func (f formatter) code(text string) string { return convert(text, angled, f.token, literal) }

// inline sets the atoms aside, each leaving a NUL, while it looks for emphasis.
func (f formatter) inline(text string) string {
	text = strings.ReplaceAll(text, "\x00", "")
	atoms := atom.FindAllString(text, -1)
	var out strings.Builder
	for i, part := range strings.Split(emphasise(atom.ReplaceAllString(text, "\x00")), "\x00") {
		out.WriteString(part)
		if i < len(atoms) {
			out.WriteString(f.atom(atoms[i]))
		}
	}
	return out.String()
}

func emphasise(text string) string {
	return convert(text, emphasis, func(span string) string {
		tag := map[byte]string{'*': "b", '_': "i", '~': "s"}[span[0]]
		return "<" + tag + ">" + emphasise(span[1:len(span)-1]) + "</" + tag + ">"
	}, literal)
}

func (f formatter) atom(text string) string {
	switch text[0] {
	case '`':
		return "<code>" + f.code(text[1:len(text)-1]) + "</code>"
	case '<':
		return f.token(text)
	}
	return withEmoji(text)
}

// token renders a mention, date or link, given with its angle brackets.
func (f formatter) token(text string) string {
	target, label, _ := strings.Cut(text[1:len(text)-1], "|")
	mention := func(name string) string { return `<span class="mention">` + html.EscapeString(name) + "</span>" }
	switch {
	case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
		return mention(target[:1] + f.nameOf(target[1:]))
	case strings.HasPrefix(target, "!date^"):
		return literal(cmp.Or(f.date(target), label))
	case strings.HasPrefix(target, "!"):
		return mention("@" + target[1:])
	}
	link, err := url.Parse(slacksim.Unescape(target))
	if err != nil || link.Scheme != "https" && link.Scheme != "http" && link.Scheme != "mailto" {
		return literal(text)
	}
	attributes := `href="` + html.EscapeString(link.String()) + `" target="_blank" rel="noreferrer"`
	if local := localAddress(link); local != "" {
		attributes = `href="` + html.EscapeString(local) + `"`
	}
	return "<a " + attributes + ">" + literal(cmp.Or(label, target)) + "</a>"
}

// localAddress returns where the playground shows what a permalink points to.
func localAddress(link *url.URL) string {
	parts := strings.Split(link.Path, "/")
	if !strings.HasPrefix(link.String(), slacksim.WorkspaceURL) || len(parts) < 4 {
		return ""
	}
	if parts[1] == "files" {
		return "/files/" + url.PathEscape(parts[2])
	}
	digits := strings.TrimPrefix(parts[3], "p")
	point := max(0, len(digits)-6)
	root := cmp.Or(link.Query().Get("thread_ts"), digits[:point]+"."+digits[point:])
	return "/?" + url.Values{"c": {parts[2]}, "t": {root}}.Encode()
}

// date renders "!date^seconds^format", or returns nothing if it is malformed.
func (f formatter) date(target string) string {
	parts := strings.Split(target, "^")
	seconds, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil || len(parts) < 3 {
		return ""
	}
	t := time.Unix(seconds, 0).In(f.zone)
	pairs := []string{
		"{date_num}", t.Format(time.DateOnly), "{date_slash}", t.Format("01/02/2006"),
		"{time}", t.Format("3:04 PM"), "{time_secs}", t.Format("3:04:05 PM"), "{ago}", ago(f.now().Sub(t)),
	}
	for name, layout := range map[string]string{"date": "January 2, 2006", "date_short": "Jan 2, 2006", "date_long": "Monday, January 2, 2006"} {
		pairs = append(pairs, "{"+name+"}", t.Format(layout), "{"+name+"_pretty}", cmp.Or(f.nearDay(t), t.Format(layout)))
	}
	return strings.NewReplacer(pairs...).Replace(parts[2])
}

func (f formatter) nearDay(t time.Time) string {
	for i, name := range []string{"yesterday", "today", "tomorrow"} {
		if f.now().In(f.zone).AddDate(0, 0, i-1).Format(time.DateOnly) == t.Format(time.DateOnly) {
			return name
		}
	}
	return ""
}

func ago(d time.Duration) string {
	span := strconv.Itoa(int(d.Abs().Minutes())) + " min"
	if d.Abs() >= 2*time.Hour {
		span = strconv.Itoa(int(d.Abs().Hours())) + " hours"
	}
	if d < 0 {
		return "in " + span
	}
	return span + " ago"
}

// clock returns the time of day of a message's timestamp.
func (f formatter) clock(ts string) string {
	seconds, _, _ := strings.Cut(ts, ".")
	return f.date("!date^" + seconds + "^{time}")
}
