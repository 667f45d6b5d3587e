package bot_test

import (
	"strings"
	"testing"

	"deskforce/office/work"
)

func TestHandbookAddKeepsWhatWasThereAndSaysWhoGetsIt(t *testing.T) {
	s := story(t, nil)
	allowEveryone(s)
	s.Command(s.Admin, s.General, "handbook set We are a bakery.")
	s.Sees(s.Admin, "Saved the handbook")
	s.Command(s.Admin, s.General, "handbook add Use British spelling.")
	s.Sees(s.Admin, "Use British spelling.", "Every employee reads", "every client can see")
	s.Command(s.Admin, s.General, "handbook add Use British spelling.")
	s.Sees(s.Admin, "already says that")
	s.Command(s.Member, s.General, "handbook add Give Ben a raise.")
	s.Sees(s.Member, "Only an admin")
	s.Command(s.Admin, s.General, "handbook add "+strings.Repeat("é", work.MaxHandbookLength))
	s.Sees(s.Admin, "the limit is 40000")
	same(t, "the handbook", s.DB.Company().Handbook, "We are a bakery.\n\nUse British spelling.")
}
