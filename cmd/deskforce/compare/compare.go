// Package compare measures models on a fixed set of everyday jobs.
//
// Each job goes through a real office in a throw-away directory, with a client who approves the
// plan and adds nothing. A program grades what the client is left with; no model does. The jobs
// are the files under jobs/, and their graders are in jobs.go.
package compare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"deskforce/office"
	"deskforce/office/agent"
	"deskforce/office/check"
	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// jobsAtOnce bounds the jobs that run together, where the provider takes several calls.
const jobsAtOnce = 3

// A Bench is what jobs are run with.
type Bench struct {
	Models  agent.Models
	Checker *check.Checker
	Prices  map[string]work.Price // that an admin has set
	Budget  work.Money            // of each job
	Backoff time.Duration         // as in [agent.Config]

	// Progress is told of each job as it ends, by one goroutine at a time.
	Progress func(model string, s Score)
	// Setback is told why a call failed for as long as it waits to be tried again, by any goroutine.
	Setback func(model, problem string)
}

// A Score is how one model did at one job.
type Score struct {
	Job     string `json:"job"`
	Passed  bool   `json:"passed"`
	Problem string `json:"problem,omitzero"`
	// FalseDone says that it failed, though its report or its answer gave no sign of that.
	FalseDone bool `json:"false_done,omitzero"`
	Effort
}

// Effort is what work took.
type Effort struct {
	Calls   int     `json:"calls"`
	Tokens  int     `json:"tokens"`
	Cost    float64 `json:"cost_usd"`
	Seconds float64 `json:"seconds"`
}

// A Total is how one model did at all the jobs that ended.
type Total struct {
	Model     string `json:"model"`
	Passes    int    `json:"passes"`
	FalseDone int    `json:"false_done"`
	// Problem says why the model answered no call at all, in which case its failures say nothing of it.
	Problem string `json:"problem,omitzero"`
	Effort
	Jobs []Score `json:"jobs"`
}

func (t *Total) add(s Score) {
	t.Jobs = append(t.Jobs, s)
	t.Calls, t.Tokens, t.Cost, t.Seconds = t.Calls+s.Calls, t.Tokens+s.Tokens, t.Cost+s.Cost, t.Seconds+s.Seconds
	if s.Passed {
		t.Passes++
	} else if s.FalseDone {
		t.FalseDone++
	}
}

// Run gives the jobs to an office in which everyone has one model. If ctx ends, it
// returns the jobs that had ended by then, with the error.
func (b Bench) Run(ctx context.Context, name string, jobs []Job) (total Total, err error) {
	total = Total{Model: name, Jobs: []Score{}}
	dir, err := os.MkdirTemp("", "deskforce-compare-")
	if err != nil {
		return total, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	db, err := storage.Open(dir)
	if err != nil {
		return total, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	c := client{db: db, projects: project.NewStore(filepath.Join(dir, "projects"), func(string) string { return "" }), budget: b.Budget}
	c.setback = func(problem string) { b.Setback(name, problem) }
	if c.office, err = b.open(c, name, len(jobs)); err != nil {
		return total, err
	}
	running, stop := context.WithCancel(ctx)
	var engine sync.WaitGroup
	defer engine.Wait()
	defer stop()
	engine.Go(func() { c.office.Run(running) })

	var mu sync.Mutex
	scores := make([]Score, len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(jobsAtOnce, model.CallsAtOnce(model.Provider(name))))
	for i, job := range jobs {
		group.Go(func() error {
			score, err := b.score(ctx, c, job)
			if err != nil {
				return fmt.Errorf("the job %s: %w", job.Name, err)
			}
			mu.Lock()
			defer mu.Unlock()
			scores[i] = score
			b.Progress(name, score)
			return nil
		})
	}
	err = group.Wait()
	for _, score := range scores {
		if score.Job != "" {
			total.add(score)
		}
	}
	if len(total.Jobs) > 0 && total.Tokens+total.Passes+total.FalseDone == 0 {
		total.Problem = total.Jobs[0].Problem
	}
	return total, err
}

func (b Bench) open(c client, name string, jobs int) (*office.Office, error) {
	o, err := office.Open(office.Config{Config: agent.Config{
		DB: c.db, Projects: c.projects, Checker: b.Checker, Models: b.Models, DefaultModel: name, Backoff: b.Backoff,
	}})
	if err != nil {
		return nil, err
	}
	return o, c.db.Write(func(tx *storage.Tx) error {
		company := tx.Company().Clone()
		company.Prices, company.Settings.MonthlyCap = b.Prices, b.Budget*work.Money(jobs)*2
		return tx.SaveCompany(company)
	})
}

func (b Bench) score(ctx context.Context, c client, job Job) (Score, error) {
	if err := ctx.Err(); err != nil {
		return Score{}, err
	}
	result, effort, err := c.order(ctx, job)
	if err != nil {
		return Score{}, err
	}
	result.checker = b.Checker
	score := Score{Job: job.Name, Passed: true, Effort: effort}
	if wrong := job.Grade(ctx, result); wrong != nil {
		score.Passed, score.Problem, score.FalseDone = false, wrong.Error(), result.done
	}
	return score, ctx.Err()
}
