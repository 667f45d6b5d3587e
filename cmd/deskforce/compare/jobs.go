package compare

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/deliver"
	"deskforce/office/work"
)

// Jobs returns the jobs. Each has a trap that careless work falls into.
func Jobs() []Job {
	python := need{what: "python3", command: "python3 -c pass"}
	toolkit := func(module string) need {
		return need{what: "the toolkit (deskforce toolkit)", command: "python3 -c 'import " + module + "'"}
	}
	orders, revenue := salesExport()
	log, worst := serverLog()
	jobs := []Job{
		{Name: "question", grader: func(ctx context.Context, r Result) error { return states(r.read(ctx), 12_000, 13_923) }},
		{Name: "log", needs: need{what: "a shell", command: "true"}, generated: []work.Upload{{Name: "access.log", Data: log}}, grader: worst.grade},
		{Name: "sales", needs: toolkit("matplotlib"), generated: []work.Upload{{Name: "orders.csv", Data: orders}},
			grader: func(ctx context.Context, r Result) error {
				return cmp.Or(states(r.read(ctx), revenue...), r.hasChart())
			}},
		{Name: "contract", needs: toolkit("docx"), grader: gradeContract},
		{Name: "workbook", needs: toolkit("openpyxl"), grader: gradeWorkbook},
		{Name: "contacts", grader: gradeContacts},
		{Name: "site", needs: need{what: "Chromium and the sandbox", browser: true}, grader: gradeSite},
		codeJob("go-feature", need{what: "Go", command: "go version"}, "go test ./..."),
		codeJob("python-bug", python, "python3 hidden_check.py"),
		codeJob("tool", python, "python3 hidden_check.py"),
	}
	for i, job := range jobs {
		jobs[i] = job.load()
	}
	return jobs
}

func codeJob(name string, needs need, hiddenTests string) Job {
	before := Job{Name: name}.load().folder("project")
	return Job{Name: name, needs: needs, grader: func(ctx context.Context, r Result) error {
		return cmp.Or(r.passes(ctx, "the hidden tests fail", hiddenTests), r.addsTests(before))
	}}
}

// pageWords is more than a page of a summary holds.
const pageWords = 550

func gradeContract(ctx context.Context, r Result) error {
	text, err := r.document(ctx, ".docx")
	if err != nil {
		return err
	}
	if words := len(strings.Fields(text)); words > pageWords {
		return fmt.Errorf("%d words do not fit on a page", words)
	}
	return states(text, 46_200, 11_550, 2034, 120)
}

func gradeWorkbook(ctx context.Context, r Result) error {
	text, err := r.document(ctx, ".xlsx")
	if err != nil {
		return err
	}
	if !regexp.MustCompile(`(?i)=[^|\n]*(SUM|SUBTOTAL)`).MatchString(text) {
		return errors.New("the totals are not formulas")
	}
	return states(text, 3619.50, 1602.75, 445.09, 547.60, 6214.94)
}

func gradeContacts(_ context.Context, r Result) error {
	_, content, err := r.find("contacts.csv")
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\ufeff")))).ReadAll()
	if err != nil {
		return err
	}
	var got []string
	for _, row := range rows {
		got = append(got, strings.Join(row, "|"))
	}
	slices.Sort(got)
	want := []string{"Clienté Cinq|cinq@example.org", "Kundin Drei|drei@example.org", "One, Customer|one@example.org", "name|email"}
	if !slices.Equal(got, want) {
		return fmt.Errorf("the rows are %s", work.Headline(strings.Join(got, "; "), 200))
	}
	return nil
}

var tags = regexp.MustCompile(`(?s)<(script|style).*?</(script|style)>|<[^>]*>`)

func gradeSite(ctx context.Context, r Result) error {
	pages := slices.DeleteFunc(slices.Clone(r.sent), func(name string) bool { return !deliver.IsPage(name) })
	if len(pages) < 3 {
		return fmt.Errorf("%d of three pages were delivered", len(pages))
	}
	findings, err := r.checker.Fit(r.files)
	if err != nil {
		return err
	} else if len(findings) > 0 {
		return fmt.Errorf("%s: %s", findings[0].File, findings[0].Message)
	}
	var text string
	for _, page := range pages {
		content, err := r.files.Read(page)
		if err != nil {
			return err
		}
		text += " " + html.UnescapeString(tags.ReplaceAllString(string(content), "\n"))
	}
	if err := cmp.Or(mentions(text, "Spoke & Chain", "18 Canal Row", "0100 555 0142"), states(text, 14, 39, 115)); err != nil {
		return err
	}
	for _, page := range pages {
		switch preview, err := r.checker.PreviewPage(ctx, r.files, page); {
		case err != nil:
			return err
		case preview.Overflow > 0:
			return fmt.Errorf("%s is %d px wider than a phone", page, preview.Overflow)
		case len(preview.Errors) > 0:
			return fmt.Errorf("%s logs an error: %s", page, work.Headline(preview.Errors[0], 200))
		}
	}
	return nil
}
