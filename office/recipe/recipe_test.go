package recipe

import (
	"strings"
	"testing"
)

func TestARecipeIsGivenOnlyWhereItIsWantedAndWorks(t *testing.T) {
	const toolkit = "python3 (with matplotlib openpyxl), pandoc, typst"
	for text, want := range map[string]string{
		"A one-page Word summary": "Word", "put it in word please": "Word", "summary.DOCX": "Word", "report.pdf": "PDF", "Charts in Excel": "Excel Chart",
		"a few slides": "Slides", "A 100-word paragraph on excellent photographs": "",
	} {
		var got []string
		for _, recipe := range For(text, toolkit) {
			title, _, _ := strings.Cut(recipe, ":")
			got = append(got, title)
		}
		if strings.Join(got, " ") != want || For(text, "python3 (standard library)") != nil {
			t.Errorf("%q: got %q, want %q, and none without the toolkit", text, got, want)
		}
	}
}
