package document

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	dt "deskforce/office/document/documenttest"
)

func reads(t *testing.T, r *Reader, name string, content []byte, want string) Document {
	t.Helper()
	d, err := r.Read(t.Context(), name, content)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(d.Text)); diff != "" {
		t.Errorf("%s (-want +got)\n%s", name, diff)
	}
	return d
}

func refuses(t *testing.T, r *Reader, name string, content []byte, want string) {
	t.Helper()
	if _, err := r.Read(t.Context(), name, content); !errors.As(err, new(Problem)) || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want a problem with %q", name, err, want)
	}
}

func TestPDF(t *testing.T) {
	t.Parallel()
	r := NewReader(t.TempDir())
	first := dt.Text(20, 72, 760, "Price list") + dt.Text(10, 72, 730, "All prices are for one loaf, and hold until June.") +
		dt.Text(10, 72, 700, "Loaf") + dt.Text(10, 144, 700, "Small") + dt.Text(10, 216, 700, "Large") + dt.Text(10, 72, 686, "Rye") + dt.Text(10, 216, 686, "4.35")
	content := dt.PDF("", first, dt.Scan+dt.Text(8, 72, 20, "Scanned"), "")
	d := reads(t, r, "a.pdf", content, `
--- Page 1 ---
## Price list
All prices are for one loaf, and hold until June.
Loaf           Small          Large
Rye                           4.35
--- Page 2, a scan or picture ---
Scanned
--- Page 3 ---`)
	if d.Summary != "a PDF of 3 pages, 1 of them scanned" || !slices.Equal(d.ScansIn(d.Text), []int{2}) || d.ScansIn(d.Text[:40]) != nil {
		t.Errorf("got %+v", d)
	}
	pictures, _, err := r.Draw(t.Context(), content, 2)
	if err != nil {
		t.Fatal(err)
	}
	scan, _, err := image.Decode(bytes.NewReader(pictures[0]))
	if err != nil || scan.Bounds().Dy() != scaledSide || gray(scan.At(5, 500)) > 50 || gray(scan.At(1100, 500)) < 200 {
		t.Errorf("the scan is not black and then white: %v", err)
	}
	if _, _, err := r.Draw(t.Context(), content, 4); err == nil || !strings.Contains(err.Error(), "only 3 pages") {
		t.Errorf("page 4: %v", err)
	}
	notes := "/Annots [<< /Subtype /Text /Rect [0 0 9 9] /T (Ana) /Contents (Too dear) >> << /Subtype /Widget /Rect [0 0 9 9] /FT /Tx /T (Town) /V (Leeds) >>]"
	reads(t, r, "no extension", dt.PDF(notes, dt.Text(10, 72, 700, "Form")), "--- Page 1 ---\nForm\n[comment by Ana: Too dear]\n[field Town: Leeds]")
	refuses(t, r, "cut.pdf", content[:60], "damaged")
	key := "<" + strings.Repeat("ab", 32) + ">"
	locked := bytes.Replace(content, []byte("/Root"), []byte("/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O "+key+" /U "+key+" >> /ID [<00> <00>] /Root"), 1)
	refuses(t, r, "locked.pdf", locked, "password")
}

func gray(c color.Color) uint8 { return color.GrayModel.Convert(c).(color.Gray).Y }

