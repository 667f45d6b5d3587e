// Package picture draws the office's floorplan and its chart of costs as PNG.
//
// Both are pure functions of plain values, and are made of two things: boxes
// with round corners, and lines of text. A line is set in the Go fonts, which
// cover Latin, Greek and Cyrillic, or else in Unifont. Emoji are left out.
// Nothing is loaded until a picture is drawn, or kept after.
package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
)

// An rgb is an opaque colour, as 0xRRGGBB.
type rgb uint32

const (
	white rgb = 0xffffff
	paper rgb = 0xf7f5f0
	ink   rgb = 0x22272e
	muted rgb = 0x667080
	faint rgb = 0xdcd9d2
	green rgb = 0x1a7f4b
	amber rgb = 0xb85c00
	plum  rgb = 0x6f4bc4
	blue  rgb = 0x2f6fd0
	red   rgb = 0xc9372c
)

func (c rgb) source() *image.Uniform {
	return image.NewUniform(color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xff})
}

// A canvas is a picture being drawn.
type canvas struct {
	*image.RGBA
	typefaces
	discs map[int]*image.Alpha // by radius
}

func newCanvas(width, height int) (*canvas, error) {
	faces, err := loadTypefaces()
	if err != nil {
		return nil, err
	}
	c := &canvas{image.NewRGBA(image.Rect(0, 0, width, height)), faces, map[int]*image.Alpha{}}
	c.rect(0, 0, width, height, paper)
	return c, nil
}

func (c *canvas) rect(x, y, w, h int, fill rgb) {
	draw.Draw(c.RGBA, image.Rect(x, y, x+w, y+h), fill.source(), image.Point{}, draw.Src)
}

// box fills a rectangle whose corners have radius r.
func (c *canvas) box(x, y, w, h, r int, fill rgb) {
	r = min(r, w/2, h/2)
	c.rect(x+r, y, w-2*r, r, fill)
	c.rect(x, y+r, w, h-2*r, fill)
	c.rect(x+r, y+h-r, w-2*r, r, fill)
	for _, corner := range [...]image.Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
		at := image.Rect(0, 0, r, r).Add(image.Pt(x+corner.X*(w-r), y+corner.Y*(h-r)))
		draw.DrawMask(c.RGBA, at, fill.source(), image.Point{}, c.disc(r), corner.Mul(r), draw.Over)
	}
}

func (c *canvas) dot(x, y, r int, fill rgb) { c.box(x-r, y-r, 2*r, 2*r, r, fill) }

// stroke draws a line four pixels thick.
func (c *canvas) stroke(from, to image.Point, fill rgb) {
	span := to.Sub(from)
	steps := max(span.X, -span.X, span.Y, -span.Y, 1)
	for i := range steps + 1 {
		at := from.Add(span.Mul(i).Div(steps))
		c.dot(at.X, at.Y, 2, fill)
	}
}

// disc returns the mask of a circle with a smooth edge.
func (c *canvas) disc(r int) *image.Alpha {
	if c.discs[r] == nil {
		mask := image.NewAlpha(image.Rect(0, 0, 2*r, 2*r))
		for i := range mask.Pix {
			distance := math.Hypot(float64(i%(2*r)-r)+0.5, float64(i/(2*r)-r)+0.5)
			mask.Pix[i] = uint8(255 * min(max(float64(r)+0.5-distance, 0), 1))
		}
		c.discs[r] = mask
	}
	return c.discs[r]
}

func (c *canvas) encode() ([]byte, error) {
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, c.RGBA)
	return out.Bytes(), err
}
