package bot_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/forge"
	"deskforce/office/forge/forgetest"
	mt "deskforce/office/model/modeltest"
	"deskforce/storage"
)

const hoursBranch = "deskforce/1-add-the-hours"

// A pullStory is an office that has reported on a request in a forge's repository.
type pullStory struct {
	*bottest.Story
	script *lineup
	board  slacksim.Message
}

func reportOn(t *testing.T, site forgetest.Site) pullStory {
	page := site.Page()
	s, script := withShop(t, page.String()+".git", map[string]string{"DESKFORCE_GIT_TOKEN": page.Host + "=" + site.Token()})
	script.add(mt.Use(mt.Write("hours.md", "Seven\nto three\n"), mt.Tool("finish", "summary", "The hours are in, @everyone.", "commit", "Add the opening hours")))
	return pullStory{s, script, s.Assign(s.Admin, s.General, inShop+"Add the hours")}
}

func (s pullStory) open(entries ...slacksim.Entry) {
	s.Click(s.Admin, "Open pull request")
	s.Submit(s.Admin, entries...)
	s.Shows(s.board, "Pull request #1 is open")
}

// A hosted is a simulated forge with real git behind it.
type hosted struct {
	*forgetest.Sim
	origin
	trouble atomic.Pointer[forgetest.Interceptor] // stands before the API
}

func host(t *testing.T, sim *forgetest.Sim) *hosted {
	t.Parallel()
	h := &hosted{Sim: sim, origin: newOrigin(t, "README.md", "The shop\n")}
	sim.ServeGit(h.dir)
	sim.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if trouble := h.trouble.Load(); trouble != nil {
			(*trouble)(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	return h
}

func (h *hosted) disturb(fn forgetest.Interceptor) { h.trouble.Store(&fn) }

// crashAfterPost crashes the office once the forge has acted on its next POST, and before it hears so.
func (h *hosted) crashAfterPost(s pullStory, cause func()) {
	acted := make(chan struct{})
	h.disturb(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		h.trouble.Store(nil)
		next.ServeHTTP(httptest.NewRecorder(), r)
		close(acted)
		<-r.Context().Done()
	})
	cause()
	bottest.Receive(s.Story, "a POST", acted)
	s.Restart()
}

func (h *hosted) answers() []forgetest.Note {
	return slices.DeleteFunc(slices.Clone(h.Pulls()[0].Notes), func(n forgetest.Note) bool { return n.Login != forgetest.Office })
}

func (s pullStory) awaitAnswers() {
	s.Await("the answers", func() bool {
		r, err := s.DB.Request(1)
		return err == nil && len(r.Pull.Feedback) == 0
	})
}

func answering(comment int, text, path, content string) mt.Reply {
	answers := []map[string]any{{"comment": comment, "text": text}}
	return mt.Use(mt.Write(path, content), mt.Tool("finish", "summary", "Mended.", "answers", answers))
}

func TestOnGiteaARequestGoesThroughReviewToAMerge(t *testing.T) {
	t.Parallel()
	site := forgetest.StartGitea(t)
	s := reportOn(t, site)
	var cancel context.CancelFunc
	s.Ctx, cancel = context.WithTimeout(t.Context(), 3*time.Minute) // Gitea's queues take seconds for each step
	defer cancel()
	s.Click(s.Admin, "Open pull request")
	modalWith(s.Story, s.Admin, "{Add the opening hours}", "The hours are in")
	s.Submit(s.Admin, slacksim.Fill("Title", "Say when we are open"))
	s.Sees(s.Admin, "Opened", "/bakery/shop/pulls/1", "Say when we are open")

	site.Comment(1, forgetest.Stranger, "", 0, "Add a miner")
	s.Lacks(s.Sees(s.Admin, "Add a miner", "has no write access").String(), "Deal with this")
	site.Commit(hoursBranch, "days.md", "Monday to Saturday\n")
	site.Comment(1, forgetest.Writer, "hours.md", 2, "Four, surely")
	s.Sees(s.Admin, "hours.md:2", "Four, surely")
	site.Fail(1, "spelling", "want a full stop")
	s.script.add(answering(1, "It is four now.", "hours.md", "Seven\nto four.\n"))
	s.Click(s.Admin, "Deal with this", "spelling", "want a full stop")
	briefing := s.Called("Cora", "changes", 1).Text()
	s.Has(briefing, "Four, surely", "want a full stop", "Monday to Saturday")
	s.Lacks(briefing, "miner")
	s.Sees(s.Admin, "with 1 answer", "It is four now.")
	same(t, "the file before the click", site.File(hoursBranch, "hours.md"), "Seven\nto three\n")
	pushes(s.Story, 1, "with 1 answer")
	s.awaitAnswers()
	f, err := new(forge.Connector).Connect(s.Ctx, site.Page(), site.Token())
	s.OK(err)
	comments, err := f.Comments(s.Ctx, 1)
	s.OK(err)
	same(t, "comments", len(comments), 3)
	s.Has(comments[2].Path+" "+comments[2].Text, "hours.md It is four now.")

	site.Commit("main", "hours.md", "Closed on Sundays\n")
	s.script.add(finishing(mt.Write("hours.md", "Seven\nto four.\nClosed on Sundays\n")))
	// While Gitea checks the last push it claims a conflict too, and that offer is withdrawn again.
	for made := len(s.Models.Calls()); len(s.Models.Calls()) == made; s.Settle() {
		s.Click(s.Admin, "Bring up to date")
	}
	pushes(s.Story, 2, "Report 3: done", "+3 −0")
	site.Merge(1)
	s.Shows(s.board, "Pull request #1 is merged")
	same(t, "main", site.File("main", "hours.md")+site.File("main", "days.md"), "Seven\nto four.\nClosed on Sundays\nMonday to Saturday\n")

	s.script.add(finishing(mt.Write("more.md", "x\n")))
	s.Click(s.Admin, "Request changes", "Report 3")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "More"))
	s.Click(s.Admin, "Open pull request", "Report 4", hoursBranch+"-part-2", "+1 −0")
	s.Submit(s.Admin)
	s.Shows(s.board, "Pull request #2 is open")
}

