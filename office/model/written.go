package model

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// A callShape is one way in which models write a tool call as text, when their
// server has no parser for it. Its pattern captures the tool's name, and in JSON may capture the next key.
type callShape struct {
	pattern *regexp.Regexp
	marked  bool // it is a chat template's own markup, so it is a call whatever the name
}

var callShapes = []callShape{
	// Qwen, Hermes, GLM, Llama, Claude and MiniMax.
	{regexp.MustCompile(`<(?:\w+:)?(?:tool_calls?|function_calls?|tool_use|TOOLCALL|tools)>\s*(?:\[?\{|<)(?:[^"=]{0,40}(?:"name"\s*:\s*"|="?)([\w.-]+))?`), true},
	{regexp.MustCompile(`<(?:\w+:)?tool_call>\s*([\w.-]+)`), true},
	{regexp.MustCompile(`<(?:function=|(?:\w+:|｜DSML｜)?(?:invoke|function) name=)"?([\w.-]+)`), true},
	// Mistral, Llama, Kimi, DeepSeek, Gemma and gpt-oss.
	{regexp.MustCompile(`(?:\[TOOL_CALLS\]|\[TOOL_REQUEST\]|<\|python_tag\|>|<[|｜]tool[_▁]calls?[\w▁]*[|｜]?>|<start_function_call>)\s*(?:call:)?([\w.-]*)`), true},
	{regexp.MustCompile(`(?:<\|\w+\|>\w*\s*)*\bto=functions\.([\w-]+)`), true},
	// JSON, with the name before or after the arguments.
	{regexp.MustCompile(`\{[^{}]{0,80}?(?:"function"\s*:\s*\{\s*)?["'](?:name|tool|tool_name|function|action)["']\s*:\s*["']([\w.-]+)["']\s*,\s*["'](\w+)["']\s*:`), false},
	{regexp.MustCompile(`(?s)\{\s*"(?:arguments|parameters|args)"\s*:.*"name"\s*:\s*"([\w.-]+)"\s*\}`), false},
	// JSON with the name as its key. Settings have keys such as run, so the name is of several words.
	{regexp.MustCompile(`(?m)^\s*\[?\{\s*"([a-z]+_\w+)"\s*:\s*\{`), false},
	// A label, as in a transcript.
	{regexp.MustCompile(`(?im)^[ \[*]*(?:call(?:ing|ed) )?(?:tool|function)(?:[ _](?:call|name))?[:*\x60 ]+([\w.-]+)[\s,(*\x60]+(?:with )?(?:arguments|args|parameters|input)[:=*\s]*[{\x60]`), false},
	// ReAct, and a tag named after the tool.
	{regexp.MustCompile(`(?m)^Action:\s*([\w.-]+)\s*\nAction Input:`), false},
	{regexp.MustCompile(`(?m)^\s*<(\w+)(?:>\s*[<{]|\s+\w+=")`), false},
}

var (
	// A line such as write_file(path="a") or finish {"summary": "b"}. It captures the name, and the first argument's if it has one.
	spelledCall  = regexp.MustCompile(`(?m)^[\s\[` + "`" + `]*(?:print\()?(?:\w+\.)?(\w+)\s*(?:\(\s*\{?|:?\s*\{)\s*(?:["']?(\w+)["']?\s*[=:]|["'])`)
	argumentsKey = regexp.MustCompile(`["'](?:\w+_)?(?:arguments|parameters|args|params|input)["']\s*:`)
	code         = regexp.MustCompile(`(?s)` + codeSpan)
	openFence    = regexp.MustCompile("(?:```\\w*)?[\\s\\[]*\\z")
)

// withWrittenCall makes a tool call that the reply wrote as text into a
// [ToolCall] that is marked Written, so that it is not taken for an answer.
func withWrittenCall(m Message, tools []Tool) Message {
	if len(tools) == 0 {
		return m
	}
	text := m.Text()
	start, name := findWrittenCall(text, tools)
	if name == "" {
		return m
	}
	m = m.withText(openFence.ReplaceAllString(text[:start], ""))
	if !slices.ContainsFunc(m.Calls, func(c ToolCall) bool { return c.Name == name }) { // some servers send a call both ways
		m.Calls = append(m.Calls, ToolCall{Name: name, Arguments: "{}", Written: true})
	}
	return m
}

