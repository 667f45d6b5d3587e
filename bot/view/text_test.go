package view_test

import (
	"testing"

	"deskforce/bot/view"
)

func TestEscapeAndInert(t *testing.T) {
	for _, c := range []struct{ in, escaped, inert string }{
		{"<!channel> & <@U1>", "&lt;!channel&gt; &amp; &lt;@U1&gt;", "&lt;!channel&gt; &amp; &lt;@U1&gt;"},
		{"&lt;", "&amp;lt;", "&amp;lt;"},
		{"\ufeffa\r\nb\x00\u202e\xff", "a\nb\ufffd", "a\nb\ufffd"},
		{"https://a.example WWW.b.example", "https://a.example WWW.b.example", "https:\u2060//a.example WWW.\u2060b.example"},
		{"test_price.py", "test_price.py", "test_price.py"},
	} {
		if got := view.Escape(c.in); got != c.escaped {
			t.Errorf("Escape(%q) = %q, want %q", c.in, got, c.escaped)
		}
		if got := view.Inert(c.in); got != c.inert {
			t.Errorf("Inert(%q) = %q, want %q", c.in, got, c.inert)
		}
	}
}

func TestLineCountsBytesAfterEscaping(t *testing.T) {
	for _, c := range []struct {
		in    string
		limit int
		want  string
	}{
		{" two\n lines ", 9, "two lines"},
		{"fish & chips", 12, "fish…"},
		{"長い文です", 13, "長い文…"},
		{"cafe\u0301 noir", 8, "caf…"},
		{"hi 👩\u200d🍳 there", 14, "hi…"},
		{"long", 2, ""},
	} {
		if got := view.Line(c.in, c.limit); got != c.want {
			t.Errorf("Line(%q, %d) = %q, want %q", c.in, c.limit, got, c.want)
		}
	}
}

func TestClipDoesNotEscape(t *testing.T) {
	if got, want := view.Clip("R&D <team>\nof twelve", 14), "R&D <team>…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