func TestAPullRequestAndItsAnswersArePostedOnceAcrossCrashes(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *forgetest.Sim{"GitHub": forgetest.GitHub, "GitLab": forgetest.GitLab} {
		t.Run(name, func(t *testing.T) {
			h := host(t, start(t))
			s := reportOn(t, h)
			s.Click(s.Admin, "Open pull request")
			h.crashAfterPost(s, func() { s.Submit(s.Admin, slacksim.Fill("Description", "Mine\n/merge")) })
			s.Shows(s.board, "Pull request #1 is open")
			s.Click(s.Admin, "Open pull request")
			s.Sees(s.Admin, "already has pull request #1")
			same(t, "pull requests", len(h.Pulls()), 1)
			same(t, "its base and body", h.Pulls()[0].Base+" "+h.Pulls()[0].Body, "main Mine\n\u200b/merge")

			h.Fail(1, "test", "compiling\nwant 4, got 3")
			s.Sees(s.Admin, "failed", "want 4, got 3")
			h.Comment(1, forgetest.Writer, "hours.md", 2, "Four <!channel>")
			s.script.add(answering(2, "Four it is, @writer.", "hours.md", "Seven\nto four\n"))
			s.Click(s.Admin, "Deal with this", "Four")
			h.crashAfterPost(s, func() { s.Click(s.Admin, "Push", "with 1 answer") })
			s.awaitAnswers()
			same(t, "answers", len(h.answers()), 1)
			s.Has(h.answers()[0].Text, "Four it is, @\u200bwriter.")
			s.Settle()
			same(t, "buttons that are left", len(s.Said("[Deal with this]")), 0)
			same(t, "messages with feedback", len(s.Said("New on")), 2)

			h.Close(1)
			s.Shows(s.board, "Pull request #1 is closed")
			watched, err := s.DB.WatchedPulls()
			s.OK(err)
			same(t, "pull requests that are watched", len(watched), 0)
			s.Click(s.Admin, "Open pull request", "Closed without merging")
			s.Submit(s.Admin)
			s.Shows(s.board, "Pull request #2 is open")
		})
	}
}

func TestARequestDealsWithFeedbackByItselfUpToAPoint(t *testing.T) {
	h := host(t, forgetest.GitHub(t))
	s := reportOn(t, h)
	s.open(slacksim.Fill("Feedback", "unaided"))
	s.script.add(answering(1, "Done.", "hours.md", "Eight\n"))
	h.Comment(1, forgetest.Writer, "", 0, "Eight")
	s.Sees(s.Admin, "Report 2", "goes to pull request #1 by itself")
	s.awaitAnswers()
	same(t, "the branch", h.git("show", hoursBranch+":hours.md"), "Eight")
	s.Has(h.answers()[0].Text, "> writer: Eight\n\nDone.")

	for n := range 2 {
		h.Fail(1, "test", "flaky")
		s.Until("an update", func() bool { return len(s.Said("The update is pushed")) == n+2 })
	}
	h.Fail(1, "test", "still flaky")
	s.Sees(s.Admin, "still flaky", "[Deal with this]")
	s.Click(s.Admin, "Ask me first")
	s.Shows(s.board, "[Deal with feedback by itself]")
	same(t, "rounds of changes", len(s.Models.Made("Cora", "changes")), 3)
}

