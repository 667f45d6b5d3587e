// Package document reads PDF, Word, Excel and PowerPoint files as text that keeps their structure, lists zip
// archives, and fits pictures to what models take. It needs no sandbox and no other program.
//
// Files come from anybody, so each is parsed in a short-lived copy of this program, under limits on time and
// memory. The worst that one can do is to be called unreadable.
package document

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"deskforce/office/memo"
)

// The limits on reading one file.
const (
	maxTime   = 30 * time.Second
	maxMemory = 1 << 30
	maxText   = 8 << 20 // the rest is left out, and the text says so
	atOnce    = 2
)

// A Problem says why a file cannot be read, in words for its sender that follow its name and a colon.
type Problem string

func (p Problem) Error() string { return string(p) }

// A Document is what a file holds.
type Document struct {
	Kind    Kind
	Summary string // such as "a PDF of 12 pages"
	Text    string
	Start   string // of a workbook: the size and first rows of each sheet
	Pages   int    // of a PDF
	Scans   []int  // the pages of a PDF that must be seen to be read, from 1
	// Uncalculated counts a workbook's formulas that have no stored value.
	Uncalculated int
	// Scaled stands for a picture that is too large for a model, or of a type that none takes.
	Scaled []byte
}

// ScansIn returns the scanned pages that begin in a part of the text.
func (d Document) ScansIn(part string) (pages []int) {
	for _, page := range d.Scans {
		if strings.Contains(part, pageMark(page, true)) {
			pages = append(pages, page)
		}
	}
	return pages
}

func pageMark(page int, scan bool) string {
	if scan {
		return fmt.Sprintf("--- Page %d, a scan or picture ---\n", page)
	}
	return fmt.Sprintf("--- Page %d ---\n", page)
}

// A Reader reads documents, and remembers the latest. It is safe for concurrent use.
type Reader struct {
	compiled string
	time     time.Duration
	memory   uint64
	slots    chan struct{}
	known    memo.Cache[[sha256.Size]byte, reply]
}

// NewReader returns a reader that keeps its compiled PDF engine in dir. It does no I/O.
func NewReader(dir string) *Reader {
	return &Reader{
		compiled: dir, time: maxTime, memory: maxMemory, slots: make(chan struct{}, atOnce),
		known: memo.Cache[[sha256.Size]byte, reply]{Limit: 2 * maxText, Size: func(r reply) int {
			return 256 + len(r.Text) + len(r.Document.Start) + len(r.Document.Scaled)
		}},
	}
}

// Read returns what a file that is not plain text holds. The error is a [Problem] if the file is at fault.
func (r *Reader) Read(ctx context.Context, name string, content []byte) (Document, error) {
	kind := KindOf(content)
	if problem := unsupported(name, kind, content); problem != "" {
		return Document{}, problem
	}
	key := sha256.Sum256(content)
	got, ok := r.known.Get(key)
	if !ok {
		var err error
		if got, err = r.ask(ctx, job{Kind: kind, Content: content}); err != nil {
			return Document{}, err
		}
		r.known.Put(key, got)
	}
	return got.document()
}

// Draw returns pictures of a PDF's pages, which are numbered from 1, and how many it has.
func (r *Reader) Draw(ctx context.Context, pdf []byte, pages ...int) (pictures [][]byte, total int, _ error) {
	if len(pages) == 0 {
		return nil, 0, nil
	}
	got, err := r.ask(ctx, job{Kind: PDF, Content: pdf, Draw: pages})
	if err != nil {
		return nil, 0, err
	}
	return got.Pictures, got.Document.Pages, got.err()
}

// read does a job, in the worker.
func (j job) read(begin func()) (got reply, err error) {
	if j.Kind == PDF {
		return j.readPDF(begin)
	}
	begin()
	read := map[Kind]func([]byte) (Document, error){Word: readWord, Excel: readWorkbook, Slides: readSlides, Zip: listZip, Picture: readPicture}
	got.Document, err = read[j.Kind](j.Content)
	return got, err
}

// explain words an error of a parser.
func explain(err error) Problem {
	if problem, ok := errors.AsType[Problem](err); ok {
		return problem
	}
	return Problem(fmt.Sprintf("it is damaged (%.120v); please save or export it again", err))
}

// bounded cuts a text to the limit, and says so.
func bounded(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + fmt.Sprintf("\n[The text is over %d MB long, and the rest is left out.]\n", maxText>>20)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
