package bot_test

import (
	"os/exec"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

func TestAnotherModelRepeatsARequestInACopy(t *testing.T) {
	t.Parallel()
	s := bottest.Start(t, func(c mt.Call) mt.Reply {
		switch {
		case c.Request == 1:
			return mt.Use(mt.Tool("name_project", "name", "shop"), mt.Write("menu.md", "Rye\n"), mt.Finish("A menu."))
		case c.Request == 2 && c.Turn == 0:
			return mt.Use(mt.Tool("ask_client", "question", "In which currency?"))
		}
		return mt.Use(mt.Write("prices.md", "By "+c.Model+"\n"), mt.Write("attachments/costs.txt", "spoilt"), mt.Finish("Priced by "+c.Model+"."))
	})
	s.Assign(s.Admin, s.General, "--no-plan Write a menu")
	s.Sees(s.Admin, "A menu.", "[Request changes]")
	s.Admin.Say(s.General, "@Deskforce assign --no-plan --project shop Add prices", slacksim.WithFile("costs.txt", []byte("flour is dear")))
	s.Admin.Reply(s.Sees(s.Admin, "In which currency?", "Reply in this thread"), "Kroner")
	s.Click(s.Admin, "Try another model", "Priced by")
	if problems := s.Try(s.Admin, slacksim.Fill("Model", "nobody/nothing")); !strings.Contains(problems["Model"], "cannot be used") {
		t.Errorf("an unknown model gives %v", problems)
	}
	s.Submit(s.Admin, slacksim.Fill("Model", "custom/other"))

	s.Sees(s.Admin, "Side by side", "Request 2", "Request 3", "Priced by custom/scripted.", "Priced by custom/other.", "2 calls", "1 call,")
	call := s.Called("Maya", "work", 4)
	s.Has(call.Text(), "Add prices", "flour is dear", "Kroner", "Rye")
	s.Lacks(call.Text(), "By custom/scripted", "spoilt")
	for project, want := range map[string]string{"shop": "By custom/scripted\n", "shop-trial-3": "By custom/other\n"} {
		if got := s.File(project, "prices.md"); got != want || s.File(project, "menu.md") != "Rye\n" {
			t.Errorf("%s has the prices %q, or lacks the menu", project, got)
		}
	}
}

func TestATrialInARepositoryStartsFromTheSameCommit(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	origin := t.TempDir()
	commit := func(name string) {
		script := "git init -qb main; echo " + name + " > " + name + " && git add . && git -c user.name=Ana -c user.email=ana@example.com commit -qm " + name
		if out, err := exec.Command("sh", "-c", "cd \"$0\" && "+script, origin).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	commit("first.txt")
	s := bottest.Start(t, func(c mt.Call) mt.Reply { return mt.Use(mt.Write("poem.md", c.Model+"\n"), mt.Finish("Written.")) })
	s.Has(answerTo(s, s.Admin, "projects add shop "+origin), "Added *shop*")
	s.Assign(s.Admin, s.General, "--project shop --no-plan Write a poem")
	s.Sees(s.Admin, "+custom/scripted")
	commit("later.txt")
	s.Click(s.Admin, "Try another model")
	s.Submit(s.Admin, slacksim.Fill("Model", "custom/other"))
	s.Sees(s.Admin, "+custom/other", "deskforce/2-write-a-poem", "+1 −0")
	s.Sees(s.Admin, "Side by side")
	s.Has(s.Called("Maya", "work", 2).Text(), "first.txt")
	s.Lacks(s.Called("Maya", "work", 2).Text(), "later.txt", "poem.md")
}
