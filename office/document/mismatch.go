package document

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/textfile"
)

const plainText = "plain text"

// Extensions, besides those of the kinds, of the formats that are always binary and of those that never are.
var (
	binaryFormats = strings.Fields("mp3 mp4 m4a mov webm ogg wav avif woff woff2 ttf otf ico epub parquet sqlite")
	textFormats   = strings.Fields("txt md csv tsv html json svg")
)

// Mismatch says how a file's content is not what its name promises, as in "plain text, not a PDF", or returns "".
func Mismatch(name string, content []byte) string {
	kind, named, ext, format := KindOf(content), NamedKind(name), extension(name), pictureFormat(content)
	switch {
	case named != "" && kind != named && (named != Zip || !bytes.HasPrefix(content, []byte("PK"))):
		return fmt.Sprintf("%s, not a %s", describe(content), named)
	case named == PDF && !bytes.Contains(content, []byte("%%EOF")):
		return "only the start of a PDF"
	case named == Picture && format[:2] != ext[:2]:
		return fmt.Sprintf("a %s picture, not a .%s file", strings.ToUpper(format), ext)
	case (substitute(name) != "" || slices.Contains(binaryFormats, ext)) && describe(content) == plainText,
		kind != "" && slices.Contains(textFormats, ext):
		return fmt.Sprintf("%s, not a .%s file", describe(content), ext)
	case ext == "svg":
		return faultOfDrawing(content)
	}
	return ""
}

// describe says what content is, in a few words.
func describe(content []byte) string {
	if kind := KindOf(content); kind != "" {
		return "a " + string(kind)
	}
	if _, text := textfile.Decode(content); text {
		return plainText
	}
	return "something else"
}

// unexpanded matches what makes a drawing XML only once it is filled in: a template's marks, or entities of its own.
var unexpanded = regexp.MustCompile(`\{\{|\{%|<%|<\?php|<!ENTITY`)

// faultOfDrawing says why no browser would show an SVG file, or returns "".
func faultOfDrawing(content []byte) string {
	file, _ := textfile.Decode(content) // one that is binary has no text
	if strings.Contains(file.Text, "<svg") && unexpanded.MatchString(file.Text) {
		return ""
	}
	reader := xml.NewDecoder(strings.NewReader(file.Text))
	reader.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for root, depth := "", 0; ; {
		token, err := reader.Token()
		stray := false
		switch t := token.(type) {
		case xml.StartElement:
			root, depth = cmp.Or(root, t.Name.Local), depth+1
		case xml.EndElement:
			depth--
		case xml.CharData:
			stray = depth == 0 && len(bytes.TrimSpace(t)) > 0
		}
		switch syntax, broken := errors.AsType[*xml.SyntaxError](err); {
		case broken && strings.Contains(file.Text, "<svg"):
			return fmt.Sprintf("not well-formed XML (line %d: %.100s)", syntax.Line, syntax.Msg)
		case stray && strings.Contains(file.Text, "<svg"):
			return "an SVG drawing with other text around it"
		case root != "svg" && (root != "" || stray || err != nil):
			return describe(content) + ", not an SVG drawing"
		case err != nil:
			return ""
		}
	}
}
