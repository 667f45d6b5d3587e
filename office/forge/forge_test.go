package forge_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"deskforce/office/forge"
	"deskforce/office/forge/forgetest"
)

const branch = "deskforce/1-hours"

var proposal = forge.Proposal{Branch: branch, Base: "main", Title: "Add the hours", Body: "Seven to three."}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, site forgetest.Site) forge.Forge {
	return must(new(forge.Connector).Connect(t.Context(), site.Page(), site.Token()))
}

func onEach(t *testing.T, test func(*testing.T, forgetest.Site)) {
	t.Run("GitHub", func(t *testing.T) { test(t, forgetest.GitHub(t)) })
	t.Run("GitLab", func(t *testing.T) { test(t, forgetest.GitLab(t)) })
	t.Run("Gitea", func(t *testing.T) {
		site := forgetest.StartGitea(t)
		site.Commit(branch, "hours.md", "Seven\nto three\n")
		test(t, site)
	})
}

func TestAPullRequestFromOpeningToMerging(t *testing.T) {
	onEach(t, func(t *testing.T, site forgetest.Site) {
		if _, err := new(forge.Connector).Connect(t.Context(), site.Page(), "wrong"); !forge.Lasting(err) {
			t.Errorf("a wrong token gave %v", err)
		}
		f := connect(t, site)
		number := opensAndIsFoundAgain(t, site, f)
		commentsAreReadAndAnswered(t, site, f, number)
		failuresComeWithTheirLog(t, site, f, number)
		site.Merge(number)
		if p := must(f.Get(t.Context(), number)); p.State != forge.Merged || p.Conflicts {
			t.Errorf("after merging: %+v", p)
		}
	})
}

func opensAndIsFoundAgain(t *testing.T, site forgetest.Site, f forge.Forge) int {
	ctx := t.Context()
	if p := must(f.Find(ctx, branch)); p != nil {
		t.Fatalf("found %+v before any was opened", p)
	}
	first := must(f.Open(ctx, proposal))
	if _, err := f.Open(ctx, proposal); !forge.Lasting(err) {
		t.Errorf("opening a second gave %v", err)
	}
	site.Close(first.Number)
	if p := must(f.Find(ctx, branch)); p.State != forge.Closed {
		t.Errorf("after closing: %+v", p)
	}
	second := must(f.Open(ctx, proposal))
	if p := must(f.Find(ctx, branch)); p.URL != second.URL || p.URL == first.URL {
		t.Errorf("found %+v, want the newest: %+v", p, second)
	}
	return second.Number
}

func commentsAreReadAndAnswered(t *testing.T, site forgetest.Site, f forge.Forge, number int) {
	ctx := t.Context()
	for _, text := range []string{"one", "two", "three"} {
		site.Comment(number, forgetest.Stranger, "", 0, text)
	}
	site.Comment(number, forgetest.Writer, "hours.md", 2, "Four, surely")
	comments := must(f.Comments(ctx, number))
	if len(comments) != 4 {
		t.Fatalf("comments: %+v", comments)
	}
	remark := comments[3]
	if remark.Path != "hours.md" || remark.Line != 2 {
		t.Errorf("the comment on a line: %+v", remark)
	}
	if !must(f.CanWrite(ctx, remark.Author)) {
		t.Error("the writer cannot write")
	}
	if must(f.CanWrite(ctx, comments[0].Author)) {
		t.Error("the stranger can write")
	}
	for key, thread := range map[string]string{"line": remark.Thread, "all": ""} {
		if err := f.Answer(ctx, number, thread, forge.Keyed(forge.Inert("Done.\n/merge"), key)); err != nil {
			t.Fatal(err)
		}
		answered := func(c forge.Comment) bool { return c.AnswerKey() == key && c.Thread == thread }
		if all := must(f.Comments(ctx, number)); !slices.ContainsFunc(all, answered) {
			t.Errorf("no answer in the thread %q: %+v", thread, all)
		}
	}
	if p := must(f.Get(ctx, number)); p.State != forge.Open {
		t.Errorf("an answer was taken for a command: %+v", p)
	}
}

func failuresComeWithTheirLog(t *testing.T, site forgetest.Site, f forge.Forge, number int) {
	ctx := t.Context()
	if failures := must(f.Failures(ctx, must(f.Get(ctx, number)))); len(failures) != 0 {
		t.Errorf("before any failed: %+v", failures)
	}
	site.Fail(number, "test", "want 4, got 3")
	failures := must(f.Failures(ctx, must(f.Get(ctx, number))))
	if len(failures) != 1 {
		t.Fatalf("failures: %+v", failures)
	}
	said := failures[0].Summary
	if failures[0].Job != 0 {
		said = must(f.Log(ctx, failures[0].Job))
	}
	if said != "want 4, got 3" {
		t.Errorf("%+v said %q", failures[0], said)
	}
}

