package check

import (
	"strings"
	"testing"

	"deskforce/office/document/documenttest"
	"deskforce/office/work"
)

func TestVerify(t *testing.T) {
	tree := files{
		"index.html":   "<h1>Fresh bread\r\n    daily</h1>\r\n<p>Bread &amp; butter – it’s \"good\"</p>",
		"img/logo.png": "\x89PNG\x00",
		"docs/menu.md": "Rye",
		"terms.docx":   string(documenttest.Word("Pay in 30 days")),
	}.tree()
	for _, test := range []struct{ name, file, quote, wantFile, wantReason string }{
		{"in a document", "terms.docx", "pay in 30 days", "terms.docx", ""},
		{"not in a document", "terms.docx", "pay in 60 days", "terms.docx", "the quoted passage is not in terms.docx"},
		{"exact", "index.html", "<h1>Fresh bread", "index.html", ""},
		{"spacing and case", "./Index.html", "fresh bread daily", "index.html", ""},
		{"typography", "/index.html", "Bread & butter - it's “good”", "index.html", ""},
		{"in quotation marks", "index.html", "“Fresh bread”", "index.html", ""},
		{"with a part left out", "index.html", "Fresh bread … butter", "index.html", ""},
		{"in a folder", "docs/", "Rye", "docs/menu.md", ""},
		{"no file named", "", "Rye", "docs/menu.md", ""},
		{"binary file", `img\logo.png`, "", "img/logo.png", ""},
		{"the reviewer's word", "", "", "", ""},
		{"text file with no passage", "index.html", " \n", "index.html", "the reviewer quoted nothing from index.html"},
		{"no such file", "order.html", "", "order.html", "order.html is not in the project"},
		{"no such passage", "index.html", "<form id=order>", "index.html", "not in index.html"},
		{"passage of another file", "index.html", "Rye", "index.html", "not in index.html"},
		{"parts out of order", "index.html", "butter ... Fresh bread", "index.html", "not in index.html"},
		{"scraps", "index.html", "F ... d", "index.html", "not in index.html"},
		{"only an ellipsis", "index.html", "…", "index.html", "not in index.html"},
		{"passage of no file", "", "Croissant", "", "none of the project's files"},
	} {
		given := []work.Item{{Text: test.name, OK: true, File: test.file, Quote: test.quote}}
		got := New(Config{}).Verify(t.Context(), tree, given)[0]
		if got.OK != (test.wantReason == "") || got.File != test.wantFile || !strings.Contains(got.Reason, test.wantReason) || !given[0].OK {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
	cross := work.Item{Text: "Ordering", File: "index.html", Quote: "Fresh bread"}
	if got := New(Config{}).Verify(t.Context(), tree, []work.Item{cross})[0]; got != cross {
		t.Errorf("a ✗ became %+v", got)
	}
}

func TestAFigureMustStandWhole(t *testing.T) {
	for _, c := range []struct {
		text, quote string
		holds       bool
	}{
		{"420", "42", false}, {"142", "42", false}, {"42.75", "42", false}, {"0.42", "42", false}, {"change: -42", "42", false},
		{"42,000", "42", false}, {"total 1,420.", "420", false}, {"4\n2\n", "42", false}, {"Total: 420", "“total: 42”", false},
		{"12 passed", "2 passed", false}, {"The total is 420 in all", "the total … is 42", false},
		{"420\n42\n", "42", true}, {"42.00", "42", true}, {"It is 42.", "42", true}, {"40-42", "42", true}, {"-42", "−42", true},
		{"north,42,100", "42", true}, {"17,420,north", "420", true}, {"[42, 100]", "42", true}, {"1,420 and 7", "1,420", true},
		{"go1.22.3", "go1.22", true}, {"It’s  2020–24", "it's 2020-24", true}, {"total:\n\t5", "Total:5", true},
	} {
		item := work.Item{OK: true, Quote: c.quote}
		if got := Ran(item, 0, c.text).OK; got != c.holds {
			t.Errorf("the output %q proves %q: got %v", c.text, c.quote, got)
		}
		if got := New(Config{}).Verify(t.Context(), files{"a.txt": c.text}.tree(), []work.Item{item})[0].OK; got != c.holds {
			t.Errorf("the file %q proves %q: got %v", c.text, c.quote, got)
		}
	}
}