func TestWord(t *testing.T) {
	t.Parallel()
	run := func(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }
	p := func(properties, content string) string {
		return "<w:p><w:pPr>" + properties + "</w:pPr>" + content + "</w:p>"
	}
	item := func(list, depth int, text string) string {
		return p(fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, depth, list), run(text))
	}
	level := func(depth int, format, text string) string {
		return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/></w:lvl>`, depth, format, text)
	}
	cell := func(text string) string { return "<w:tc>" + p("", run(text)) + "</w:tc>" }
	body := p(`<w:pStyle w:val="berschrift1"/>`, run("Terms")) + item(1, 0, "Payment") + item(1, 1, "In full") + item(1, 2, "by card") + item(1, 0, "Notice") + item(1, 1, "In writing") +
		item(2, 0, "Afresh") +
		p("", run("Pay in ")+`<w:del w:author="Bo"><w:r><w:delText>30</w:delText></w:r></w:del><w:ins w:author="Bo">`+run("60")+`</w:ins>`+run(" days")+
			`<w:r><w:commentReference w:id="1"/><w:footnoteReference w:id="1"/></w:r>`) +
		p("", `<w:hyperlink r:id="r6">`+run("Our site")+`</w:hyperlink><w:drawing><wp:inline><wp:docPr descr="A logo"/></wp:inline></w:drawing>`) +
		p("", `<mc:AlternateContent><mc:Choice>`+run("Boxed")+`</mc:Choice><mc:Fallback>`+run("Boxed")+`</mc:Fallback></mc:AlternateContent>`) +
		"<w:tbl><w:tr>" + cell("Loaf") + cell("Price") + "</w:tr><w:tr>" + cell("Rye | spelt") + cell("4") + "</w:tr></w:tbl>"
	d := reads(t, NewReader(""), "a.docx", dt.Office("word/document.xml", map[string]string{
		"word/document.xml": "\ufeff<w:document><w:body>" + body + "</w:body></w:document>",
		"word/_rels/document.xml.rels": dt.Relations("styles", "s.xml", "numbering", "/word/n.xml", "comments", "c.xml", "footnotes", "f.xml", "footer", "e.xml",
			"hyperlink", "https://example.com/"),
		"word/s.xml": `<w:styles><w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style></w:styles>`,
		"word/n.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">` + level(0, "decimal", "%1.") + level(1, "decimal", "%1.%2") + level(2, "lowerRoman", "(%3)") + `</w:abstractNum>` +
			`<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>` +
			`<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>`,
		"word/c.xml": `<w:comments><w:comment w:id="1" w:author="Ana">` + p("", run("Too long")) + `</w:comment></w:comments>`,
		"word/f.xml": `<w:footnotes><w:footnote w:id="1">` + p("", run("Working days")+`<w:footnoteReference w:id="1"/>`) + `</w:footnote></w:footnotes>`,
		"word/e.xml": "<w:ftr>" + p("", run("Draft")) + "</w:ftr>",
	}), `
[footer: Draft]

# Terms
1. Payment
  1.1 In full
    (i) by card
2. Notice
  2.1 In writing
1. Afresh
Pay in [deleted by Bo: 30][inserted by Bo: 60] days [comment by Ana: Too long] [footnote: Working days]
Our site (https://example.com/)[picture: A logo]
Boxed

| Loaf | Price |
|---|---|
| Rye \| spelt | 4 |`)
	if !strings.HasSuffix(d.Summary, "with 1 comment and 2 tracked changes") {
		t.Error(d.Summary)
	}
}

func TestWorkbook(t *testing.T) {
	t.Parallel()
	d := reads(t, NewReader(""), "a.xlsx", dt.Office("xl/workbook.xml", map[string]string{
		"xl/workbook.xml": `<workbook><sheets><sheet name="Sales" r:id="r1"/><sheet name="Old" state="hidden" r:id="r2"/></sheets>` +
			`<definedNames><definedName name="Rate">Sales!$C$2</definedName></definedNames></workbook>`,
		"xl/_rels/workbook.xml.rels": dt.Relations("worksheet", "a.xml", "worksheet", "b.xml", "sharedStrings", "t.xml", "styles", "s.xml"),
		"xl/t.xml":                   `<sst><si><t>Day</t></si><si><r><t>Ra</t></r><r><t>te</t></r><rPh><t>x</t></rPh></si></sst>`,
		"xl/s.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0 &quot;days&quot;;[Red]0"/></numFmts>` +
			`<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="10"/><xf numFmtId="164"/><xf numFmtId="20"/></cellXfs></styleSheet>`,
		"xl/a.xml": `<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c></row>
			<row r="2"><c s="1"><v>46023</v></c><c s="3"><v>0.30000000000000004</v></c><c s="2"><v>0.07</v></c><c><f t="shared" si="0">LOG10(B2)*$C$2&amp;"A1"</f><v>3</v></c></row>
			<row r="3"><c r="A3" s="4"><v>0.75</v></c><c r="B3" t="b"><v>1</v></c><c r="D3"><f t="shared" si="0"/><v/></c></row><row r="4"><c r="A4" s="1"/></row>
			<row r="9"><c r="A9" t="inlineStr"><is><t>End</t></is></c><c r="B9" t="e"><f>1/0</f><v>#DIV/0!</v></c></row></sheetData></worksheet>`,
		"xl/_rels/a.xml.rels": dt.Relations("comments", "c.xml"),
		"xl/c.xml":            `<comments><authors><author>Ana</author></authors><commentList><comment ref="C2" authorId="0"><text><t>Agreed</t></text></comment></commentList></comments>`,
		"xl/b.xml":            `<worksheet/>`,
	}), `
## Sheet "Sales": 4 rows, columns A to D
row | A | B | C | D
1 | Day | | Rate
2 | 2026-01-01 | 0.3 | 7% | =LOG10(B2)*$C$2&"A1" → 3
3 | 18:00:00 | TRUE | | =LOG10(B3)*$C$2&"A1" → not calculated
9 | End | =1/0 → #DIV/0!
[comment on C2 by Ana: Agreed]

## Sheet "Old", hidden: no cells

[name Rate: Sales!$C$2]`)
	if d.Uncalculated != 1 {
		t.Errorf("%d formulas have no value", d.Uncalculated)
	}
}

