package project

import (
	"strings"

	"deskforce/git"
	"deskforce/office/work"
)

const byteOrderMark = "\uFEFF"

// IsText reports whether content is UTF-8 without NUL bytes.
func IsText(content []byte) bool { return git.IsText(content) }

// Edit replaces old with new in a text file: in the one place where it stands,
// or everywhere if all is set. CRLF and LF match each other, and the file
// keeps its line endings and its byte order mark.
func (d *Draft) Edit(path, old, new string, all bool) (work.Change, error) {
	content, err := d.Read(path)
	if err != nil {
		return work.Change{}, err
	}
	text, marked := strings.CutPrefix(string(content), byteOrderMark)
	if marked {
		old, new = strings.TrimPrefix(old, byteOrderMark), strings.TrimPrefix(new, byteOrderMark)
	}
	old, new = toLF(old), toLF(new)
	plain := toLF(text)
	places := strings.Count(plain, old)
	switch first := strings.Index(plain, old); {
	case !IsText(content):
		return work.Change{}, mistakef("%s is not UTF-8 text, so it cannot be edited. Write the whole file instead.", path)
	case old == "":
		return work.Change{}, Mistake("The text to replace is empty. Give a passage of the file, or write the whole file.")
	case old == new:
		return work.Change{}, Mistake("The old and new text are the same, so nothing would change. Give the text as it should be.")
	case places == 0:
		return work.Change{}, mistakef("That text is not in %s. Read the file and copy the passage exactly, with its spaces.", path)
	case !all && strings.Contains(plain[first+1:], old): // also where two matches overlap
		return work.Change{}, mistakef("That text is in %d places in %s. Add lines around it to pick one, or set all to change every one.", max(places, 2), path)
	}
	if err := d.checkSize(path, len(plain)+places*(len(new)-len(old))); err != nil {
		return work.Change{}, err
	}
	text = replaceKeepingEndings(text, plain, old, new)
	if marked {
		text = byteOrderMark + text
	}
	return d.Write(path, []byte(text))
}

func toLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// replaceKeepingEndings replaces old where it stands in plain, which is text
// with LF endings. New lines end as most of the file's do.
func replaceKeepingEndings(text, plain, old, new string) string {
	if crlf := len(text) - len(plain); 2*crlf > strings.Count(plain, "\n") {
		new = strings.ReplaceAll(new, "\n", "\r\n")
	}
	// take cuts from text what n bytes of plain stand for.
	take := func(n int) (taken string) {
		end := 0
		for range n {
			if strings.HasPrefix(text[end:], "\r\n") {
				end++
			}
			end++
		}
		taken, text = text[:end], text[end:]
		return taken
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(plain, old)
		if !found {
			return out.String() + text
		}
		out.WriteString(take(len(before)))
		take(len(old))
		out.WriteString(new)
		plain = after
	}
}
