package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
)

// A Kind is a format that can be read. Its value is its name in a sentence.
type Kind string

// The kinds. Plain text, and what cannot be read, has none.
const (
	PDF     Kind = "PDF"
	Word    Kind = "Word document"
	Excel   Kind = "workbook"
	Slides  Kind = "slide deck"
	Zip     Kind = "zip archive"
	Picture Kind = "picture"
)

// compoundMark begins the old Office formats, and the new ones once they are encrypted.
const compoundMark = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// KindOf tells a file's kind from its content.
func KindOf(content []byte) Kind {
	start := content[:min(len(content), 1024)]
	switch {
	case bytes.HasPrefix(content, []byte("PK\x03\x04")) || bytes.HasPrefix(content, []byte("PK\x05\x06")):
		return kindOfZip(content)
	case bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("%PDF-")), bytes.Contains(start, []byte("%PDF-1.")) && bytes.IndexByte(content, 0) >= 0:
		return PDF
	case pictureFormat(content) != "":
		return Picture
	}
	return ""
}

func kindOfZip(content []byte) Kind {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil || !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) {
		return Zip
	}
	for _, f := range archive.File {
		switch {
		case strings.HasPrefix(f.Name, "word/document"):
			return Word
		case f.Name == "xl/workbook.xml":
			return Excel
		case f.Name == "ppt/presentation.xml":
			return Slides
		}
	}
	return Zip
}

// pictureFormat returns "png", "jpeg", "gif", "webp", "bmp" or "tiff" for a file that begins as one.
func pictureFormat(content []byte) string {
	if bytes.HasPrefix(content, []byte("II*\x00")) || bytes.HasPrefix(content, []byte("MM\x00*")) {
		return "tiff"
	}
	format, _ := strings.CutPrefix(http.DetectContentType(content), "image/")
	// The marks of GIF and BMP are letters, with which a text may begin.
	if slices.Contains([]string{"png", "jpeg", "webp"}, format) || (format == "gif" || format == "bmp") && bytes.IndexByte(content, 0) >= 0 {
		return format
	}
	return ""
}

func extension(name string) string { return strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".") }

// NamedKind returns the kind that a file's name promises.
func NamedKind(name string) Kind {
	switch extension(name) {
	case "pdf":
		return PDF
	case "docx", "docm", "dotx":
		return Word
	case "xlsx", "xlsm", "xltx":
		return Excel
	case "pptx", "pptm", "potx", "ppsx":
		return Slides
	case "zip":
		return Zip
	case "png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff":
		return Picture
	}
	return ""
}

// substitute returns what to send in place of a file whose name is that of a format which is not read, or "".
func substitute(name string) string {
	switch extension(name) {
	case "doc", "odt", "pages", "wpd":
		return "as .docx or PDF"
	case "xls", "xlsb", "ods", "numbers":
		return "as .xlsx or CSV"
	case "ppt", "odp":
		return "as .pptx or PDF"
	case "heic", "heif", "psd":
		return "as JPEG or PNG"
	case "rar", "7z", "tar", "gz", "tgz":
		return "as a zip"
	case "msg":
		return "as .eml or PDF"
	}
	return ""
}

// ErrOpaque is the problem with a binary file that is no kind of document, and so may be of use unread.
const ErrOpaque Problem = "it is not text, a PDF, a Word, Excel or PowerPoint file, a picture or a zip"

// unsupported returns what can be told against a file without parsing it.
func unsupported(name string, kind Kind, content []byte) Problem {
	named := NamedKind(name)
	switch {
	case len(content) == 0:
		return "it is empty"
	case bytes.HasPrefix(content, []byte(compoundMark)) && bytes.Contains(content, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00")):
		return errEncrypted
	case (kind == "" || kind == Zip) && substitute(name) != "":
		return Problem(fmt.Sprintf(".%s files are not supported; please send it %s", extension(name), substitute(name)))
	case bytes.HasPrefix(content, []byte(compoundMark)) && named != "":
		return "it is encrypted with a password, or in an old Office format; please save it again, with no password"
	case named != "" && kind == "" && describe(content) == plainText:
		return Problem(fmt.Sprintf("it is plain text, not the %s that its name says; please save or export it again", named))
	case named != "" && (kind == "" || kind == Zip && named != Zip):
		return Problem(fmt.Sprintf("it is damaged, or not the %s that its name says; please save or export it again", named))
	case kind == "":
		return ErrOpaque
	}
	return ""
}

const errEncrypted Problem = "it is encrypted with a password; please send a copy without one"
