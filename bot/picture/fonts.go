package picture

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
)

// unifont has a glyph for every character of Unicode's first plane, which holds
// the scripts in everyday use. It is built in, so that a picture is the same on
// a server that has no fonts.
//
//go:embed unifont/unifont-15.0.01.otf.gz
var unifont []byte

// unifontSize is the one size at which Unifont's square dots fall on pixels.
const unifontSize = 16

// A typeface sets text in one of the Go fonts, or in Unifont if that lacks a
// character of it.
type typeface struct {
	own   *font.Face
	size  int
	other func() *font.Face // nil if it cannot be read
	*setter
}

// A setter holds the buffers of shaping.
type setter struct {
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
	wrapper   shaping.LineWrapper
}

// typefaces belong to one picture, since a face is not safe for concurrent use.
type typefaces struct{ title, name, label, body typeface }

func loadTypefaces() (typefaces, error) {
	bold, errBold := font.ParseTTF(bytes.NewReader(gobold.TTF))
	regular, errRegular := font.ParseTTF(bytes.NewReader(goregular.TTF))
	if err := errors.Join(errBold, errRegular); err != nil {
		return typefaces{}, fmt.Errorf("reading a built-in font: %w", err)
	}
	other, shared := sync.OnceValue(loadUnifont), &setter{}
	sized := func(own *font.Face, size int) typeface { return typeface{own, size, other, shared} }
	return typefaces{sized(bold, 28), sized(bold, 18), sized(bold, 15), sized(regular, 15)}, nil
}

// loadUnifont cannot fail on the file that is built in, as the tests show.
func loadUnifont() *font.Face {
	packed, err := gzip.NewReader(bytes.NewReader(unifont))
	if err != nil {
		return nil
	}
	otf, _ := io.ReadAll(packed) // a short font does not parse
	face, _ := font.ParseTTF(bytes.NewReader(otf))
	return face
}

func has(face *font.Face, r rune) bool {
	if face == nil {
		return false
	}
	_, ok := face.NominalGlyph(r)
	return ok
}

// oneFace is the [shaping.Fontmap] of a line, which keeps to one font.
type oneFace struct{ face *font.Face }

func (f oneFace) ResolveFace(rune) *font.Face { return f.face }
