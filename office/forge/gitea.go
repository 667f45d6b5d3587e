package forge

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"code.gitea.io/sdk/gitea"
)

// giTea is Gitea or Forgejo.
type giTea struct {
	client      *gitea.Client
	owner, name string
}

func giteaAt(site, owner, name string) api {
	return api{site + "/api/v1/repos/" + url.PathEscape(owner) + "/" + url.PathEscape(name), func(client *http.Client, token string) (Forge, error) {
		c, err := gitea.NewClient(site, gitea.SetHTTPClient(client), gitea.SetToken(token), gitea.SetGiteaVersion("")) // Forgejo numbers its versions apart
		return giTea{c, owner, name}, err
	}}
}

// with returns the client for one call. The SDK keeps its context in the client.
func (g giTea) with(ctx context.Context) *gitea.Client {
	g.client.SetContext(ctx)
	return g.client
}

// giteaPages reads a list page by page. A server sets its own size of page, so
// only an empty one is the end.
func giteaPages[T any](list func(gitea.ListOptions) ([]T, *gitea.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page := 1; ; page++ {
			items, _, err := list(gitea.ListOptions{Page: page, PageSize: 50})
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			if len(items) == 0 || slices.ContainsFunc(items, func(item T) bool { return !yield(item, nil) }) {
				return
			}
		}
	}
}

func fromGitea(p *gitea.PullRequest) *PullRequest {
	state := stateOf(p.HasMerged, p.State == gitea.StateClosed)
	return &PullRequest{Number: int(p.Index), URL: p.HTMLURL, Head: p.Head.Sha, State: state, Conflicts: state == Open && !p.Mergeable && !p.Draft}
}

// Find reads the newest pull requests. Gitea's look-up by branch gives the oldest.
func (g giTea) Find(ctx context.Context, branch string) (*PullRequest, error) {
	const mostRead = 200
	read := 0
	for p, err := range giteaPages(func(page gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return g.with(ctx).ListRepoPullRequests(g.owner, g.name, gitea.ListPullRequestsOptions{ListOptions: page, State: gitea.StateAll})
	}) {
		read++
		switch {
		case err != nil || read > mostRead:
			return nil, err
		case p.Head.Name == branch && p.Head.RepoID == p.Base.RepoID:
			return fromGitea(p), nil
		}
	}
	return nil, nil
}

func (g giTea) Open(ctx context.Context, p Proposal) (*PullRequest, error) {
	opened, _, err := g.with(ctx).CreatePullRequest(g.owner, g.name, gitea.CreatePullRequestOption{Title: p.Title, Body: p.Body, Head: p.Branch, Base: p.Base})
	if err != nil {
		return nil, err
	}
	return fromGitea(opened), nil
}

func (g giTea) Get(ctx context.Context, number int) (*PullRequest, error) {
	p, _, err := g.with(ctx).GetPullRequest(g.owner, g.name, int64(number))
	if err != nil {
		return nil, err
	}
	return fromGitea(p), nil
}

func giteaAuthor(u *gitea.User) Author {
	if u == nil {
		return Author{}
	}
	return Author{u.ID, u.UserName}
}

func (g giTea) Comments(ctx context.Context, number int) ([]Comment, error) {
	general, _, err := g.with(ctx).ListIssueComments(g.owner, g.name, int64(number), gitea.ListIssueCommentOptions{ListOptions: gitea.ListOptions{Page: -1}})
	if err != nil {
		return nil, err
	}
	reviews, err := collect(giteaPages(func(page gitea.ListOptions) ([]*gitea.PullReview, *gitea.Response, error) {
		return g.with(ctx).ListPullReviews(g.owner, g.name, int64(number), gitea.ListPullReviewsOptions{ListOptions: page})
	}))
	if err != nil {
		return nil, err
	}
	var all []Comment
	for _, c := range general {
		all = append(all, Comment{Key: fmt.Sprint("comment-", c.ID), Author: giteaAuthor(c.Poster), Text: c.Body})
	}
	for _, r := range reviews {
		if r.State == gitea.ReviewStatePending {
			continue
		}
		if r.Body != "" {
			all = append(all, Comment{Key: fmt.Sprint("review-", r.ID), Author: giteaAuthor(r.Reviewer), Text: r.Body, Approves: r.State == gitea.ReviewStateApproved})
		}
		if r.CodeCommentsCount == 0 {
			continue
		}
		inline, _, err := g.with(ctx).ListPullReviewComments(g.owner, g.name, int64(number), r.ID)
		if err != nil {
			return nil, err
		}
		for _, c := range inline {
			all = append(all, Comment{
				Key: fmt.Sprint("line-", c.ID), Author: giteaAuthor(c.Reviewer), Text: c.Body, Path: c.Path, Line: int(cmp.Or(c.LineNum, c.OldLineNum)),
				Thread: fmt.Sprintf("%d:%s", int64(c.LineNum)-int64(c.OldLineNum), c.Path), // a removed line counts backwards
			})
		}
	}
	return all, nil
}

