package picture

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

// legible returns text on one line, without what no font has, such as emoji. If
// that leaves nothing, it returns fallback.
func (t typefaces) legible(text, fallback string) string {
	const longest = 200 // more than any label has room for
	kept := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Join_Control, r), unicode.IsPrint(r) && (has(t.body.own, r) || has(t.body.other(), r)):
			return r
		}
		return -1
	}, norm.NFC.String(fmt.Sprintf("%.*s", longest, text)))
	if !strings.ContainsFunc(kept, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return fallback
	}
	return strings.Join(strings.Fields(kept), " ")
}

// shape returns the runs of glyphs that show a line, from left to right, with
// letters joined and ordered as their script has it.
func (f typeface) shape(text string) shaping.Line {
	runes := []rune(text)
	if len(runes) == 0 {
		return nil
	}
	face, size := f.own, f.size
	if slices.ContainsFunc(runes, func(r rune) bool { return !has(f.own, r) }) {
		face, size = cmp.Or(f.other(), f.own), unifontSize
	}
	whole := shaping.Input{Text: runes, RunEnd: len(runes), Direction: directionOf(runes), Size: fixed.I(size)}
	var runs []shaping.Output
	for _, run := range f.segmenter.Split(whole, oneFace{face}) {
		runs = append(runs, f.shaper.Shape(run))
	}
	config := shaping.WrapConfig{Direction: whole.Direction, DisableTrailingWhitespaceTrim: true}
	lines, _ := f.wrapper.WrapParagraph(config, math.MaxInt16, runes, shaping.NewSliceIterator(runs))
	return slices.SortedFunc(slices.Values(lines[0]), func(a, b shaping.Output) int { return cmp.Compare(a.VisualIndex, b.VisualIndex) })
}

// directionOf goes by the first letter of a line.
func directionOf(line []rune) di.Direction {
	for _, r := range line {
		properties, _ := bidi.LookupRune(r)
		switch properties.Class() {
		case bidi.R, bidi.AL:
			return di.DirectionRTL
		case bidi.L:
			return di.DirectionLTR
		}
	}
	return di.DirectionLTR
}

func widthOf(face typeface, text string) int { return advanceOf(face.shape(text)) }

func advanceOf(line shaping.Line) int {
	var advance fixed.Int26_6
	for _, run := range line {
		advance += run.Advance
	}
	return advance.Ceil()
}

// fitting returns how many bytes of text fit in width, with an ending after them.
func fitting(face typeface, text, ending string, width int) int {
	var ends []int
	for i, r := range text {
		if !unicode.IsMark(r) {
			ends = append(ends, i)
		}
	}
	over := sort.Search(len(ends), func(i int) bool { return widthOf(face, text[:ends[i]]+ending) > width })
	if over == 0 {
		return 0
	}
	return ends[over-1]
}

func clip(face typeface, text string, width int) string {
	if widthOf(face, text) <= width {
		return text
	}
	return strings.TrimRight(text[:fitting(face, text, "…", width)], " ") + "…"
}

// wrap breaks text into two lines, the second of them clipped.
func wrap(face typeface, text string, width int) (first, second string) {
	if widthOf(face, text) <= width {
		return text, ""
	}
	end := fitting(face, text, "", width)
	if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
		end = space
	}
	return text[:end], clip(face, strings.TrimSpace(text[end:]), width)
}

// write draws text from x on the baseline y, and returns where it ends.
func (c *canvas) write(face typeface, x, y int, fill rgb, text string) int {
	line := face.shape(text)
	width, reach := advanceOf(line), face.size*3/2 // of a glyph beyond its place
	mask := image.NewAlpha(image.Rect(0, 0, width+2*reach, 2*reach))
	path := vector.NewRasterizer(mask.Rect.Dx(), mask.Rect.Dy())
	pen := fixed.I(reach)
	for _, run := range line {
		for _, glyph := range run.Glyphs {
			trace(path, &run, glyph, fixed.Point26_6{X: pen + glyph.XOffset, Y: fixed.I(reach) - glyph.YOffset})
			pen += glyph.Advance
		}
	}
	path.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	draw.DrawMask(c.RGBA, mask.Rect.Add(image.Pt(x-reach, y-reach)), fill.source(), image.Point{}, mask, image.Point{}, draw.Over)
	return x + width
}

// trace adds a glyph's outline to a path.
func trace(path *vector.Rasterizer, run *shaping.Output, glyph shaping.Glyph, origin fixed.Point26_6) {
	outline, _ := run.Face.GlyphDataOutline(glyph.GlyphID) // a space has none
	scale := float32(run.Size) / 64 / float32(run.Face.Upem())
	for _, segment := range outline.Segments {
		var x, y [3]float32
		for i, point := range segment.Args {
			x[i], y[i] = float32(origin.X)/64+point.X*scale, float32(origin.Y)/64-point.Y*scale
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			path.ClosePath()
			path.MoveTo(x[0], y[0])
		case opentype.SegmentOpLineTo:
			path.LineTo(x[0], y[0])
		case opentype.SegmentOpQuadTo:
			path.QuadTo(x[0], y[0], x[1], y[1])
		case opentype.SegmentOpCubeTo:
			path.CubeTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
	}
	path.ClosePath()
}

func (c *canvas) centre(face typeface, x, y int, fill rgb, text string) {
	c.write(face, x-widthOf(face, text)/2, y, fill, text)
}
