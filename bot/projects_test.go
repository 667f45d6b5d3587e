package bot_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/project"
)

func TestProjectsHaveFilesADownloadAndAHistoryWithDiffAndUndo(t *testing.T) {
	s := story(t, nil)
	board := s.Assign(s.Admin, s.General, bakery)
	s.Click(s.Admin, "Approve", "Estimate")
	reported(s)
	fromHome(s, "Projects")
	modalWith(s, s.Admin, "*bakery*")
	s.Click(s.Admin, "Files")
	modalWith(s, s.Admin, "has 4 files", "styles.css")
	s.Click(s.Admin, "Download")
	data := fileIn(s, s.Admin.DM(), "bakery.zip")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	s.OK(err)
	same(t, "files in the zip", len(archive.File), 4)
	modalWith(s, s.Admin, "bakery.zip is in your DM")
	s.Click(s.Admin, "Continue project")
	modalWith(s, s.Admin, "{bakery}")
	s.OK(s.Admin.CloseModal(s.Ctx))
	s.OK(s.Admin.CloseModal(s.Ctx))

	s.Click(s.Admin, "History", "[Request changes]")
	s.Click(s.Admin, "Diff", "Iris · ")
	s.Sees(s.Admin, "+++ b/styles.css")
	s.Click(s.Admin, "Undo", "Iris · ")
	s.Sees(s.Admin, "Undid", "(undone)")
	same(t, "the undone file", s.File("bakery", "styles.css"), "")
	s.Has(s.File("bakery", "index.html"), "Fresh bread")
	same(t, "the thread that is told", s.Sees(s.Admin, "Ana undid").ThreadTS, board.TS)

	s.Admin.Say(s.Admin.DM(), "history Bakery")
	s.Until("the history in the DM", func() bool { return strings.Contains(slacksim.Transcript(s.Admin.DM().Messages()), "(undone)") })
	s.Has(answerTo(s, s.Admin, "history brewery"), "There is no project “brewery”")
}

func TestALongDiffIsSentWhole(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(finishing(mt.Write("poem.md", strings.Repeat("``` <!here> crumb\n", 2000)+"The end\n")))})
	s.Assign(s.Admin, s.General, toCora)
	s.Click(s.Admin, "History")
	s.Click(s.Admin, "Diff")
	s.Sees(s.Admin, "This is how it starts")
	s.Has(string(fileIn(s, s.Admin.DM(), ".diff")), "+The end")
}

func TestARepositoryIsAddedWorkedOnAndPushedOnAClick(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	s, origin := story(t, bottest.Turns{"Cora": replies(finishing(mt.Write("poem.md", "Crust\n")))}), t.TempDir()
	git := func(args ...string) string {
		command := exec.Command("git", append([]string{"-C", origin, "-c", "user.name=Ana", "-c", "user.email=ana@example.com"}, args...)...)
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	git("init", "-b", "main")
	s.OK(os.WriteFile(filepath.Join(origin, "README.md"), []byte("The shop\n"), 0o644))
	git("add", ".")
	git("commit", "-m", "Begin")

	s.Command(s.Admin, s.General, "projects add Shop")
	s.Has(s.Try(s.Admin, slacksim.Fill("Address", filepath.Join(origin, "missing")))["Address"], "could not be added")
	withToken := s.Try(s.Admin, slacksim.Fill("Address", "https://ana:s3cret@127.0.0.1:1/shop.git"))["Address"]
	s.Has(withToken, "DESKFORCE_GIT_TOKEN")
	s.Lacks(withToken, "s3cret")
	s.OK(s.Admin.CloseModal(s.Ctx))
	s.Has(answerTo(s, s.Admin, "projects add Shop "+origin), "Added *shop*")
	spaced := filepath.Join(t.TempDir(), "up stream")
	git("clone", origin, spaced)
	s.Has(answerTo(s, s.Admin, "projects add shop2 "+spaced), "Added *shop2*")
	s.Has(answerTo(s, s.Admin, "projects add SHOP "+origin), "is taken")

	s.Assign(s.Admin, s.General, "--project shop "+toCora)
	reported(s)
	s.Assign(s.Admin, s.General, "--project shop --to Cora --no-plan Write another")
	s.Sees(s.Admin, "Write a poem", "[Push]", "+++ b/poem.md", "+Crust")
	s.Sees(s.Admin, "Write another", "[Push]")
	same(t, "branches before the click", git("branch", "--format=%(refname:short)"), "main")
	allowEveryone(s)
	s.Click(s.Member, "Push", "deskforce/1-")
	s.Sees(s.Member, "for this request's client")
	s.Click(s.Admin, "Push", "deskforce/1-")
	s.Sees(s.Admin, "Ana pushed the branch deskforce/1-write-a-poem")
	same(t, "branches", git("branch", "--format=%(refname:short)"), "deskforce/1-write-a-poem\nmain")
	same(t, "files on main", git("ls-tree", "--name-only", "main"), "README.md")

	answerTo(s, s.Admin, "history shop")
	s.Click(s.Admin, "Undo", "*Write a poem*")
	s.Sees(s.Admin, "Undid “Write a poem”")
	s.Click(s.Admin, "Push", "[Push]", "deskforce/1-")
	s.Until("the second push", func() bool { return len(s.Said("Ana pushed")) == 2 })
	same(t, "files on the first request's branch", git("ls-tree", "--name-only", "deskforce/1-write-a-poem"), "README.md")
}

func TestARepositoryThatWasClonedJustBeforeACrashCanStillBeAdded(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, nil)
	elsewhere := project.NewStore(t.TempDir(), os.Getenv)
	s.OK(errors.Join(elsewhere.Create("shop"), elsewhere.Create("other")))
	s.OK(project.NewStore(filepath.Join(s.Dir, "projects"), os.Getenv).Clone(s.Ctx, "shop", elsewhere.Dir("shop")))
	s.Command(s.Admin, s.General, "projects add shop "+elsewhere.Dir("other"))
	s.Sees(s.Admin, "The name shop is taken")
	s.Command(s.Admin, s.General, "projects add shop "+elsewhere.Dir("shop"))
	s.Sees(s.Admin, "Added *shop*")
}
