package compare

import (
	"context"
	"errors"
	"time"

	"deskforce/office"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// A client gives an office jobs, and does the least that lets the work go on.
type client struct {
	office   *office.Office
	db       *storage.DB
	projects *project.Store
	budget   work.Money
	setback  func(problem string)
}

var (
	person = office.Actor{Person: work.Person{ID: "UCLIENT", Name: "the client", Admin: true}}
	room   = work.Room{ID: "CCOMPARE"}
)

// order sees a job through to its end.
func (c client) order(ctx context.Context, job Job) (Result, Effort, error) {
	order := office.Order{Message: office.Message{Text: job.Request, Files: job.attached()}, Room: room, Budget: c.budget}
	if files := job.folder("project"); len(files) > 0 {
		order.Project = job.Name
		if err := c.found(job.Name, files); err != nil {
			return Result{}, Effort{}, err
		}
	}
	began := time.Now()
	r, err := c.office.Assign(person, order)
	if err != nil {
		return Result{}, Effort{}, err
	}
	if err := c.db.Write(func(tx *storage.Tx) error { return c.office.Opened(tx, r.ID) }); err != nil {
		return Result{}, Effort{}, err
	}
	r, failure, err := c.follow(ctx, r.ID)
	if err != nil {
		return Result{}, Effort{}, err
	}
	calls, err := c.db.SettledCalls(r.ID)
	if err != nil {
		return Result{}, Effort{}, err
	}
	effort := Effort{Calls: len(calls), Tokens: r.Usage.Total(), Cost: float64(r.Spent) / float64(work.Dollar), Seconds: time.Since(began).Round(time.Millisecond).Seconds()}
	result, err := c.collect(r)
	result.failure = failure
	return result, effort, err
}

// found makes a project that already has files.
func (c client) found(name string, files []work.Change) error {
	if err := c.projects.Create(name); err != nil {
		return err
	}
	draft, err := c.projects.Draft(name, "", files)
	if err != nil {
		return err
	}
	if _, err := c.projects.Commit(draft, project.Deed{By: project.Author{Name: "Client", Email: "client@deskforce.invalid"}, Message: "Begin", Key: "begin"}); err != nil {
		return err
	}
	return c.db.Write(func(tx *storage.Tx) error {
		return tx.SaveProject(&work.Project{Name: name, Room: room, Made: true, Created: time.Now()})
	})
}

// follow returns a request once it is over, with what stopped it if anything did.
func (c client) follow(ctx context.Context, id work.RequestID) (r *work.Request, failure string, err error) {
	changed, stop := c.db.Signal(nil)
	defer stop()
	for {
		r, err = c.db.Request(id)
		if err != nil || !r.Active() && r.Reserved() == 0 {
			return r, failure, err
		}
		for _, round := range r.Rounds {
			if round.State == work.Running && round.Setbacks > 0 {
				c.setback(round.Problem)
			}
		}
		if waits := r.Waits(); len(waits) > 0 {
			stopped, err := c.decide(r, waits[0])
			if err != nil && !errors.As(err, new(*work.Refusal)) { // a refusal means that the work has moved on
				return nil, "", err
			}
			if failure == "" {
				failure = stopped
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, "", ctx.Err()
		}
	}
}

// decide deals with one thing that a request waits for. If that ends the work, it says why.
func (c client) decide(r *work.Request, wait work.Wait) (stopped string, err error) {
	switch wait.Kind {
	case work.WaitPlan:
		return "", c.office.Approve(person, r.ID, wait.Number)
	case work.WaitHeld:
		return "", c.office.DecideHeld(person, r.ID, work.TaskID(wait.Number), true)
	case work.WaitQuestion:
		return "", c.office.Answer(person, r.ID, wait.Number, office.Message{Text: "I have nothing to add. Use your judgement, and say what you assumed."})
	case work.WaitFailed:
		return wait.Text, c.office.Cancel(person, r.ID)
	}
	return "it ran out of its budget of " + r.Budget.String(), c.office.Cancel(person, r.ID)
}

// collect gathers what the client is left with.
func (c client) collect(r *work.Request) (result Result, err error) {
	report := &work.Report{}
	switch r.Stage {
	case work.Answered:
		report.Summary, result.done = r.Rounds[len(r.Rounds)-1].Summary, true
	case work.Reported:
		if report, err = c.db.Report(r.ID, r.Reports); err != nil {
			return result, err
		}
		result.done = report.Sound() && !report.Empty
	}
	result.said, result.checklist = report.Summary+"\n"+report.Content, report.Checklist
	if result.files, err = c.projects.Draft(report.Project, report.Commit, nil); err != nil {
		return result, err
	}
	for _, sent := range report.Chosen {
		result.sent = append(result.sent, sent.Paths...)
	}
	if len(report.Chosen) == 0 {
		result.sent = report.Changed
	}
	return result, nil
}
