// Package documenttest makes small, well-formed documents for tests.
package documenttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"slices"
	"strings"
)

// Zip returns an archive of files, by name.
func Zip(files map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, _ := archive.Create(name) // a buffer takes anything
		_, _ = w.Write([]byte(files[name]))
	}
	_ = archive.Close()
	return out.Bytes()
}

// Relations returns a part that leads to others, from the kind and the target of each. Their ids are r1, r2 and so on.
func Relations(pairs ...string) string {
	var text strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		mode := ""
		if strings.Contains(pairs[i+1], "://") {
			mode = ` TargetMode="External"`
		}
		fmt.Fprintf(&text, `<Relationship Id="r%d" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%s" Target="%s"%s/>`, i/2+1, pairs[i], pairs[i+1], mode)
	}
	return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + text.String() + `</Relationships>`
}

// Office returns a Word, Excel or PowerPoint file from its parts and the name of the main one.
func Office(main string, parts map[string]string) []byte {
	all := map[string]string{"_rels/.rels": Relations("officeDocument", main), "[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`}
	maps.Copy(all, parts)
	return Zip(all)
}

// Word returns a document of one paragraph.
func Word(text string) []byte {
	return Office("word/document.xml", map[string]string{"word/document.xml": `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">` +
		`<w:body><w:p><w:r><w:t>` + text + `</w:t></w:r></w:p></w:body></w:document>`})
}

// Workbook returns one whose only sheet, Sales, has these row elements.
func Workbook(rows string) []byte {
	return Office("xl/workbook.xml", map[string]string{
		"xl/workbook.xml":            `<workbook xmlns:r="r"><sheets><sheet name="Sales" r:id="r1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": Relations("worksheet", "sheet.xml"),
		"xl/sheet.xml":               `<worksheet><sheetData>` + rows + `</sheetData></worksheet>`,
	})
}

// PDF returns one with a page for each content stream. They have Helvetica as /F. More goes into each page's dictionary.
func PDF(more string, pages ...string) []byte {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"}
	var kids []string
	for _, content := range pages {
		kids = append(kids, fmt.Sprintf("%d 0 R", len(objects)+1))
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents %d 0 R /Resources << /Font << /F 3 0 R >> >> %s >>", len(objects)+2, more),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", strings.Join(kids, " "), len(pages))
	out, table := bytes.NewBufferString("%PDF-1.4\n"), bytes.NewBufferString("0000000000 65535 f \n")
	for i, object := range objects {
		fmt.Fprintf(table, "%010d 00000 n \n", out.Len())
		fmt.Fprintf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(out, "xref\n0 %d\n%strailer\n<< /Size %[1]d /Root 1 0 R >>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, out.Len())
	return out.Bytes()
}

// Text is the content stream of some words at a place on the page.
func Text(size, x, y int, words string) string {
	return fmt.Sprintf("BT /F %d Tf %d %d Td (%s) Tj ET\n", size, x, y, words)
}

// Scan is the content stream of a page that is one image.
const Scan = "q 595 0 0 842 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 00FF> EI Q\n"

// PNG returns a black picture.
func PNG(width, height int) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height))) // a buffer takes anything
	return out.Bytes()
}
