package picture

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

// typefaces belong to one picture, since a face is not safe for concurrent use.
type typefaces struct{ title, name, label, body font.Face }

func loadTypefaces() (typefaces, error) {
	var errs []error
	load := func(ttf []byte, size float64) font.Face {
		parsed, err := opentype.Parse(ttf)
		if err != nil {
			errs = append(errs, fmt.Errorf("reading a built-in font: %w", err))
			return nil
		}
		face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
		errs = append(errs, err)
		return face
	}
	faces := typefaces{load(gobold.TTF, 28), load(gobold.TTF, 18), load(gobold.TTF, 15), load(goregular.TTF, 15)}
	return faces, errors.Join(errs...)
}

// legible returns text on one line, in what the fonts can draw. A letter that
// they lack loses its accents, a word in another script becomes an ellipsis, and
// emoji go. If most of the text would be lost, it returns fallback.
func (t typefaces) legible(text, fallback string) string {
	const longest = 200 // more than any label has room for
	drawable := func(r rune) bool { _, ok := t.body.GlyphAdvance(r); return ok && unicode.IsPrint(r) }
	var out []rune
	kept, lost := 0, 0
	for _, r := range norm.NFKC.String(fmt.Sprintf("%.*s", longest, text)) {
		if !drawable(r) {
			r = []rune(norm.NFD.String(string(r)))[0]
		}
		switch {
		case unicode.IsSpace(r):
			out = append(out, ' ')
		case drawable(r):
			out, kept = append(out, r), kept+1
		case unicode.IsLetter(r):
			if lost++; len(out) == 0 || out[len(out)-1] != '…' {
				out = append(out, '…')
			}
		}
	}
	if kept <= lost {
		return fallback
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func widthOf(face font.Face, text string) int { return font.MeasureString(face, text).Ceil() }

// fitting returns how many bytes of text fit in width.
func fitting(face font.Face, text string, width int) int {
	var used fixed.Int26_6
	for i, r := range text {
		advance, _ := face.GlyphAdvance(r)
		if used += advance; used.Ceil() > width {
			return i
		}
	}
	return len(text)
}

func clip(face font.Face, text string, width int) string {
	if fitting(face, text, width) == len(text) {
		return text
	}
	return strings.TrimRight(text[:fitting(face, text, width-widthOf(face, "…"))], " ") + "…"
}

// wrap breaks text into two lines, the second of them clipped.
func wrap(face font.Face, text string, width int) (first, second string) {
	end := fitting(face, text, width)
	if space := strings.LastIndexByte(text[:min(end+1, len(text))], ' '); end < len(text) && space > 0 {
		end = space
	}
	return text[:end], clip(face, strings.TrimSpace(text[end:]), width)
}

// write draws text from x on the baseline y, and returns where it ends.
func (c *canvas) write(face font.Face, x, y int, fill rgb, text string) int {
	pen := font.Drawer{Dst: c.RGBA, Src: fill.source(), Face: face, Dot: fixed.P(x, y)}
	pen.DrawString(text)
	return pen.Dot.X.Ceil()
}

func (c *canvas) centre(face font.Face, x, y int, fill rgb, text string) {
	c.write(face, x-widthOf(face, text)/2, y, fill, text)
}