func TestALongSheetIsCutAndCounted(t *testing.T) {
	t.Parallel()
	row := `<row><c t="inlineStr"><is><t>` + strings.Repeat("x", 10_000) + `</t></is></c></row>`
	d, err := NewReader("").Read(t.Context(), "a.xlsx", dt.Workbook(strings.Repeat(row, 1000)))
	if err != nil || len(d.Text) > maxText || len(d.Start) > 6000 || !strings.Contains(d.Start, "1000 rows") || !strings.Contains(d.Text, "more rows are left out") {
		t.Errorf("%v: %d bytes, which start %.100q", err, len(d.Text), d.Start)
	}
}

func TestSlides(t *testing.T) {
	t.Parallel()
	shape := func(place, text string) string {
		return "<p:sp><p:nvSpPr><p:nvPr>" + place + "</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>" + text + "</a:t></a:r></a:p></p:txBody></p:sp>"
	}
	reads(t, NewReader(""), "a.pptx", dt.Office("ppt/presentation.xml", map[string]string{
		"ppt/presentation.xml":            `<p:presentation><p:sldIdLst><p:sldId id="256" r:id="r2"/><p:sldId id="257" r:id="r1"/></p:sldIdLst></p:presentation>`,
		"ppt/_rels/presentation.xml.rels": dt.Relations("slide", "a.xml", "slide", "b.xml", "commentAuthors", "w.xml"),
		"ppt/w.xml":                       `<p:cmAuthorLst><p:cmAuthor id="0" name="Ana"/></p:cmAuthorLst>`,
		"ppt/b.xml": "<p:sld><p:cSld>" + shape(`<p:ph type="title"/>`, "Sales") + shape(`<p:ph idx="1"/>`, "Rye is up") + "<p:grpSp>" + shape("", "Grouped") + "</p:grpSp>" +
			`<p:graphicFrame><c:chart r:id="r3"/></p:graphicFrame></p:cSld></p:sld>`,
		"ppt/_rels/b.xml.rels": dt.Relations("notesSlide", "n.xml", "comments", "c.xml", "chart", "h.xml"),
		"ppt/n.xml":            "<p:notes>" + shape(`<p:ph type="body"/>`, "Smile") + shape(`<p:ph type="sldNum"/>`, "1") + "</p:notes>",
		"ppt/c.xml":            `<p:cmLst><p:cm authorId="0"><p:text>Source?</p:text></p:cm></p:cmLst>`,
		"ppt/h.xml":            `<c:chartSpace><c:chart><c:ser><c:tx><c:v>Rye</c:v></c:tx><c:cat><c:v>May</c:v></c:cat><c:val><c:v>7</c:v></c:val></c:ser></c:chart></c:chartSpace>`,
		"ppt/a.xml":            `<p:sld show="0"><p:cSld><a:tbl><a:tr><a:tc><a:p><a:r><a:t>Loaf</a:t></a:r></a:p></a:tc></a:tr></a:tbl></p:cSld></p:sld>`,
	}), `
--- Slide 1 ---
# Sales
- Rye is up
Grouped
[chart; Rye: May 7]
[notes: Smile]
[comment by Ana: Source?]
--- Slide 2, hidden ---
| Loaf |
|---|`)
}