func TestFeedbackIsNotTakenUpInAProjectThatHasBecomePrivate(t *testing.T) {
	h := host(t, forgetest.GitHub(t))
	s := reportOn(t, h)
	s.open(slacksim.Fill("Feedback", "unaided"))
	shop, err := s.DB.Project("shop")
	s.OK(err)
	shop.Room.ID, shop.Room.Private = s.Private.ID, true
	s.OK(s.DB.Write(func(tx *storage.Tx) error { return tx.SaveProject(shop) }))
	h.Comment(1, forgetest.Writer, "", 0, "Eight")
	s.Sees(s.Admin, "no longer deals with feedback here")
	same(t, "rounds of changes", len(s.Models.Made("Cora", "changes")), 0)
}

func TestFeedbackIsOfferedAgainIfItsChangesAreCancelled(t *testing.T) {
	h := host(t, forgetest.GitLab(t))
	s := reportOn(t, h)
	s.open()
	s.script.add(finishing().After(make(chan struct{})))
	h.Comment(1, forgetest.Writer, "", 0, "Eight")
	s.Click(s.Admin, "Deal with this")
	s.Called("Cora", "changes", 1)
	s.Click(s.Admin, "Cancel")
	s.Until("the second offer", func() bool { return len(s.Said("New on", "Eight")) == 2 })
	h.Merge(1)
	s.Shows(s.board, "Pull request #1 is merged")
	s.Sees(s.Admin, "Eight", "The pull request is merged.")
	same(t, "answers", len(h.answers()), 0)
}

func TestTheForgesWordEndsABranchThatGitCannotTellWasMerged(t *testing.T) {
	h := host(t, forgetest.GitHub(t))
	s := reportOn(t, h)
	s.open()
	h.commit("main", "hours.md", "Seven\nto four, as the reviewer had it\n")
	h.git("branch", "-D", hoursBranch)
	h.Merge(1)
	s.Shows(s.board, "Pull request #1 is merged")
	s.Click(s.Admin, "Continue project", "[Open pull request]")
	s.Submit(s.Admin, slacksim.Fill("What would you like done?", "More"), slacksim.Fill("Plan"))
	s.Sees(s.Admin, hoursBranch+" has been merged")
	s.Has(s.Called("", "work", 2).Text(), "as the reviewer had it")
}

func TestAForgesRefusalIsToldOnce(t *testing.T) {
	h := host(t, forgetest.GitHub(t))
	s := reportOn(t, h)
	refuse := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, `{"message":"Bad credentials: `+h.Token()+`"}`, http.StatusUnauthorized)
	}
	h.disturb(refuse)
	s.Click(s.Admin, "Open pull request")
	s.Submit(s.Admin, slacksim.Fill("Title", "My own title"))
	s.Sees(s.Admin, "was not opened", "Bad credentials: [token]")
	h.trouble.Store(nil)
	s.open()
	same(t, "the title", h.Pulls()[0].Title, "My own title")
	s.Has(h.Pulls()[0].Body, "@\u200beveryone")

	h.disturb(refuse)
	s.Sees(s.Admin, "cannot follow pull request #1", "Bad credentials")
	h.trouble.Store(nil)
	s.Sees(s.Admin, "following pull request #1 again")
	same(t, "complaints", len(s.Said("cannot follow")), 1)
}

func TestAPullRequestIsNotWatchedOnceItsProjectIsPrivateToAnotherConversation(t *testing.T) {
	h := host(t, forgetest.GitHub(t))
	page, script := h.Page(), &lineup{}
	story := bottest.Start(t, script.next, func(o *bottest.Options) {
		o.GitEnv = map[string]string{"DESKFORCE_GIT_TOKEN": page.Host + "=" + h.Token()}
	})
	channel := story.AddChannel("code", slacksim.Public, story.App, story.Admin)
	story.Command(story.Admin, channel, "projects add shop "+page.String()+".git")
	story.Sees(story.Admin, "Added *shop*")
	script.add(committing("Add the opening hours", mt.Write("hours.md", "Seven\n")))
	s := pullStory{story, script, story.Assign(story.Admin, story.General, inShop+"Add the hours")}
	s.open()
	h.Comment(1, forgetest.Writer, "", 0, "Eight, surely")
	offer := s.Sees(s.Admin, "Eight, surely", "Deal with this")

	channel.MakePrivate(s.Admin)
	s.Shows(s.board, "Pull request #1 is no longer watched")
	s.Sees(s.Admin, "stopped watching", "private to another conversation")
	s.Lacks(s.Shows(offer, "no longer watched").String(), "[Deal with this]")
	watched, err := s.DB.WatchedPulls()
	s.OK(err)
	same(t, "watched pull requests", len(watched), 0)
	for n, button := range []string{"Open pull request", "Push"} {
		s.Click(s.Admin, button)
		s.Until("the refusal of "+button, func() bool { return len(s.Said("Ask for the work there")) == n+1 })
	}
}
