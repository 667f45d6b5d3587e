package document

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	_ "image/gif" // each of these registers its format
	"image/jpeg"
	"image/png"

	_ "golang.org/x/image/bmp"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

const (
	// A picture is shown as it is up to these, which every provider takes.
	maxSide  = 2000
	maxBytes = 3_500_000
	// scaledSide is as much as models look at.
	scaledSide   = 1568
	maxPixels    = 120_000_000
	smallPicture = 300 << 10
)

func readPicture(content []byte) (Document, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return Document{}, err
	}
	d := Document{Summary: fmt.Sprintf("a picture of %d × %d pixels", size.Width, size.Height)}
	if size.Width*size.Height > maxPixels {
		return d, Problem(fmt.Sprintf("it has more than %d million pixels; please send a smaller copy", maxPixels/1_000_000))
	}
	fits := max(size.Width, size.Height) <= maxSide && len(content) <= maxBytes && format != "bmp" && format != "tiff"
	if fits && format == "webp" { // which may be animated, and then is not decoded here
		return d, nil
	}
	picture, _, err := image.Decode(bytes.NewReader(content))
	turn := orientation(content)
	if err != nil || fits && turn == 1 {
		return d, err
	}
	d.Scaled, err = Encode(scaled(picture, turn))
	return d, err
}

// scaled returns a picture upright and within [scaledSide], on white. Turn is its EXIF orientation.
func scaled(picture image.Image, turn int) image.Image {
	from := picture.Bounds()
	k := min(1, scaledSide/float64(max(from.Dx(), from.Dy())))
	small := image.NewRGBA(image.Rect(0, 0, max(int(k*float64(from.Dx())), 1), max(int(k*float64(from.Dy())), 1)))
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(small, small.Rect, picture, from, draw.Over, nil)
	w, h := float64(small.Rect.Dx()), float64(small.Rect.Dy())
	move, ok := map[int]f64.Aff3{
		2: {-1, 0, w, 0, 1, 0}, 3: {-1, 0, w, 0, -1, h}, 4: {1, 0, 0, 0, -1, h},
		5: {0, 1, 0, 1, 0, 0}, 6: {0, -1, h, 1, 0, 0}, 7: {0, -1, h, -1, 0, w}, 8: {0, 1, 0, -1, 0, w},
	}[turn]
	if !ok {
		return small
	}
	frame := small.Rect
	if turn > 4 {
		frame = image.Rect(0, 0, frame.Dy(), frame.Dx())
	}
	upright := image.NewRGBA(frame)
	draw.NearestNeighbor.Transform(upright, move, small, small.Rect, draw.Src, nil)
	return upright
}

// orientation returns the EXIF tag with which a phone says how it was held; 1 is upright.
func orientation(content []byte) int {
	_, exif, found := bytes.Cut(content[:min(len(content), 1<<16)], []byte("Exif\x00\x00"))
	if !found || len(exif) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	const tag, entrySize = 0x0112, 12
	first := int(order.Uint32(exif[4:])) + 2
	for i := 0; first <= len(exif) && i < int(order.Uint16(exif[first-2:])) && first+(i+1)*entrySize <= len(exif); i++ {
		if entry := exif[first+i*entrySize:]; order.Uint16(entry) == tag {
			return max(int(order.Uint16(entry[8:])), 1)
		}
	}
	return 1
}

// Encode returns a picture as PNG, which keeps text sharp. If that is large it tries JPEG, since each later call
// of a conversation sends the picture again.
func Encode(picture image.Image) ([]byte, error) {
	var best bytes.Buffer
	err := png.Encode(&best, picture)
	for _, quality := range []int{75, 40} {
		if err != nil || best.Len() <= smallPicture {
			break
		}
		var lossy bytes.Buffer
		err = jpeg.Encode(&lossy, picture, &jpeg.Options{Quality: quality})
		if lossy.Len() < best.Len() {
			best = lossy
		}
	}
	return best.Bytes(), err
}