func TestZip(t *testing.T) {
	t.Parallel()
	content := dt.Zip(map[string]string{`menu\a.txt`: "Rye", "../up.txt": "", "__MACOSX/._a": "", "caf\x82.txt": "", "huge.txt": strings.Repeat("0", maxMember+1)})
	reads(t, NewReader(""), "a.zip", content, "up.txt (0 bytes)\ncafé.txt (0 bytes)\nhuge.txt (26214401 bytes)\nmenu/a.txt (3 bytes)")
	members, _ := Members(content)
	if text, err := members[3].Content(); string(text) != "Rye" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := members[2].Content(); err == nil {
		t.Error("a file over the limit was unpacked")
	}
}

func TestALargePictureIsScaledAndSetUpright(t *testing.T) {
	t.Parallel()
	r := NewReader("")
	if d, err := r.Read(t.Context(), "a.png", dt.PNG(40, 30)); err != nil || d.Scaled != nil {
		t.Errorf("a small picture: %v, %d bytes", err, len(d.Scaled))
	}
	photo := image.NewGray(image.Rect(0, 0, 2100, 210))
	for i := range photo.Pix {
		photo.Pix[i] = uint8(i % 2100 / 1050 * 255) // black on the left
	}
	var plain bytes.Buffer
	if err := jpeg.Encode(&plain, photo, nil); err != nil {
		t.Fatal(err)
	}
	const turnRight = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	d, err := r.Read(t.Context(), "a.jpg", slices.Concat(plain.Bytes()[:2], []byte(turnRight), plain.Bytes()[2:]))
	if err != nil {
		t.Fatal(err)
	}
	got, _, err := image.Decode(bytes.NewReader(d.Scaled))
	if err != nil || got.Bounds().Size() != image.Pt(156, scaledSide) || gray(got.At(80, 9)) > 50 || gray(got.At(80, 1500)) < 200 {
		t.Errorf("%v: it is not upright, with black at the top", err)
	}
}

func TestWhatCannotBeReadIsNamedWithTheCause(t *testing.T) {
	t.Parallel()
	word, locked := dt.Word("Rye"), dt.Zip(map[string]string{"a.txt": "Rye"})
	locked[bytes.Index(locked, []byte("PK\x01\x02"))+8] |= 1
	for name, test := range map[string]struct{ content, want string }{
		"cut.docx":    {string(word[:len(word)/2]), "damaged"},
		"torn.docx":   {string(dt.Word("Rye</w:t><")), "malformed"},
		"text.pdf":    {"Sign in to download", "not the PDF"},
		"locked.xlsx": {compoundMark + "E\x00n\x00c\x00r\x00y\x00p\x00t\x00", "password"},
		"locked.zip":  {string(locked), "password"},
		"old.doc":     {compoundMark, "as .docx or PDF"},
		"empty.pdf":   {"", "empty"},
		"cut.png":     {string(dt.PNG(99, 99)[:50]), "damaged"},
		"font.woff2":  {"wOF2\x00", string(ErrOpaque)},
		"nested.docx": {string(dt.Word(strings.Repeat("<a>", 1_000_000))), "damaged"},
	} {
		refuses(t, NewReader(""), name, []byte(test.content), test.want)
	}
}

func TestAHostileFileMeetsTheLimits(t *testing.T) {
	t.Parallel()
	bomb, r := dt.Word(strings.Repeat("<a/>", 3_000_000)), NewReader("")
	r.memory = 64 << 20
	refuses(t, r, "a.docx", bomb, "more than 64 MB of memory")
	r = NewReader("")
	r.time = 20 * time.Millisecond
	refuses(t, r, "a.docx", bomb, "more than 20ms")
}

