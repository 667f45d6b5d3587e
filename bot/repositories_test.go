package bot_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
)

// An origin is a repository that people work in with real git.
type origin struct {
	t   *testing.T
	dir string
}

func newOrigin(t *testing.T, pathsAndTexts ...string) origin {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	o := origin{t, t.TempDir()}
	o.git("init", "-b", "main")
	o.commit("main", pathsAndTexts...)
	return o
}

func (o origin) git(args ...string) string {
	o.t.Helper()
	command := exec.Command("git", append([]string{"-C", o.dir, "-c", "user.name=Pat", "-c", "user.email=pat@example.com"}, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := command.CombinedOutput()
	if err != nil {
		o.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit commits files to a branch, and goes back to main.
func (o origin) commit(branch string, pathsAndTexts ...string) {
	o.t.Helper()
	if branch != "main" {
		o.git("checkout", branch)
		defer o.git("checkout", "main")
	}
	for i := 0; i < len(pathsAndTexts); i += 2 {
		if err := os.WriteFile(filepath.Join(o.dir, pathsAndTexts[i]), []byte(pathsAndTexts[i+1]), 0o644); err != nil {
			o.t.Fatal(err)
		}
	}
	o.git("add", ".")
	o.git("commit", "-m", "shop: tend "+pathsAndTexts[0])
}

func (o origin) files(branch string) string {
	return strings.Join(strings.Fields(o.git("ls-tree", "-r", "--name-only", branch)), " ")
}

// A lineup is a script whose replies are given as a test goes along.
type lineup struct {
	mu      sync.Mutex
	replies []mt.Reply
}

func (l *lineup) add(replies ...mt.Reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.replies = append(l.replies, replies...)
}

func (l *lineup) next(mt.Call) mt.Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.replies) == 0 {
		return finishing()
	}
	reply := l.replies[0]
	l.replies = l.replies[1:]
	return reply
}

// withShop starts an office that has added a repository as the project shop.
func withShop(t *testing.T, address string, env map[string]string) (*bottest.Story, *lineup) {
	script := &lineup{}
	s := bottest.Start(t, script.next, func(o *bottest.Options) { o.GitEnv = env })
	s.Has(answerTo(s, s.Admin, "projects add shop "+address), "Added *shop*")
	return s, script
}

const inShop = "--project shop --to Cora --no-plan "

func committing(message string, calls ...model.ToolCall) mt.Reply {
	return mt.Use(append(calls, mt.Tool("finish", "summary", "Done.", "commit", message))...)
}

// pushes presses Push on the report that holds the texts, and waits for the nth push.
func pushes(s *bottest.Story, n int, near ...string) {
	s.Click(s.Admin, "Push", near...)
	s.Until("the push", func() bool { return len(s.Said("Ana pushed")) == n })
}

func TestABranchHoldsTheChangeAndNothingElse(t *testing.T) {
	t.Parallel()
	o := newOrigin(t, "CLAUDE.md", "Indent with tabs.\n")
	if err := os.Symlink("CLAUDE.md", filepath.Join(o.dir, "AGENTS.md")); err != nil {
		t.Fatal(err)
	}
	o.commit("main", "README.md", "The shop\n")
	s, script := withShop(t, o.dir, nil)
	script.add(
		mt.Use(mt.Write("attachments/prod.log", "edited"), mt.Tool("copy_file", "from", "attachments/logo.bin", "to", "art/logo.bin")),
		committing("shop: add the logo"))
	s.Command(s.Admin, s.General, "assign "+inShop)
	s.Submit(s.Admin, slacksim.Fill("What would you like done?", "Put the logo in, Ana says"),
		slacksim.Attach("Files", slacksim.File{Name: "prod.log", Data: []byte("customer=4411\n")}, slacksim.File{Name: "logo.bin", Data: []byte("\x00logo")}))
	pushes(s, 1)
	const branch = "deskforce/1-put-the-logo-in-ana-says"
	same(t, "the change", o.git("diff", "--name-only", "main", branch), "art/logo.bin")
	s.Has(o.git("log", "-1", "--format=%B", branch), "shop: add the logo\n\nDeskforce-Key")
	s.Has(s.Called("Cora", "work", 1).Text(), "customer=4411", "Follow its CLAUDE.md", `"shop: tend README.md"`)
	same(t, "times that the guide is shown", strings.Count(s.Called("Cora", "work", 1).Text(), "Indent with tabs."), 1)
	s.Has(s.Called("Cora", "work", 2).News(), "stay out of the repository")

	s.Click(s.Admin, "Request changes")
	s.Submit(s.Admin, slacksim.Fill("What should change?", "Look at prod.log again"))
	s.Has(s.Called("Cora", "changes", 1).Text(), "customer=4411")
}

func TestRequestsInOneRepositoryRunAtOnce(t *testing.T) {
	t.Parallel()
	o := newOrigin(t, "README.md", "The shop\n")
	s, script := withShop(t, o.dir, nil)
	gate := make(chan struct{})
	script.add(finishing(mt.Write("slow.md", "x\n")).After(gate), finishing(mt.Write("quick.md", "x\n")))
	s.Assign(s.Admin, s.General, inShop+"Slow")
	s.Called("Cora", "work", 1)
	s.Assign(s.Admin, s.General, inShop+"Quick")
	pushes(s, 1, "deskforce/2-quick")
	s.Click(s.Admin, "History", "deskforce/2-quick")
	s.Click(s.Admin, "Undo", "*Quick*", "deskforce/2-quick")
	s.Sees(s.Admin, "Undid")
	close(gate)
	pushes(s, 2, "deskforce/1-slow")
	same(t, "the first branch", o.files("deskforce/1-slow"), "README.md slow.md")
	same(t, "the second branch", o.files("deskforce/2-quick"), "README.md quick.md")
}

func TestContinueProjectBuildsOnTheBranchUntilItIsMerged(t *testing.T) {
	t.Parallel()
	o := newOrigin(t, "README.md", "The shop\n")
	s, script := withShop(t, o.dir, nil)
	const branch = "deskforce/1-first"
	goOn := func(request string) {
		s.Click(s.Admin, "Continue project", "+++ b/one.md")
		s.Submit(s.Admin, slacksim.Fill("What would you like done?", request), slacksim.Fill("Plan"))
	}
	gate := make(chan struct{})
	script.add(finishing(mt.Write("one.md", "1\n")), finishing(mt.Write("two.md", "2\n")).After(gate), finishing(mt.Write("three.md", "3\n")))
	s.Assign(s.Admin, s.General, inShop+"First")
	goOn("Second")
	s.Called("", "work", 2)
	goOn("Third")
	s.Sees(s.Admin, "Queued behind another request on this branch")
	close(gate)
	pushes(s, 1, "+++ b/three.md")
	same(t, "the branch", o.files(branch), "README.md one.md three.md two.md")

	s.Click(s.Admin, "History", "+++ b/three.md")
	s.Click(s.Admin, "Files", "*Third*", branch)
	s.Click(s.Admin, "Download", "has 4 files", "on `"+branch+"`")
	fileIn(s, s.Admin.DM(), "shop-deskforce-1-first.zip")
	s.Click(s.Admin, "main", "is in your DM", "has 4 files") // once the download has redrawn the list
	s.Sees(s.Admin, "has 1 file", "on `main`")

	o.git("merge", "--squash", branch)
	o.git("commit", "-m", "Squashed")
	script.add(finishing(mt.Write("four.md", "4\n")))
	goOn("Fourth")
	s.Sees(s.Admin, branch+" has been merged")
	pushes(s, 2, "deskforce/4-fourth", "+1 −0")
	same(t, "the parent of the new branch", o.git("rev-parse", "deskforce/4-fourth^"), o.git("rev-parse", "main"))
}

func TestAConflictWithAColleagueIsMergedByTheTeam(t *testing.T) {
	t.Parallel()
	o := newOrigin(t, "hours.md", "Seven\n")
	s, script := withShop(t, o.dir, nil)
	const branch = "deskforce/1-hours"
	changes := func(text string) {
		s.Click(s.Admin, "Request changes")
		s.Submit(s.Admin, slacksim.Fill("What should change?", text))
	}
	script.add(finishing(mt.Write("hours.md", "Eight\n")), finishing(mt.Write("hours.md", "Nine\n")), finishing(), finishing(mt.Write("hours.md", "Nine, daily\n")))
	s.Assign(s.Admin, s.General, inShop+"Hours")
	pushes(s, 1)
	changes("Later")
	s.Sees(s.Admin, "Report 2")
	o.commit(branch, "hours.md", "Eight, daily\n")
	s.Click(s.Admin, "Push", "Report 2")
	s.Sees(s.Admin, "Someone else has pushed changes to the same parts of hours.md")

	changes("Merge them")
	s.Has(s.Called("Cora", "changes", 2).Text(), "# A merge to finish", "<<<<<<< this branch\nNine\n=======\nEight, daily\n>>>>>>> incoming")
	s.Has(s.Called("Cora", "changes", 3).News(), "still has conflict marks")
	pushes(s, 2, "Report 3: done")
	same(t, "the file", o.git("show", branch+":hours.md"), "Nine, daily")
}

func TestAFileDraftedUnderAReportCanBeCommittedByItsName(t *testing.T) {
	t.Parallel()
	o := newOrigin(t, "README.md", "The shop\n")
	s, script := withShop(t, o.dir, nil)
	script.add(committing("Add flags", mt.Write("flags.md", "x\n")),
		mt.Use(mt.Write("NEWS.md", "Flags\n")), mt.Say("How is NEWS.md?"),
		mt.Use(mt.Tool("request_changes", "brief", "Add the news")),
		committing("Add news", mt.Tool("copy_file", "from", "attachments/NEWS.md", "to", "NEWS.md")))
	board := s.Assign(s.Admin, s.General, inShop+"Flags")
	reported(s)
	s.Admin.Reply(board, "Draft the news")
	s.Sees(s.Admin, "How is")
	s.Admin.Reply(board, "Put it in")
	s.Click(s.Admin, "Apply as changes")
	pushes(s, 1, "Report 2")
	same(t, "the branch", o.files("deskforce/1-flags"), "NEWS.md README.md flags.md")
}

func TestAPrivateRequestsWordsStayOutOfAnOpenRepository(t *testing.T) {
	t.Parallel()
	o := newOrigin(t, "README.md", "The shop\n")
	s, script := withShop(t, o.dir, nil)
	script.add(committing("Prepare the merger", mt.Write("flags.md", "x\n")))
	s.Command(s.Admin, s.Private, "assign "+inShop+"Before the merger add a flag")
	s.Click(s.Admin, "Confirm")
	s.Click(s.Admin, "History")
	s.Click(s.Admin, "Undo")
	s.Sees(s.Admin, "Undid")
	pushes(s, 1)
	s.Lacks(o.git("log", "--all", "--format=%D %B"), "merger")
	s.Has(o.git("log", "--format=%s", "deskforce/1"), "Revert \"Add flags.md\"\nAdd flags.md")
}

func TestAConversationAboutARequestWithNoBranchYetReadsTheDefaultOne(t *testing.T) {
	t.Parallel()
	o := newOrigin(t, "prices.md", "Rye 4.20\n")
	s, _ := withShop(t, o.dir, nil)
	s.OK(os.RemoveAll(filepath.Join(o.dir, ".git")))
	board := s.Assign(s.Admin, s.General, "--project shop Raise the prices")
	s.Click(s.Admin, "Wrap up", "Raise the prices")
	s.Settle()
	s.Models.SetScript(bottest.Turns{"chat": replies(mt.Use(mt.Tool("read_file", "path", "prices.md")))}.Script)
	s.Admin.Reply(board, "What are they now?")
	s.Has(s.Called("", "chat", 2).News(), "Rye 4.20")
}
