package bot_test

import (
	"fmt"
	"testing"

	"deskforce/bot/slacksim"
)

func TestSettleWaitsForWhatTheDatabaseDoesNotShow(t *testing.T) {
	s := story(t, nil)
	slow := func(method string) {
		down := slacksim.ServerError(503)
		s.FailNext(method, down, down, down, down, down)
	}

	slow("views.publish")
	s.Admin.OpenHome()
	s.Settle()
	same(t, "tries at Home", len(s.Calls("views.publish")) > 5, true)

	unheard := s.Admin.Say(s.Admin.DM(), "What is rye?", slacksim.Deliveries(0))
	slow("conversations.history")
	s.DropSockets()
	s.Settle()
	same(t, "reactions to a message that had to be read back", len(unheard.Now().Reactions), 1)
	same(t, "answers to it", len(s.Models.Made("", "chat")), 1)
}

func TestAClickActsOnceWhereverARestartFalls(t *testing.T) {
	s := story(t, nil)
	for n := range 9 {
		before := fmt.Sprint("Text ", n)
		s.Command(s.Admin, s.General, "handbook set "+before)
		s.Settle()
		s.Command(s.Admin, s.General, "handbook set Oops")
		s.Settle()
		kept := query[int](s, "SELECT max(id) FROM handbooks")
		if n%3 != 0 {
			s.Restart()
		}
		s.Click(s.Admin, "Undo", "Saved the handbook")
		if n%3 != 1 {
			s.Restart()
		}
		s.Settle()
		same(t, "the handbook", s.DB.Company().Handbook, before)
		same(t, "texts replaced by the click", query[int](s, "SELECT max(id) FROM handbooks")-kept, 1)
	}
}
