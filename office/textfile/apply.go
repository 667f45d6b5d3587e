package textfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Apply returns the file's bytes with edits made to its Text. The edits are in
// order and do not overlap. What they bring is written in the file's encoding,
// with the line ending that most of its lines have, and all else is copied. An
// error says why the encoding cannot hold the result.
func (f File) Apply(edits []udiff.Edit) ([]byte, error) {
	rest := remainder{file: f, decoded: f.decoded, content: f.content}
	var out []byte
	if strings.HasPrefix(f.decoded, byteOrderMark) {
		out = append(out, rest.takeDecoded(len(byteOrderMark))...)
	}
	var want strings.Builder
	done := 0
	for _, edit := range edits {
		edit = f.narrow(edit)
		added, err := f.encode(edit.New)
		if err != nil {
			return nil, err
		}
		out = append(append(out, rest.take(edit.Start-done)...), added...)
		rest.take(edit.End - edit.Start)
		want.WriteString(f.Text[done:edit.Start])
		want.WriteString(edit.New)
		done = edit.End
	}
	out = append(out, rest.content...)
	want.WriteString(f.Text[done:])
	got, ok := Decode(out)
	if !ok || got.Assumed && !f.Assumed || got.Encoding != f.Encoding && got.Text != got.Plain(want.String()) {
		return nil, fmt.Errorf("written in its encoding, %s, that text would not read back the same", f.Encoding)
	}
	return out, nil
}

// narrow leaves out of an edit the characters at each end that it does not change.
func (f File) narrow(edit udiff.Edit) udiff.Edit {
	for edit.Start < edit.End {
		_, size := utf8.DecodeRuneInString(f.Text[edit.Start:edit.End])
		rest, same := strings.CutPrefix(edit.New, f.Text[edit.Start:edit.Start+size])
		if !same {
			break
		}
		edit.Start, edit.New = edit.Start+size, rest
	}
	for edit.Start < edit.End {
		_, size := utf8.DecodeLastRuneInString(f.Text[edit.Start:edit.End])
		rest, same := strings.CutSuffix(edit.New, f.Text[edit.End-size:edit.End])
		if !same {
			break
		}
		edit.End, edit.New = edit.End-size, rest
	}
	return edit
}

func (f File) encode(text string) ([]byte, error) {
	if strings.Contains(text, "\uFFFD") && f.Note() != "" {
		return nil, errors.New("\uFFFD stands for bytes that cannot be shown, and they would be lost; change only the text between them, a passage at a time")
	}
	if f.ending != "" {
		text = strings.ReplaceAll(text, "\n", f.ending)
	}
	encoder := f.codec.NewEncoder()
	encoded, err := encoder.Bytes([]byte(text))
	if err == nil {
		return encoded, nil
	}
	for _, r := range text {
		if _, err := encoder.String(string(r)); err != nil {
			return nil, fmt.Errorf("its encoding, %s, has no %q; use another character or an escape", f.encodingName(), r)
		}
	}
	return nil, err
}

func (f File) encodingName() string {
	if f.Assumed {
		return "assumed to be " + f.Encoding
	}
	return f.Encoding
}

// A remainder is the part of a file that has not been gone through yet.
type remainder struct {
	file    File
	decoded string
	content []byte
}

// take cuts off the bytes that the next n bytes of the file's Text came from.
func (r *remainder) take(n int) []byte {
	end := 0
	for range n {
		if strings.HasPrefix(r.decoded[end:], "\r\n") {
			end++
		}
		end++
	}
	return r.takeDecoded(end)
}

// takeDecoded cuts off the bytes that decode to the next n. A decoder that has
// room for just those tells how many it used.
func (r *remainder) takeDecoded(n int) []byte {
	_, used, _ := r.file.codec.NewDecoder().Transform(make([]byte, n), r.content, true) // it stops for want of room
	taken := r.content[:used]
	r.decoded, r.content = r.decoded[n:], r.content[used:]
	return taken
}
