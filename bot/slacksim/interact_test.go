package slacksim_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/slacksim"
)

func TestCommandAnswers(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	cmd := w.command(map[string]string{"text": "by ack"})
	w.equal([]string{cmd.Command, cmd.UserID, cmd.ChannelID}, []string{"/deskforce", w.Admin.ID, w.General.ID})
	w.equal(w.Admin.Told()[0].String(), "by ack")
	respond := func() error {
		_, _, err := w.api.PostMessage("", slack.MsgOptionResponseURL(cmd.ResponseURL, slack.ResponseTypeEphemeral), text("by URL"))
		return err
	}
	for range 5 {
		w.ok(respond())
	}
	w.fails(respond(), "404")
	w.equal([]int{len(w.Admin.Told()), len(w.General.Messages())}, []int{6, 0})
	w.faults(slacksim.Refused)
	w.equal(errors.Is(w.Outsider.Command(w.ctx, w.Shared, "status"), slacksim.ErrOutsider), true)
}

func TestClicks(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	m := w.post(blocks(section("Logo"), actions(button("Approve", "logo")), section("Menu"),
		actions(button("Approve", "menu"), `{"type":"overflow","options":[`+option("Skip")+`]}`, `{"type":"users_select","placeholder":`+plain("Who")+`}`)))
	w.equal(w.click("Approve").ActionCallback.BlockActions[0].Value, "logo")
	w.equal(w.click("Skip").ActionCallback.BlockActions[0].SelectedOption.Value, "skip")
	picked := during[slack.InteractionCallback](w, nil, func() error { return w.Admin.Pick(w.ctx, "Who", "Ben") })
	w.equal(picked.ActionCallback.BlockActions[0].SelectedUser, w.Member.ID)
	in := w.click("Approve", "Menu")
	w.equal([]string{in.ActionCallback.BlockActions[0].Value, in.Message.Timestamp, in.Channel.ID}, []string{"menu", m.TS, w.General.ID})

	stale, _ := m.Find("Approve")
	_, _, err := w.api.PostMessage("", slack.MsgOptionReplaceOriginal(in.ResponseURL), text("Approved"))
	w.ok(err)
	edited, err := w.Admin.WaitFor(w.ctx, "Approved")
	w.ok(err)
	w.equal(edited.TS, m.TS)
	w.equal(during[slack.InteractionCallback](w, nil, func() error { return w.Guest.Press(w.ctx, stale) }).User.ID, w.Guest.ID)

	over, cancel := context.WithCancel(w.ctx)
	cancel()
	w.fails(w.Admin.Click(over, "Approve"), "on screen:\n--- Deskforce\nApproved")
	w.faults()
}

func TestShortcut(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	m := w.Member.Say(w.Random, "we need a logo")
	in := during[slack.InteractionCallback](w, nil, func() error { return w.Admin.Shortcut(w.ctx, m) })
	w.equal([]string{string(in.Type), in.CallbackID, in.Message.Text}, []string{"message_action", "assign_message", "we need a logo"})
}

func TestTriggersWorkOnceAndBriefly(t *testing.T) {
	w := start(t, slacksim.Options{Deadline: 500 * time.Millisecond}).connect()
	form := modal("Hire", section("hi"))
	used, late := w.command(nil).TriggerID, w.command(nil).TriggerID
	_, err := w.api.OpenView(used, form)
	w.ok(err)
	_, err = w.api.OpenView(used, form)
	w.fails(err, "exchanged_trigger_id")
	w.fails(w.Admin.Command(w.ctx, w.General, "unanswered until the deadline"), "in time")
	_, err = w.api.OpenView(late, form)
	w.fails(err, "expired_trigger_id")
	w.faults(slacksim.Refused, slacksim.NoAck, slacksim.LateTrigger)
}

func TestForms(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	form := modal("Hire",
		input("Name", `"type":"plain_text_input"`),
		input("Budget", `"type":"number_input","min_value":"1","initial_value":"2"`),
		input("Days", `"type":"checkboxes","options":`+array(option("Mon"), option("Tue"))),
		input("Where", `"type":"conversations_select"`),
		input("Photo", `"type":"file_input"`))
	opened, err := w.api.OpenView(w.command(nil).TriggerID, form)
	w.ok(err)

	problems, err := w.Admin.Submit(w.ctx, slacksim.Fill("Budget", "0"), slacksim.Fill("Days", "Tue"), slacksim.Fill("Where", "leads"),
		slacksim.Attach("Photo", slacksim.File{Name: "zed.png", Data: []byte("png")}))
	w.ok(err)
	w.equal(problems, map[string]string{"Name": "Please complete this required field.", "Budget": "Enter a number in the allowed range."})
	w.fails(w.Admin.Type(w.ctx, slacksim.Fill("Days", "Sun")), "does not offer")

	_, err = w.api.UpdateView(form, "", opened.Hash, opened.ID)
	w.ok(err)
	_, err = w.api.UpdateView(form, "", opened.Hash, opened.ID)
	w.fails(err, "hash_conflict")

	submit := func(answer *slack.ViewSubmissionResponse, entries ...slacksim.Entry) slack.InteractionCallback {
		return during[slack.InteractionCallback](w, answer, func() (err error) {
			problems, err = w.Admin.Submit(w.ctx, entries...)
			return err
		})
	}
	got := submit(slack.NewErrorsViewSubmissionResponse(map[string]string{"name": "Taken"}),
		slacksim.Fill("Name", "A & B"), slacksim.Fill("Budget", "3")).View.State.Values
	w.equal([]string{got["name"]["a"].Value, got["days"]["a"].SelectedOptions[0].Value, got["where"]["a"].SelectedConversation, got["photo"]["a"].Files[0].Name},
		[]string{"A & B", "tue", w.Private.ID, "zed.png"})
	w.equal(problems, map[string]string{"Name": "Taken"})
	_, err = w.Admin.WaitModal(w.ctx, "== Hire ==\nName: {A & B}\nBudget: {3}\nDays: [▾ Mon | ✓ Tue]\nWhere: {leads}")
	w.ok(err)

	submit(slack.NewPushViewSubmissionResponse(new(modal("Sure?", section("hi")))))
	w.equal(len(w.Admin.Modals()), 2)
	submit(nil)
	w.equal(len(w.Admin.Modals()), 1)
	w.ok(w.Admin.CloseModal(w.ctx))
	_, err = w.api.UpdateView(form, "", "", opened.ID)
	w.fails(err, "not_found")
	w.faults()
}

func TestHomeAndTheModalStack(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	home := decode[slack.HomeTabViewRequest](`{"type":"home","blocks":[` + actions(button("Team", "1")) + `]}`)
	_, err := w.api.PublishViewContext(w.ctx, slack.PublishViewContextRequest{UserID: w.Admin.ID, View: home})
	w.ok(err)
	in := w.click("Team")
	w.equal([]string{string(in.View.Type), in.ResponseURL}, []string{"home", ""})

	page := modal("Team", actions(button("More", "1")))
	_, err = w.api.OpenView(in.TriggerID, page)
	w.ok(err)
	for _, want := range []string{"<nil>", "<nil>", "push_limit_reached"} {
		_, err = w.api.PushView(w.click("More").TriggerID, page)
		w.fails(err, want)
	}
}
