package check

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func preview(t *testing.T, project files) (p Preview, desktop, phone image.Image) {
	t.Helper()
	c := sandboxed(t)
	if err := c.Browser(); err != nil {
		t.Skip(err)
	}
	p, err := c.Preview(t.Context(), project.tree())
	if err != nil {
		t.Fatal(err)
	}
	desktop, err = png.Decode(bytes.NewReader(p.Desktop))
	if err != nil {
		t.Fatal(err)
	}
	if phone, err = png.Decode(bytes.NewReader(p.Phone)); err != nil {
		t.Fatal(err)
	}
	return p, desktop, phone
}

func expectPicture(t *testing.T, name string, picture image.Image, size image.Point, bottom color.RGBA) {
	t.Helper()
	got := picture.Bounds().Size()
	if corner := color.RGBAModel.Convert(picture.At(5, got.Y-5)); got != size || corner != bottom {
		t.Errorf("%s is %v and ends in %v, want %v and %v", name, got, corner, size, bottom)
	}
}

func TestPreviewShowsTheWholePage(t *testing.T) {
	p, desktop, phone := preview(t, files{
		"site/404.html": "<p>Lost",
		"site/index.html": `<!doctype html><meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/site.css">
			<script src="https://cdn.invalid/chart.js"></script><script>new Chart()</script><script type="module" src="js/app.js"></script>
			<script src="empty.js" onerror="console.error('not served')"></script><main><img src="gone.png"></main><footer></footer>`,
		"site/empty.js": "",
		"site/site.css": `body { margin: 0 } main { height: 1900px } footer { height: 100px; transition: background 9s }
			footer.seen { background: #0f0 } @media (max-width: 500px) { footer.seen { background: #00f } }`,
		"site/js/app.js": `import { reveal } from "/js/reveal.js";
			alert("Welcome"); reveal(document.querySelector("footer")); fetch("https://api.invalid/"); fetch("/api/orders");
			console.error("Out of", 2, (await (await fetch("stock.json")).json()).item);
			null.bake();`,
		"site/js/reveal.js": `export const reveal = (e) => new IntersectionObserver(([s]) => s.isIntersecting && e.classList.add("seen")).observe(e);`,
		"site/stock.json":   `{"item": "loaves"}`,
	})
	expectPicture(t, "desktop", desktop, image.Pt(1280, 2000), color.RGBA{G: 255, A: 255})
	expectPicture(t, "phone", phone, image.Pt(780, 4000), color.RGBA{B: 255, A: 255})
	want := []string{
		"site/gone.png was not found (404)",
		"Out of 2 loaves",
		"site/js/app.js:4: TypeError: Cannot read properties of null (reading 'bake')",
	}
	if diff := cmp.Diff(want, p.Errors, cmpopts.SortSlices(strings.Compare)); diff != "" || p.Page != "site/index.html" {
		t.Errorf("errors of %s (-want +got)\n%s", p.Page, diff)
	}
}

func TestPreviewFollowsARedirectAndCutsALongPage(t *testing.T) {
	_, desktop, _ := preview(t, files{
		"index.html":    `<script>location.replace("our menu.html")</script>`,
		"our menu.html": `<body style="margin: 0; height: 100000px; background: red">`,
	})
	expectPicture(t, "desktop", desktop, image.Pt(1280, 8000), color.RGBA{R: 255, A: 255})
}

func TestPreviewOutlivesAPageThatLeavesTheSite(t *testing.T) {
	p, _, _ := preview(t, files{"index.html": `<script>location.replace("https://shop.invalid/")</script>`})
	if len(p.Errors) > 0 {
		t.Errorf("got the errors %q", p.Errors)
	}
}

func TestDrawingShowsAnSVGWithoutRunningIt(t *testing.T) {
	c := sandboxed(t)
	if err := c.Browser(); err != nil {
		t.Skip(err)
	}
	shot, err := c.Drawing(t.Context(), []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1" fill="red"/>
		<script>document.querySelector("rect").remove()</script></svg>`))
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		t.Fatal(err)
	}
	expectPicture(t, "the drawing", picture, image.Pt(800, 800), color.RGBA{R: 255, A: 255})
	if _, err := c.Drawing(t.Context(), []byte(`<svg><rect/></svg>`)); err == nil || !strings.Contains(err.Error(), "xmlns") {
		t.Errorf("with no namespace: %v", err)
	}
}

func TestPrintMakesAPDF(t *testing.T) {
	c := sandboxed(t)
	if _, err := c.libreOffice(); err != nil {
		t.Skip(err)
	}
	pdf, err := c.Print(t.Context(), "-a letter.rtf", []byte(`{\rtf1 Dear all}`))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.HasPrefix(pdf, []byte("%PDF-")) {
		t.Errorf("got %.40q", pdf)
	}
}

func TestPreviewNeedsAPage(t *testing.T) {
	for name, project := range map[string]files{
		"no HTML":       {"app.py": ""},
		"template":      {"templates/index.html": "<p>{{ name }}"},
		"needs a build": {"index.html": `<script type="module" src="/src/main.tsx"></script>`, "src/main.tsx": ""},
	} {
		if _, err := New(Config{}).Preview(t.Context(), project.tree()); !errors.Is(err, ErrNoPage) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestABrowserThatIsMissingOrCrashesIsAnError(t *testing.T) {
	c, later, bin, tree := sandboxed(t), sandboxed(t), t.TempDir(), files{"index.html": "<p>"}.tree()
	t.Setenv("PATH", bin)
	if _, err := c.Preview(t.Context(), tree); err == nil || !strings.Contains(err.Error(), "Chromium is not installed") {
		t.Errorf("with no browser: %v", err)
	}
	if err := os.WriteFile(filepath.Join(bin, "chromium"), []byte("#!/bin/sh\necho out of luck\nexit 7"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := later.Preview(t.Context(), tree); err == nil || !strings.Contains(err.Error(), "exit code 7: out of luck") {
		t.Errorf("with a browser that crashes: %v", err)
	}
}

func TestPreviewMeasuresWhatOverflowsAPhone(t *testing.T) {
	t.Parallel()
	c := sandboxed(t)
	if err := c.Browser(); err != nil {
		t.Skip(err)
	}
	for width, want := range map[string]int{"390": 0, "600": 210} {
		page := `<meta name=viewport content="width=device-width, initial-scale=1"><body style="margin: 0"><div style="width: ` + width + `px">Rye</div>`
		if got, err := c.Preview(t.Context(), files{"index.html": page}.tree()); err != nil || got.Overflow != want {
			t.Errorf("%s px: overflows by %d, %v", width, got.Overflow, err)
		}
	}
}
