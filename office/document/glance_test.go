package document

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"testing"
)

func TestAGlanceKeepsBackgroundsAndSmallMarks(t *testing.T) {
	page := image.NewRGBA(image.Rect(0, 0, 1620, 1000))
	areas := map[image.Rectangle]color.RGBA{
		image.Rect(0, 0, 1620, 500): {250, 245, 235, 255}, image.Rect(0, 500, 1620, 960): {255, 255, 255, 255},
		image.Rect(0, 960, 1580, 1000): {40, 30, 20, 255}, image.Rect(1580, 960, 1620, 1000): {200, 0, 0, 255},
	}
	for area, c := range areas {
		draw.Draw(page, area, image.NewUniform(c), image.Point{}, draw.Src)
	}
	content, err := Glance(page, 0)
	if err != nil {
		t.Fatal(err)
	}
	got, _, err := image.Decode(bytes.NewReader(content))
	if err != nil || got.Bounds().Dx() != glanceWidth {
		t.Fatalf("got %v, %v", got, err)
	}
	for area, want := range areas {
		middle := area.Min.Add(area.Max).Div(4)
		if c := color.RGBAModel.Convert(got.At(middle.X, middle.Y)); c != want {
			t.Errorf("%v became %v", want, c)
		}
	}
}
