package office_test

import (
	"bytes"
	"image"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"deskforce/office"
	"deskforce/office/check"
	dt "deskforce/office/document/documenttest"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/toolkit"
	"deskforce/office/work"
)

// sending gives Sam a request with files, each of which is examined as it would be on its way from Slack.
func (g *rig) sending(text string, files ...work.Upload) work.RequestID {
	for i := range files {
		g.Examine(g.t.Context(), &files[i])
	}
	return g.order(office.Order{To: "Sam", PlanFirst: new(false), Message: office.Message{Text: text, Files: files}})
}

func looking(path string) model.ToolCall { return mt.Tool("look", "path", path) }

func TestDocumentsAreReadWithNoSandbox(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(dt.Word("Flour is dearer"))
	}))
	defer site.Close()
	g := newRig(t, turns{"Sam": {mt.Use(
		mt.Tool("read_file", "path", "attachments/all.zip/terms.docx"), mt.Tool("search_files", "pattern", "artisan"),
		mt.Tool("fetch_url", "url", site.URL), mt.Tool("read_file", "path", "attachments/cut.docx"),
	)}}.script)
	report := g.report(g.sending("Sum up "+site.URL,
		work.Upload{Name: "tone.docx", Data: dt.Word("Never say artisan")},
		work.Upload{Name: "sales.csv", Data: []byte("day,loaves\n" + strings.Repeat("1,20\n", 9000))},
		work.Upload{Name: "all.zip", Data: dt.Zip(map[string]string{"terms.docx": string(dt.Word("Pay in 30 days"))})},
		work.Upload{Name: "cut.docx", Data: dt.Word("Lost")[:90]},
		work.Upload{Name: "font.woff2", Data: []byte("wOF2\x00")}))
	calls := g.models.Calls()
	g.has(calls[0].Text(), "Never say artisan", "2 columns, with 9000 rows", "terms.docx (", "cut.docx could not be read: it is damaged")
	g.has(calls[1].News(), "Pay in 30 days", "attachments/tone.docx:1: Never say artisan", "Flour is dearer", "cut.docx cannot be read")
	g.has(g.notices(1)[0].Text.Text+g.notices(1)[1].Text.Text, "cannot read cut.docx: it is damaged", "cannot read font.woff2")
	if len(report.Unread) != 1 || len(calls[0].Text()) > 12_000 {
		t.Errorf("unread: %v; the briefing has %d bytes", report.Unread, len(calls[0].Text()))
	}
}

func TestTextUnderADocumentsNameIsReadOrNamedAsThat(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{}.script)
	report := g.report(g.sending("Sum up",
		work.Upload{Name: "sales.XLSX", Data: []byte("\ufeffday;loaves\r\n" + strings.Repeat("1;20,5\r\n", 9000))},
		work.Upload{Name: "costs.xlsx", Data: []byte("<html>Sign in, please\n<p>Or, register\n")}))
	g.has(g.models.Calls()[0].Text(), "It is plain text, not the workbook that its name says. It is a table of 2 columns, with 9000 rows")
	if len(report.Unread) != 1 || report.Unread[0].Name != "costs.xlsx" {
		t.Fatalf("unread: %v", report.Unread)
	}
	g.has(report.Unread[0].Problem, "it is plain text, not the workbook that its name says")
}

func TestAFileThatIsNotWhatItsNameSaysIsRefused(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Sam": {
		finishing(mt.Write("summary.docx", "Words"), mt.Write("testdata/bad.pdf", "Words"), mt.Write("loaf.svg", "Words"),
			mt.Tool("copy_file", "from", "attachments/logo.jpg", "to", "logo.pdf")),
		finishing(running("echo Words > chart.png; mv attachments/logo.jpg logo.jpg")),
	}}.script)
	checksOn(g)
	report := g.report(g.sending("Sum up", work.Upload{Name: "logo.jpg", Data: dt.PNG(1, 1)}))
	calls := g.models.Calls()
	g.has(calls[1].News(), "summary.docx was not saved: it is plain text, not a Word document", "logo.pdf was not saved", "as one <svg> element", "Not finished yet")
	g.has(calls[2].News(), "chart.png was not saved", "Not finished yet")
	if got := strings.Join(report.Files, " "); got != "logo.jpg testdata/bad.pdf" {
		t.Errorf("files: %s", got)
	}
}

