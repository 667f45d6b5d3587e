package pulls

import (
	"context"
	"slices"
	"strings"
	"time"

	"deskforce/office/forge"
	"deskforce/office/work"
)

const (
	newsAtOnce     = 20    // comments, and failures, in one message; the rest come with the next look
	longestComment = 6_000 // characters
)

// follow takes one look at an open pull request. A part that fails does not hold up the others.
func (w *watch) follow(ctx context.Context, r *work.Request) error {
	p := r.Pull
	now, err := w.forge.Get(ctx, p.Number)
	switch {
	case err != nil:
		return err
	case now.State == forge.Merged:
		tip, err := w.Mounter.Projects.PushedTip(r.Project, p.Branch)
		if err != nil { // the merge is news all the same
			w.Log.Warn("a merged branch could not be read", "request", r.ID, "error", err)
		}
		return w.end(work.PullMerged, tip, "")
	case now.State == forge.Closed:
		return w.end(work.PullClosed, "", "")
	}
	var pushErr error
	if p.PushDue {
		pushErr = w.pushUnaided(ctx, r)
		if pushErr == nil {
			return nil // what was just read is of the commit before
		}
	}
	comments, err := w.forge.Comments(ctx, p.Number)
	if err != nil {
		return err
	}
	answerErr := w.answer(ctx, p, comments)
	said, saidErr := w.newComments(ctx, p, comments)
	failed, failedErr := w.newFailures(ctx, p, now)
	if err := w.receive(p, now, append(said, failed...)); err != nil {
		return err
	}
	return firstOf(pushErr, answerErr, saidErr, failedErr, w.dealUnaided())
}

// receive stores the news, if there is any. What a forge says of conflicts counts
// once it has said so twice, since it works that out afresh after each push.
func (w *watch) receive(p *work.PullRequest, now *forge.PullRequest, news []work.Feedback) error {
	steady := now.Head == w.last.Head && now.Conflicts == w.last.Conflicts
	w.last = *now
	if !steady {
		w.news = time.Now()
	}
	if steady && now.Conflicts && !p.KnowsConflict() {
		news = append(news, work.Feedback{Kind: work.BaseConflict, From: p.Base})
	}
	merges := steady && !now.Conflicts
	if len(news) == 0 && !slices.ContainsFunc(p.Feedback, func(f *work.Feedback) bool { return f.Outdated(now.Head, merges) }) {
		return nil
	}
	return w.update(func(r *work.Request) {
		r.DropOutdated(now.Head, merges)
		r.Receive(news)
	})
}

func (w *watch) newComments(ctx context.Context, p *work.PullRequest, comments []forge.Comment) (news []work.Feedback, err error) {
	writers := map[forge.Author]bool{}
	for _, c := range comments {
		text := strings.TrimSpace(strings.ReplaceAll(c.Text, "\r\n", "\n"))
		if text == "" || c.AnswerKey() != "" || len(news) == newsAtOnce || slices.Contains(p.Seen, c.Key) {
			continue
		}
		if _, known := writers[c.Author]; !known {
			if writers[c.Author], err = w.forge.CanWrite(ctx, c.Author); err != nil {
				return news, err
			}
		}
		if runes := []rune(text); len(runes) > longestComment {
			text = string(runes[:longestComment]) + "… [the rest is on the pull request]"
		}
		f := work.Feedback{Kind: work.ReviewComment, Key: c.Key, From: c.Author.Login, Text: text, Path: c.Path, Line: c.Line, Thread: c.Thread}
		if !writers[c.Author] {
			f.Kind = work.OtherComment
		} else if c.Approves {
			f.Kind = work.Approval
		}
		news = append(news, f)
	}
	return news, nil
}

func (w *watch) newFailures(ctx context.Context, p *work.PullRequest, now *forge.PullRequest) (news []work.Feedback, err error) {
	failures, err := w.forge.Failures(ctx, now)
	for _, failure := range failures {
		if len(news) == newsAtOnce || slices.Contains(p.Seen, failure.Key) {
			continue
		}
		f := work.Feedback{Kind: work.FailedCheck, Key: failure.Key, From: failure.Name, Text: work.Headline(failure.Summary, 2_000), URL: failure.URL, Head: now.Head}
		if failure.Job != 0 {
			switch log, err := w.forge.Log(ctx, failure.Job); {
			case err == nil:
				f.Text = log
			case forge.Lasting(err):
				f.Text = strings.TrimSpace(f.Text + "\nIts log could not be read: " + err.Error())
			default:
				return news, err
			}
		}
		news = append(news, f)
	}
	return news, err
}
