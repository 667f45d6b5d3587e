package inbox

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/slack-go/slack"

	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office/work"
)

// largestAck leaves room for the envelope in the 20 KB that Slack takes.
const largestAck = 19_000

// Say answers privately with a sentence or two of plain text.
func (in *Input) Say(ctx context.Context, text string) error {
	return in.Tell(ctx, view.Inert(text))
}

// Tell is [Input.Say] for inert mrkdwn.
func (in *Input) Tell(ctx context.Context, mrkdwn string) error {
	return in.Show(ctx, view.Messages(view.Split(mrkdwn, 300)[0], view.Sections(mrkdwn))...)
}

// Show answers privately with inert messages, where the person is looking: in
// the conversation, or after a click on Home or in a modal, in a modal. After a
// form, the answer follows its ack.
func (in *Input) Show(ctx context.Context, messages ...view.Message) error {
	if in.submission.later(func() error { return in.Show(ctx, messages...) }) {
		return nil
	}
	if in.Kind == Click && in.responseURL == "" && in.trigger != "" && len(messages) == 1 {
		if in.Open(ctx, view.Modal("Deskforce", messages[0].Blocks...)) == nil {
			return nil
		}
	}
	for i, m := range messages {
		if i == 4 { // a response URL has five uses, and a refusal may need the last
			in.responseURL = ""
		}
		if err := in.sendPrivately(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// sendPrivately sends one private message by the first way that works.
func (in *Input) sendPrivately(ctx context.Context, m view.Message) error {
	w := in.inbox.slack
	if in.responseURL != "" && in.respond(ctx, m, false) == nil {
		return nil
	}
	if in.Channel != "" && (in.Kind != Message || !view.IsDM(in.Channel)) {
		err := w.PostEphemeral(ctx, slackapi.Place{Channel: in.Channel, Thread: in.Thread}, in.User, m)
		if !slackapi.Refused(err) {
			return err
		}
	}
	dm, err := w.DM(ctx, in.User)
	if err != nil {
		return err
	}
	at := slackapi.Place{Channel: dm.ID}
	if dm.ID == in.Channel {
		at.Thread = in.Thread
	}
	return w.Post(ctx, at, m)
}

// Replace puts a message in place of the private answer that was clicked. After
// any other input it is [Input.Show].
func (in *Input) Replace(ctx context.Context, m view.Message) error {
	if in.Listed && in.responseURL != "" && in.respond(ctx, m, true) == nil {
		return nil
	}
	return in.Show(ctx, m)
}

func (in *Input) respond(ctx context.Context, m view.Message, replace bool) error {
	return in.inbox.slack.Respond(ctx, in.responseURL, in.Thread, m, replace)
}

// An origin is a modal's private metadata: what it is about, and where it was opened.
type origin struct {
	Ref     view.Ref `json:"ref,omitzero"`
	Channel string   `json:"channel,omitzero"`
	Thread  string   `json:"thread,omitzero"`
	GroupDM bool     `json:"group_dm,omitzero"`
}

func (in *Input) placed(modal slack.ModalViewRequest) *slack.ModalViewRequest {
	text, _ := json.Marshal(origin{view.ParseRef(modal.PrivateMetadata), in.Channel, in.Thread, in.GroupDM}) // it is plain data
	modal.PrivateMetadata = string(text)
	return &modal
}

// CanOpen reports whether [Input.Open] can work. A command that was sent as a DM
// has no trigger, and so has to offer a button.
func (in *Input) CanOpen() bool { return in.trigger != "" }

// Open shows a modal, on top of the one that the input came from if it did. Slack
// stacks three at most. After a form, it takes that form's place.
func (in *Input) Open(ctx context.Context, modal slack.ModalViewRequest) error {
	if in.submission != nil {
		return in.Update(ctx, modal)
	}
	trigger := in.trigger
	if trigger == "" {
		return errTooLate
	}
	in.trigger = "" // it has one use
	err := in.inbox.slack.OpenModal(ctx, trigger, *in.placed(modal), in.Modal != "")
	if errors.Is(err, context.DeadlineExceeded) || slackapi.HasCode(err, "expired_trigger_id") {
		return errTooLate
	}
	return err
}

var errTooLate = work.Refuse("The form could not be opened in time. Please try again.")

// Update puts a modal in place of the one that the input came from. What was
// typed stays in the inputs that keep their ids. From elsewhere it is [Input.Open].
func (in *Input) Update(ctx context.Context, modal slack.ModalViewRequest) error {
	if in.Modal == "" {
		return in.Open(ctx, modal)
	}
	fill := func() error { return in.UpdateModal(ctx, in.Modal, modal) }
	first := in.placed(modal)
	wire, err := json.Marshal(first)
	if err != nil {
		return err
	}
	if len(wire) > largestAck && in.submission.later(fill) {
		first = new(view.Modal(modal.Title.Text, view.Section("One moment…")))
	}
	if in.submission.answer(slack.NewUpdateViewSubmissionResponse(first)) {
		return nil
	}
	return fill()
}

// UpdateModal replaces an open modal by its id, such as [Input.Under].
func (in *Input) UpdateModal(ctx context.Context, id string, modal slack.ModalViewRequest) error {
	return in.inbox.slack.UpdateModal(ctx, id, *in.placed(modal))
}

// AfterAck runs fn once a form has been acknowledged, and at once for any other input.
func (in *Input) AfterAck(fn func() error) error {
	if in.submission.later(fn) {
		return nil
	}
	return fn()
}
