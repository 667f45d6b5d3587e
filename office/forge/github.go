package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v93/github"
)

type gitHub struct {
	*github.Client
	owner, name string
}

func githubAt(base, owner, name string) api {
	return api{base + "/repos/" + url.PathEscape(owner) + "/" + url.PathEscape(name), func(client *http.Client, token string) (Forge, error) {
		c, err := github.NewClient(github.WithHTTPClient(client), github.WithAuthToken(token), github.WithURLs(new(base+"/"), nil), github.WithDisableRateLimitCheck())
		return gitHub{c, owner, name}, err
	}}
}

func githubPage() github.ListOptions { return github.ListOptions{PerPage: 100} }

func fromGitHub(p *github.PullRequest) *PullRequest {
	return &PullRequest{
		Number: p.GetNumber(), URL: p.GetHTMLURL(), Head: p.GetHead().GetSHA(),
		State: stateOf(p.MergedAt != nil, p.GetState() == "closed"), Conflicts: p.Mergeable != nil && !*p.Mergeable,
	}
}

func (g gitHub) Find(ctx context.Context, branch string) (*PullRequest, error) {
	found, _, err := g.PullRequests.List(ctx, g.owner, g.name, &github.PullRequestListOptions{State: "all", Head: g.owner + ":" + branch})
	if err != nil {
		return nil, err
	}
	for _, p := range found { // the newest first; GitHub ignores a head whose owner was renamed
		if p.GetHead().GetRef() == branch {
			return fromGitHub(p), nil
		}
	}
	return nil, nil
}

func (g gitHub) Open(ctx context.Context, p Proposal) (*PullRequest, error) {
	opened, _, err := g.PullRequests.Create(ctx, g.owner, g.name, github.CreatePullRequest{Title: &p.Title, Body: &p.Body, Head: p.Branch, Base: p.Base})
	if err != nil {
		return nil, err
	}
	return fromGitHub(opened), nil
}

func (g gitHub) Get(ctx context.Context, number int) (*PullRequest, error) {
	p, _, err := g.PullRequests.Get(ctx, g.owner, g.name, number)
	if err != nil {
		return nil, err
	}
	return fromGitHub(p), nil
}

func (g gitHub) Comments(ctx context.Context, number int) ([]Comment, error) {
	general, err := collect(g.Issues.ListCommentsIter(ctx, g.owner, g.name, number, &github.IssueListCommentsOptions{ListOptions: githubPage()}))
	if err != nil {
		return nil, err
	}
	inline, err := collect(g.PullRequests.ListCommentsIter(ctx, g.owner, g.name, number, &github.PullRequestListCommentsOptions{ListOptions: githubPage()}))
	if err != nil {
		return nil, err
	}
	reviews, err := collect(g.PullRequests.ListReviewsIter(ctx, g.owner, g.name, number, new(githubPage())))
	if err != nil {
		return nil, err
	}
	author := func(u *github.User) Author { return Author{u.GetID(), u.GetLogin()} }
	var all []Comment
	for _, c := range general {
		all = append(all, Comment{Key: fmt.Sprint("comment-", c.GetID()), Author: author(c.User), Text: c.GetBody()})
	}
	pending := map[int64]bool{} // the token's owner sees their own
	for _, r := range reviews {
		pending[r.GetID()] = r.GetState() == "PENDING"
		if !pending[r.GetID()] && r.GetBody() != "" {
			all = append(all, Comment{Key: fmt.Sprint("review-", r.GetID()), Author: author(r.User), Text: r.GetBody(), Approves: r.GetState() == "APPROVED"})
		}
	}
	for _, c := range inline {
		if !pending[c.GetPullRequestReviewID()] {
			all = append(all, Comment{
				Key: fmt.Sprint("line-", c.GetID()), Author: author(c.User), Text: c.GetBody(),
				Path: c.GetPath(), Line: cmp.Or(c.GetLine(), c.GetOriginalLine()), Thread: fmt.Sprint(cmp.Or(c.GetInReplyTo(), c.GetID())),
			})
		}
	}
	return all, nil
}

