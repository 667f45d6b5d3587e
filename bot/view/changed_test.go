package view_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
)

func TestAFormsChangesAreMadeToWhatIsThereNow(t *testing.T) {
	form := func(name, about string, ticked ...string) slack.ModalViewRequest {
		return view.Form("Edit", "Save", view.EditRole, view.Ref{}, append(view.Field{ID: "about", Label: "About"}.LongText(about, 1),
			view.Field{ID: "name", Label: "Name"}.Text(name),
			view.Field{ID: "boxes", Label: "Boxes"}.Checkboxes(ticked, view.Option{Label: "A", Value: "a"}, view.Option{Label: "B", Value: "b"}, view.Option{Label: "C", Value: "c"}),
		)...)
	}
	long, newer := strings.Repeat("old words ", 400)+"end", strings.Repeat("new words ", 700)+"end"
	opened, submitted := view.Initial(form("Ann", long, "a").Blocks), view.Initial(form("Bo", long, "b").Blocks)

	got := submitted.Over(opened, form("Cy", newer, "a", "c"))

	if got.Text("name") != "Bo" {
		t.Errorf("the name that was changed is %q", got.Text("name"))
	}
	if got.Text("about") != newer {
		t.Errorf("the text that was left alone starts %.20q", got.Text("about"))
	}
	if want := []string{"c", "b"}; !slices.Equal(got["boxes"], want) {
		t.Errorf("ticked %v, want %v", got["boxes"], want)
	}
}
