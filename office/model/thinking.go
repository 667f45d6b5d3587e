package model

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// A server with no parser for its model's reasoning leaves that in the text, between tags.
const (
	thinkOpen  = `<(?:think|thinking|thought|seed:think)>|\[THINK\]|◁think▷`
	thinkClose = `</(?:think|thinking|thought|seed:think)>|\[/THINK\]|◁/think▷`
	codeSpan   = "```.*?```|`[^`\n]+`"
)

var (
	thinkTag = regexp.MustCompile(`(?i)` + thinkOpen + `|` + thinkClose)
	// The next piece of code, block of reasoning, or closing tag with no opening one.
	thinkOrCode  = regexp.MustCompile(`(?is)(` + codeSpan + `)|(?:` + thinkOpen + `).*?(?:` + thinkClose + `|\z)|(` + thinkClose + `)`)
	leadingThink = regexp.MustCompile(`(?is)\A\s*(?:` + thinkOpen + `).*?(?:` + thinkClose + `)\s*`)
)

// withoutThinking takes tagged reasoning out of the reply to r: out of its text,
// and from the start of its calls' arguments unless the work is about such tags.
func withoutThinking(m Message, r Request) Message {
	for i, c := range m.Calls {
		cleaned, changed := argumentsWithoutThinking(c.Arguments)
		if changed && !r.mentionsThinkTags() {
			m.Calls[i].Arguments = cleaned
		}
	}
	return m.withText(textWithoutThinking(m.Text()))
}

// textWithoutThinking keeps tags that are quoted as code. A block that is never
// closed runs to the end, and one that the chat template opened began at the start.
func textWithoutThinking(text string) string {
	if !thinkTag.MatchString(text) {
		return text
	}
	var kept strings.Builder
	end := 0
	for _, at := range thinkOrCode.FindAllStringSubmatchIndex(text, -1) {
		isCode, isStrayClose := at[2] >= 0, at[4] >= 0
		switch {
		case isCode:
			kept.WriteString(text[end:at[1]])
		case isStrayClose:
			kept.Reset()
		default:
			kept.WriteString(text[end:at[0]])
		}
		end = at[1]
	}
	return strings.TrimSpace(kept.String() + text[end:])
}

func argumentsWithoutThinking(arguments string) (cleaned string, changed bool) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &fields) != nil {
		return arguments, false
	}
	for name, value := range fields {
		var text string
		if json.Unmarshal(value, &text) == nil && leadingThink.MatchString(text) {
			fields[name], changed = encode(leadingThink.ReplaceAllString(text, "")), true
		}
	}
	if !changed {
		return arguments, false
	}
	return string(encode(fields)), true
}

func (r Request) mentionsThinkTags() bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Role != Assistant && thinkTag.MatchString(m.Text()) })
}

// encode returns the JSON of a value whose type always has one.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}
