package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/storage"
)

const trustModel = "anthropic/claude-sonnet-5-5"

// versifying has everyone add a file, named after the request, to a project named after them.
func versifying(c mt.Call) mt.Reply {
	return mt.Use(mt.Tool("name_project", "name", c.Employee), mt.Write(fmt.Sprintf("verse-%d.md", c.Request), "Crust and crumb\n"), mt.Finish("Done."))
}

// refusedToStart runs the program, and wants it to fail with these words.
func (s *site) refusedToStart(words ...string) {
	s.t.Helper()
	before := len(s.output.String())
	err := s.spawn().wait()
	for _, want := range words {
		if said := s.output.String()[before:]; err == nil || !strings.Contains(said, want) {
			s.t.Errorf("want a failure that says %q, got %v: %s", want, err, said)
		}
	}
}

func testSecondProcess(t *testing.T, binary string) {
	s := newSite(t, binary, trustModel, versifying)
	s.start()
	s.refusedToStart("already running", "DESKFORCE_DATA")
	if n := len(s.Calls("apps.connections.open")); n != 1 {
		t.Errorf("%d sockets were asked for: the second process could have taken the first one's events", n)
	}
	s.command(s.General, "assign --no-plan A verse")
	s.sees("[Request changes]")
}

func testNewerDatabase(t *testing.T, binary string) {
	s := newSite(t, binary, trustModel, versifying)
	s.ok(s.start().end(syscall.SIGTERM))
	alter := func(statement string) {
		db := s.database("")
		defer db.Close()
		_, err := db.Exec(statement)
		s.ok(err)
	}
	content := func() []byte {
		data, err := os.ReadFile(filepath.Join(s.data, storage.FileName))
		s.ok(err)
		return data
	}
	alter("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)")
	before := content()
	s.refusedToStart("newer version", "upgrade Deskforce")
	if !bytes.Equal(content(), before) {
		t.Error("the database was changed")
	}
	alter("DELETE FROM goose_db_version WHERE version_id = 9999")
	s.start()
}

func testFullDisk(t *testing.T, binary string) {
	needsRealGit(t)
	s := newSite(t, binary, trustModel, nil)
	c := s.start()
	s.rideOutFullDisk(func() { limitFileSize(t, c.Pid, true) }, func() { limitFileSize(t, c.Pid, false) })
	s.ok(c.end(syscall.SIGTERM))
}

// rideOutFullDisk fills the disk while one request has a call in flight and
// another waits for an answer.
func (s *site) rideOutFullDisk(fill, mend func()) {
	gate := make(chan struct{})
	s.models.SetScript(func(c mt.Call) mt.Reply {
		if c.Employee == "Iris" && c.Turn == 0 {
			return mt.Use(mt.Tool("ask_client", "question", "Which tone?"))
		}
		return versifying(c).After(gate)
	})
	s.command(s.General, "assign --to Iris --no-plan A verse")
	question := s.sees("Which tone?", "Reply in this thread")
	s.rest()
	s.command(s.General, "assign --to Cora --no-plan Another verse")
	s.awaitCalls(2)

	fill()
	close(gate)
	s.command(s.General, "assign A third")
	s.sees("cannot write to its database, so that was not taken", "check the disk")
	answer := s.Admin.Reply(question, "Warm")
	s.sees("Your message is taken once it has a reaction")
	s.eventually("the log to say that the reply is held", func() bool { return strings.Contains(s.output.String(), "cannot store a result") })

	mend()
	s.sees("verse-1.md", "[Request changes]")
	s.sees("verse-2.md", "[Request changes]")
	s.rest()
	if calls, boards := len(s.models.Calls()), len(s.General.Messages()); calls != 3 || boards != 2 || len(answer.Now().Reactions) != 1 {
		s.t.Errorf("%d calls, %d boards and the reactions %v; want 3, 2 and one", calls, boards, answer.Now().Reactions)
	}
	s.checkRepository("iris")
	s.checkRepository("cora")
}

