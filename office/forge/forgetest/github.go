package forgetest

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"
)

// GitHub starts a simulated GitHub Enterprise. Its answers hold only the fields that Deskforce reads.
func GitHub(t testing.TB) *Sim {
	return newSim(t, "/bakery/shop", func(s *Sim) map[string]route {
		const repo = " /api/v3/repos/bakery/shop"
		g := gitHub{s}
		return map[string]route{
			"GET" + repo:                                             fixed(github.Repository{Name: new("shop")}),
			"GET" + repo + "/pulls":                                  g.list,
			"POST" + repo + "/pulls":                                 g.create,
			"GET" + repo + "/pulls/{pull}":                           s.onPull(g.get),
			"GET" + repo + "/pulls/{pull}/reviews":                   fixed([]github.PullRequestReview{}),
			"GET" + repo + "/pulls/{pull}/comments":                  s.onPull(g.lineComments),
			"POST" + repo + "/pulls/{pull}/comments/{first}/replies": s.onPull(g.reply),
			"GET" + repo + "/issues/{pull}/comments":                 s.onPull(g.comments),
			"POST" + repo + "/issues/{pull}/comments":                s.onPull(g.comment),
			"GET" + repo + "/collaborators/{user}/permission":        g.permission,
			"GET" + repo + "/commits/{pull}/status":                  fixed(github.CombinedStatus{State: new("pending")}),
			"GET" + repo + "/commits/{pull}/check-runs":              s.onPull(g.checks),
			"GET" + repo + "/actions/runs":                           g.runs,
			"GET" + repo + "/actions/runs/{pull}/jobs":               s.onPull(g.jobs),
			"GET" + repo + "/actions/jobs/{job}/logs":                g.linkToLog,
			"GET /storage/{job}":                                     s.log,
		}
	})
}

func fixed(value any) route {
	return func(http.ResponseWriter, *http.Request) (int, any) { return http.StatusOK, value }
}

type gitHub struct{ *Sim }

func githubUser(login string) *github.User {
	return &github.User{ID: new(accountID(login)), Login: &login}
}

func (g gitHub) listed(p *Pull) *github.PullRequest {
	pull := &github.PullRequest{
		Number: &p.Number, State: new("open"), HTMLURL: new(fmt.Sprint(g.server.URL, g.path, "/pull/", p.Number)),
		Head: &github.PullRequestBranch{Ref: &p.Branch, SHA: new(p.head())},
	}
	if p.Closed {
		pull.State = new("closed")
	}
	if p.Merged {
		pull.MergedAt = &github.Timestamp{Time: time.Unix(1e9, 0).UTC()}
	}
	return pull
}

func (g gitHub) list(w http.ResponseWriter, r *http.Request) (int, any) {
	var found []*github.PullRequest
	for _, p := range slices.Backward(g.pulls) {
		if r.FormValue("head") == "bakery:"+p.Branch && (!p.Closed || r.FormValue("state") == "all") {
			found = append(found, g.listed(p))
		}
	}
	return http.StatusOK, page(w, r, found)
}

func (g gitHub) create(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct{ Title, Body, Head, Base string }
	g.decode(r, &body)
	p := g.open(Pull{Title: body.Title, Body: body.Body, Branch: body.Head, Base: body.Base})
	if p == nil {
		return http.StatusUnprocessableEntity, message{"Validation Failed"}
	}
	return http.StatusCreated, g.listed(p)
}

func (g gitHub) get(_ http.ResponseWriter, _ *http.Request, p *Pull) (int, any) {
	pull := g.listed(p)
	pull.Mergeable = new(!p.Conflicts)
	return http.StatusOK, pull
}

func issueComment(n Note) github.IssueComment {
	return github.IssueComment{ID: &n.ID, User: githubUser(n.Login), Body: &n.Text}
}

func lineComment(n Note) github.PullRequestComment {
	c := github.PullRequestComment{ID: &n.ID, User: githubUser(n.Login), Body: &n.Text, Path: &n.Path, Line: &n.Line}
	if n.ReplyTo != 0 {
		c.InReplyTo = &n.ReplyTo
	}
	return c
}

func (g gitHub) comments(w http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	var all []github.IssueComment
	for _, n := range p.Notes {
		if n.Path == "" {
			all = append(all, issueComment(n))
		}
	}
	return http.StatusOK, page(w, r, all)
}

func (g gitHub) lineComments(w http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	var all []github.PullRequestComment
	for _, n := range p.Notes {
		if n.Path != "" {
			all = append(all, lineComment(n))
		}
	}
	return http.StatusOK, page(w, r, all)
}

func (g gitHub) comment(_ http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	var body struct{ Body string }
	g.decode(r, &body)
	return http.StatusCreated, issueComment(g.note(p, Note{Login: Office, Text: body.Body}))
}

// reply takes only a reply to the first comment of a thread, as GitHub does.
func (g gitHub) reply(_ http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	var body struct{ Body string }
	g.decode(r, &body)
	for _, n := range p.Notes {
		if fmt.Sprint(n.ID) == r.PathValue("first") && n.Path != "" && n.ReplyTo == 0 {
			return http.StatusCreated, lineComment(g.note(p, Note{Login: Office, Text: body.Body, Path: n.Path, Line: n.Line, ReplyTo: n.ID}))
		}
	}
	return http.StatusUnprocessableEntity, message{"Validation Failed"}
}

func (g gitHub) permission(_ http.ResponseWriter, r *http.Request) (int, any) {
	switch r.PathValue("user") {
	case Office, Writer:
		return http.StatusOK, github.RepositoryPermissionLevel{Permission: new("write")}
	case Stranger:
		return http.StatusOK, github.RepositoryPermissionLevel{Permission: new("read")}
	}
	return notFound()
}

func (g gitHub) checks(w http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	app := &github.App{Slug: new("github-actions")}
	all := []*github.CheckRun{{ID: new(int64(1e6)), Name: new("lint"), Conclusion: new("success"), App: app}}
	for _, j := range p.jobs {
		all = append(all, &github.CheckRun{ID: &j.id, Name: &j.name, Conclusion: new("failure"), App: app})
	}
	return http.StatusOK, github.ListCheckRunsResults{Total: new(len(all)), CheckRuns: page(w, r, all)}
}

func (g gitHub) runs(_ http.ResponseWriter, r *http.Request) (int, any) {
	var all []*github.WorkflowRun
	for _, p := range g.pulls {
		if p.head() == r.FormValue("head_sha") && len(p.jobs) > 0 {
			all = append(all, &github.WorkflowRun{ID: new(int64(p.Number)), Conclusion: new("failure")})
		}
	}
	return http.StatusOK, github.WorkflowRuns{TotalCount: new(len(all)), WorkflowRuns: all}
}

func (g gitHub) jobs(w http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	var all []*github.WorkflowJob
	for _, j := range p.jobs {
		all = append(all, &github.WorkflowJob{ID: &j.id, Name: &j.name, Conclusion: new("failure")})
	}
	return http.StatusOK, github.Jobs{TotalCount: new(len(all)), Jobs: page(w, r, all)}
}

func (g gitHub) linkToLog(w http.ResponseWriter, r *http.Request) (int, any) {
	w.Header().Set("Location", g.server.URL+"/storage/"+r.PathValue("job"))
	return http.StatusFound, []byte{}
}
