package compare

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/textfile"
	"deskforce/office/work"
)

// A Result is what the client is left with after a job.
type Result struct {
	said      string         // the answer, or the report's summary and text
	files     *project.Draft // the project
	sent      []string       // those of its files that came with the report
	checklist []work.Item
	done      bool   // the client was given no sign of a fault
	failure   string // why the work never ended

	checker *check.Checker
	hidden  []work.Change
}

// find returns the first file that was sent whose name ends so.
func (r Result) find(ending string) (name string, content []byte, err error) {
	i := slices.IndexFunc(r.sent, func(name string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
	if i < 0 {
		return "", nil, fmt.Errorf("no %s was delivered", ending)
	}
	content, err = r.files.Read(r.sent[i])
	return r.sent[i], content, err
}

// document returns the text of the first document that was sent with this extension.
func (r Result) document(ctx context.Context, extension string) (string, error) {
	name, content, err := r.find(extension)
	if err != nil {
		return "", err
	}
	read, err := r.checker.Documents.Read(ctx, name, content)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return read.Text, nil
}

// read returns all that the client reads: the message, and the texts and documents that came with it.
func (r Result) read(ctx context.Context) string {
	all := r.said
	for _, name := range r.sent {
		content, _ := r.files.Read(name) // one that was deleted says nothing
		if work.IsProse(name) || path.Ext(name) == ".csv" {
			file, _ := textfile.Decode(content)
			all += "\n" + file.Text
		} else if read, err := r.checker.Documents.Read(ctx, name, content); err == nil {
			all += "\n" + read.Text
		}
	}
	return all
}

// passes runs a command on the project with the hidden files laid over it.
func (r Result) passes(ctx context.Context, what, command string) error {
	var files []work.Change
	for _, f := range r.files.Files() {
		content, err := r.files.Read(f.Path)
		if err != nil {
			return err
		}
		files = append(files, work.Change{Path: f.Path, Content: content, Mode: f.Mode})
	}
	if _, err := run(ctx, r.checker, append(files, r.hidden...), command); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

// addsTests fails unless a test was written or changed.
func (r Result) addsTests(before []work.Change) error {
	for _, f := range r.files.Files() {
		content, _ := r.files.Read(f.Path) // one that cannot be read is no test
		old := slices.ContainsFunc(before, func(c work.Change) bool { return bytes.Equal(c.Content, content) })
		if strings.Contains(path.Base(f.Path), "test") && !old {
			return nil
		}
	}
	return fmt.Errorf("no test was added")
}

// hasChart fails unless a PNG was sent that opens and is not blank.
func (r Result) hasChart() error {
	name, content, err := r.find(".png")
	if err != nil {
		return err
	}
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		return fmt.Errorf("%s does not open: %w", name, err)
	}
	box, inked := picture.Bounds(), 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if picture.At(x, y) != picture.At(box.Min.X, box.Min.Y) {
				inked++
			}
		}
	}
	if box.Dx() < 300 || inked*20 < box.Dx()*box.Dy() {
		return fmt.Errorf("%s is too small or too empty to be a bar chart", name)
	}
	return nil
}

var (
	figure    = regexp.MustCompile(`\d+(?:[.,' \x{a0}\x{202f}]\d{3}\b)*(?:[.,]\d+)?`)
	plain     = regexp.MustCompile(`\d+(?:\.\d+)?`)
	decimals  = regexp.MustCompile(`[.,](\d{1,2}|\d{4,})$`)
	nonDigits = regexp.MustCompile(`\D`)
)

// states fails unless text holds each figure, to the cent, however its thousands and decimals are marked.
func states(text string, wanted ...float64) error {
	var found []float64
	for _, written := range append(figure.FindAllString(text, -1), plain.FindAllString(text, -1)...) {
		fraction := decimals.FindString(written)
		number, _ := strconv.ParseFloat(nonDigits.ReplaceAllString(strings.TrimSuffix(written, fraction), "")+"."+strings.TrimLeft(fraction, ".,"), 64) // only digits are left
		found = append(found, number)
	}
	for _, want := range wanted {
		if !slices.ContainsFunc(found, func(got float64) bool { return math.Abs(got-want) < 0.006 }) {
			return fmt.Errorf("the figure %s is missing", strconv.FormatFloat(want, 'f', -1, 64))
		}
	}
	return nil
}

// mentions fails unless text holds each phrase, whatever its letter case and spacing.
func mentions(text string, phrases ...string) error {
	squeeze := func(s string) string { return strings.Join(strings.Fields(strings.ToLower(s)), "") }
	for _, phrase := range phrases {
		if !strings.Contains(squeeze(text), squeeze(phrase)) {
			return fmt.Errorf("“%s” is missing", phrase)
		}
	}
	return nil
}
