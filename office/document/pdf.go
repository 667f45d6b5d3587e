package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	wasmPage = 64 << 10
	// fewLetters is the most that a scanner, or a stamp, adds to a page that is a picture.
	fewLetters = 200
)

// A pdfFile is an open PDF. The worker ends with its job, so nothing but pages is ever closed.
type pdfFile struct {
	pdfium.Pdfium
	handle references.FPDF_DOCUMENT
}

// startEngine starts PDFium, in WebAssembly and with no sight of the machine's files.
func (j job) startEngine() (pdfium.Pdfium, error) {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(uint32(j.Memory / 2 / wasmPage)).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	compiled, err := wazero.NewCompilationCacheWithDir(j.Compiled)
	if err != nil {
		return nil, err
	}
	ctx := experimental.WithCompilationWorkers(context.Background(), min(runtime.NumCPU(), 4))
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, FSConfig: wazero.NewFSConfig(), RuntimeConfig: config.WithCompilationCache(compiled), Stdout: io.Discard, Stderr: io.Discard,
	})
	if err != nil {
		return nil, err
	}
	return pool.GetInstanceWithContext(ctx)
}

func (j job) readPDF(begin func()) (got reply, _ error) {
	engine, err := j.startEngine()
	if err != nil {
		return got, Problem(fmt.Sprintf("the office's PDF reader did not start (%v)", err))
	}
	begin()
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &j.Content})
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return got, errEncrypted
	case err != nil:
		return got, errors.New("it does not open as a PDF")
	}
	file := pdfFile{engine, opened.Document}
	pages, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file.handle})
	if err != nil || pages.PageCount == 0 {
		return got, errors.New("it has no pages")
	}
	if j.Draw == nil {
		got.Document, err = file.text(pages.PageCount)
		return got, err
	}
	got.Document.Pages = pages.PageCount
	for _, number := range j.Draw {
		if number < 1 || number > pages.PageCount {
			return got, Problem("it has only " + count(pages.PageCount, "page"))
		}
		picture, err := file.draw(number)
		if err != nil {
			return got, err
		}
		got.Pictures = append(got.Pictures, picture)
	}
	return got, nil
}

func (f pdfFile) page(number int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: f.handle, Index: number - 1}}
}

func (f pdfFile) draw(number int) ([]byte, error) {
	drawn, err := f.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: f.page(number), Width: scaledSide, Height: scaledSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: true, Document: &f.handle,
	})
	if err != nil {
		return nil, err
	}
	defer drawn.Cleanup()
	return Encode(drawn.Result.RenderedImage)
}

func (f pdfFile) text(total int) (Document, error) {
	d := Document{Summary: "a PDF of " + count(total, "page"), Pages: total}
	var pages []pdfPage
	var failure error
	for size, failed := 0, 0; len(pages) < total && size <= maxText; {
		page, err := f.read(len(pages) + 1)
		if err != nil {
			failed, failure, page.notes = failed+1, err, []string{"[This page is damaged, and could not be read.]"}
		}
		if failed == total {
			return d, failure
		}
		pages, size = append(pages, page), size+page.letters()+len(pageMark(total, false))
	}
	var text strings.Builder
	body := bodySize(pages)
	for i, page := range pages {
		text.WriteString(pageMark(i+1, page.scan))
		if page.scan {
			d.Scans = append(d.Scans, i+1)
		}
		page.write(&text, body)
	}
	if len(d.Scans) > 0 {
		d.Summary += fmt.Sprintf(", %d of them scanned", len(d.Scans))
	}
	d.Text = text.String()
	return d, nil
}

func (f pdfFile) read(number int) (page pdfPage, err error) {
	if page.lines, err = f.lines(f.page(number)); err != nil {
		return page, err
	}
	if letters := page.letters(); letters < fewLetters {
		if page.scan, err = f.isPicture(number, letters == 0); err != nil {
			return page, err
		}
	}
	page.notes, err = f.annotations(f.page(number))
	return page, err
}

