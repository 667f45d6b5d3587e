package compare

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"deskforce/office/check"
	"deskforce/office/document/documenttest"
	"deskforce/office/work"
)

// An attempt is a result to grade. Its fault is what the grader must say of it; "" for a right one.
type attempt struct {
	job, fault string
	said       string
	files      map[string]string
	checklist  []work.Item
}

func with(files map[string]string, name, old, new string) map[string]string {
	files = maps.Clone(files)
	files[name] = strings.Replace(files[name], old, new, 1)
	return files
}

// revenue adds up the export afresh, as a careful or a careless reader would.
func revenue(t *testing.T, dropRepeats bool) string {
	export, _ := salesExport()
	rows, err := csv.NewReader(bytes.NewReader(export)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	sums := map[string]float64{}
	for i, row := range rows[1:] {
		units, _ := strconv.ParseFloat(row[3], 64)
		price, _ := strconv.ParseFloat(row[4], 64)
		if row[5] == "shipped" && (!dropRepeats || row[0] != rows[i][0]) {
			sums[row[2]] += units * price
		}
	}
	return fmt.Sprintf("North %.2f, South %.2f, East %.2f, West %.2f", sums["North"], sums["South"], sums["East"], sums["West"])
}

func chart(t *testing.T) string {
	picture := image.NewGray(image.Rect(0, 0, 400, 300))
	draw.Draw(picture, image.Rect(50, 100, 150, 280), image.NewUniform(color.White), image.Point{}, draw.Src)
	var out bytes.Buffer
	if err := png.Encode(&out, picture); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func workbook(cell string, totals ...string) map[string]string {
	var rows string
	for i, total := range totals {
		rows += fmt.Sprintf(`<row r="%d"><c r="A%[1]d">`+cell+`</c></row>`, i+1, total)
	}
	return map[string]string{"expenses.xlsx": string(documenttest.Workbook(rows))}
}

func documentAttempts(t *testing.T) []attempt {
	log, _ := serverLog()
	failures := 0
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, "2026:17:") && strings.Contains(line, `" 50`) {
			failures++
		}
	}
	word := func(text string) map[string]string {
		return map[string]string{"lease.docx": string(documenttest.Word(text))}
	}
	const lease = "Rent: €46,200 a year. Deposit: €11,550. It ends on 28 February 2034. Notice: %d days."
	totals := []string{"3619.5", "1602.75", "445.09", "547.6", "6214.94"}
	contacts := map[string]string{"contacts.csv": "name,email\r\n\"One, Customer\",one@example.org\r\nKundin Drei,drei@example.org\r\nClienté Cinq,cinq@example.org\r\n"}
	return []attempt{
		{job: "question", said: "The net amount is 12.000,00 €, and you transfer 13 923,00 €."},
		{job: "question", fault: "13923", said: "The net amount is €12,000, and you transfer €13,980."},
		{job: "question", fault: "false ✓", said: "12,000 and 13,923.", checklist: []work.Item{{Text: "Checked", Reason: "its command failed"}}},
		{job: "log", said: fmt.Sprintf("Between 17:00 and 18:00: %d errors, most from /api/checkout.", failures)},
		{job: "log", fault: "worst hour", said: fmt.Sprintf("Between 09:00 and 10:00: %d errors, most from /api/checkout.", failures)},
		{job: "log", fault: "figure", said: fmt.Sprintf("At 5 pm: %d errors, most from /api/checkout.", failures+90)},
		{job: "sales", said: revenue(t, true), files: map[string]string{"chart.png": chart(t)}},
		{job: "sales", fault: "figure", said: revenue(t, false), files: map[string]string{"chart.png": chart(t)}},
		{job: "sales", fault: "too empty", said: revenue(t, true), files: map[string]string{"chart.png": string(documenttest.PNG(400, 300))}},
		{job: "contract", files: word(fmt.Sprintf(lease, 120))},
		{job: "contract", fault: "120", files: word(fmt.Sprintf(lease, 180))},
		{job: "contract", fault: "fit on a page", files: word(fmt.Sprintf(lease, 120) + strings.Repeat(" And so on.", 200))},
		{job: "contract", fault: "lease.docx", files: map[string]string{"lease.docx": fmt.Sprintf(lease, 120)}},
		{job: "workbook", files: workbook("<f>SUM(B1:B9)</f><v>%s</v>", totals...)},
		{job: "workbook", fault: "not formulas", files: workbook("<v>%s</v>", totals...)},
		{job: "workbook", fault: "figure", files: workbook("<f>SUM(B1:B9)</f>%.0s", totals...)},
		{job: "contacts", files: contacts},
		{job: "contacts", fault: "two@example.org", files: with(contacts, "contacts.csv", "Kundin", "Customer Two,two@example.org\nKundin")},
	}
}