func testBrokenProject(t *testing.T, binary string) {
	needsRealGit(t)
	s := newSite(t, binary, trustModel, versifying)
	s.start()
	s.command(s.General, "assign --to Cora --no-plan A verse")
	s.sees("verse-1.md", "[Request changes]")
	s.rest()
	for i, fault := range []struct{ lost, fix string }{{"", "Put it back"}, {".git/objects", "restore the folder from a backup"}} {
		broken, other := 2*i+2, 2*i+3
		lost, aside := filepath.Join(s.data, "projects", "cora", fault.lost), filepath.Join(t.TempDir(), "aside")
		s.ok(os.Rename(lost, aside))
		s.command(s.General, "assign --to Cora --no-plan --project cora One more verse")
		s.sees("could not finish", "projects/cora", fault.fix, "[Retry]")
		s.command(s.General, "assign --to Kit --no-plan Something else")
		s.sees(fmt.Sprintf("verse-%d.md", other), "[Request changes]")

		s.ok(os.Rename(aside, lost))
		s.ok(s.Admin.Click(s.ctx, "Retry", "could not finish", fault.fix))
		s.sees("verse-1.md", fmt.Sprintf("verse-%d.md", broken), "[Request changes]")
		s.sees("cora.zip")
		s.eventually("the files", func() bool { return len(s.Uploads()) == other })
	}
	s.checkRepository("cora")
}

// quotingProvider fails each call in another way, quoting the key that it came with.
func quotingProvider(t *testing.T) *httptest.Server {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		complaint := fmt.Sprintf(`{"error":{"message":"no good: %s"}}`, r.Header.Get("Authorization"))
		switch n := calls.Add(1); n {
		case 1:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", complaint)
		default:
			http.Error(w, complaint, []int{400, 401, 404}[n%3])
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func testSecrets(t *testing.T, binary string) {
	const gitToken = "ghp_never-shown-either"
	s := newSite(t, binary, trustModel, func(c mt.Call) mt.Reply {
		if c.Turn == 0 {
			return mt.Use(mt.Tool("read_channel", "channel", "general"), mt.Tool("read_file", "path", "../../.env"))
		}
		return versifying(c)
	})
	s.env = append(s.env, "CUSTOM_BASE_URL="+quotingProvider(t).URL, "DESKFORCE_GIT_TOKEN="+gitToken)
	quoting := slacksim.ErrorCode("no good: " + slacksim.BotToken + " " + slacksim.AppToken)
	s.FailNext("auth.test", quoting)
	s.refusedToStart("SLACK_BOT_TOKEN")
	s.FailNext("apps.connections.open", quoting)
	s.refusedToStart("SLACK_APP_TOKEN")

	c := s.start()
	s.command(s.General, "hire Zed --role QA --model custom/quoting")
	s.sees("Zed", "has joined")
	s.command(s.General, "assign --to Zed --no-plan Fail")
	for _, cause := range []string{"does not know the model", "refused the call", "did not accept the key"} {
		if s.sees("could not finish", cause); cause != "did not accept the key" {
			s.ok(s.Admin.Click(s.ctx, "Retry", "could not finish", cause))
		}
	}
	for _, method := range []string{"files.getUploadURLExternal", "conversations.history", "reactions.add"} {
		s.Intercept(method, func(slacksim.Call) slacksim.Outcome { return quoting })
	}
	s.FailNext("chat.update", quoting)
	s.command(s.General, "assign --to Cora --no-plan A verse about #general")
	s.sees("could not be attached")
	s.command(s.General, "floor")
	s.sees("would not take floorplan.png")
	s.rest()
	_ = c.end(syscall.SIGKILL) // which leaves the write-ahead log to be searched too

	places := map[string]string{"the output": s.output.String(), "messages": slacksim.Transcript(s.Messages())}
	for _, call := range s.Calls() {
		places["calls to Slack"] += fmt.Sprint(call.Args)
	}
	for _, call := range s.models.Calls() {
		places["prompts"] += string(call.Body)
	}
	s.ok(filepath.WalkDir(s.data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		places[path] = string(content)
		return err
	}))
	for place, text := range places {
		for _, secret := range []string{slacksim.BotToken, slacksim.AppToken, mt.Key, gitToken} {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("a secret is in %s: %q", place, text[max(at-100, 0):at+len(secret)])
			}
		}
	}
	for _, private := range []string{s.data, filepath.Join(s.data, storage.FileName)} {
		if info, err := os.Stat(private); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private to its user (%v)", private, err)
		}
	}
}
