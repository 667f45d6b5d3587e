package textfile

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line still overrides it
		panic(err)
	}
	m.Run()
}

func TestDecode(t *testing.T) {
	late := strings.Repeat("-", 2000)
	for _, c := range []struct{ name, content, contentType, text, note string }{
		{name: "UTF-8 past the first kilobyte", content: late + "é", text: late + "é"},
		{name: "a mark and CRLF", content: "\ufeffa\r\nb\r\n", text: "a\nb\n"},
		{name: "CR alone", content: "a\rb\r", text: "a\nb\n"},
		{name: "UTF-16", content: "\xff\xfe\xe9\x00\r\x00\n\x00", text: "é\n"},
		{name: "UTF-16, big end first", content: "\xfe\xff\x00\xe9", text: "é"},
		{name: "a mark outranks a header", content: "\ufeffé", contentType: "text/plain; charset=latin1", text: "é"},
		{name: "a header", content: "\xcf\xf0", contentType: "text/plain; charset=windows-1251", text: "Пр"},
		{name: "a meta tag", content: "<meta charset=shift_jis>\x93\xfa", text: "<meta charset=shift_jis>日"},
		{name: "an XML declaration", content: "<?xml version='1.0' encoding='koi8-r'?>\xf0", text: "<?xml version='1.0' encoding='koi8-r'?>П"},
		{name: "a false XML declaration", content: `<?xml version="1.0" encoding="UTF-16"?>é`, text: `<?xml version="1.0" encoding="UTF-16"?>é`},
		{name: "a declared windows-1252", content: "<meta charset=latin1>\xe9", text: "<meta charset=latin1>é"},
		{name: "nothing declared", content: "BMW K\xf6ln", text: "BMW Köln", note: "windows-1252 was assumed"},
		{name: "a stray byte", content: "é" + late + "\xff", text: "é" + late + "\uFFFD", note: "not valid"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, _ := DecodeAs([]byte(c.content), c.contentType)
			if f.Text != c.text {
				t.Errorf("got %q, want %q", f.Text, c.text)
			}
			if note := f.Note(); !strings.Contains(note, c.note) || (note == "") != (c.note == "") {
				t.Errorf("the note is %q, want %q in it", note, c.note)
			}
		})
	}
}

func TestBinaryIsNotText(t *testing.T) {
	for _, content := range []string{"a\x00", "\x89PNG\r\n\x1a\n\x00", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		if f, ok := Decode([]byte(content)); ok {
			t.Errorf("%q was read as %q", content, f.Text)
		}
	}
}

func TestApplyRefusesWhatTheFileCannotHold(t *testing.T) {
	for _, c := range []struct{ content, text, cause string }{
		{"caf\xe9", "café Я", `assumed to be windows-1252, has no 'Я'`},
		{"caf\xe9", "cafÃ©", "would not read back"},
		{"a\x81b", "x\uFFFDy", "would be lost"},
		{"<?xml version='1.0' encoding='latin1'?>\xe9", "<?xml version='1.0' encoding='UTF-8'?>é", "would not read back"},
		{"a", "a\x00", "would not read back"},
	} {
		f, _ := Decode([]byte(c.content))
		_, err := f.Apply([]udiff.Edit{{End: len(f.Text), New: c.text}})
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q as %q: got %v, want %q", c.content, c.text, err, c.cause)
		}
	}
}

// Whatever a file holds, and however wrongly it is read, a word that is changed
// in it is all that changes.
func TestApplyCopiesEveryOtherByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "\r\n", "\n", "\r", "\x81", "\xcf\xf0", "\x93\xfa", "\xff", "\ufeff"}))
		start := rapid.SampledFrom([]string{"-", "\ufeff", "<meta charset=shift_jis>", "é" + strings.Repeat(" ", 1100)}).Draw(t, "start")
		before, after := start+strings.Join(pieces.Draw(t, "before"), "")+" ", strings.Join(pieces.Draw(t, "after"), "")
		content, want := before+" 1 "+after, before+" 22 "+after
		if rapid.Bool().Draw(t, "wide") {
			content, want = inUTF16(content), inUTF16(want)
		}
		f, _ := Decode([]byte(content))
		if !utf8.ValidString(f.Text) {
			t.Fatalf("the text %q is not UTF-8", f.Text)
		}
		got, err := f.Apply([]udiff.Edit{{End: len(f.Text), New: strings.Replace(f.Text, " 1 ", " 22 ", 1)}})
		if err != nil {
			t.Fatal(err)
		}
		if string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func inUTF16(text string) string {
	out := []byte{0xff, 0xfe}
	for _, r := range text {
		out = append(out, byte(r), byte(r>>8))
	}
	return string(out)
}