func TestAFineGrainedTokenStillSeesFailedJobs(t *testing.T) {
	site := forgetest.GitHub(t)
	site.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/check-runs") {
			http.Error(w, `{"message":"Resource not accessible by personal access token"}`, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
	f := connect(t, site)
	failuresComeWithTheirLog(t, site, f, must(f.Open(t.Context(), proposal)).Number)
}

func TestALogEndsAtItsError(t *testing.T) {
	site := forgetest.GitHub(t)
	f := connect(t, site)
	p := must(f.Open(t.Context(), proposal))
	const stamp = "2027-01-02T09:00:00.1234567Z "
	site.Fail(p.Number, "test", strings.Repeat(stamp+"compiling\r\n", 9000)+stamp+"\x1b[31mFAIL\x1b[0m\n"+stamp+"##[error]exit code 1\n"+stamp+"Cleaning up\n")
	log := must(f.Log(t.Context(), must(f.Failures(t.Context(), p))[0].Job))
	if !strings.HasSuffix(log, "compiling\nFAIL\n##[error]exit code 1") || !strings.HasPrefix(log, "compiling\n") || len(log) > 3000 {
		t.Errorf("the log's end is %q", log)
	}
}

func TestWhatHasNotChangedIsNotSentAgain(t *testing.T) {
	site := forgetest.GitHub(t)
	f := connect(t, site)
	number := must(f.Open(t.Context(), proposal)).Number
	for range 3 {
		site.Comment(number, forgetest.Writer, "", 0, "More")
	}
	must(f.Comments(t.Context(), number))
	sent := site.Answers()[http.StatusOK]
	if again := must(f.Comments(t.Context(), number)); len(again) != 3 {
		t.Errorf("from what was kept: %+v", again)
	}
	if answers := site.Answers(); answers[http.StatusOK] != sent {
		t.Errorf("answers by status: %v, want no more than %d whole ones", answers, sent)
	}
}

func TestAHostIsLeftAloneForAsLongAsItAsks(t *testing.T) {
	for name, site := range map[string]*forgetest.Sim{"GitHub": forgetest.GitHub(t), "GitLab": forgetest.GitLab(t)} {
		f := connect(t, site)
		site.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			site.Intercept(nil)
			w.Header().Set("Retry-After", "600")
			http.Error(w, `{"message":"slow down"}`, http.StatusForbidden)
		})
		for try := range 2 {
			_, err := f.Find(t.Context(), branch)
			refusal, refused := errors.AsType[*forge.Error](err)
			if !refused || forge.Lasting(err) || time.Until(refusal.Until) < 9*time.Minute {
				t.Errorf("%s, try %d: %v", name, try, err)
			}
		}
	}
}

func TestATokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the other host got %s", r.URL) }))
	defer other.Close()
	site := forgetest.GitHub(t)
	f := connect(t, site)
	site.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, other.URL, http.StatusFound)
	})
	if _, err := f.Get(t.Context(), 1); !forge.Lasting(err) {
		t.Errorf("got %v", err)
	}
}

func TestAHostThatIsNoForgeIsNamedAsThat(t *testing.T) {
	site := forgetest.GitHub(t)
	site.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write([]byte("<html>Sign in")) })
	if _, err := new(forge.Connector).Connect(t.Context(), site.Page(), site.Token()); !errors.Is(err, forge.ErrUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestTextStaysTextOnAForge(t *testing.T) {
	for text, want := range map[string]string{
		"/merge\n /close now\n/approve":  "\u200b/merge\n \u200b/close now\n\u200b/approve",
		"/usr/bin/env and a@example.org": "/usr/bin/env and a@example.org",
		"@all, see `@Test` (@bot merge)": "@\u200ball, see `@Test` (@\u200bbot merge)",
	} {
		if got := forge.Inert(text); got != want {
			t.Errorf("Inert(%q) = %q, want %q", text, got, want)
		}
	}
	quoted := forge.Comment{Text: "> " + strings.ReplaceAll(forge.Keyed("Done.", "a"), "\n", "\n> ")}
	if key := quoted.AnswerKey(); key != "" {
		t.Errorf("a quotation of an answer has the key %q", key)
	}
}
