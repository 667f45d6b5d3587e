package agent

import (
	"context"
	"errors"
	"slices"
	"sync"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/work"
)

// Findings returns what the fit check finds in files that is new with this
// request, and how many older findings there are besides.
func (a *Agent) Findings(r *work.Request, files *project.Draft) (fresh []work.Finding, older int, err error) {
	var planned []string
	for _, t := range r.Tasks {
		planned = append(planned, t.Names()...)
	}
	all, err := a.Checker.Fit(files, planned...)
	all = slices.DeleteFunc(slices.Clone(all), func(f work.Finding) bool { return r.ClientsOwn(f.File) })
	if err != nil || len(all) == 0 || r.Base == "" {
		return all, 0, err
	}
	base, err := a.Projects.Draft(r.Project, r.Base, nil)
	if err != nil {
		return nil, 0, err
	}
	before, err := a.Checker.Fit(base, planned...)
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
func (a *Agent) Preview(ctx context.Context, commit string, files *project.Draft) (check.Preview, error) {
	if !a.DB.Company().Settings.Checks || commit == "" {
		return check.Preview{}, nil
	}
	if preview, ok := a.previews.take(commit); ok {
		return preview, nil
	}
	preview, err := a.Checker.Preview(ctx, files)
	if errors.Is(err, check.ErrNoPage) {
		return check.Preview{}, nil
	}
	return preview, err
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
