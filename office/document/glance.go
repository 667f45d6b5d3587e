package document

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"maps"
	"slices"

	"golang.org/x/image/draw"
)

const (
	glanceWidth   = 810 // at which a desktop page's text can still be read, and two phones' stand unscaled
	glanceColours = 24
)

// Glance returns a picture of an employee's own work, at the least size that shows its layout and its
// words. Providers charge by the pixel, and every later call of a conversation sends the bytes again.
func Glance(picture image.Image, widest int) ([]byte, error) {
	from := picture.Bounds()
	width := min(from.Dx(), cmp.Or(widest, glanceWidth))
	small := image.NewRGBA(image.Rect(0, 0, width, max(from.Dy()*width/from.Dx(), 1)))
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(small, small.Rect, picture, from, draw.Over, nil)
	flat := image.NewPaletted(small.Rect, paletteOf(small))
	draw.Draw(flat, flat.Rect, small, image.Point{}, draw.Src)
	var sharp, lossy bytes.Buffer
	err := errors.Join(png.Encode(&sharp, flat), jpeg.Encode(&lossy, small, &jpeg.Options{Quality: 50}))
	if lossy.Len() < sharp.Len() { // as for a photograph
		return lossy.Bytes(), err
	}
	return sharp.Bytes(), err
}

// paletteOf picks a picture's colours one by one, each time that which would mend the most. So
// backgrounds come out exact, and a small mark of a colour of its own is kept too.
func paletteOf(picture *image.RGBA) (palette color.Palette) {
	counts := map[color.RGBA]int{}
	for i := 0; i+3 < len(picture.Pix); i += 4 * 7 {
		counts[color.RGBA{picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], 0xff}]++
	}
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B))
	})
	const visible = 40 * 40 // a squared distance under which a rare colour is not worth its own entry
	distance := slices.Repeat([]int{1 << 20}, len(colours))
	for next := 0; next >= 0 && len(palette) < glanceColours; {
		added, most := colours[next], 0
		palette, next = append(palette, added), -1
		for i, c := range colours {
			r, g, b := int(c.R)-int(added.R), int(c.G)-int(added.G), int(c.B)-int(added.B)
			distance[i] = min(distance[i], r*r+g*g+b*b)
			wide := counts[c]*2_000 > len(picture.Pix)/4
			if gain := distance[i] * counts[c]; gain > most && (wide || distance[i] > visible) {
				next, most = i, gain
			}
		}
	}
	return palette
}
