package view_test

import (
	"html"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
)

func TestSplitPrefersNaturalBreaks(t *testing.T) {
	a, b := strings.Repeat("a", 40), strings.Repeat("b", 40)
	link := "<https://a.example/" + a[:20] + ">"
	for text, want := range map[string][]string{
		" \n ":                             nil,
		a + "\n\nc d\n" + b:                {a, "c d\n" + b},
		a + " " + b:                        {a, b},
		a + link:                           {a, link},
		"```\n" + a + "\n  " + b + "\n```": {"```\n" + a + "\n```", "```\n  " + b + "\n```"},
		a + "\n```\n" + b + "\n```":        {a, "```\n" + b + "\n```"},
	} {
		if got := view.Split(text, 64); !slices.Equal(got, want) {
			t.Errorf("Split(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestSectionsAreVerbatim(t *testing.T) {
	blocks := view.Sections(strings.Repeat("長い文 ", 4000))
	shown := ""
	for _, block := range blocks {
		text := block.(*slack.SectionBlock).Text
		if !text.Verbatim || len(text.Text) > view.SectionBytes {
			t.Errorf("a section of %d bytes, verbatim %v", len(text.Text), text.Verbatim)
		}
		shown += text.Text
	}
	if n := strings.Count(shown, "長"); n != 4000 {
		t.Errorf("%d of 4000 words are shown", n)
	}
}

func TestPackKeepsGroupsWhole(t *testing.T) {
	group := func(blocks, bytes int) []slack.Block {
		return slices.Repeat(view.Sections(strings.Repeat("x", bytes)), blocks)
	}
	for name, c := range map[string]struct {
		groups [][]slack.Block
		want   []int
	}{
		"nothing":        {[][]slack.Block{nil}, nil},
		"by blocks":      {slices.Repeat([][]slack.Block{group(3, 1)}, 20), []int{48, 12}},
		"by bytes":       {[][]slack.Block{group(2, 3000), group(2, 2000), group(1, 10)}, []int{2, 3}},
		"too many":       {[][]slack.Block{group(1, 1), group(60, 1), group(2, 1)}, []int{50, 13}},
		"too much to go": {[][]slack.Block{group(7, 3000)}, []int{3, 3, 1}},
	} {
		var got []int
		for _, message := range view.Pack(c.groups...) {
			got = append(got, len(message))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: messages of %v blocks, want %v", name, got, c.want)
		}
	}
}

func TestTextBytesCountsEveryKindOfBlock(t *testing.T) {
	label := slack.NewTextBlockObject(slack.PlainTextType, `é"<text":"`, false, false)
	got := view.TextBytes(slack.NewHeaderBlock(label), slack.NewActionBlock("id", slack.NewButtonBlockElement("go", "1", label)))
	if want := 2 * len(label.Text); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func FuzzFit(f *testing.F) {
	f.Add(strings.Repeat("<!here> & 長い文", 30), uint8(0))
	f.Add("```\n"+strings.Repeat("a < b\n", 40)+"```\nafter", uint8(7))
	f.Add(strings.Repeat("`", 200)+strings.Repeat("\u0301", 200), uint8(1))
	ink := func(mrkdwn string) string {
		return strings.Join(strings.Fields(strings.ReplaceAll(html.UnescapeString(mrkdwn), "`", "")), "")
	}
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		limit, escaped, shown := 64+int(extra), view.Escape(text), ""
		parts := view.Split(escaped, limit)
		for i, part := range parts {
			if part == "" || i < len(parts)-1 && strings.Count(part, "```")%2 == 1 {
				t.Fatalf("part %d is empty or leaves a fence open: %q", i, part)
			}
			shown += ink(part)
		}
		if shown != ink(escaped) {
			t.Fatalf("split %q into %q", escaped, parts)
		}
		for _, part := range append(parts, view.Line(text, limit)) {
			if len(part) > limit || !utf8.ValidString(part) || strings.Contains(part, "<") {
				t.Fatalf("%q is not safe within %d bytes", part, limit)
			}
		}
	})
}
