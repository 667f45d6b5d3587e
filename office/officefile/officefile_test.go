package officefile

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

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
		if err := Write(&file, &File{Handbook: &text, Templates: []Template{{Request: text}}}); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		written := file.String()
		if f, err := Read(&file); err != nil || *f.Handbook != text || f.Templates[0].Request != text {
			t.Fatalf("%q was written as\n%s\n%v", text, written, err)
		}
	}
}
