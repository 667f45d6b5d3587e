package inspect

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	"golang.org/x/image/draw"

	"deskforce/office/check"
	"deskforce/office/check/browser"
	"deskforce/office/document"
	"deskforce/office/material"
	"deskforce/office/model"
)

// Models shrink a tall picture until its words are lost, so a long page is shown in parts.
const (
	partHeight  = 1500 // CSS pixels
	phoneStrips = 3    // side by side in one part
	gutter      = 30
)

// ShowPreview returns one part of a page, from 1, as a desktop and a phone show it, and how many parts it has.
func ShowPreview(p check.Preview, part int) (images []model.Part, parts int, _ error) {
	for _, screen := range []struct {
		browser.Screen
		name   string
		shot   []byte
		strips int
	}{{browser.Desktop(), "a desktop", p.Desktop, 1}, {browser.Phone(), "a phone", p.Phone, phoneStrips}} {
		whole, err := png.Decode(bytes.NewReader(screen.shot))
		if err != nil {
			return nil, 0, err
		}
		tall := int(partHeight * screen.Density)
		var strips []image.Rectangle
		for top := 0; top < whole.Bounds().Dy(); top += tall {
			strips = append(strips, image.Rect(0, top, whole.Bounds().Dx(), top+tall).Intersect(whole.Bounds()))
		}
		own := (len(strips) + screen.strips - 1) / screen.strips
		parts = max(parts, own)
		if part > own {
			continue
		}
		strips = strips[(part-1)*screen.strips : min(part*screen.strips, len(strips))]
		sheet, widest := sideBySide(whole, strips, int(screen.Density)), 0
		if screen.Mobile { // its words are as small as they can be already
			widest = sheet.Bounds().Dx()
		}
		picture, err := document.Glance(sheet, widest)
		if err != nil {
			return nil, 0, err
		}
		label := fmt.Sprintf("%s on %s, %d px wide", p.Page, screen.name, screen.Width)
		if len(strips) > 1 {
			label += ", cut into strips that run on from left to right"
		}
		images = append(images, material.Image(label, picture))
	}
	return images, parts, nil
}

func sideBySide(whole image.Image, strips []image.Rectangle, density int) image.Image {
	width := strips[0].Dx() / density
	sheet := image.NewRGBA(image.Rect(0, 0, len(strips)*(width+gutter)-gutter, max(strips[0].Dy()/density, 1)))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.Gray{Y: 0x80}), image.Point{}, draw.Src)
	for i, strip := range strips {
		left := i * (width + gutter)
		draw.ApproxBiLinear.Scale(sheet, image.Rect(left, 0, left+width, strip.Dy()/density), whole, strip, draw.Src, nil)
	}
	return sheet
}

// DescribePreview says what went wrong on a page, or is empty.
func DescribePreview(p check.Preview) string {
	var lines []string
	if p.Overflow > 0 {
		lines = append(lines, fmt.Sprintf("%s is %d px too wide for a phone, which shrinks it or scrolls sideways. Check its viewport tag and its fixed widths.", p.Page, p.Overflow))
	}
	if len(p.Errors) > 0 {
		lines = append(lines, "Opened in a browser, the page logged these errors:")
	}
	for _, message := range p.Errors {
		lines = append(lines, fmt.Sprintf("- %q", message))
	}
	return strings.Join(lines, "\n")
}
