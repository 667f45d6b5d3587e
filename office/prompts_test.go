package office_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deskforce/office"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
)

var updatePrompts = flag.Bool("update", false, "rewrite the golden files")

func fixedClock(c *office.Config) {
	c.Now = func() time.Time { return time.Date(2027, 3, 1, 9, 30, 0, 0, time.UTC) }
}

// pinPrompt compares what a call added to its conversation with a golden file.
// The filler of the standard request's files is folded.
func pinPrompt(t *testing.T, name, text string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(regexp.MustCompile(` +\n`).ReplaceAllString(text+"\n", "\n")) {
		if len(lines) == 0 || lines[len(lines)-1] != line || line == "\n" {
			lines = append(lines, line)
		}
	}
	got, path := strings.Join(lines, ""), filepath.Join("testdata", "prompts", name+".md")
	if *updatePrompts {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s (%v; refresh it with -update):\n%s", path, err, diff)
	}
}

// inOrder is the standard script, with parallel rounds ending in a fixed order.
func inOrder(g *rig) mt.Script {
	before := map[string]string{"Cora": "Iris", "Leo": "Cora", "Kit": "Sam"}
	return func(c mt.Call) mt.Reply {
		if other := before[c.Employee]; other != "" && c.Round == "work" {
			if c.Employee == "Cora" {
				g.called("Leo", "work", 1)
			}
			g.until(1, other+" to finish", func(r *work.Request) bool {
				return strings.Contains(fmt.Sprint(finishers(r)), other)
			})
		}
		if c.Employee == "Iris" {
			g.called("Cora", "work", 1)
			g.called("Leo", "work", 1)
		}
		return mt.Standard(c)
	}
}

func finishers(r *work.Request) (names []string) {
	for _, round := range r.Rounds {
		if round.State == work.Finished {
			names = append(names, round.Speaker)
		}
	}
	return names
}

func TestPromptsOfTheStandardRequest(t *testing.T) {
	g := newRig(t, nil, fixedClock)
	g.models.SetScript(inOrder(g))
	g.report(g.planned("Build a site for the bakery"))
	pinPrompt(t, "system", g.models.Calls()[0].System)
	for _, who := range [][2]string{{"Maya", "plan"}, {"Leo", "work"}, {"Iris", "work"}, {"Sam", "work"}, {"Leo", "follow-up"}, {"Maya", "follow-up"}, {"Maya", "review"}} {
		pinPrompt(t, who[1]+"-"+strings.ToLower(who[0]), g.models.Made(who[0], who[1])[0].News())
	}
}

func TestPromptsOfOtherRounds(t *testing.T) {
	g := newRig(t, turns{
		"plan":    planOf(mt.NewStep("Iris", "Style the header", "page.html"), mt.NewStep("Cora", "Word the footer", "page.html")),
		"meeting": {mt.Say("I take my part, and leave yours alone.")},
		"Iris": {
			mt.Use(mt.Tool("ask_manager", "question", "How tall?"), mt.Tool("ask_client", "question", "Which colour?")),
			finishing(mt.Write("page.html", "<header><img src=logo.png></header>\n"), mt.Tool("save_note", "text", "Ada likes green.")),
		},
		"Cora":    {finishing()},
		"changes": {finishing(mt.Write("hours.md", "Seven to three\n"))},
	}.script, fixedClock)
	g.alter(func(c *work.Company) { c.Handbook = "Always spell it colour." })
	id := g.planned("Make a one-page site")
	g.waiting(id, work.WaitQuestion)
	g.reply(id, saying("Sea green"))
	g.report(id)
	g.ok(g.RequestChanges(ada, id, 3, saying("Add our opening hours")))
	g.report(id)
	g.idle(g.order(office.Order{Message: saying("Add a menu"), Project: "bakery"}))

	pinPrompt(t, "meeting-first", g.models.Made("Iris", "meeting")[0].News())
	pinPrompt(t, "meeting-last", g.models.Made("Cora", "meeting")[0].News())
	pinPrompt(t, "answer", g.models.Made("Maya", "answer")[0].News())
	pinPrompt(t, "answered", g.models.Made("Iris", "work")[1].News())
	pinPrompt(t, "work-after-meeting", g.models.Made("Cora", "work")[0].News())
	pinPrompt(t, "changes", g.models.Made("Cora", "changes")[0].News())
	pinPrompt(t, "plan-continued", g.models.Made("Maya", "plan")[1].Text())
}

func TestTheStandardRequestIsCheapOnEveryProvider(t *testing.T) {
	for _, name := range mt.Models() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newRig(t, nil, func(c *office.Config) { c.DefaultModel = name })
			if !strings.HasPrefix(name, "ollama/") { // which has one call at a time
				g.models.SetScript(inOrder(g))
			}
			g.alter(func(c *work.Company) { c.Settings.Budget = 20 * work.Dollar })
			report, billed := g.report(g.planned("Build a site for the bakery")), g.models.Billed()
			t.Logf("%d input tokens, %d%% cached", billed.Prompt(), 100*billed.Cached/billed.Prompt())
			if calls := len(g.models.Calls()); calls != 9 || report.Usage != billed {
				t.Errorf("%d calls, billed %+v, reported %+v", calls, billed, report.Usage)
			}
			caches := strings.HasPrefix(name, "openai/") || strings.HasPrefix(name, "anthropic/")
			if caches && billed.Cached*100 < billed.Prompt()*60 {
				t.Errorf("under 60%% of %+v is cached", billed)
			}
		})
	}
}
