package forge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

type gitLab struct {
	*gitlab.Client
	project string // its path, with its groups
}

func gitlabAt(site string, path []string) api {
	project := strings.Join(path, "/")
	return api{site + "/api/v4/projects/" + url.PathEscape(project), func(client *http.Client, token string) (Forge, error) {
		// The SDK's retries would repeat a POST.
		c, err := gitlab.NewClient(token, gitlab.WithBaseURL(site), gitlab.WithHTTPClient(client), gitlab.WithoutRetries())
		return gitLab{c, project}, err
	}}
}

func fromGitLab(m *gitlab.BasicMergeRequest) *PullRequest {
	return &PullRequest{Number: int(m.IID), URL: m.WebURL, Head: m.SHA, State: stateOf(m.State == "merged", m.State == "closed"), Conflicts: m.HasConflicts}
}

func (g gitLab) Find(ctx context.Context, branch string) (*PullRequest, error) {
	found, _, err := g.MergeRequests.ListProjectMergeRequests(g.project, &gitlab.ListProjectMergeRequestsOptions{SourceBranch: &branch}, gitlab.WithContext(ctx))
	for _, m := range found { // the newest first
		if m.SourceProjectID == m.TargetProjectID { // and not a fork's branch of the same name
			return fromGitLab(m), nil
		}
	}
	return nil, err
}

func (g gitLab) Open(ctx context.Context, p Proposal) (*PullRequest, error) {
	options := &gitlab.CreateMergeRequestOptions{Title: &p.Title, Description: &p.Body, SourceBranch: &p.Branch, TargetBranch: &p.Base}
	m, _, err := g.MergeRequests.CreateMergeRequest(g.project, options, gitlab.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	return fromGitLab(&m.BasicMergeRequest), nil
}

func (g gitLab) Get(ctx context.Context, number int) (*PullRequest, error) {
	m, _, err := g.MergeRequests.GetMergeRequest(g.project, int64(number), nil, gitlab.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	p := fromGitLab(&m.BasicMergeRequest)
	if m.HeadPipeline != nil && m.HeadPipeline.Status == "failed" {
		p.pipeline = m.HeadPipeline.ID
	}
	return p, nil
}

// Comments leaves out internal notes, since an answer to one would be public.
func (g gitLab) Comments(ctx context.Context, number int) (all []Comment, err error) {
	options := &gitlab.ListMergeRequestDiscussionsOptions{ListOptions: gitlab.ListOptions{PerPage: 100}}
	discussions, err := collect(gitlab.Scan2(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Discussion, *gitlab.Response, error) {
		return g.Discussions.ListMergeRequestDiscussions(g.project, int64(number), options, gitlab.WithContext(ctx), page)
	}))
	for _, d := range discussions {
		for _, n := range d.Notes {
			if n.System || n.Internal {
				continue
			}
			c := Comment{Key: fmt.Sprint("note-", n.ID), Author: Author{n.Author.ID, n.Author.Username}, Text: n.Body}
			if !d.IndividualNote {
				c.Thread = d.ID
			}
			if at := n.Position; at != nil {
				c.Path, c.Line = cmp.Or(at.NewPath, at.OldPath), int(cmp.Or(at.NewLine, at.OldLine))
			}
			all = append(all, c)
		}
	}
	return all, err
}

func (g gitLab) CanWrite(ctx context.Context, author Author) (bool, error) {
	member, _, err := g.ProjectMembers.GetInheritedProjectMember(g.project, author.ID, gitlab.WithContext(ctx))
	if hasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return err == nil && member.AccessLevel >= gitlab.DeveloperPermissions, err
}

func (g gitLab) Failures(ctx context.Context, p *PullRequest) (failures []Failure, err error) {
	if p.pipeline == 0 {
		return nil, nil
	}
	options := &gitlab.ListJobsOptions{Scope: &[]gitlab.BuildStateValue{gitlab.Failed}, ListOptions: gitlab.ListOptions{PerPage: 100}}
	jobs, _, err := g.Jobs.ListPipelineJobs(g.project, p.pipeline, options, gitlab.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	for _, job := range jobs {
		if !job.AllowFailure {
			failures = append(failures, Failure{Key: fmt.Sprint("job-", job.ID), Name: job.Name, URL: job.WebURL, Job: job.ID})
		}
	}
	if len(failures) == 0 {
		summary := "None of its own jobs failed: the cause is its configuration, an outside status or a pipeline that it started."
		failures = []Failure{{Key: fmt.Sprint("pipeline-", p.pipeline), Name: "The pipeline", URL: p.URL + "/pipelines", Summary: summary}}
	}
	return failures, nil
}

func (g gitLab) Log(ctx context.Context, job int64) (string, error) {
	trace, _, err := g.Jobs.GetTraceFile(g.project, job, gitlab.WithContext(ctx))
	if err != nil {
		return "", err
	}
	log, err := io.ReadAll(trace)
	return logEnd(log), err
}

func (g gitLab) Answer(ctx context.Context, number int, thread, text string) (err error) {
	if thread == "" {
		_, _, err = g.Notes.CreateMergeRequestNote(g.project, int64(number), &gitlab.CreateMergeRequestNoteOptions{Body: &text}, gitlab.WithContext(ctx))
		return err
	}
	options := &gitlab.AddMergeRequestDiscussionNoteOptions{Body: &text}
	_, _, err = g.Discussions.AddMergeRequestDiscussionNote(g.project, int64(number), thread, options, gitlab.WithContext(ctx))
	return err
}