func TestSeveralLongDocumentsAreRememberedAtOnce(t *testing.T) {
	t.Parallel()
	r := NewReader("")
	r.known.Limit = 50_000
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, ctx := range []context.Context{t.Context(), stopped} { // with which no worker starts
		for _, word := range []string{"rye", "oat", "bun"} {
			text := strings.Repeat(word, 20_000)
			if d, err := r.Read(ctx, "a.docx", dt.Word(text)); err != nil || !strings.Contains(d.Text, text) {
				t.Fatalf("%s: %v", word, err)
			}
		}
	}
}

func TestMismatch(t *testing.T) {
	for _, test := range []struct{ name, content, want string }{
		{"a.DOCX", "Words", "plain text, not a Word document"},
		{"a.xlsx", string(dt.Word("")), "a Word document, not a workbook"},
		{"a.pdf", "%PDF-1.4\nWords", "only the start of a PDF"},
		{"a.jpg", string(dt.PNG(1, 1)), "a PNG picture, not a .jpg file"},
		{"a.xls", "a,b", "plain text, not a .xls file"},
		{"a.csv", string(dt.Workbook("")), "a workbook, not a .csv file"},
		{"a.docx", string(dt.Word("")), ""}, {"a.pdf", string(dt.PDF("", "")), ""}, {"a.png", string(dt.PNG(1, 1)), ""},
		{"a.SVG", "A loaf, drawn in brown", "plain text, not an SVG drawing"}, {"a.svg", "", "plain text, not an SVG drawing"},
		{"a.svg", "<html><svg/></html>", "plain text, not an SVG drawing"}, {"a.svg", "\x00\x01", "something else, not an SVG drawing"},
		{"a.svg", "```svg\n<svg/>\n```", "an SVG drawing with other text around it"},
		{"a.svg", "<svg>\n<text>Rye & spelt</text></svg>", "not well-formed XML (line 2: invalid character entity & (no semicolon))"},
		{"a.svg", "<svg><g>", "not well-formed XML (line 1: unexpected EOF)"},
		{"a.svg", "\ufeff<?xml version='1.0'?>\r\n<!-- Rye --><!DOCTYPE svg><s:svg xmlns:s='s'/>\r\n", ""},
		{"a.svg", "<?xml version='1.0' encoding='ISO-8859-1'?><svg><text>Caf\xe9</text></svg>", ""},
		{"a.svg", `<!DOCTYPE svg [<!ENTITY ns "s">]><svg xmlns="&ns;"/>`, ""}, {"a.svg", "{% load x %}<svg {{ size }}/>", ""},
		{"a.md", "BMW files begin with %PDF-1.4", ""}, {"a.txt", "GIF89a is a format", ""},
	} {
		if got := Mismatch(test.name, []byte(test.content)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

var samples = flag.String("samples", "", "a pattern for real documents that BenchmarkRead also reads; their text is saved beside them")

// BenchmarkRead times a file's first reading, once the PDF engine is compiled.
func BenchmarkRead(b *testing.B) {
	page := strings.Repeat(dt.Text(10, 72, 700, strings.Repeat("rye and spelt ", 6))+"1 0 0 1 0 -14 cm\n", 45)
	files := map[string][]byte{
		"1-page.pdf": dt.PDF("", page), "100-page.pdf": dt.PDF("", slices.Repeat([]string{page}, 100)...), "short.docx": dt.Word("Rye"),
		"100000-row.xlsx": dt.Workbook(strings.Repeat("<row>"+strings.Repeat("<c><v>12.5</v></c>", 5)+"</row>", 100_000)), "12-megapixel.png": dt.PNG(4000, 3000),
	}
	paths, _ := filepath.Glob(*samples)
	for _, path := range paths {
		files[path], _ = os.ReadFile(path)
	}
	dir := b.TempDir()
	if _, err := NewReader(dir).Read(b.Context(), "", files["1-page.pdf"]); err != nil {
		b.Fatal(err)
	}
	for name, content := range files {
		b.Run(filepath.Base(name), func(b *testing.B) {
			for b.Loop() {
				d, err := NewReader(dir).Read(b.Context(), name, content)
				if slices.Contains(paths, name) {
					err = os.WriteFile(name+".txt", fmt.Appendf(nil, "%s %v\n%s", d.Summary, err, d.Text), 0o644)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