func TestAnEmployeeSeesTheirWork(t *testing.T) {
	t.Parallel()
	g := newRig(t, turns{"Sam": {
		mt.Use(mt.Write("a.html", `<body style="height: 2000px"><script>noSuchOven()</script>`), raw("look", `{"path": "a.html", "page": 2}`)),
		mt.Use(mt.Write("a.svg", `<svg xmlns="http://www.w3.org/2000/svg"/>`), looking("a.svg"), mt.Write("a.md", "A"), looking("a.md")),
		mt.Use(looking("attachments/a.docx"), raw("look", `{"path": "attachments/scan.pdf", "page": 2}`)),
	}}.script)
	checksOn(g)
	if err := g.config.Checker.Browser(); err != nil {
		t.Skip(err)
	}
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Skip(err)
	}
	g.report(g.sending("Draw", work.Upload{Name: "a.docx", Data: dt.Word("Rye")}, work.Upload{Name: "scan.pdf", Data: dt.PDF("", dt.Scan)}))
	calls := g.models.Calls()
	g.has(calls[1].Text(), "noSuchOven", "too wide for a phone", "page 2 of 2")
	g.has(calls[2].Text(), "a.md is no page")
	g.has(calls[3].Text(), "Page 1 of 1 follows", "it has only 1 page")
	for i, want := range []int{1, 2, 3, 4} { // the scan, the foot of the page on a desktop, the drawing, the document
		if got := calls[i].Images(); got != want {
			t.Errorf("call %d has %d images, want %d", i, got, want)
		}
	}
}

func TestInARepositoryTheReviewerGetsTheDiff(t *testing.T) {
	t.Parallel()
	setup := exec.Command("sh", "-c", `git init -qb main && seq 100 >prices.txt && echo Unrelated >LICENSE && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Begin`)
	setup.Dir = t.TempDir()
	if output, err := setup.CombinedOutput(); err != nil {
		t.Skip(err, string(output))
	}
	g := newRig(t, turns{
		"plan": planOf(mt.NewStep("Kit", "Raise one", "prices.txt")),
		"Kit":  {finishing(editing("prices.txt", "50\n", "fifty\n"), mt.Write("go.sum", "checksums\n"))},
	}.script)
	g.ok(onlyError(g.AddProject(t.Context(), ada, general, "shop", setup.Dir)))
	id := g.order(office.Order{Message: saying("Raise a price"), Project: "shop"})
	g.ok(g.Approve(ada, id, g.waiting(id, work.WaitPlan).Number))
	g.report(id)
	judged := g.models.Made("Maya", "follow-up")[0].Text()
	g.has(judged, "-50\n+fifty", "not shown: go.sum")
	if review := g.models.Made("Maya", "review")[0].Text(); strings.Count(review, "+fifty") != 1 {
		t.Errorf("a review that carries on should have the diff once:\n%s", review)
	}
	g.lacks(judged, "Unrelated", "\n99\n", "checksums")
}

// TestTheRecipesWork follows each to the letter, with the toolkit that DESKFORCE_TOOLKIT names.
func TestTheRecipesWork(t *testing.T) {
	t.Parallel()
	if toolkit.Prefix(os.Getenv("DESKFORCE_TOOLKIT")) == "" {
		t.Skip("DESKFORCE_TOOLKIT names no toolkit")
	}
	const workbook = `python3 -c 'import openpyxl; b = openpyxl.Workbook(); b.active.title = "Ana\x27s"; b.active.append([6, 7, "=A1*B1", "=1/0"]); b.save("my sums.xlsx")'`
	g := newRig(t, func(c mt.Call) mt.Reply {
		if c.Turn > 0 {
			return turns{"Sam": {{}, mt.Use(
				mt.Tool("read_file", "path", "report.pdf"), // which starts the PDF engine outside the search's time
				mt.Tool("search_files", "pattern", `\$4 and \$5|→ 42`))}}.script(c)
		}
		calls := []model.ToolCall{naming("sums"), running(`printf '## Rye\n\nIt costs $4 and $5\n' >/tmp/a.md`), running(workbook)}
		for _, found := range regexp.MustCompile("`(pandoc|import) [^`]*`").FindAllStringSubmatch(c.Text(), -1) {
			command := strings.Trim(found[0], "`")
			if found[1] == "import" {
				command = "python3 -c '" + command + "'"
			}
			calls = append(calls, running(command))
		}
		return finishing(calls...)
	}, func(c *office.Config) {
		c.Checker = check.New(check.Config{Cache: filepath.Join(t.TempDir(), "cache"), Toolkit: os.Getenv("DESKFORCE_TOOLKIT")})
	})
	checksOn(g)
	g.report(g.direct("Sam", "A Word summary, a PDF, slides, a workbook and a chart"))
	calls := g.models.Calls()
	g.has(calls[1].News(), "Ana's!D1 is #DIV/0!", "Not finished yet")
	g.has(calls[2].News(), "summary.docx:", "report.pdf:", "deck.pptx:", "=A1*B1 → 42")
	if _, _, err := image.Decode(bytes.NewReader([]byte(g.file("sums", "chart.png")))); err != nil {
		t.Errorf("the chart: %v\n%s", err, calls[1].News())
	}
}
