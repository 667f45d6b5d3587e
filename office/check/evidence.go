package check

import (
	"fmt"
	"html"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"deskforce/office/check/source"
	"deskforce/office/work"
)

// minExcerpt is the shortest part of a passage with an ellipsis that still proves something.
const minExcerpt = 6

// Verify looks for the evidence behind each ✓ and returns the checklist as it may be reported.
//
// A ✓ whose file or passage is not there becomes a ✗ with a Reason. A ✓ that comes back with a File
// was seen by the office; one without is the reviewer's word. Naming a file proves something only if
// the file is binary, since a text file could have been quoted.
func Verify(t Tree, items []work.Item) []work.Item {
	items = slices.Clone(items)
	for i, item := range items {
		if !item.OK {
			continue
		}
		file, reason := evidence(t, strings.TrimSpace(item.File), item.Quote)
		items[i].File, items[i].OK, items[i].Reason = file, reason == "", reason
	}
	return items
}

// evidence returns the file to show beside an item and, if the citation does not hold, why not.
func evidence(t Tree, cited, quote string) (file, reason string) {
	passage := fold(quote)
	if cited == "" {
		return anywhere(t, passage)
	}
	files := named(t, cited)
	if len(files) == 0 {
		return cited, fmt.Sprintf("%s is not in the project", cited)
	}
	for _, f := range files {
		content, err := t.Read(f.Path)
		switch {
		case err != nil:
			return f.Path, fmt.Sprintf("%s could not be read", f.Path)
		case passage == "" && len(files) == 1 && source.Binary(content):
			return f.Path, ""
		case passage == "":
			return cited, fmt.Sprintf("the reviewer quoted nothing from %s", cited)
		case quotes(fold(string(content)), passage):
			return f.Path, ""
		}
	}
	return cited, fmt.Sprintf("the quoted passage is not in %s", cited)
}

// anywhere finds the file behind a passage that was quoted without one.
func anywhere(t Tree, passage string) (file, reason string) {
	if passage == "" {
		return "", ""
	}
	for _, f := range t.Files() {
		if f.Size > source.MaxSize {
			continue
		}
		if content, err := t.Read(f.Path); err == nil && !source.Binary(content) && quotes(fold(string(content)), passage) {
			return f.Path, ""
		}
	}
	return "", "the quoted passage is in none of the project's files"
}

// named returns the file that a citation spells exactly, or else those it spells in another letter
// case or that lie in the folder it names.
func named(t Tree, cited string) []work.File {
	name := path.Clean("/" + strings.ReplaceAll(strings.Trim(cited, "`"), `\`, "/"))[1:]
	var near []work.File
	for _, f := range t.Files() {
		if f.Path == name {
			return []work.File{f}
		}
		if strings.EqualFold(f.Path, name) || strings.HasPrefix(f.Path, name+"/") {
			near = append(near, f)
		}
	}
	return near
}

// quotes reports whether a folded text holds a folded passage, which may come in quotation marks and
// leave parts out with an ellipsis.
func quotes(text, passage string) bool {
	if strings.Contains(text, passage) {
		return true
	}
	found := false
	for part := range strings.SplitSeq(strings.Trim(passage, "'`"), "...") {
		if part == "" {
			continue
		}
		if _, text, found = strings.Cut(text, part); !found || len(part) < minExcerpt {
			return false
		}
	}
	return found
}

// fold removes the differences that copying a passage introduces: spacing, letter case, the shape of
// quotation marks and dashes, and HTML's character references.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Quotation_Mark, r):
			return '\''
		case unicode.Is(unicode.Dash, r):
			return '-'
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(html.UnescapeString(s)))
}
