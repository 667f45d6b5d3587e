// Package inspect applies the checks of package check to a request's files, and
// words what they find for a model.
package inspect

import (
	"context"
	"errors"
	"slices"
	"sync"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/work"
	"deskforce/storage"
)

// An Inspector checks requests' files. It is safe for concurrent use.
type Inspector struct {
	DB       *storage.DB
	Projects *project.Store
	Checker  *check.Checker

	previews previews
}

// Checks runs the syntax checks and the tests of a request's files.
func (in *Inspector) Checks(ctx context.Context, r *work.Request, files *project.Draft) ([]work.CheckResult, error) {
	before, err := in.Projects.Draft(r.Project, r.Base, nil)
	if err != nil {
		return nil, err
	}
	results := in.Checker.Run(ctx, check.Subject{Project: cacheName(r), Files: files, Before: before, ClientsOwn: r.ClientsOwn})
	return results, ctx.Err()
}

// Unrun returns a result for each test suite of files, for a pass that changed them while checks were off.
func (in *Inspector) Unrun(files *project.Draft) (results []work.CheckResult, err error) {
	suites, err := in.Checker.Suites(files)
	for _, name := range suites {
		results = append(results, work.CheckResult{Name: name, Verdict: work.NotRun, Reason: "checks are off; an admin can type /deskforce checks on"})
	}
	return results, err
}

// Findings returns what the fit check finds in files that is new with this
// request, and how many older findings there are besides.
func (in *Inspector) Findings(r *work.Request, files *project.Draft) (fresh []work.Finding, older int, err error) {
	var planned []string
	for _, t := range r.Tasks {
		if t.Kind != work.ChangesRound || t.Pass == r.Pass.Number {
			planned = append(planned, t.Names()...)
		}
	}
	all, err := in.Checker.Fit(files, planned...)
	all = slices.DeleteFunc(slices.Clone(all), func(f work.Finding) bool { return r.ClientsOwn(f.File) })
	if err != nil || len(all) == 0 || r.Base == "" {
		return all, 0, err
	}
	base, err := in.Projects.Draft(r.Project, r.Base, nil)
	if err != nil {
		return nil, 0, err
	}
	before, err := in.Checker.Fit(base, planned...)
	fresh = check.Fresh(before, all)
	return fresh, len(all) - len(fresh), err
}

// previews remembers the last few, since a report usually shows the very commit
// that its review looked at.
type previews struct {
	mu     sync.Mutex
	recent [4]struct {
		commit string
		check.Preview
	}
	next int
}

// Preview photographs the front page of a commit. It returns nothing unless
// checks are on, since it runs the project's code, and there is a page.
func (in *Inspector) Preview(ctx context.Context, commit string, files *project.Draft) (check.Preview, error) {
	if !in.DB.Company().Settings.Checks || commit == "" {
		return check.Preview{}, nil
	}
	if preview, ok := in.previews.take(commit); ok {
		return preview, nil
	}
	preview, err := in.Checker.Preview(ctx, files)
	if errors.Is(err, check.ErrNoPage) {
		return check.Preview{}, nil
	}
	return preview, err
}

// KeepPreview holds a commit's preview for the next call of [Inspector.Preview].
func (in *Inspector) KeepPreview(commit string, preview check.Preview) {
	in.previews.keep(commit, preview)
}

func (p *previews) keep(commit string, preview check.Preview) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent[p.next].commit, p.recent[p.next].Preview = commit, preview
	p.next = (p.next + 1) % len(p.recent)
}

func (p *previews) take(commit string) (check.Preview, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, kept := range p.recent {
		if kept.commit == commit {
			p.recent[i].commit, p.recent[i].Preview = "", check.Preview{}
			return kept.Preview, true
		}
	}
	return check.Preview{}, false
}
