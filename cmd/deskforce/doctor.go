package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"deskforce/bot/slackapi"
	"deskforce/office/ledger"
	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	slackPatience = 30 * time.Second
	modelPatience = 2 * time.Minute // a local model may have to be loaded first

	leastDisk, lowDisk = 100 << 20, 1 << 30
)

// A grade says whether the office can do without what a check found.
type grade string

const (
	fine     grade = "ok"
	optional grade = "note"
	problem  grade = "FAIL"
)

// A doctor prints a line for each check.
type doctor struct {
	config
	out      io.Writer
	problems int
}

// examine checks all that the office needs, and changes nothing.
func examine(ctx context.Context, getenv func(string) string, envFile string, out io.Writer) error {
	c, err := readConfig(getenv)
	if err != nil {
		return err
	}
	d := &doctor{config: c, out: c.blotter(out)}
	if info, err := os.Stat(envFile); err == nil && info.Mode().Perm()&0o077 != 0 {
		d.print(optional, "Settings", "others on this machine can read your keys: run chmod 600 "+envFile)
	}
	d.checkSlack(ctx)
	company := d.checkDatabase()
	d.checkModels(ctx, company)
	d.checkConnections(ctx)
	d.checkSandbox(company.Settings.Checks)
	d.checkToolkit()
	d.checkDisk()
	if d.problems > 0 {
		return errors.New("mend what is marked FAIL, and run deskforce doctor again")
	}
	fmt.Fprintln(out, "\nThe office has all that it needs.")
	return nil
}

func (d *doctor) print(g grade, topic, text string) {
	if g == problem {
		d.problems++
	}
	fmt.Fprintf(d.out, "%-5s %-10s %s\n", g, topic, text)
}

// report prints err at the given grade, or else that all is well.
func (d *doctor) report(topic string, err error, g grade, well string) {
	if err != nil {
		d.print(g, topic, err.Error())
	} else {
		d.print(fine, topic, well)
	}
}

func (d *doctor) checkSlack(ctx context.Context) {
	if err := slackapi.CheckTokens(d.slack); errors.Is(err, slackapi.ErrSwapped) {
		d.print(problem, "Tokens", err.Error())
		return
	}
	ctx, cancel := context.WithTimeout(ctx, slackPatience)
	defer cancel()
	workspace, err := slackapi.CheckBotToken(ctx, d.slack)
	d.report("Bot token", err, problem, "works in "+workspace+", with every scope")
	d.report("App token", slackapi.CheckAppToken(ctx, d.slack), problem, "works")
}

// checkDatabase returns the company, which is empty if there is none to read.
func (d *doctor) checkDatabase() *work.Company {
	company, err := storage.Inspect(d.data)
	if company == nil {
		d.report("Database", err, problem, "none yet; the first start makes it in "+d.data)
		return &work.Company{}
	}
	d.print(fine, "Database", filepath.Join(d.data, storage.FileName))
	if company.Settings.Paused {
		d.print(optional, "Office", "it is paused: type /deskforce resume")
	}
	return company
}

func (d *doctor) checkModels(ctx context.Context, c *work.Company) {
	fallback, err := d.defaultModel(model.New(d.models))
	if err != nil {
		d.print(problem, "Model", err.Error())
	}
	users := map[string][]string{c.ModelOf(0, fallback): {"the default"}}
	for _, e := range c.Staff() {
		name := c.ModelOf(e.ID, fallback)
		users[name] = append(users[name], e.Name)
	}
	delete(users, "")
	for _, name := range slices.Sorted(maps.Keys(users)) {
		who := fmt.Sprintf("%s (%s)", name, strings.Join(users[name], ", "))
		err := probe(ctx, d.models, name)
		if failure, ok := errors.AsType[*model.Error](err); ok && failure.Kind == model.Busy {
			d.print(optional, "Model", who+": "+err.Error())
		} else if err != nil {
			d.print(problem, "Model", who+": "+err.Error())
		} else {
			d.print(fine, "Model", who+" answers")
		}
		g, spec := fine, ledger.Spec(c, name)
		if spec.Assumed {
			g = optional
		}
		d.print(g, "Price", name+" is "+priceOf(spec))
	}
}

func priceOf(spec model.Spec) string {
	price := fmt.Sprintf("$%s in and $%s out per million tokens", spec.Input.Decimal(), spec.Output.Decimal())
	if spec.Assumed {
		return "assumed to be " + price + ": set the real one in Slack with /deskforce price MODEL INPUT OUTPUT"
	}
	return price
}

// probe makes one tiny call to a model. It offers a tool, since employees need
// a model that takes them.
func probe(ctx context.Context, providers model.Config, name string) error {
	client := model.New(providers)
	defer client.Close()
	call, cancel := context.WithTimeout(ctx, modelPatience)
	defer cancel()
	_, err := client.Call(call, model.Request{
		Model: name, MaxOutput: 32, Label: "round=probe",
		Tools:    []model.Tool{{Name: "finish", Description: "End the conversation."}},
		Messages: []model.Message{{Role: model.User, Parts: []model.Part{{Text: "Say OK."}}}},
	})
	if err != nil && errors.Is(call.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no answer came in %v: check the network and the server", modelPatience)
	}
	return err
}

func (d *doctor) checkSandbox(checksOn bool) {
	checker := d.checker()
	switch err := checker.Sandbox(); {
	case err != nil && checksOn:
		d.print(problem, "Sandbox", "checks are on, but "+err.Error()+"; or type /deskforce checks off")
	case err != nil:
		d.print(optional, "Sandbox", "employees cannot run commands or tests, since "+err.Error())
	default:
		d.print(fine, "Sandbox", "project code can run in bubblewrap")
	}
	if err := checker.Browser(); err != nil {
		d.print(optional, "Browser", "reports have no pictures of sites, since "+err.Error())
	} else {
		d.print(fine, "Browser", "Chromium is there to take pictures of sites, while checks are on")
	}
	if err := checker.Printer(); err != nil {
		d.print(optional, "Documents", "employees can read Word, Excel and slide files but not see their layout, since "+err.Error())
	} else {
		d.print(fine, "Documents", "LibreOffice is there to show employees their Word, Excel and slide files")
	}
}

func (d *doctor) checkDisk() {
	const mayWrite = 2
	dir := d.data
	for _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	var disk syscall.Statfs_t
	if err := errors.Join(syscall.Access(dir+"/.", mayWrite), syscall.Statfs(dir, &disk)); err != nil {
		d.print(problem, "Disk", "cannot write in "+dir+": set DESKFORCE_DATA to a folder of your own")
		return
	}
	d.print(gradeDisk(disk.Bavail * uint64(disk.Bsize)))
}

func gradeDisk(free uint64) (_ grade, topic, text string) {
	const fix = ": make room, or move the data directory and set DESKFORCE_DATA"
	switch {
	case free < leastDisk:
		return problem, "Disk", fmt.Sprintf("only %d MiB is free%s", free>>20, fix)
	case free < lowDisk:
		return optional, "Disk", fmt.Sprintf("only %d MiB is free%s", free>>20, fix)
	}
	return fine, "Disk", fmt.Sprintf("%d GiB is free", free>>30)
}