// lines returns a page's words in the engine's reading order, with where they stand.
func (f pdfFile) lines(page requests.Page) (lines []pdfLine, _ error) {
	loaded, err := f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	text := loaded.TextPage
	defer func() { _, _ = f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}) }() // it only frees memory
	characters, err := f.characters(text)
	var line pdfLine
	for i := 0; i < len(characters) && err == nil; i++ {
		first := i
		for i < len(characters) && !unicode.IsSpace(rune(characters[i])) {
			i++
		}
		if i > first {
			err = f.addWord(&line, text, characters[first:i], first)
		}
		if len(line.words) > 0 && (i >= len(characters)-1 || characters[i] == '\n' || characters[i] == '\r') {
			lines, line = appendLine(lines, line), pdfLine{}
		}
	}
	return lines, err
}

// characters returns a page's text with one unit for each of the engine's indexes.
func (f pdfFile) characters(text references.FPDF_TEXTPAGE) ([]uint16, error) {
	counted, err := f.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil || counted.Count <= 0 {
		return nil, err
	}
	whole, err := f.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: text, Count: counted.Count})
	if err != nil {
		return nil, err
	}
	units := utf16.Encode([]rune(whole.Text))
	if len(units) == counted.Count {
		return units, nil
	}
	units = make([]uint16, counted.Count) // some have no place in the text, so each must be asked for
	for i := range units {
		one, err := f.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})
		if err != nil {
			return nil, err
		}
		units[i] = uint16(one.Unicode)
	}
	return units, nil
}

func (f pdfFile) addWord(line *pdfLine, text references.FPDF_TEXTPAGE, units []uint16, at int) error {
	first, err := f.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: at})
	if err != nil {
		return err
	}
	last, err := f.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: at + len(units) - 1})
	if err != nil {
		return err
	}
	// The engine joins a word that a line's end broke, and leaves a control character for its hyphen.
	word := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\ufffe' {
			return -1
		}
		return r
	}, string(utf16.Decode(units)))
	line.words = append(line.words, pdfWord{word, float64(first.Rect.Left), float64(last.Rect.Right)})
	if len(line.words) > 2 { // the first may be a bullet or a number, in a size of its own
		return nil
	}
	size, err := f.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: text, Index: at})
	if err != nil {
		return err
	}
	scale, err := f.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: text, Index: at})
	if err == nil {
		line.size = size.FontSize * math.Hypot(float64(scale.Matrix.C), float64(scale.Matrix.D))
	}
	return err
}

// isPicture reports whether half of a page is images or, if it has no text, whether anything is drawn on it.
func (f pdfFile) isPicture(number int, blank bool) (bool, error) {
	objects, err := f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: f.page(number)})
	if err != nil || blank {
		return err == nil && objects.Count > 0, err
	}
	size, err := f.FPDF_GetPageSizeByIndex(&requests.FPDF_GetPageSizeByIndex{Document: f.handle, Index: number - 1})
	if err != nil {
		return false, err
	}
	var covered float64
	for i := range min(objects.Count, 100) {
		object, err := f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: f.page(number), Index: i})
		if err != nil {
			return false, err
		}
		kind, unknown := f.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		box, unbounded := f.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
		if unknown == nil && unbounded == nil && (kind.Type == enums.FPDF_PAGEOBJ_IMAGE || kind.Type == enums.FPDF_PAGEOBJ_FORM) {
			covered += float64((box.Right - box.Left) * (box.Top - box.Bottom))
		}
	}
	return covered > size.Width*size.Height/2, nil
}

// annotations returns a line for each comment on a page, and each form field that is filled in.
func (f pdfFile) annotations(page requests.Page) (notes []string, _ error) {
	counted, err := f.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return nil, err
	}
	for i := range counted.Count {
		got, err := f.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // the list may hold what is no annotation
		}
		value := func(key string) string {
			text, err := f.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: got.Annotation, Key: key})
			if err != nil {
				return ""
			}
			return oneLine(text.Value)
		}
		switch kind, contents := value("Subtype"), value("Contents"); {
		case kind == "Widget" && value("V") != "":
			notes = append(notes, fmt.Sprintf("[field %s: %s]", value("T"), value("V")))
		case kind != "Link" && kind != "Popup" && contents != "":
			notes = append(notes, remark("comment", value("T"), contents))
		}
	}
	return notes, nil
}
