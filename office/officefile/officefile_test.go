package officefile

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAFileAsPeopleTypeAndSaveIt(t *testing.T) {
	want, err := Read(strings.NewReader("handbook: “Café”\nstaff: [{name: Ana's, role: CEO}]\nprices:\n  custom/Big: {input: 1}\n"))
	if err != nil || *want.Handbook != "“Café”" {
		t.Fatal(want, err)
	}
	for name, text := range map[string]string{
		"capitals and curly quotes": "\ufeffHandbook: “Café”\r\nSTAFF: [{Name: “Ana's”, Role: ‘CEO’}]\r\nPrices:\r\n  “custom/Big”: {Input: 1}\r\n",
		"Windows-1252":              "handbook: \x93Caf\xe9\x94\nstaff: [{name: Ana's, role: CEO}]\nprices:\n  custom/Big: {input: 1}\n",
	} {
		if got, err := Read(strings.NewReader(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestAnyTextComesBackAsItWas(t *testing.T) {
	parts := []string{"a", " ", "\n", "\t", "🥖", "\uE000", "01f956", ": ", "#", "'", `"`, `\`, "- ", "|", "\r", "\ufeff", "\u2028", "null", "é", "---"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		var text string
		for range random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		text = "x" + text + "x" // as the office keeps texts, with nothing blank around them
		var file bytes.Buffer
		if err := Write(&file, &File{Handbook: &text, Templates: []Template{{Name: "“" + text + "”", Request: text}}}, strings.Clone); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		written := file.String()
		if f, err := Read(&file); err != nil || *f.Handbook != text || f.Templates[0].Request != text || f.Templates[0].Name != "“"+text+"”" {
			t.Fatalf("%q was written as\n%s\n%v", text, written, err)
		}
	}
}
