package typed

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/slack-go/slack"

	"deskforce/office/work"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]Text{
		"a &lt;b&gt; &amp;lt; &lt;@U1&gt; <div>":              {Words: "a <b> &lt; <@U1> <div>"},
		"<@U1> <@U2|bo> <@U3> <@U1>":                          {Words: "@Ann Lee @bo @U3 @Ann Lee", Users: []string{"U1", "U2", "U3"}},
		"<#C1|> <#C2|sales>":                                  {Words: "#support #sales", Channels: []work.Channel{{ID: "C1", Name: "support"}, {ID: "C2", Name: "sales"}}},
		"<!here> <!subteam^S1|@ops> <!date^1^{date}|May 1>":   {Words: "@here @ops May 1"},
		"<https://a.example/?x=1&amp;y=2|Q&amp;A>":            {Words: "Q&A (https://a.example/?x=1&y=2)", URLs: []string{"https://a.example/?x=1&y=2"}},
		"<http://copy.md|copy.md> <mailto:a@b.io|a@b.io>\r\n": {Words: "copy.md a@b.io\n", URLs: []string{"http://copy.md"}},
	} {
		if diff := cmp.Diff(want, Plain(text, testNames)); diff != "" {
			t.Errorf("Plain(%q):\n%s", text, diff)
		}
	}
}

func TestMessageHasEveryWordOnce(t *testing.T) {
	section := func(text string) string {
		return `{"type":"rich_text_section","elements":[{"type":"text","text":"` + text + `"}]}`
	}
	rich := func(elements string) string { return `{"type":"rich_text","elements":[` + elements + `]}` }
	for _, c := range []struct{ name, message, want string }{
		{"text and its blocks", `{"text":"Make it *red*","blocks":[` + rich(section("Make it red")) + `]}`, "Make it *red*"},
		{"blocks alone", `{"blocks":[` + rich(`{"type":"rich_text_section","elements":[{"type":"user","user_id":"U1"},
			{"type":"text","text":" <@U2> "},{"type":"link","url":"https://a.example","text":"see"},{"type":"emoji","name":"eyes"}]},
			{"type":"rich_text_list","style":"ordered","elements":[`+section("one")+`,`+section("two")+`]},
			{"type":"rich_text_preformatted","elements":[{"type":"text","text":"a && b"}]}`) + `]}`,
			"@Ann Lee <@U2> see (https://a.example):eyes:\n1. one\n2. two\n```\na && b\n```"},
		{"an app's layout", `{"text":"Build failed","blocks":[{"type":"header","text":{"type":"plain_text","text":"Build failed"}},
			{"type":"section","fields":[{"type":"mrkdwn","text":"in <#C1>"}]}]}`, "Build failed\nin #support"},
		{"a table", `{"text":"Prices","attachments":[{"blocks":[{"type":"table","rows":[[{"type":"raw_text","text":"Rye"},` +
			rich(section("4")) + `]]}]}]}`, "Prices\n| Rye | 4 |"},
		{"a forward", `{"text":"Fix this","attachments":[{"is_share":true,"author_name":"Bo","text":"It is\ndown","from_url":"https://t.example/archives/C1/p1"}]}`,
			"Fix this\nFrom Bo, https://t.example/archives/C1/p1:\n> It is\n> down"},
		{"an app's attachment", `{"attachments":[{"title":"Bug","title_link":"https://a.example/1","fields":[{"title":"State","value":"open"}],"fallback":"Bug 1"}]}`,
			"Bug (https://a.example/1)\nState: open"},
		{"an alert's footer", `{"attachments":[{"text":"Disk full","footer":"db-2 in eu-west"}]}`, "Disk full\ndb-2 in eu-west"},
		{"a voice clip", `{"files":[{"transcription":{"preview":{"content":"Rye <& oat"}}}]}`, "Said in a clip, as Slack transcribed it: Rye <& oat"},
		{"a forwarded clip", `{"attachments":[{"is_share":true,"author_name":"Bo","files":[{"transcription":{"preview":{"content":"Rye","has_more":true}}}]}]}`,
			"From Bo:\n> The start of a clip, as Slack transcribed it: Rye"},
		{"a link's preview", `{"text":"<https://a.example>","attachments":[{"original_url":"https://a.example","text":"Buy now"}]}`, "https://a.example"},
	} {
		var m slack.Msg
		if err := json.Unmarshal([]byte(c.message), &m); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if got := Message(m, testNames).Words; got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}
