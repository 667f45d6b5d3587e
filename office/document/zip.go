package document

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// maxMember is the size of the largest file that is taken out of a zip.
const maxMember = 25 << 20

// A Member is a file in a zip archive.
type Member struct {
	Name string
	Size uint64
	file *zip.File
}

// Members returns the files of a zip, without the copies of their attributes that a Mac adds.
func Members(content []byte) (members []Member, _ error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is ever unpacked to disk
		return nil, explain(err)
	}
	for _, f := range archive.File {
		name := f.Name
		if !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // it has every byte
		}
		name = norm.NFC.String(strings.NewReplacer(`\`, "/", "\n", " ").Replace(name))
		if !strings.HasSuffix(name, "/") && !strings.HasPrefix(name, "__MACOSX/") && path.Base(name) != ".DS_Store" {
			members = append(members, Member{path.Clean("/" + name)[1:], f.UncompressedSize64, f})
		}
	}
	return members, nil
}

func (m Member) encrypted() bool { return m.file.Flags&1 != 0 }

// Content unpacks the file. Its error is a [Problem].
func (m Member) Content() ([]byte, error) {
	switch {
	case m.encrypted():
		return nil, errEncrypted
	case m.Size > maxMember:
		return nil, Problem(fmt.Sprintf("it unpacks to more than %d MB", maxMember>>20))
	}
	packed, err := m.file.Open()
	if err != nil {
		return nil, explain(err)
	}
	defer packed.Close()
	content, err := io.ReadAll(packed) // which fails past the size that was given
	if err != nil {
		return nil, explain(err)
	}
	return content, nil
}

func listZip(content []byte) (Document, error) {
	members, err := Members(content)
	if err != nil {
		return Document{}, err
	}
	if slices.ContainsFunc(members, Member.encrypted) {
		return Document{}, errEncrypted
	}
	var text strings.Builder
	for _, m := range members {
		fmt.Fprintf(&text, "%s (%d bytes)\n", m.Name, m.Size)
	}
	return Document{Summary: "a zip archive of " + count(len(members), "file"), Text: text.String()}, nil
}
