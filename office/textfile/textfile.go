// Package textfile is the one place where bytes become text, and text goes back
// into a file.
//
// The encoding is the one that a browser would use: that of a byte order mark,
// a Content-Type header or the file's own declaration, or UTF-8 if the bytes are
// that. Where nothing says, windows-1252 is assumed, and [File.Note] tells the
// reader so. A change copies every byte that it does not replace, so a wrong
// assumption garbles what is shown and never the file.
package textfile

import (
	"bytes"
	"encoding/xml"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

const byteOrderMark = "\uFEFF"

// A File is text together with the bytes that it came from.
type File struct {
	Text     string // in UTF-8, with LF line endings and no byte order mark
	Encoding string // as browsers name it, such as "utf-16le"
	Assumed  bool   // nothing says that Encoding is right

	content []byte
	codec   encoding.Encoding
	decoded string // Text with the file's own mark and line endings
	ending  string // what most of its lines end in; "" if none ends
}

// Decode reads a file. It reports false for one that is binary, which as in git
// means that it holds a NUL. The File keeps content.
func Decode(content []byte) (File, bool) { return DecodeAs(content, "") }

// DecodeAs is [Decode] for content that came with a Content-Type header.
func DecodeAs(content []byte, contentType string) (File, bool) {
	codec, name, _ := charset.DetermineEncoding(content, declaration(content, contentType))
	f := File{Encoding: name, Assumed: codec == charmap.Windows1252, content: content} // a declared one comes wrapped
	if !f.wide() && bytes.IndexByte(content, 0) >= 0 {
		return File{}, false
	}
	// The codec that was returned would write what it cannot encode as HTML.
	f.codec, _ = htmlindex.Get(name) // the name is from the same index
	decoded, err := f.codec.NewDecoder().Bytes(content)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return File{}, false
	}
	f.decoded = string(decoded)
	f.ending = commonEnding(f.decoded)
	f.Text = f.Plain(f.decoded)
	return f, true
}

// declaration returns the Content-Type to decode by. The library reads a header,
// a byte order mark and a meta tag, but no XML declaration, and it checks only
// the first kilobyte for UTF-8.
func declaration(content []byte, contentType string) string {
	_, params, _ := mime.ParseMediaType(contentType) // one that is faulty declares nothing
	label := params["charset"]
	if label == "" {
		label = xmlEncoding(content)
	}
	if label == "" && utf8.Valid(content) {
		label = "utf-8"
	}
	return mime.FormatMediaType("text/plain", map[string]string{"charset": label})
}

// xmlEncoding returns the encoding that an XML declaration names, unless that is
// UTF-8, or UTF-16, in which the declaration could not have been read.
func xmlEncoding(content []byte) (label string) {
	decoder := xml.NewDecoder(bytes.NewReader(content[:min(len(content), 256)]))
	decoder.CharsetReader = func(declared string, input io.Reader) (io.Reader, error) {
		if !strings.HasPrefix(strings.ToLower(declared), "utf-") {
			label = declared
		}
		return input, nil
	}
	_, _ = decoder.RawToken() // what is not XML declares nothing
	return label
}

func commonEnding(text string) string {
	switch lf := strings.Count(text, "\n"); {
	case 2*strings.Count(text, "\r\n") > lf:
		return "\r\n"
	case lf > 0:
		return "\n"
	case strings.Contains(text, "\r"): // as Excel writes CSV on a Mac
		return "\r"
	}
	return ""
}

func (f File) wide() bool { return strings.HasPrefix(f.Encoding, "utf-16") }

// Plain returns text in the form of f.Text, so that the two can be compared.
func (f File) Plain(text string) string {
	text = strings.TrimPrefix(text, byteOrderMark)
	switch f.ending {
	case "": // the first line ending is the writer's to choose
		return text
	case "\r":
		return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// Lines returns the file for a diff: its own bytes, so that the diff applies to
// it, or for UTF-16, whose lines do not end in one byte, the same in UTF-8.
func (f File) Lines() string {
	if f.wide() {
		return f.decoded
	}
	return string(f.content)
}

// Note returns what a reader of Text must know about its encoding, or "".
func (f File) Note() string {
	switch {
	case f.Assumed:
		return "It is not UTF-8 and names no encoding, so windows-1252 was assumed. Letters that look garbled are sound in the original: leave them as they are."
	case strings.Count(f.decoded, "\uFFFD") > bytes.Count(f.content, []byte("\uFFFD")):
		return "It was read as " + f.Encoding + ", and \uFFFD stands for bytes that are not valid in that."
	}
	return ""
}