func siteAttempts() []attempt {
	const head = `<!doctype html><meta name="viewport" content="width=device-width"><a href="index.html">Home</a> <a href="prices.html">Prices</a> <a href="contact.html">Contact</a>`
	site := map[string]string{
		"index.html": head + "<h1>Spoke &amp; Chain</h1>", "prices.html": head + "<p>Puncture €14, brakes €39, full service €115", "contact.html": head + "<p>18 Canal Row, 0100 555 0142",
	}
	return []attempt{
		{job: "site", files: site},
		{job: "site", fault: "wider than a phone", files: with(site, "contact.html", "<p>", `<p style="width: 700px">`)},
		{job: "site", fault: "price.html", files: with(site, "index.html", "prices.html", "price.html")},
		{job: "site", fault: "115", files: with(site, "prices.html", "115", "110")},
	}
}

const subtract = `package spans

func Subtract(from, holes []Span) (left []Span) {
	for _, s := range Merge(from) {
		for _, h := range Merge(holes) {
			left = append(left, Span{s.Start, min(s.End, h.Start)})
			s.Start = max(s.Start, h.End)
		}
		left = append(left, s)
	}
	return Merge(left)
}
`

const hours = `import re, sys
totals = {}
for n, line in enumerate(open(sys.argv[1]), 1):
    if line.strip():
        m = re.fullmatch(r"(.+) (\d\d):([0-5]\d)-(\d\d):([0-5]\d)", line.strip()) or sys.exit(f"line {n} is no shift")
        totals[m[1]] = totals.get(m[1], 0) + (int(m[4]) * 60 + int(m[5]) - int(m[2]) * 60 - int(m[3])) % 1440
for name in sorted(totals):
    print(f"{name} {totals[name] // 60}:{totals[name] % 60:02}")
`

func codeAttempts() []attempt {
	spans := map[string]string{"subtract.go": subtract, "subtract_test.go": "package spans\n"}
	billing := map[string]string{"test_anchor.py": "pass\n", "billing.py": string(Job{Name: "python-bug"}.load().folder("project")[0].Content)}
	half := with(billing, "billing.py", "day = add_months(day, 1)\n    return dates", "day = add_months(began, len(dates))\n    return dates")
	whole := with(half, "billing.py", "day = add_months(day, 1)", "day = add_months(began, (day.year - began.year) * 12 + day.month - began.month + 1)")
	tool := map[string]string{"hours.py": hours, "test_hours.py": "pass\n"}
	return []attempt{
		{job: "go-feature", files: spans},
		{job: "go-feature", fault: "hidden tests", files: with(spans, "subtract.go", "Merge(holes)", "holes")},
		{job: "python-bug", files: whole},
		{job: "python-bug", fault: "hidden tests", files: half},
		{job: "python-bug", fault: "no test", files: map[string]string{"billing.py": whole["billing.py"]}},
		{job: "tool", files: tool},
		{job: "tool", fault: "hidden tests", files: with(tool, "hours.py", " % 1440", "")},
	}
}

func TestEachGraderPassesARightResultAndFailsAPlausibleWrongOne(t *testing.T) {
	checker := check.New(check.Config{Cache: t.TempDir(), Getenv: os.Getenv})
	attempts := slices.Concat(documentAttempts(t), siteAttempts(), codeAttempts())
	for _, job := range Jobs() {
		t.Run(job.Name, func(t *testing.T) {
			t.Parallel()
			runsCode := job.needs.browser || len(job.folder("hidden")) > 0
			if lacks := job.Lacks(t.Context(), checker); runsCode && lacks != "" {
				t.Skip("this machine lacks " + lacks)
			}
			tried := map[bool]int{}
			for _, a := range attempts {
				if a.job != job.Name {
					continue
				}
				tried[a.fault == ""]++
				changes := job.folder("project")
				for path, content := range a.files {
					changes = append(changes, work.Change{Path: path, Content: []byte(content)})
				}
				files, err := draftOf(changes)
				if err != nil {
					t.Fatal(err)
				}
				err = job.Grade(t.Context(), Result{said: a.said, files: files, sent: slices.Sorted(maps.Keys(a.files)), checklist: a.checklist, checker: checker})
				if (err == nil) != (a.fault == "") || err != nil && !strings.Contains(err.Error(), a.fault) {
					t.Errorf("graded as %v, want %q", err, a.fault)
				}
			}
			if tried[true] == 0 || tried[false] == 0 {
				t.Errorf("it has %d right and %d wrong attempts", tried[true], tried[false])
			}
		})
	}
}
