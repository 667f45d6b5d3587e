package source

import (
	"path"
	"strings"
	"unicode"
)

// AnyPage is the mention that stands for computed names, as in slug + ".html".
const AnyPage = ".html"

// mention records the paths in a piece of text. A mention never causes a finding; it excuses a page that
// only code leads to, or a file that code makes.
func (f *Facts) mention(text string) {
	if !strings.ContainsAny(text, "./") {
		return
	}
	for word := range strings.FieldsFuncSeq(text, outsidePath) {
		name := path.Base(word)
		if name == "index.html" && strings.Contains(word, "/") {
			name = path.Base(path.Dir(word))
		}
		ext := path.Ext(name)
		switch {
		case name == AnyPage || name == "%s.html" || name == "%d.html":
			f.Mentions = append(f.Mentions, AnyPage)
		case len(name) > 100 || name == ext || strings.HasPrefix(word, "//") && ext != ".html":
		case ext == "" && strings.Contains(word, "/"), len(ext) > 2 && len(ext) < 7 && unicode.IsLetter(rune(ext[1])):
			f.Mentions = append(f.Mentions, name)
		}
	}
}

func outsidePath(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-%", r)
}