func (g giTea) CanWrite(ctx context.Context, author Author) (bool, error) {
	if author.ID <= 0 { // Actions, or a deleted account
		return false, nil
	}
	level, _, err := g.with(ctx).CollaboratorPermission(g.owner, g.name, author.Login)
	switch {
	case hasStatus(err, http.StatusForbidden): // only the repository's admins may ask
		return g.writesAsAssignee(ctx, author)
	case hasStatus(err, http.StatusNotFound):
		return false, nil
	}
	return err == nil && writes(level.Permission), err
}

func writes(mode gitea.AccessMode) bool {
	return mode == gitea.AccessModeWrite || mode == gitea.AccessModeAdmin || mode == gitea.AccessModeOwner
}

// writesAsAssignee goes by who can be assigned. That includes teams that only
// read, so where there is one, the author must be seen in a team that writes.
func (g giTea) writesAsAssignee(ctx context.Context, author Author) (bool, error) {
	assignees, _, err := g.with(ctx).GetAssignees(g.owner, g.name)
	if !slices.ContainsFunc(assignees, func(u *gitea.User) bool { return u.ID == author.ID }) {
		return false, err
	}
	teams, _, err := g.with(ctx).GetRepoTeams(g.owner, g.name)
	if hasStatus(err, http.StatusMethodNotAllowed) { // a person's repository has none
		return true, nil
	} else if err != nil {
		return false, err
	}
	writing := slices.DeleteFunc(slices.Clone(teams), func(t *gitea.Team) bool {
		return !writes(t.Permission) && !writes(gitea.AccessMode(t.UnitsMap["repo.code"]))
	})
	if len(writing) == len(teams) {
		return true, nil
	}
	for _, team := range writing {
		_, _, err := g.with(ctx).GetTeamMember(team.ID, author.Login)
		if !Lasting(err) {
			return err == nil, err
		}
	}
	return false, nil
}

func (g giTea) Failures(ctx context.Context, p *PullRequest) (failures []Failure, err error) {
	combined, _, err := g.with(ctx).GetCombinedStatus(g.owner, g.name, p.Head)
	if err != nil {
		return nil, err
	}
	for _, s := range combined.Statuses {
		if s.State == gitea.StatusFailure || s.State == gitea.StatusError {
			failures = append(failures, Failure{Key: fmt.Sprintf("status-%s-%d", p.Head, s.ID), Name: s.Context, URL: s.TargetURL, Summary: s.Description})
		}
	}
	if !slices.ContainsFunc(failures, func(f Failure) bool { return strings.Contains(f.URL, "/actions/runs/") }) {
		return failures, nil
	}
	jobs, _, err := g.with(ctx).ListRepoActionJobs(g.owner, g.name, gitea.ListRepoActionJobsOptions{Status: "failure"})
	if Lasting(err) { // older servers have no such list
		return failures, nil
	} else if err != nil {
		return nil, err
	}
	for _, job := range jobs.Jobs {
		i := slices.IndexFunc(failures, func(f Failure) bool { return f.URL != "" && strings.HasSuffix(job.HTMLURL, f.URL) })
		if i >= 0 {
			failures[i].Job, failures[i].URL = job.ID, job.HTMLURL
		}
	}
	return failures, nil
}

func (g giTea) Log(ctx context.Context, job int64) (string, error) {
	log, _, err := g.with(ctx).GetRepoActionJobLogs(g.owner, g.name, job)
	return logEnd(log), err
}

// Answer joins a line's conversation with a review of that line.
func (g giTea) Answer(ctx context.Context, number int, thread, text string) error {
	if thread == "" {
		_, _, err := g.with(ctx).CreateIssueComment(g.owner, g.name, int64(number), gitea.CreateIssueCommentOption{Body: text})
		return err
	}
	digits, path, _ := strings.Cut(thread, ":")
	line, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return err
	}
	comment := gitea.CreatePullReviewComment{Path: path, Body: text, NewLineNum: max(line, 0), OldLineNum: max(-line, 0)}
	review := gitea.CreatePullReviewOptions{State: gitea.ReviewStateComment, Comments: []gitea.CreatePullReviewComment{comment}}
	_, _, err = g.with(ctx).CreatePullReview(g.owner, g.name, int64(number), review)
	return err
}
