package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskforce/bot/slacksim"
	"deskforce/office/connect/connecttest"
	dt "deskforce/office/document/documenttest"
	"deskforce/office/forge/forgetest"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
)

// A feature readies an office for an input of some size, and returns the act to time.
type feature func(s *rig, size int) (act func())

// mostActs is how many acts a feature prepares for, where each needs an input of its own.
const mostActs = 5

// A rig is a site with the program running.
type rig struct {
	*site
	program *child
}

// BenchmarkFeatures times a person's act until its answer is in Slack, through the real program, with a
// model that answers at once. Each size has an office of its own, in which the first act finds nothing cached.
// Run it with -benchtime=5x, or fewer.
func BenchmarkFeatures(b *testing.B) {
	binary := buildForTrust(b)
	for _, f := range []struct {
		name    string
		sizes   []int
		prepare feature
	}{
		{"plan-edit/steps", []int{1, 20}, planEdit},
		{"report-details/points", []int{1, 100}, reportDetails},
		{"try-another-model/files", []int{1, 5000}, tryAnotherModel},
		{"command/files", []int{1, 5000}, commandAmongFiles},
		{"command-writes/files", []int{1, 5000}, commandThatWrites(func(n int) string { return "mkdir $RANDOM; cd $_; " + makeFiles(n) })},
		{"command-writes/MB", []int{200}, commandThatWrites(makeMegabytes)},
		{"deliver/MB", []int{1, 200}, delivery},
		{"pdf/pages", []int{1, 500}, reading(1, "a.pdf", func(n int, words string) []byte {
			return dt.PDF("", slices.Repeat([]string{strings.Repeat(dt.Text(10, 72, 700, words)+"1 0 0 1 0 -14 cm\n", 45)}, n)...)
		})},
		{"word/pages", []int{1, 500}, reading(1, "a.docx", func(n int, words string) []byte {
			return dt.Word(strings.Repeat(words+"</w:t></w:r></w:p><w:p><w:r><w:t>", 45*n))
		})},
		{"workbook/rows", []int{10, 100_000}, reading(1, "a.xlsx", workbook)},
		{"six-workbooks/rows", []int{100_000}, reading(6, "a.xlsx", workbook)},
		{"question/earlier", []int{1, 500}, question},
		{"held-call/tools", []int{2, 500}, heldCall},
		{"pull-request/files", []int{1, 5000}, pullRequest},
	} {
		for _, size := range f.sizes {
			b.Run(fmt.Sprint(f.name, "=", size), func(b *testing.B) {
				s := &rig{site: benchSite(b, binary, 0)}
				s.env = append(s.env, "PATH="+os.Getenv("PATH"))
				s.program = s.start()
				act := f.prepare(s, size)
				m := meter{s.site, s.program.Pid}
				s.rest()
				s.ok(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", m.pid), []byte("5"), 0)) // forgets the peak so far
				var waits []time.Duration
				for b.Loop() {
					began := time.Now()
					act()
					waits = append(waits, time.Since(began))
					s.rest()
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(waits[0].Seconds()*1000, "first-ms")
				b.ReportMetric(milliseconds(waits, 0), "best-ms")
				b.ReportMetric(m.mib("VmHWM"), "peak-MiB")
			})
		}
	}
}

// answer has the model make these calls and finish, in words that it returns and has not used before.
func (s *rig) answer(calls []model.ToolCall, finish ...any) (summary string) {
	summary = fmt.Sprintf("Result %d.", len(s.models.Calls()))
	reply := mt.Use(append(calls, mt.Tool("finish", append(finish, "summary", summary)...))...)
	s.models.SetScript(func(c mt.Call) mt.Reply {
		if c.Turn > 0 {
			s.t.Errorf("the reply was not taken: %s", c.News())
			return mt.Say("Failed.")
		}
		return reply
	})
	return summary
}

// job assigns work with no plan, and waits for its report.
func (s *rig) job(order, summary string, files ...slacksim.Extra) slacksim.Message {
	s.Admin.Say(s.General, "@Deskforce assign --no-plan "+order, files...)
	return s.sees(summary, "[Request changes]")
}

// submit presses a button, and submits the form that it opens.
func (s *rig) submit(button slacksim.Control, entries ...slacksim.Entry) {
	s.ok(s.Admin.Press(s.ctx, button))
	_, err := s.Admin.Submit(s.ctx, entries...)
	s.ok(err)
}

func running(command string) []model.ToolCall {
	return []model.ToolCall{mt.Tool("run", "command", command)}
}

func makeFiles(n int) string {
	return fmt.Sprintf(`for i in $(seq %d); do [ -d d$((i/50)) ] || mkdir d$((i/50)); printf '%%01000d\n' $i >d$((i/50))/$i.txt; done`, n)
}

// makeMegabytes writes files of up to 20 MB, of which half are text and half do not compress.
func makeMegabytes(n int) string {
	return fmt.Sprintf("head -c %dkB /dev/urandom | split -b 20MB - noise-; seq 1000000 99999999 | head -c %[1]dkB | split -b 20MB - text-", n*500)
}

// shop makes the project of that name with a command.
func (s *rig) shop(command string) { s.job("Shop", s.answer(running(command))) }

// until returns an act that waits for one more call of a method of Slack's.
func (s *rig) until(method string, act func()) func() {
	return func() {
		before := len(s.Calls(method))
		act()
		s.ok(s.Wait(s.ctx, func() bool { return len(s.Calls(method)) > before }))
	}
}

func planEdit(s *rig, n int) func() {
	steps := make([]mt.Step, n)
	for i := range steps {
		steps[i] = mt.NewStep("Cora", fmt.Sprint("Write page ", i), fmt.Sprint(i, ".md"))
		steps[i].Brief += strings.Repeat(fmt.Sprintf(" Say what rye%d is.", i), 200)
	}
	s.models.SetScript(mt.Sequence(mt.Use(mt.Plan("shop", steps...))))
	s.command(s.General, "assign Write the pages")
	s.sees("[Edit]")
	return s.until("views.open", func() { s.ok(s.Admin.Click(s.ctx, "Edit", "Estimate")) })
}

func reportDetails(s *rig, n int) func() {
	points := make([]mt.Item, n)
	for i := range points {
		points[i] = mt.Item{Item: fmt.Sprint("Point ", i), OK: true, File: "d0/1.txt", Quote: "0001"}
	}
	button, _ := s.job("Shop", s.answer(running(makeFiles(n)), "checklist", points)).Find("Details")
	return func() {
		before := len(s.Admin.Told())
		s.ok(s.Admin.Press(s.ctx, button))
		s.ok(s.Wait(s.ctx, func() bool { return len(s.Admin.Told()) > before }))
	}
}

func tryAnotherModel(s *rig, files int) func() {
	s.shop(makeFiles(files))
	edit := []model.ToolCall{mt.Write("menu.md", "Rye\n")}
	button, _ := s.job("--project shop Add a menu", s.answer(edit, "deliver", "menu.md")).Find("Try another model")
	return func() {
		summary := s.answer(edit, "deliver", "menu.md")
		s.submit(button, slacksim.Fill("Model", "custom/other"))
		s.sees("Side by side", summary)
	}
}

func commandAmongFiles(s *rig, files int) func() {
	s.shop(makeFiles(files))
	return func() {
		s.job("--project shop Note the time", s.answer(running("date +%N >time.txt"), "deliver", "time.txt"))
	}
}

func commandThatWrites(command func(int) string) feature {
	return func(s *rig, size int) func() {
		return func() { s.job("Write", s.answer(running("date >time.txt; "+command(size)), "deliver", "time.txt")) }
	}
}

// delivery waits for the files too, which come after the report.
func delivery(s *rig, megabytes int) func() {
	s.shop(makeMegabytes(megabytes))
	return s.until("files.completeUploadExternal", func() { s.job("--project shop Send it all", s.answer(nil, "deliver", ".")) })
}

func workbook(rows int, words string) []byte {
	return dt.Workbook(strings.Repeat(`<row><c t="str"><v>`+words[:20]+"</v></c>"+strings.Repeat("<c><v>12.5</v></c>", 4)+"</row>", rows))
}

// reading attaches new files each time, since the office remembers what it has read.
func reading(count int, name string, document func(size int, words string) []byte) feature {
	return func(s *rig, size int) func() {
		var files []slacksim.Extra
		for n := range count * mostActs {
			files = append(files, slacksim.WithFile(fmt.Sprint(n, name), document(size, fmt.Sprint(n, strings.Repeat(" rye and spelt", 6)))))
		}
		return func() {
			s.job("Sum this up", s.answer(nil), files[:count]...)
			if calls := s.models.Calls(); strings.Count(calls[len(calls)-1].Text(), "read as text") != count {
				s.t.Error("the model was not shown each file")
			}
			files = files[count:]
		}
	}
}

func question(s *rig, earlier int) func() {
	s.models.SetScript(func(c mt.Call) mt.Reply {
		return mt.Say(fmt.Sprintf("Days: %d.", c.Request) + strings.Repeat(" Keep it dry.", 40))
	})
	asked := 0
	ask := func() {
		asked++
		s.Admin.Say(s.Admin.DM(), "How long does rye keep?")
		s.sees(fmt.Sprintf("Days: %d.", asked))
	}
	for range earlier {
		ask()
	}
	return ask
}

func heldCall(s *rig, tools int) func() {
	tracker := connecttest.NewTracker()
	for n := range tools - 2 {
		tracker.Add(fmt.Sprint("gauge_", n), "Read a gauge.", true, nil)
	}
	server := httptest.NewServer(tracker.Handler())
	s.t.Cleanup(server.Close)
	s.ok(os.WriteFile(filepath.Join(s.data, "mcp.json"), fmt.Appendf(nil, `{"mcpServers": {"tracker": {"url": %q}}}`, server.URL), 0o600))
	s.models.SetScript(func(c mt.Call) mt.Reply {
		return mt.Use(mt.Tool("use_tool", "name", "tracker/create_issue", "arguments", map[string]string{"title": fmt.Sprintf("Oven %d.", c.Turn)}))
	})
	s.command(s.General, "assign --no-plan File the faults")
	turn := 0
	s.sees("Oven 0.")
	return func() {
		title := fmt.Sprintf("Oven %d.", turn)
		s.ok(s.Admin.Click(s.ctx, "Approve", title))
		s.sees(title, "and done")
		turn++
	}
}

func pullRequest(s *rig, files int) func() {
	forge, origin := forgetest.GitHub(s.t), s.t.TempDir()
	forge.ServeGit(origin)
	begin := exec.Command("sh", "-c", makeFiles(files)+"; git init -qb main && git add . && git -c user.name=Ana -c user.email=ana@example.com commit -qm Begin")
	begin.Dir = origin
	s.ok(begin.Run())
	page := forge.Page()
	s.env = append(s.env, "DESKFORCE_GIT_TOKEN="+page.Host+"="+forge.Token())
	s.ok(s.program.end(syscall.SIGTERM))
	s.program = s.start()
	s.command(s.General, "projects add shop "+page.String()+".git")
	s.sees("Added *shop*")
	var buttons []slacksim.Control
	for range mostActs {
		button, _ := s.job("--project shop Add a menu", s.answer([]model.ToolCall{mt.Write("menu.md", "Rye\n")})).Find("Open pull request")
		buttons = append(buttons, button)
	}
	return func() {
		opened := len(forge.Pulls())
		s.submit(buttons[opened])
		s.sees("Opened", fmt.Sprint("/pull/", opened+1))
	}
}

// BenchmarkOfficeFile times "deskforce import" into a new office, and "deskforce export" from it.
func BenchmarkOfficeFile(b *testing.B) {
	binary := buildForTrust(b)
	large := "handbook: |\n" + strings.Repeat("  Write plainly, and say what the client is to do next.\n", 700) + "staff:\n"
	for n := range 100 {
		large += fmt.Sprintf("- {name: Dev%d, role: QA}\n", n)
	}
	large += "templates:\n"
	for n := range 1000 {
		large += fmt.Sprintf("- {name: Report %d, request: %s, owner: Dev7, schedule: every weekday at 9am, zone: Europe/London}\n", n, strings.Repeat("Sum up the news. ", 30))
	}
	for name, text := range map[string]string{"default": "handbook: Write plainly.", "large": large} {
		b.Run(name, func(b *testing.B) {
			waits := map[string][]time.Duration{}
			for b.Loop() {
				home := b.TempDir()
				for _, args := range [][]string{{"import", "--yes", "/dev/stdin"}, {"export"}} {
					cmd, began := exec.Command(binary, args...), time.Now()
					cmd.Dir, cmd.Env, cmd.Stdin = home, []string{"DESKFORCE_DATA=" + home}, strings.NewReader(text)
					if out, err := cmd.CombinedOutput(); err != nil {
						b.Fatalf("%v: %s", err, out)
					}
					waits[args[0]] = append(waits[args[0]], time.Since(began))
				}
			}
			b.ReportMetric(milliseconds(waits["import"], 0), "best-ms/import")
			b.ReportMetric(milliseconds(waits["export"], 0), "best-ms/export")
		})
	}
}
