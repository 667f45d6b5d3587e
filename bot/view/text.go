package view

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// joiner is an invisible character that stops Slack from seeing what it splits.
const joiner = "\u2060"

// Escape makes text safe in a mrkdwn object that has verbatim set, and in a
// message's fallback text: it can mention nobody and disguise no link. Slack has
// no escape for *, _ and `, so text may still style itself.
func Escape(text string) string {
	return escapeSigns(printable(text))
}

// Inert is [Escape] for a message that gets edited. An edit cannot forbid link
// previews, so addresses are also broken, invisibly.
func Inert(text string) string {
	return defuseLinks(Escape(text))
}

// Line returns text as one inert line of at most limit bytes, counted after
// escaping. It ends in an ellipsis if anything was left out.
func Line(text string, limit int) string {
	return clipAt(Inert(singleLine(text)), limit, cutPoint)
}

// Clip is [Line] for plain_text objects (labels, options, titles), in which
// Slack reads no markup and so nothing is escaped.
func Clip(text string, limit int) string {
	return clipAt(singleLine(text), limit, characterStart)
}

func singleLine(text string) string {
	return strings.Join(strings.Fields(printable(text)), " ")
}

func clipAt(text string, limit int, cut func(string, int) int) string {
	const ellipsis = "…"
	switch {
	case len(text) <= limit:
		return text
	case limit < len(ellipsis):
		return ""
	}
	return strings.TrimRight(text[:cut(text, limit-len(ellipsis))], " ") + ellipsis
}

func escapeSigns(text string) string {
	text = strings.ReplaceAll(text, "&", "&amp;")
	text = strings.ReplaceAll(text, "<", "&lt;")
	return strings.ReplaceAll(text, ">", "&gt;")
}

// printable returns valid UTF-8 with plain newlines, and without the controls
// that could hide or reverse the text around them.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case unicode.IsControl(r) && unicode.IsSpace(r):
			return '\n'
		case unicode.IsControl(r), r == '\ufeff', '\u202a' <= r && r <= '\u202e':
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

var bareSite = regexp.MustCompile(`(?i)\bwww\.`)

func defuseLinks(text string) string {
	text = strings.ReplaceAll(text, "://", ":"+joiner+"//")
	if strings.Contains(text, "w.") || strings.Contains(text, "W.") {
		text = bareSite.ReplaceAllString(text, "${0}"+joiner)
	}
	return text
}

// characterStart returns the last place at or before text[i] that is between
// two characters, keeping accents and emoji sequences together.
func characterStart(text string, i int) int {
	const zeroWidthJoiner, longestSequence = '\u200d', 40
	for i > 0 && !utf8.RuneStart(text[i]) {
		i--
	}
	for at := i; at > 0 && i-at < longestSequence; {
		next, _ := utf8.DecodeRuneInString(text[at:])
		last, size := utf8.DecodeLastRuneInString(text[:at])
		skinTone := 0x1f3fb <= next && next <= 0x1f3ff
		if !unicode.IsMark(next) && !skinTone && next != zeroWidthJoiner && last != zeroWidthJoiner {
			return at
		}
		at -= size
	}
	return i
}

// cutPoint is [characterStart] for mrkdwn: it also stays out of entities, links
// and the backticks of a fence.
func cutPoint(mrkdwn string, i int) int {
	i = characterStart(mrkdwn, i)
	if open := strings.LastIndexAny(mrkdwn[:i], "<>"); open > 0 && mrkdwn[open] == '<' {
		return open
	}
	if open := strings.LastIndexAny(mrkdwn[:i], "&;"); open >= 0 && mrkdwn[open] == '&' && i-open < len("&amp;") {
		return open
	}
	if mrkdwn[i] == '`' {
		i -= (i - len(strings.TrimRight(mrkdwn[:i], "`"))) % len(fence)
	}
	return i
}

// quote sets mrkdwn apart as someone's own words.
func quote(mrkdwn string) string { return "> " + strings.ReplaceAll(mrkdwn, "\n", "\n> ") }

// code shows a name or a path exactly.
func code(text string) string { return "`" + strings.ReplaceAll(Line(text, 300), "`", "'") + "`" }

func codes(names []string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = code(name)
	}
	return strings.Join(shown, ", ")
}

// gist is [Line] for Markdown.
func gist(markdown string, limit int) string {
	return clipAt(singleLine(InertMarkdown(markdown)), limit, cutPoint)
}

// whole is [Line] with nothing left out.
func whole(text string) string { return Inert(singleLine(text)) }
