package project

import (
	"cmp"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"deskforce/git"
)

// Lengths in bytes, within what file systems allow.
const (
	maxProjectName = 60
	maxFileName    = 255
	maxPath        = 512
)

// SafeName turns any text into a folder name: lower-case letters of any
// script, digits, underscores and single hyphens. It is never empty.
func SafeName(wanted string) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(wanted)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.Is(unicode.Mc, r) && r != '_' &&
			(!unicode.Is(unicode.Mn, r) || unicode.Is(unicode.Variation_Selector, r))
	})
	name := strings.Join(words, "-")
	if len(name) > maxProjectName {
		name = strings.TrimRight(strings.ToValidUTF8(name[:maxProjectName], ""), "-")
	}
	return cmp.Or(name, "project")
}

// CleanPath returns the plain form of a path inside a project, or a [Mistake]
// if no file may have it.
func CleanPath(p string) (string, error) {
	if len(p) > maxPath {
		return "", mistakef("That path is longer than %d bytes. Use a shorter one.", maxPath)
	}
	clean := path.Clean(strings.ReplaceAll(strings.TrimSpace(p), `\`, "/"))
	switch {
	case clean == ".":
		return "", Mistake("The path is empty. Name a file, such as index.html.")
	case clean[0] == '/' || clean == ".." || strings.HasPrefix(clean, "../") || strings.HasPrefix(clean, "~/") || strings.Index(clean, ":/") == 1:
		return "", mistakef("%q is outside the project. Use a path relative to its folder, such as css/site.css.", p)
	}
	for name := range strings.SplitSeq(clean, "/") {
		if problem := nameProblem(name); problem != "" {
			return "", mistakef("%q cannot be used: %s", p, problem)
		}
	}
	return clean, nil
}

// nameProblem says why a draft can have no file or folder by this name.
func nameProblem(name string) string {
	switch {
	case !utf8.ValidString(name) || strings.ContainsFunc(name, isUnprintable):
		return "it has a control character or a backslash in it. Use plain letters."
	case !git.ValidName(name):
		return "that name belongs to git. Choose another."
	case isSecret(name):
		return ".env files hold secrets and are kept from the team. Describe the settings in .env.example."
	case len(name) > maxFileName:
		return "a name in it is too long. Use a shorter one."
	case strings.TrimSpace(name) != name:
		return "a name in it starts or ends with a space. Remove the space."
	}
	return ""
}

func isUnprintable(r rune) bool {
	return unicode.IsControl(r) || r == '\\' || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// isSecret reports whether name is that of a .env file, but not of an example of one.
func isSecret(name string) bool {
	name = strings.TrimRight(strings.ToLower(name), ". ")
	switch path.Ext(name) {
	case ".env", ".envrc":
		return true
	case ".example", ".sample", ".template":
		return false
	}
	return strings.HasPrefix(name, ".env.")
}

// shown reports whether a draft shows an entry.
func shown(path string, e git.Entry) bool {
	for name := range strings.SplitSeq(path, "/") {
		if nameProblem(name) != "" {
			return false
		}
	}
	return e.IsFile()
}

// alike reports whether some file system takes two names for the same.
func alike(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }
