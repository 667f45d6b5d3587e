package slacksim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"deskforce/bot/slacksim"
)

// sized returns n bytes in about half as many characters.
func sized(n int) string { return strings.Repeat("é", n/2) + strings.Repeat("x", n%2) }

func numbered(n int, item func(string) string) (list []string) {
	for i := range n {
		list = append(list, item(fmt.Sprint(i)))
	}
	return list
}

func menu(kind string, n int) string {
	return fmt.Sprintf(`{"type":%q,"options":%s}`, kind, array(numbered(n, option)...))
}

func TestLimitsHoldToTheByte(t *testing.T) {
	for name, c := range map[string]struct {
		most  int
		build func(n int) string
	}{
		"blocks":  {50, func(n int) string { return strings.Join(numbered(n, section), ",") }},
		"section": {3000, func(n int) string { return section(sized(n)) }},
		"header":  {150, func(n int) string { return `{"type":"header","text":` + plain(sized(n)) + `}` }},
		"field":   {2000, func(n int) string { return `{"type":"section","fields":[` + plain(sized(n)) + `]}` }},
		"fields":  {10, func(n int) string { return `{"type":"section","fields":` + array(numbered(n, plain)...) + `}` }},
		"context": {10, func(n int) string { return `{"type":"context","elements":` + array(numbered(n, plain)...) + `}` }},
		"buttons": {25, func(n int) string { return actions(numbered(n, func(s string) string { return button(s, s) })...) }},
		"label":   {75, func(n int) string { return actions(button(sized(n), "v")) }},
		"value":   {2000, func(n int) string { return actions(button("b", sized(n))) }},
		"id":      {255, func(n int) string { return `{"type":"divider","block_id":"` + sized(n) + `"}` }},
		"select":  {100, func(n int) string { return actions(menu("static_select", n)) }},
		"radio":   {10, func(n int) string { return actions(menu("radio_buttons", n)) }},
		"more":    {5, func(n int) string { return actions(menu("overflow", n)) }},
		"initial": {3000, func(n int) string { return input("A", `"type":"plain_text_input","initial_value":"`+sized(n)+`"`) }},
		"total":   {2825, func(n int) string { return strings.Join(slices.Repeat([]string{section(sized(n))}, 4), ",") }},
		"rows": {100, func(n int) string {
			return `{"type":"table","rows":` + array(slices.Repeat([]string{`[{"type":"raw_text","text":"x"}]`}, n)...) + `}`
		}},
	} {
		if _, err := slacksim.ParseBlocks([]byte(array(c.build(c.most))), slacksim.InMessage); err != nil {
			t.Errorf("%s at its limit: %v", name, err)
		}
		if _, err := slacksim.ParseBlocks([]byte(array(c.build(c.most+1))), slacksim.InMessage); err == nil {
			t.Errorf("%s was accepted past its limit", name)
		}
	}
}

func TestMalformedBlocksArePointedAt(t *testing.T) {
	for source, want := range map[string]string{
		section(""):          "/blocks/0/text/text",
		`{"type":"section"}`: "needs text or fields",
		`{"type":"divider","block_id":"a"},{"type":"divider","block_id":"a"}`: "/blocks/1/block_id",
		actions(button("a", "1"), button("a", "2")):                           "/blocks/0/elements/1/action_id",
		`{"type":"header","text":{"type":"mrkdwn","text":"a"}}`:               "wrong type of text",
		`{"type":"section","text":{"type":"mrkdwn","text":"a","emoji":true}}`: "only plain_text takes emoji",
		`{"type":"image","image_url":"https://a.example/a.png"}`:              "alt_text",
		input("A", `"type":"number_input"`):                                   "only in a modal",
		`{"type":"marquee"}`:                                                  "unknown",
		`7`:                                                                   "invalid_blocks_format",
		input("A", `"type":"static_select","options":[`+option("A")+`],"initial_option":`+option("B")): "initial_option",
	} {
		if _, err := slacksim.ParseBlocks([]byte(array(source)), slacksim.InMessage); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestViewLimits(t *testing.T) {
	for fields, want := range map[string]string{
		`"title":` + plain(sized(24)) + `,"blocks":` + array(numbered(100, section)...):         "<nil>",
		`"title":` + plain("A") + `,"blocks":` + array(numbered(101, section)...):               "/blocks",
		`"title":` + plain(sized(25)) + `,"blocks":[]`:                                          "/view/title",
		`"title":` + plain("A") + `,"blocks":[],"private_metadata":"` + sized(3001) + `"`:       "private_metadata",
		`"title":` + plain("A") + `,"blocks":` + array(input("A", `"type":"plain_text_input"`)): "submit",
		`"title":` + plain("A") + `,"blocks":[{"type":"markdown","text":"a"}]`:                  "messages only",
	} {
		if _, err := slacksim.ParseView([]byte(`{"type":"modal",` + fields + `}`)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80s: got %v, want %s", fields, err, want)
		}
	}
}

func TestMessagesReadAsPlainText(t *testing.T) {
	w := start(t, slacksim.Options{})
	m := w.post(text("fallback"), blocks(
		`{"type":"header","text":`+plain("Plan")+`}`,
		section("<@U0ANA> in <#C0GENERAL>: a &lt;b&gt; &amp;amp; <https://a.example|site> <!date^1^{time}|at nine>"),
		`{"type":"divider"}`,
		`{"type":"context","elements":[`+plain("$0.12")+`]}`,
		actions(button("Approve", "1"), menu("overflow", 2)),
	))
	w.equal(m.String(), "# Plan\n@Ana in #general: a <b> &amp; site (https://a.example) at nine\n───\n$0.12\n[Approve] [▾ 0 | 1]")
	w.equal([]bool{m.Mentions(w.Admin), m.Mentions(w.Member)}, []bool{true, false})
}
