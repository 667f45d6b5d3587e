package deliver_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/deliver"
	"deskforce/office/work"
)

type tree map[string]string

func (t tree) Files() (files []work.File) {
	for _, path := range slices.Sorted(maps.Keys(t)) {
		files = append(files, work.File{Path: path, Size: int64(len(t[path])), Hash: t[path]})
	}
	return files
}

func (t tree) Read(path string) ([]byte, error) { return []byte(t[path]), nil }

// choose delivers a tree in which the client attached what lies under attachments/, and the team made the rest.
func choose(files tree, sent map[string]string, named ...string) work.Delivery {
	round := &work.Round{Kind: work.ReviewRound, State: work.Finished, Pass: 1, Deliver: named}
	r := &work.Request{Project: "shop", Pass: work.Pass{Number: 1}, Rounds: []*work.Round{round}, Sent: sent}
	for _, f := range files.Files() {
		if strings.HasPrefix(f.Path, "attachments/") {
			r.Attachments = append(r.Attachments, work.Attachment{Path: f.Path})
		} else {
			round.Paths = append(round.Paths, f.Path)
		}
	}
	d := work.Delivery{Changed: round.Paths}
	deliver.Choose(r, files, &d)
	return d
}

func TestWhatIsSent(t *testing.T) {
	site := tree{
		"index.html": `<link href="css/site.css"><a href="about.html#us">Us</a><img src="attachments/our%20logo.png"><script src="js/app.js"></script>`,
		"about.html": "<p>Us</p>", "css/site.css": `body { background: url(../bg.svg) }`, "bg.svg": "<svg/>",
		"js/app.js": "fetch('menu.json'); image.src = `photos/${n}.jpg`", "js/build.py": "pass", "menu.json": "[]", "photos/1.jpg": "1",
		"attachments/our logo.png": "logo", "attachments/logo.png": "old", "attachments/brief.pdf": "secret", "notes.md": "Notes",
	}
	used := []string{"about.html", "attachments/our logo.png", "bg.svg", "css/site.css", "index.html", "js/app.js", "menu.json", "photos/1.jpg"}
	one := func(name, path string) work.Deliverable { return work.Deliverable{Name: name, Paths: []string{path}} }
	many := tree{"a": "1", "b": "1", "c": "1", "d": "1", "e": "1", "f": "1", "g": "1"}
	for name, c := range map[string]struct {
		files tree
		named []string
		want  []work.Deliverable
	}{
		"a site with all that it uses": {site, []string{"index.html"}, []work.Deliverable{{Name: "shop.zip", Paths: used, Zip: true}}},
		"a document beside a site":     {site, []string{"./Index.html", "notes.md"}, []work.Deliverable{{Name: "shop.zip", Paths: used, Zip: true}, one("notes.md", "notes.md")}},
		"a page that stands alone":     {site, []string{"about.html"}, []work.Deliverable{one("about.html", "about.html")}},
		"no upload of the client's":    {site, []string{"attachments/brief.pdf", "notes.md"}, []work.Deliverable{one("notes.md", "notes.md")}},
		"two of one name":              {tree{"de/a.pdf": "1", "fr/a.pdf": "2"}, []string{"de", `fr\a.pdf`}, []work.Deliverable{one("de-a.pdf", "de/a.pdf"), one("fr-a.pdf", "fr/a.pdf")}},
		"more than a message takes":    {many, []string{"."}, []work.Deliverable{{Name: "shop.zip", Paths: slices.Sorted(maps.Keys(many)), Zip: true}}},
	} {
		if diff := cmp.Diff(c.want, choose(c.files, nil, c.named...).Chosen); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestUnchangedFilesAreNotSentAgain(t *testing.T) {
	files := tree{"a.pdf": "1", "b.pdf": "2"}
	sent := choose(files, nil, "a.pdf", "b.pdf").Sent
	files["b.pdf"] = "3"
	if d := choose(files, sent, "a.pdf", "b.pdf"); len(d.Chosen) != 1 || d.Chosen[0].Name != "b.pdf" || !slices.Equal(d.Unchanged, []string{"a.pdf"}) {
		t.Errorf("sent %v, and held back %v", d.Chosen, d.Unchanged)
	}
	first := choose(files, nil)
	if again := choose(files, first.Sent); !first.Zip || again.Zip {
		t.Errorf("the project's archive comes %v at first and %v again", first.Zip, again.Zip)
	}
}

func TestAPassWithNoListKeepsTheLastOne(t *testing.T) {
	files := tree{"a.pdf": "1", "b.pdf": "2", "c.pdf": "3", "make.py": "pass"}
	pass := func(number int, changed, named string) *work.Round {
		return &work.Round{Kind: work.ChangesRound, State: work.Finished, Pass: number, Paths: strings.Fields(changed), Deliver: strings.Fields(named)}
	}
	first := pass(1, "a.pdf make.py", "a.pdf")
	for name, c := range map[string]struct {
		branch string
		rounds []*work.Round
		want   string
	}{
		"with what it changed":        {"", []*work.Round{first, pass(2, "b.pdf", "")}, "a.pdf b.pdf"},
		"if it changed nothing":       {"", []*work.Round{first, pass(2, "", "")}, "a.pdf"},
		"over several passes":         {"", []*work.Round{first, pass(2, "b.pdf", ""), pass(3, "c.pdf a.pdf", "")}, "a.pdf b.pdf c.pdf"},
		"if only one colleague lists": {"", []*work.Round{first, pass(2, "b.pdf make.py", "b.pdf"), pass(2, "c.pdf", "")}, "a.pdf b.pdf c.pdf"},
		"until there is a new one":    {"", []*work.Round{first, pass(2, "b.pdf", "b.pdf")}, "b.pdf"},
		"beside a diff":               {"work", []*work.Round{first, pass(2, "b.pdf", "")}, "a.pdf"},
		"unless there was none":       {"", []*work.Round{pass(1, "a.pdf", ""), pass(2, "b.pdf", "")}, ""},
	} {
		var d work.Delivery
		deliver.Choose(&work.Request{Branch: c.branch, Pass: work.Pass{Number: c.rounds[len(c.rounds)-1].Pass}, Rounds: c.rounds}, files, &d)
		var sent []string
		for _, file := range d.Chosen {
			sent = append(sent, file.Name)
		}
		if got := strings.Join(sent, " "); got != c.want || d.Zip != (c.want == "") {
			t.Errorf("%s: sent %q, want %q; the whole project: %v", name, got, c.want, d.Zip)
		}
	}
}

func TestShortTextsAndTablesAreShown(t *testing.T) {
	files := tree{"a.md": "\ufeffRye leads.\r\n", "t.csv": "Loaf,Sum\n\"a|b\",=A1*B1\n", "long.csv": "a,b\n" + strings.Repeat("1,2\n", 40), "x.py": "pass"}
	want := "Rye leads.\n\n| Loaf | Sum |\n|---|---|\n| a\\|b | =A1\\*B1 |"
	if got := choose(files, nil, "a.md", "t.csv", "long.csv").Content; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := choose(files, nil).Content; got != "" {
		t.Errorf("of files that nobody chose, %q is shown", got)
	}
}
