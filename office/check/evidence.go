package check

import (
	"context"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"deskforce/office/check/source"
	"deskforce/office/document"
	"deskforce/office/textfile"
	"deskforce/office/work"
)

// minExcerpt is the shortest part of a passage with an ellipsis that still proves something.
const minExcerpt = 6

// Verify looks for the evidence behind each ✓ and returns the checklist as it may be reported.
//
// A ✓ whose file or passage is not there becomes a ✗ with a Reason. A ✓ that comes back with a File
// was seen by the office; one without is the reviewer's word. Naming a file proves something only if
// the file is binary, since a text file could have been quoted. Entries with a command are left to [Ran].
// A document is quoted as employees read it.
func (c *Checker) Verify(ctx context.Context, tree Tree, items []work.Item) []work.Item {
	t := quotable{tree, func(name string, content []byte) string { return c.textOf(ctx, name, content) }}
	items = slices.Clone(items)
	for i, item := range items {
		if !item.OK || item.Command != "" {
			continue
		}
		file, reason := evidence(t, strings.TrimSpace(item.File), item.Quote)
		items[i].File, items[i].OK, items[i].Reason = file, reason == "", reason
	}
	return items
}

// Ran returns a ✓ as it may be reported once its command has ended with this status and output.
func Ran(item work.Item, status int, output string) work.Item {
	switch {
	case status != 0:
		item.Reason = fmt.Sprintf("its command failed, with status %d", status)
	case fold(item.Quote) != "" && !holds(output, item.Quote):
		item.Reason = fmt.Sprintf("its command did not print “%s”", work.Headline(item.Quote, 80))
	}
	item.OK, item.File = item.Reason == "", ""
	return item
}

// evidence returns the file to show beside an item and, if the citation does not hold, why not.
func evidence(t quotable, cited, quote string) (file, reason string) {
	passage := fold(quote)
	if cited == "" {
		return anywhere(t, quote)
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
		case passage == "" && len(files) == 1 && len(content) > 0 && isBinary(content):
			return f.Path, ""
		case passage == "":
			return cited, fmt.Sprintf("the reviewer quoted nothing from %s", cited)
		case holds(t.text(f.Path, content), quote):
			return f.Path, ""
		}
	}
	return cited, fmt.Sprintf("the quoted passage is not in %s", cited)
}

// anywhere finds the file behind a passage that was quoted without one.
func anywhere(t quotable, quote string) (file, reason string) {
	if fold(quote) == "" {
		return "", ""
	}
	for _, f := range t.Files() {
		if f.Size > source.MaxSize {
			continue
		}
		if content, err := t.Read(f.Path); err == nil && holds(t.text(f.Path, content), quote) {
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

// holds reports whether a text has a quote, and not as a piece of another figure.
func holds(text, quote string) bool {
	text, quote = unshaped(text), unshaped(quote)
	if !quotes(unspaced(text), unspaced(quote)) {
		return false
	}
	return !slices.ContainsFunc(strings.Split(quote, "..."), func(part string) bool { return !standsWhole(text, strings.Trim(part, " '`")) })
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
		_, text, found = strings.Cut(text, part)
		if !found || len(part) < minExcerpt {
			return false
		}
	}
	return found
}

func isBinary(content []byte) bool {
	_, isText := textfile.Decode(content)
	return !isText || document.KindOf(content) != ""
}

// A quotable is a tree whose files' text can be had.
type quotable struct {
	Tree
	text func(name string, content []byte) string
}

// textOf returns the words in a file. One that is binary or unreadable has none.
func (c *Checker) textOf(ctx context.Context, name string, content []byte) string {
	if kind := document.KindOf(content); kind != "" && kind != document.Picture {
		d, _ := c.Documents.Read(ctx, name, content)
		return d.Text
	}
	file, _ := textfile.Decode(content)
	return file.Text
}

// fold removes the differences that copying a passage introduces: spacing, letter case, the shape of
// quotation marks and dashes, and HTML's character references.
func fold(s string) string { return unspaced(unshaped(s)) }

func unspaced(s string) string { return strings.ReplaceAll(s, " ", "") }

// unshaped is fold, but for leaving a space for each character of white space.
func unshaped(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Quotation_Mark, r):
			return '\''
		case unicode.Is(unicode.Dash, r):
			return '-'
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(html.UnescapeString(s)))
}
