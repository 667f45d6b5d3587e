package material

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/document"
	dt "deskforce/office/document/documenttest"
	"deskforce/office/project"
	"deskforce/office/work"
)

func reading(t *testing.T, files map[string]string) Reader {
	t.Helper()
	var changes []work.Change
	for path, content := range files {
		changes = append(changes, work.Change{Path: path, Content: []byte(content)})
	}
	draft, err := project.NewStore(t.TempDir(), os.Getenv).Draft("", "", changes)
	if err != nil {
		t.Fatal(err)
	}
	return Reader{Files: draft, Documents: document.NewReader(t.TempDir())}
}

func TestSearch(t *testing.T) {
	long := strings.Repeat("é", 500)
	r := reading(t, map[string]string{
		"a": "\uFEFFtotal(\r\nsum\r\ntotal\r\n", "b/c": "total", "bin": "total\x00", "long": long + "needle" + long, "torn.docx": string(dt.Word("<")),
		"all.zip": string(dt.Zip(map[string]string{"in/terms.docx": string(dt.Word("No artisan loaves"))})),
	})
	for pattern, want := range map[string]Found{
		"^total.?$": {Matches: []Match{{"a", 1, "total("}, {"a", 3, "total"}}, Total: 3},
		"total(":    {Matches: []Match{{"a", 1, "total("}}, Total: 1},
		"needle":    {Matches: []Match{{"long", 1, "…" + long[:100] + "needle" + long[:194] + "…"}}, Total: 1},
		"artisan":   {Matches: []Match{{"all.zip/in/terms.docx", 1, "No artisan loaves"}}, Total: 1},
	} {
		want.Unsought = []string{"torn.docx"}
		got, err := r.Search(t.Context(), pattern, 2)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got)\n%s", pattern, err, diff)
		}
	}
}

func TestAFileInAZipIsOpenedByItsPath(t *testing.T) {
	inner := dt.Zip(map[string]string{"b.txt": "Rye"})
	r := reading(t, map[string]string{"a.zip": string(dt.Zip(map[string]string{"more/inner.zip": string(inner)}))})
	if file, err := r.Open(t.Context(), "a.zip/more/inner.zip/b.txt"); file.Text != "Rye" {
		t.Errorf("got %q, %v", file.Text, err)
	}
	if _, err := r.Open(t.Context(), "a.zip/b.txt"); !errors.As(err, new(project.Mistake)) || !strings.Contains(err.Error(), "no b.txt in a.zip") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsLargeIsIntroduced(t *testing.T) {
	row := `<row><c t="inlineStr"><is><t>A loaf of rye</t></is></c></row>`
	r := reading(t, map[string]string{
		"long.docx": string(dt.Word(strings.Repeat("Rye. ", 20_000))), "short.docx": string(dt.Word("Spelt")), "torn.docx": "PK\x03\x04\x00",
		"sales.csv": "day;note;loaves\n" + strings.Repeat("1;\"two\nlines\";3,5\n", 5000), "few.csv": "a,b\n1,2\n", "sales.xlsx": string(dt.Workbook(strings.Repeat(row, 2000))),
	})
	shown, left, err := r.Excerpts(t.Context(), []string{"long.docx", "short.docx", "torn.docx", "sales.csv", "few.csv", "sales.xlsx"}, 64_000)
	if err != nil || len(shown) != 5 || left < 58_000 {
		t.Fatalf("%d shown, %d bytes left, %v", len(shown), left, err)
	}
	for i, want := range []string{"20000 words, read as text. Only its start is shown; read_file gives the rest, in parts that one reply can ask for together: offsets 1, 2, 3, 4.", "Spelt", "3 columns, with 5000 rows", "a,b\n1,2\n", "2000 rows, columns A to A"} {
		if got := shown[i].Fenced(); !strings.Contains(got, want) {
			t.Errorf("%q is missing from %.300q", want, got)
		}
	}
}

func TestImagesAreTheNewestFewThatAreSound(t *testing.T) {
	files, paths := map[string]string{"cut.png": string(dt.PNG(9, 9)[:40]), "wide.png": string(dt.PNG(3000, 10))}, []string{}
	for i := range 6 {
		paths = append(paths, fmt.Sprint(i, ".png"))
		files[paths[i]] = string(dt.PNG(9, 9))
	}
	images := reading(t, files).Images(t.Context(), append(paths, "wide.png", "cut.png", "gone.png"))
	if len(images) != mostImages || images[0].Text != "The image 1.png:" || !strings.Contains(images[5].Text, "3000 × 10 pixels, scaled") {
		t.Errorf("got %d, from %q", len(images), images[0].Text)
	}
}
