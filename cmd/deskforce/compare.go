package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/cmd/deskforce/compare"
	"deskforce/office/check"
	"deskforce/office/ledger"
	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

const compareDetails = `It gives each model the same ten jobs, in a throw-away office, and grades them by program.
It shows the most that this could cost, and asks first. It is safe while the office runs.

  --jobs A,B    only these jobs
  --budget USD  the most that one job may cost (2)
  --json        print the results as JSON
  --yes         do not ask`

// A comparison is what "deskforce compare" was asked for.
type comparison struct {
	models    []string
	jobs      []compare.Job
	budget    work.Money
	json, yes bool
}

func readComparison(args []string, models *model.Client) (c comparison, err error) {
	flags := flag.NewFlagSet("compare", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	jobs, budget := flags.String("jobs", "", ""), flags.String("budget", "2", "")
	flags.BoolVar(&c.json, "json", false, "")
	flags.BoolVar(&c.yes, "yes", false, "")
	var names []string
	for ; err == nil && len(args) > 0; args = flags.Args()[min(1, flags.NArg()):] { // options may follow the models
		err = flags.Parse(args)
		names = append(names, strings.FieldsFunc(flags.Arg(0), func(r rune) bool { return r == ',' })...)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		if names[i], err = models.Resolve(names[i]); !slices.Contains(c.models, names[i]) {
			c.models = append(c.models, names[i])
		}
	}
	if err != nil {
		return c, err
	} else if len(c.models) == 0 {
		return c, errors.New("name at least one model, as in: deskforce compare openai/MODEL anthropic/MODEL")
	}
	if c.budget, err = typed.Money(*budget); err != nil {
		return c, fmt.Errorf("--budget: %w", err)
	}
	c.jobs, err = chooseJobs(strings.Fields(strings.ToLower(strings.ReplaceAll(*jobs, ",", " "))))
	return c, errors.Join(err, work.CheckBudget(c.budget))
}

func chooseJobs(wanted []string) ([]compare.Job, error) {
	jobs := compare.Jobs()
	var names []string
	for _, job := range jobs {
		names = append(names, job.Name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no job %q; they are %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(jobs, func(job compare.Job) bool { return len(wanted) > 0 && !slices.Contains(wanted, job.Name) }), nil
}

// compareModels prints the results, and tells the rest to the log's stream, so that they can be piped.
func (p program) compareModels(ctx context.Context, getenv func(string) string, args []string) (err error) {
	config, err := readConfig(getenv)
	if err != nil {
		return err
	}
	models := model.New(config.models)
	defer models.Close()
	c, err := readComparison(args, models)
	if err != nil {
		return err
	}
	cache, err := os.MkdirTemp("", "deskforce-compare-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cache)) }()
	// Each model has its own caches, or the first would be timed for the builds and tests that the others reuse.
	checkers := make([]*check.Checker, len(c.models))
	for i := range checkers {
		checkers[i] = check.New(check.Config{Cache: cacheDir(filepath.Join(cache, strconv.Itoa(i))), Toolkit: config.toolkit, Getenv: getenv})
		defer func() { err = errors.Join(err, checkers[i].Shell.Sweep()) }()
	}
	company, err := storage.Inspect(config.data)
	if err != nil || company == nil { // with no office, no admin has set a price
		company = &work.Company{}
	}
	notes := config.blotter(p.logs)
	if err := c.offer(ctx, notes, checkers[0], company); err != nil {
		return err
	}
	if !c.yes && !p.confirms(ctx, "Go ahead? [y/N] ") {
		return errors.New("nothing was run or spent; --yes goes ahead without asking")
	}
	ended := 0
	bench := compare.Bench{Models: models, Prices: company.Prices, Budget: c.budget, Progress: func(name string, s compare.Score) {
		ended++
		verdict := "passed"
		if !s.Passed {
			verdict = "failed: " + s.Problem
		}
		fmt.Fprintf(notes, "[%d/%d] %s, %s (calls: %d, $%.2f, %.0f s) %s\n", ended, len(c.jobs)*len(c.models), name, s.Job, s.Calls, s.Cost, s.Seconds, verdict)
	}}
	var troubles sync.Map
	bench.Setback = func(name, problem string) {
		if _, told := troubles.LoadOrStore(name+problem, true); !told {
			fmt.Fprintf(notes, "%s: %s It is being tried again.\n", name, problem)
		}
	}
	var totals []compare.Total
	for i := 0; i < len(c.models) && err == nil; i++ {
		var total compare.Total
		bench.Checker = checkers[i]
		total, err = bench.Run(ctx, c.models[i], c.jobs)
		totals = append(totals, total)
	}
	if ctx.Err() != nil {
		err = errors.New("stopped; the results are those of the jobs that had ended")
	} else if err == nil && !slices.ContainsFunc(totals, func(t compare.Total) bool { return t.Problem == "" }) {
		err = errors.New("no model answered, so nothing was measured")
	}
	return errors.Join(err, c.print(config.blotter(p.out), totals))
}

// offer leaves out the jobs that this machine cannot do, and says what the rest could cost.
func (c *comparison) offer(ctx context.Context, out io.Writer, checker *check.Checker, company *work.Company) error {
	c.jobs = slices.DeleteFunc(c.jobs, func(job compare.Job) bool {
		lacks := job.Lacks(ctx, checker)
		if lacks != "" {
			fmt.Fprintf(out, "The job %s is left out: it needs %s.\n", job.Name, lacks)
		}
		return lacks != ""
	})
	if len(c.jobs) == 0 {
		return errors.New("this machine can do none of these jobs; \"deskforce doctor\" gives the fixes")
	}
	for _, name := range c.models {
		fmt.Fprintf(out, "%s is %s.\n", name, priceOf(ledger.Spec(company, name)))
	}
	fmt.Fprintf(out, "Each model gets %s, with a budget of %s each. This could cost %s at the most.\n",
		view.Count(len(c.jobs), "job"), c.budget, c.budget*work.Money(len(c.jobs)*len(c.models)))
	return nil
}

func (c *comparison) print(out io.Writer, totals []compare.Total) error {
	if c.json {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(totals)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Model\tPasses\tWrong, but called done\tCalls\tTokens\tCost\tTime")
	var unmeasured string
	for _, t := range totals {
		if t.Problem != "" {
			unmeasured += fmt.Sprintf("\n%s answered no call, so it was not measured: %s\n", t.Model, t.Problem)
			continue
		}
		fmt.Fprintf(table, "%s\t%d of %d\t%d\t%d\t%d\t$%.2f\t%.0f s\n", t.Model, t.Passes, len(t.Jobs), t.FalseDone, t.Calls, t.Tokens, t.Cost, t.Seconds)
	}
	fmt.Fprint(table, unmeasured)
	return table.Flush()
}
