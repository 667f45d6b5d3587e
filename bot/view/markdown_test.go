package view_test

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode"

	"deskforce/bot/view"
)

func markdownCases() map[string]string {
	wide := strings.Repeat("long ", 12) + "text"
	return map[string]string{
		"# The **big** day\r\n\r\nIt *is* ~~not~~ **on**.": "*The big day*\n\nIt _is_ ~not~ *on*.",
		"- a\n  - b\n- [x] c\n\n3. d\n4. e":                "• a\n    • b\n• ☑ c\n\n3. d\n4. e",
		strings.Repeat(">", 99):                            strings.Repeat("&gt;", 99),
		"> one\n> two":                                     "> one\n> two",
		"```go\nif a < b {}\n```":                          "```\nif a &lt; b {}\n```",
		"```app.js\nx\n```":                                "app.js\n```\nx\n```",
		"1. run\n   ```\n   make\n   ```":                  "1. run\n```\nmake\n```",
		"Use `<b>&amp;` \\* &copy;":                        "Use `&lt;b&gt;&amp;amp;` * ©",
		"See __init__.py and snake_case_name":              "See __init__.py and snake_case_name",
		"[Docs](https://a.example/?x=1&y=2)":               "Docs (<https://a.example/?x=1&amp;y=2>)",
		"[https://bank.example](https://evil.example)":     "https:\u2060//bank.example (<https://evil.example>)",
		"![logo](logo.png) https://a.example/x.":           "logo (logo.png) <https://a.example/x>.",
		"[x](!channel) [y](https://a.example/|Bank)":       "x (!channel) y (https://a.example/|Bank)",
		"[1]: https://a.example":                           "[1]: <https://a.example>",
		"Hi <!here> <@U1> &lt;!channel&gt;":                "Hi &lt;!here&gt; &lt;@U1&gt; &lt;!channel&gt;",
		"<!channel>\n\n<div>\nx</div>":                     "&lt;!channel&gt;\n\n&lt;div&gt;\nx&lt;/div&gt;",
		"|Loaf|Price|\n|-|-|\n|**Rye** & oat|4|":           "```\nLoaf       Price\nRye &amp; oat  4\n```",
		"|Loaf|Note|\n|-|-|\n|Rye|" + wide + "|":           "• Loaf: Rye\n    Note: " + wide,
		"|a|b|\n|-|-|\n|c|d|extra|":                        "|a|b|\n|-|-|\n|c|d|extra|",
	}
}

func TestMarkdown(t *testing.T) {
	for source, want := range markdownCases() {
		if got := view.Markdown(source); got != want {
			t.Errorf("Markdown(%q)\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestFormulasAndPatternsKeepTheirStars(t *testing.T) {
	for _, literal := range []string{
		"Use =A1*B1+C1*D1, as 5*12=60 and 3*4=12.", "x**2 + y**2", "2 * 3 * 4", "*.js and *.css", "цена*налог*два",
		`if __name__ == "__main__"`, "*/5 * * * *", "f(*args, **kwargs)",
	} {
		if got := view.Markdown(literal); got != literal {
			t.Errorf("Markdown(%q) = %q", literal, got)
		}
	}
	for source, want := range map[string]string{
		"Use =(A1+A2)*(B1)*(C1).":  "Use `=(A1+A2)*(B1)*(C1)`.",
		"COUNT(*) over COUNT(*)":   "`COUNT(*)` over `COUNT(*)`",
		"Match src/**/*.js or a/*": "Match `src/**/*.js` or `a/*`",
		"*Use A1*B1 here*":         "_Use A1*B1 here_",
		"**Total:** (*net*) a*b*c": "*Total:* (_net_) a*b*c",
		"这是**重要**的":                "这是*重要*的",
		"`a*(b)*(c)`":              "`a*(b)*(c)`",
	} {
		if got := view.Markdown(source); got != want {
			t.Errorf("Markdown(%q)\n got %q\nwant %q", source, got, want)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	for source := range markdownCases() {
		f.Add(source)
	}
	webLink := regexp.MustCompile(`<(?i:https?)://[^<>|]+>`)
	f.Fuzz(func(t *testing.T, source string) {
		live, inert := view.Markdown(source), view.InertMarkdown(source)
		if strings.Contains(webLink.ReplaceAllString(live, ""), "<") {
			t.Errorf("markup other than a plain link: %q", live)
		}
		if strings.Contains(inert, "<") || strings.Contains(inert, "://") {
			t.Errorf("a live link or mention: %q", inert)
		}
		// Entities, task boxes and a fence's language are spelt with letters that do not show.
		if strings.ContainsAny(source, "&") || strings.Contains(source, "```") || strings.Contains(source, "~~~") {
			return
		}
		shown := html.UnescapeString(live)
		for _, r := range source {
			if unicode.IsLetter(r) && unicode.ToLower(r) != 'x' && !strings.ContainsRune(shown, r) {
				t.Fatalf("%q is lost from %q", r, live)
			}
		}
	})
}

func BenchmarkMarkdown(b *testing.B) {
	source := strings.Repeat("## Menu\n\nThe **rye** is on [the page](https://a.example/menu).\n\n- `menu.md`\n- prices\n\n", 25)
	for b.Loop() {
		view.Pack(view.Sections(view.Markdown(source)))
	}
}

func TestTextsAreConvertedSideBySide(t *testing.T) {
	const text = "# Menu\n\n- [x] ~~rye~~ *and* [spelt](https://a.example) www.b.example\n\n| a | b |\n|---|---|\n| 1 | `2` |\n\n```\ncode\n```"
	want := view.InertMarkdown(text)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if got := view.InertMarkdown(text); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	all.Wait()
}
