// Package typed reads what people type in Slack: a message's words, an amount
// of money, a command.
//
// Slack's markup is decoded here, once, so that everything further in holds
// plain text. [Parse] turns a command into a struct and leaves every decision to
// its caller: it looks nothing up, and an argument that was left out is a zero
// field, not an error. Errors are plain text that is fit to show, once escaped.
package typed

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/work"
)

// Names returns the name of a user or a channel by its id, or "" if it is not
// known. A nil Names knows none.
type Names func(id string) string

// Text is decoded text, with what its markup referred to, each once and in order.
type Text struct {
	Words    string
	Users    []string       // ids
	Channels []work.Channel // named as Words names them
	URLs     []string       // web addresses
}

// markup matches a mention, a link or an entity. Other text in angle brackets,
// which arrives when Slack's escaping is off, is not markup.
var markup = regexp.MustCompile(`<(?:[@#][A-Z0-9]+|![a-z]+(?:\^[^<>|]*)?|[a-zA-Z][a-zA-Z0-9+.-]*://[^<>|\s]+|(?:mailto|tel):[^<>|\s]+)(?:\|[^<>]*)?>|&(?:amp|lt|gt);`)

// Plain decodes Slack's markup. Mentions become @name and #name. A link becomes
// "label (address)", or just what was typed if Slack made the link by itself.
func Plain(text string, names Names) Text {
	var t Text
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	t.Words = markup.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '&' {
			return unescape(token)
		}
		target, label, _ := strings.Cut(unescape(token[1:len(token)-1]), "|")
		return t.decode(target, label, names)
	})
	return t
}

func (t *Text) decode(target, label string, names Names) string {
	switch sign, id := target[:1], target[1:]; sign {
	case "@":
		t.Users = appendNew(t.Users, id)
		return sign + cmp.Or(names.of(id), strings.TrimPrefix(label, sign), id)
	case "#":
		channel := work.Channel{ID: id, Name: strings.TrimPrefix(label, sign)}
		if channel.Name == "" {
			channel.Name = cmp.Or(names.of(id), id)
		}
		t.Channels = appendNew(t.Channels, channel)
		return sign + channel.Name
	case "!":
		return cmp.Or(label, "@"+strings.TrimPrefix(id, "subteam^"))
	}
	scheme, address, _ := strings.Cut(target, ":")
	if strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https") {
		t.URLs = appendNew(t.URLs, target)
	}
	switch {
	case label == "":
		return strings.TrimPrefix(target, "mailto:")
	case scheme == "tel", label == target, strings.EqualFold(label, strings.TrimPrefix(address, "//")):
		return label
	}
	return label + " (" + target + ")"
}

var hashtag = regexp.MustCompile(`#([\pL\pM\pN_-]+)`)

// Hashtags returns the names that follow a # in text that has no markup, as a form's has none.
func Hashtags(text string) (names []string) {
	for _, match := range hashtag.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func (names Names) of(id string) string {
	if names == nil {
		return ""
	}
	return names(id)
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// unescape decodes the three entities, the ampersand last so that none is decoded twice.
func unescape(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "&lt;", "<"), "&gt;", ">")
	return strings.ReplaceAll(s, "&amp;", "&")
}

func escape(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "&", "&amp;"), "<", "&lt;")
	return strings.ReplaceAll(s, ">", "&gt;")
}
