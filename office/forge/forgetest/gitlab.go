package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

// GitLab starts a simulated GitLab, with its project in a subgroup.
func GitLab(t testing.TB) *Sim {
	return newSim(t, "/bakery/web/shop", func(s *Sim) map[string]route {
		const project = " /api/v4/projects/bakery%2Fweb%2Fshop"
		const pull = project + "/merge_requests/{pull}"
		g := gitLab{s}
		return map[string]route{
			"GET" + project:                               fixed(gitlab.Project{Name: "shop"}),
			"GET" + project + "/merge_requests":           g.list,
			"POST" + project + "/merge_requests":          g.create,
			"GET" + pull:                                  s.onPull(g.get),
			"GET" + pull + "/discussions":                 s.onPull(g.discussions),
			"POST" + pull + "/notes":                      s.onPull(g.answer),
			"POST" + pull + "/discussions/{thread}/notes": s.onPull(g.answer),
			"GET" + project + "/members/all/{user}":       g.member,
			"GET" + project + "/pipelines/{pull}/jobs":    s.onPull(g.jobs),
			"GET" + project + "/jobs/{job}/trace":         s.log,
		}
	})
}

type gitLab struct{ *Sim }

var quickMerge = regexp.MustCompile(`(?m)^/merge\s*$`)

func (g gitLab) listed(p *Pull) gitlab.BasicMergeRequest {
	m := gitlab.BasicMergeRequest{
		IID: int64(p.Number), State: "opened", SHA: p.head(), HasConflicts: p.Conflicts,
		WebURL: fmt.Sprint(g.server.URL, g.path, "/-/merge_requests/", p.Number),
	}
	if p.Merged {
		m.State = "merged"
	} else if p.Closed {
		m.State = "closed"
	}
	return m
}

func (g gitLab) list(w http.ResponseWriter, r *http.Request) (int, any) {
	var found []gitlab.BasicMergeRequest
	for _, p := range slices.Backward(g.pulls) {
		if r.FormValue("source_branch") == p.Branch {
			found = append(found, g.listed(p))
		}
	}
	return http.StatusOK, page(w, r, found)
}

func (g gitLab) create(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body gitlab.CreateMergeRequestOptions
	g.decode(r, &body)
	p := g.open(Pull{Title: *body.Title, Body: *body.Description, Branch: *body.SourceBranch, Base: *body.TargetBranch})
	if p == nil {
		return http.StatusConflict, message{"Another open merge request already exists for this source branch"}
	}
	return http.StatusCreated, g.listed(p)
}

func (g gitLab) get(_ http.ResponseWriter, _ *http.Request, p *Pull) (int, any) {
	m := gitlab.MergeRequest{BasicMergeRequest: g.listed(p), HeadPipeline: &gitlab.Pipeline{ID: int64(p.Number), Status: "success"}}
	if len(p.jobs) > 0 {
		m.HeadPipeline.Status = "failed"
	}
	return http.StatusOK, m
}

func (g gitLab) discussions(w http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	all := []*gitlab.Discussion{{ID: "0", IndividualNote: true, Notes: []*gitlab.Note{{System: true, Body: "added 1 commit"}}}}
	for _, n := range p.Notes {
		note := &gitlab.Note{ID: n.ID, Body: n.Text, Author: gitlab.NoteAuthor{ID: accountID(n.Login), Username: n.Login}}
		if n.Path != "" {
			note.Position = &gitlab.NotePosition{NewPath: n.Path, NewLine: int64(n.Line)}
		}
		id := fmt.Sprint(cmp.Or(n.ReplyTo, n.ID))
		if i := slices.IndexFunc(all, func(d *gitlab.Discussion) bool { return d.ID == id }); i >= 0 {
			all[i].Notes = append(all[i].Notes, note)
		} else {
			all = append(all, &gitlab.Discussion{ID: id, IndividualNote: n.Path == "", Notes: []*gitlab.Note{note}})
		}
	}
	return http.StatusOK, page(w, r, all)
}

// answer obeys the quick action /merge, as GitLab does.
func (g gitLab) answer(_ http.ResponseWriter, r *http.Request, p *Pull) (int, any) {
	var body struct{ Body string }
	g.decode(r, &body)
	if quickMerge.MatchString(body.Body) {
		p.Merged, p.Closed = true, true
	}
	note := Note{Login: Office, Text: body.Body}
	note.ReplyTo, _ = strconv.ParseInt(r.PathValue("thread"), 10, 64) // 0 outside a discussion
	if i := slices.IndexFunc(p.Notes, func(n Note) bool { return n.ID == note.ReplyTo }); i >= 0 {
		note.Path, note.Line = p.Notes[i].Path, p.Notes[i].Line
	}
	return http.StatusCreated, gitlab.Note{ID: g.note(p, note).ID}
}

func (g gitLab) member(_ http.ResponseWriter, r *http.Request) (int, any) {
	if r.PathValue("user") == fmt.Sprint(accountID(Stranger)) {
		return notFound()
	}
	return http.StatusOK, gitlab.ProjectMember{AccessLevel: gitlab.DeveloperPermissions}
}

func (g gitLab) jobs(_ http.ResponseWriter, _ *http.Request, p *Pull) (int, any) {
	all := []gitlab.Job{{ID: 1e6, Name: "optional", AllowFailure: true}}
	for _, j := range p.jobs {
		all = append(all, gitlab.Job{ID: j.id, Name: j.name})
	}
	return http.StatusOK, all
}