func (g gitHub) CanWrite(ctx context.Context, author Author) (bool, error) {
	level, _, err := g.Repositories.GetPermissionLevel(ctx, g.owner, g.name, url.PathEscape(author.Login))
	if hasStatus(err, http.StatusNotFound) { // an app, or a deleted account
		return false, nil
	}
	return level.GetPermission() == "write" || level.GetPermission() == "admin", err
}

func (g gitHub) Failures(ctx context.Context, p *PullRequest) ([]Failure, error) {
	failures, err := g.failedChecks(ctx, p.Head)
	if hasStatus(err, http.StatusForbidden) { // a fine-grained token cannot read checks
		failures, err = g.failedJobs(ctx, p.Head)
	}
	if err != nil {
		return nil, err
	}
	combined, _, err := g.Repositories.GetCombinedStatus(ctx, g.owner, g.name, p.Head, new(githubPage()))
	if err != nil {
		return nil, err
	}
	for _, s := range combined.Statuses {
		if s.GetState() == "failure" || s.GetState() == "error" {
			failures = append(failures, Failure{Key: fmt.Sprint("status-", s.GetID()), Name: s.GetContext(), URL: s.GetTargetURL(), Summary: s.GetDescription()})
		}
	}
	return failures, nil
}

func failedOnGitHub(conclusion string) bool {
	return conclusion == "failure" || conclusion == "timed_out"
}

func (g gitHub) failedChecks(ctx context.Context, head string) (failures []Failure, err error) {
	checks, err := collect(g.Checks.ListCheckRunsForRefIter(ctx, g.owner, g.name, head, &github.ListCheckRunsOptions{ListOptions: githubPage()}))
	for _, c := range checks {
		if !failedOnGitHub(c.GetConclusion()) {
			continue
		}
		summary := strings.TrimSpace(c.GetOutput().GetTitle() + "\n" + c.GetOutput().GetSummary())
		failure := Failure{Key: fmt.Sprint("job-", c.GetID()), Name: c.GetName(), URL: c.GetHTMLURL(), Summary: summary}
		if c.GetApp().GetSlug() == "github-actions" { // whose check and job have one id
			failure.Job = c.GetID()
		}
		failures = append(failures, failure)
	}
	return failures, err
}

func (g gitHub) failedJobs(ctx context.Context, head string) (failures []Failure, err error) {
	runs, err := collect(g.Actions.ListRepositoryWorkflowRunsIter(ctx, g.owner, g.name, &github.ListWorkflowRunsOptions{HeadSHA: head, ListOptions: githubPage()}))
	for _, run := range runs {
		if !failedOnGitHub(run.GetConclusion()) {
			continue
		}
		jobs, err := collect(g.Actions.ListWorkflowJobsIter(ctx, g.owner, g.name, run.GetID(), &github.ListWorkflowJobsOptions{ListOptions: githubPage()}))
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			if failedOnGitHub(job.GetConclusion()) {
				failures = append(failures, Failure{Key: fmt.Sprint("job-", job.GetID()), Name: job.GetName(), URL: job.GetHTMLURL(), Job: job.GetID()})
			}
		}
	}
	return failures, err
}

// Log follows GitHub's signed link to its storage, with no token.
func (g gitHub) Log(ctx context.Context, job int64) (string, error) {
	link, _, err := g.Actions.GetWorkflowJobLogs(ctx, g.owner, g.name, job, 0)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Timeout: requestTime}).Do(request)
	if err != nil {
		return "", fmt.Errorf("%s did not send the log", link.Host) // the error itself holds the link's signature
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", &Error{Host: link.Host, Status: response.StatusCode}
	}
	log, err := readAnswer(response)
	return logEnd(log), err
}

func (g gitHub) Answer(ctx context.Context, number int, thread, text string) error {
	if thread == "" {
		_, _, err := g.Issues.CreateComment(ctx, g.owner, g.name, number, github.IssueCommentRequest{Body: text})
		return err
	}
	// The SDK's own reply leaves out fields that GitHub's description requires of its endpoint.
	path := fmt.Sprintf("repos/%s/%s/pulls/%d/comments/%s/replies", g.owner, g.name, number, thread)
	request, err := g.NewRequest(ctx, http.MethodPost, path, github.IssueCommentRequest{Body: text})
	if err == nil {
		_, err = g.Do(request, nil)
	}
	return err
}
