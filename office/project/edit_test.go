package project

import (
	"strings"
	"testing"
)

func TestEdit(t *testing.T) {
	for _, c := range []struct {
		name, file, old, new string
		all                  bool
		want, mistake        string
	}{
		{name: "one place", file: "a b c", old: "b", new: "$1", want: "a $1 c"},
		{name: "all places", file: "}\n}\n}", old: "}", new: "]", all: true, want: "]\n]\n]"},
		{name: "ambiguous", file: "}\n}\n}", old: "}", new: "]", mistake: "in 3 places"},
		{name: "overlapping", file: "}\n}\n}", old: "}\n}", new: "]", mistake: "in 2 places"},
		{name: "CRLF file", file: "a\r\nb\r\nc\r\n", old: "a\nb", new: "x\ny\nz", want: "x\r\ny\r\nz\r\nc\r\n"},
		{name: "CRLF passage", file: "a\nb\n", old: "a\r\nb", new: "x\r\ny", want: "x\ny\n"},
		{name: "mixed endings", file: "a\r\nb\nc\nd\r\ne\n", old: "c", new: "x", want: "a\r\nb\nx\nd\r\ne\n"},
		{name: "mark unseen", file: "\uFEFFa b", old: "a", new: "x", want: "\uFEFFx b"},
		{name: "mark copied", file: "\uFEFFa b", old: "\uFEFFa", new: "x", want: "\uFEFFx b"},
		{name: "absent", file: "a", old: "A", new: "b", mistake: "not in f"},
		{name: "empty", file: "", old: "", new: "b", mistake: "empty"},
		{name: "no change", file: "a", old: "a", new: "a", mistake: "the same"},
		{name: "binary", file: "a\x00", old: "a", new: "b", mistake: "not text"},
		{name: "an encoding that is assumed wrongly", file: "\xcf\xf0\x81 = 1", old: "1", new: "2", want: "\xcf\xf0\x81 = 2"},
		{name: "windows-1252", file: "caf\xe9\r\n", old: "café", new: "thé €", want: "th\xe9 \x80\r\n"},
		{name: "UTF-16", file: "\xff\xfea\x00\r\x00\n\x00", old: "a", new: "b\nc", want: "\xff\xfeb\x00\r\x00\n\x00c\x00\r\x00\n\x00"},
		{name: "a letter that the encoding lacks", file: "caf\xe9", old: "caf", new: "Я", mistake: "has no 'Я'"},
		{name: "explosion", file: strings.Repeat("a", 1e5), old: "a", new: strings.Repeat("b", 1e6), all: true, mistake: "25 MB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			change, err := loose(t, files{"f": c.file}).Edit("f", c.old, c.new, c.all)
			if c.mistake != "" {
				expectMistake(t, err, c.mistake)
				return
			}
			must(t, err)
			equal(t, string(change.Content), c.want)
		})
	}
}

func TestWriteTextKeepsTheBytesOfLinesThatStay(t *testing.T) {
	mixed := strings.Repeat("same\r\nsame\n", 200)
	for _, c := range []struct{ name, file, text, want string }{
		{"a mark and CRLF", "\uFEFFé\r\n2\r\n", "é\n3\n4\n", "\uFEFFé\r\n3\r\n4\r\n"},
		{"mixed endings", "1\n" + mixed + "2\n", "one\n" + strings.Repeat("same\n", 400) + "two\n", "one\n" + mixed + "two\n"},
		{"bytes that cannot be shown", "\xcf\x81\xff\n1\n", "Ï\uFFFDÿ\n2\n", "\xcf\x81\xff\n2\n"},
		{"CR alone", "a\rb\r", "a\nc\n", "a\rc\r"},
		{"no line ends yet", "a", "a\r\nb\r\n", "a\r\nb\r\n"},
		{"binary before", "a\x00", "b\r\n", "b\r\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			change, err := loose(t, files{"f": c.file}).WriteText("f", c.text)
			must(t, err)
			equal(t, string(change.Content), c.want)
		})
	}
}

func TestAFileIsConvertedOnlyByDeletingItFirst(t *testing.T) {
	d := loose(t, files{"f": "caf\xe9\r\n"})
	_, err := d.WriteText("f", "кафе\n")
	expectMistake(t, err, "delete it first")
	_, err = d.Delete("f")
	must(t, err)
	change, err := d.WriteText("f", "кафе\n")
	must(t, err)
	equal(t, string(change.Content), "кафе\n")
}

func TestDiffsCountLinesInAnyEncoding(t *testing.T) {
	f := newProject(t, files{"ru.php": "\xcf\xf0\n1\n", "wide.txt": "\xff\xfe\xe9\x00\n\x00"})
	from := f.sync()
	to := f.land(files{"ru.php": "\xcf\xf0\n2\n", "wide.txt": "\xff\xfe\xe9\x00\n\x00\xe8\x00\n\x00"})
	diff, err := f.DiffRange(name, from, to)
	must(t, err)
	equal(t, [2]int{diff.Added, diff.Removed}, [2]int{2, 1})
	for _, want := range []string{"windows-1252, which is assumed", " Ïð\n-1\n+2\n", "+è\n"} {
		if !strings.Contains(diff.Text, want) {
			t.Errorf("the diff lacks %q:\n%s", want, diff.Text)
		}
	}
	if want := " \xcf\xf0\n-1\n+2\n"; !strings.Contains(string(diff.Patch), want) {
		t.Errorf("the patch lacks %q:\n%s", want, diff.Patch)
	}
}