// findWrittenCall returns where the first written call begins, and its tool's
// name, or "" if there is none. An answer may well show other programs' calls, so
// one counts only if it names an offered tool, or is a template's markup outside code.
func findWrittenCall(text string, tools []Tool) (start int, name string) {
	start = len(text)
	found := func(at int, tool string) {
		if at < start {
			start, name = at, tool
		}
	}
	prose := code.ReplaceAllStringFunc(text, func(span string) string { return strings.Repeat(" ", len(span)) })
	for _, shape := range callShapes {
		for _, at := range shape.pattern.FindAllStringSubmatchIndex(text, -1) {
			tool := toolCalled(tools, group(text, at, 1))
			if key := group(text, at, 2); key != "" && tool.oneWord() && !tool.takes(key) && !argumentsKey.MatchString(text[at[0]:min(at[1]+80, len(text))]) {
				continue // a record that happens to have such a name
			}
			if tool.Name != "" || shape.marked && prose[at[0]] != ' ' {
				found(at[0], cmp.Or(tool.Name, unnamedTool))
			}
		}
	}
	for _, at := range spelledCall.FindAllStringSubmatchIndex(text, -1) {
		tool, argument := toolCalled(tools, group(text, at, 1)), group(text, at, 2)
		// Programs have functions called run, and may define one like a tool of ours.
		alone := isBlank(openFence.ReplaceAllString(text[:at[2]], ""))
		if tool.takes(argument) || tool.Name != "" && argument == "" && (alone || prose[at[2]] != ' ') {
			found(at[0], tool.Name)
		}
	}
	findInSentences(text, prose, tools, found)
	return start, name
}

// Calls inside a sentence, each with a value written out. They capture the name, and the first argument's if it has one.
var (
	inlineFunction = regexp.MustCompile(inlineName + `\(\s*\{?\s*(?:["']?(\w+)["']?\s*[=:]\s*)?["'\[\d]`)
	inlineObject   = regexp.MustCompile(inlineName + `["'\x60]?[:,\s]*(?:with\s[\w\s]{0,24}:?\s*)?\x60?\{\s*["']?(\w+)["']?\s*:\s*[^{\s]`)
	inlineTag      = regexp.MustCompile(`<(\w+)(?:>\s*<|\s+)(\w+)(?:>|=")`)

	// The words before a call that the writer means to make.
	announcement = regexp.MustCompile(`(?i)(?:\b(?:I['’]ll|I will|I(?:['’]| a)m going to|let me)\b[^.!?\n]{0,60}\b(?:call|use|invoke|run|with|using)|` +
		`(?:\A|[.!?\n])\s*(?:now )?(?:calling|invoking))(?: the)?(?: tool)?[:\s\x60]*\z`)
)

const inlineName = `(?:\A|[^\w.])(?:(?:functions|default_api|tools)\.)?(\w+)`

// findInSentences reports the calls that do not start a line. That is also where an answer quotes
// programs and settings, so one counts only if the writer announces it, or it stands outside code
// with one of its tool's own arguments.
func findInSentences(text, prose string, tools []Tool, found func(at int, tool string)) {
	for _, shape := range []*regexp.Regexp{inlineFunction, inlineObject, inlineTag} {
		for _, at := range shape.FindAllStringSubmatchIndex(text, -1) {
			tool, argument := toolCalled(tools, group(text, at, 1)), group(text, at, 2)
			if tool.Name == "" || argument != "" && !tool.takes(argument) {
				continue
			}
			setting := shape == inlineObject && tool.oneWord()
			if argument != "" && prose[at[2]] != ' ' && !setting || announcement.MatchString(text[max(at[2]-120, 0):at[2]]) {
				found(at[0], tool.Name)
			}
		}
	}
}

func group(text string, at []int, n int) string {
	if 2*n >= len(at) || at[2*n] < 0 {
		return ""
	}
	return text[at[2*n]:at[2*n+1]]
}

// toolCalled returns the tool of a name such as "functions.write_file", or the zero Tool.
func toolCalled(tools []Tool, name string) Tool {
	name = name[strings.LastIndex(name, ".")+1:]
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i]
	}
	return Tool{}
}

// oneWord reports whether the tool has a name, such as run, that anything else might have too.
func (t Tool) oneWord() bool { return !strings.Contains(t.Name, "_") }

// takes reports whether the tool has an argument of this name.
func (t Tool) takes(argument string) bool {
	var schema struct{ Properties map[string]json.RawMessage }
	return json.Unmarshal(t.Schema, &schema) == nil && schema.Properties[argument] != nil
}
