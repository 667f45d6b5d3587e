package playground

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
)

func testFormatter() formatter {
	return formatter{
		nameOf: strings.ToLower,
		zone:   time.FixedZone("", 9*3600),
		now:    func() time.Time { return time.Unix(0, 0) },
	}
}

func TestMrkdwn(t *testing.T) {
	for text, want := range map[string]string{
		"*a* *b* _c_ ~d~":                    "<b>a</b> <b>b</b> <i>c</i> <s>d</s>",
		"*bold _both_ <@U1>*":                `<b>bold <i>both</i> <span class="mention">@u1</span></b>`,
		"snake_case_name, 2*3*4, * a *":      "snake_case_name, 2*3*4, * a *",
		"_see a_b.txt_ or _this_":            "<i>see a_b.txt</i> or <i>this</i>",
		"`*a* :tada: &lt;`":                  "<code>*a* :tada: &lt;</code>",
		"a\n```\n*b*\n```\nc":                "a<pre>*b*</pre>c",
		"&gt; one\n>two\nthree":              "<blockquote>one\ntwo</blockquote>three",
		"&lt;b&gt; &amp;lt; <b>":             "&lt;b&gt; &amp;lt; &lt;b&gt;",
		":tada: :robot_face: :nope: 1:30:00": "🎉 🤖 :nope: 1:30:00",
		":large_green_circle:":               "🟢",
		"<javascript:alert(1)|x>":            "&lt;javascript:alert(1)|x&gt;",
		"<https://a.example/_a_?b&amp;c|d>":  `<a href="https://a.example/_a_?b&amp;c" target="_blank" rel="noreferrer">d</a>`,
		"<!date^86400^{date_short_pretty} at {time}, {date_num}|x> <!date^soon|later>": "tomorrow at 9:00 AM, 1970-01-02 later",
		"<https://acme.slack.example/archives/C1/p12000034|open>":                      `<a href="/?c=C1&amp;t=12.000034">open</a>`,
	} {
		if got := string(testFormatter().mrkdwn(text)); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMrkdwnMakesOnlyItsOwnBalancedTags(t *testing.T) {
	pieces := []string{
		"*", "_", "~", "`", "```", "<", ">", "|", "&lt;", "&gt;", "\n", " ", "a", "\x00", `"`, "@", "!date^", "^", "1",
		"https://a", "script", " onclick=", ":tada:", "<img src=x>",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text string
		for range random.IntN(14) {
			text += pieces[random.IntN(len(pieces))]
		}
		out := string(testFormatter().mrkdwn(text))
		var open []string
		for z := html.NewTokenizer(strings.NewReader(out)); z.Next() != html.ErrorToken; {
			switch tag := z.Token(); {
			case tag.Type == html.TextToken:
			case tag.Type == html.StartTagToken && isOwnTag(tag):
				open = append(open, tag.Data)
			case tag.Type == html.EndTagToken && len(open) > 0 && open[len(open)-1] == tag.Data:
				open = open[:len(open)-1]
			default:
				t.Fatalf("%q gave %s", text, out)
			}
		}
		if len(open) > 0 {
			t.Fatalf("%q gave %s", text, out)
		}
	}
}

func isOwnTag(tag html.Token) bool {
	return slices.Contains([]string{"a", "b", "i", "s", "code", "pre", "span", "blockquote"}, tag.Data) &&
		!slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool {
			return !slices.Contains([]string{"class", "href", "target", "rel"}, a.Key)
		})
}
