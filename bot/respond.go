package bot

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
	"deskforce/office/work"
)

const (
	triggerLife = 3 * time.Second // how long Slack waits for an ack, and lets a trigger open a modal
	largestAck  = 19_000          // leaves room for the envelope in the 20 KB that Slack takes
)

// say answers privately with a sentence or two of plain text.
func (in *input) say(ctx context.Context, text string) error {
	return in.tell(ctx, view.Inert(text))
}

// tell is [input.say] for inert mrkdwn.
func (in *input) tell(ctx context.Context, mrkdwn string) error {
	return in.show(ctx, view.Messages(view.Split(mrkdwn, 300)[0], view.Sections(mrkdwn))...)
}

// show answers privately with inert messages, where the person is looking: in
// the conversation, or after a click on Home or in a modal, in a modal. After a
// form, the answer follows its ack.
func (in *input) show(ctx context.Context, messages ...view.Message) error {
	if in.submission.later(func() error { return in.show(ctx, messages...) }) {
		return nil
	}
	if in.Kind == clickInput && in.responseURL == "" && in.trigger != "" && len(messages) == 1 {
		if in.open(ctx, view.Modal("Deskforce", messages[0].Blocks...)) == nil {
			return nil
		}
	}
	for i, m := range messages {
		if i == 4 { // a response URL has five uses, and a refusal may need the last
			in.responseURL = ""
		}
		if err := in.whisper(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// whisper sends one private message by the first way that works.
func (in *input) whisper(ctx context.Context, m view.Message) error {
	w := in.bot.slack
	if in.responseURL != "" && in.respond(ctx, m, false) == nil {
		return nil
	}
	if in.Channel != "" && (in.Kind != messageInput || !view.IsDM(in.Channel)) {
		err := w.insist(ctx, "chat.postEphemeral", func() error {
			_, err := w.api.PostEphemeralContext(ctx, in.Channel, in.User, options(m, in.Thread)...)
			return err
		})
		if !refused(err) {
			return err
		}
	}
	dm, err := w.dm(ctx, in.User)
	if err != nil {
		return err
	}
	at := place{channel: dm.ID}
	if dm.ID == in.Channel {
		at.thread = in.Thread
	}
	return w.call(ctx, at.limit(), func() error {
		_, _, err := w.api.PostMessageContext(ctx, at.channel, options(m, at.thread)...)
		return err
	})
}

// replace puts a message in place of the private answer that was clicked. After
// any other input it is [input.show].
func (in *input) replace(ctx context.Context, m view.Message) error {
	if in.Listed && in.responseURL != "" && in.respond(ctx, m, true) == nil {
		return nil
	}
	return in.show(ctx, m)
}

func (in *input) respond(ctx context.Context, m view.Message, replace bool) error {
	message := &slack.WebhookMessage{
		Text: m.Text, ThreadTimestamp: in.Thread, ResponseType: slack.ResponseTypeEphemeral, ReplaceOriginal: replace,
		UnfurlLinks: new(false), UnfurlMedia: new(false),
	}
	if len(m.Blocks) > 0 {
		message.Blocks = &slack.Blocks{BlockSet: m.Blocks}
	}
	return slack.PostWebhookCustomHTTPContext(ctx, in.responseURL, in.bot.slack.http, message)
}

// An origin is a modal's private metadata: what it is about, and where it was opened.
type origin struct {
	Ref     view.Ref `json:"ref,omitzero"`
	Channel string   `json:"channel,omitzero"`
	Thread  string   `json:"thread,omitzero"`
	GroupDM bool     `json:"group_dm,omitzero"`
}

func (in *input) placed(modal slack.ModalViewRequest) *slack.ModalViewRequest {
	text, _ := json.Marshal(origin{view.ParseRef(modal.PrivateMetadata), in.Channel, in.Thread, in.GroupDM}) // it is plain data
	modal.PrivateMetadata = string(text)
	return &modal
}

// canOpen reports whether [input.open] can work. A command that was sent as a DM
// has no trigger, and so has to offer a button.
func (in *input) canOpen() bool { return in.trigger != "" }

// open shows a modal, on top of the one that the input came from if it did. Slack
// stacks three at most. After a form, it takes that form's place.
func (in *input) open(ctx context.Context, modal slack.ModalViewRequest) error {
	if in.submission != nil {
		return in.update(ctx, modal)
	}
	w, trigger := in.bot.slack, in.trigger
	if in.trigger = ""; trigger == "" {
		return errTooLate
	}
	method, open := "views.open", w.api.OpenViewContext
	if in.modal != "" {
		method, open = "views.push", w.api.PushViewContext
	}
	ctx, cancel := context.WithTimeout(ctx, triggerLife)
	defer cancel()
	err := w.call(ctx, method, func() error {
		_, err := open(ctx, trigger, *in.placed(modal))
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) || hasCode(err, "expired_trigger_id") {
		return errTooLate
	}
	return err
}

var errTooLate = work.Refuse("The form could not be opened in time. Please try again.")

// update puts a modal in place of the one that the input came from. What was
// typed stays in the inputs that keep their ids. From elsewhere it is [input.open].
func (in *input) update(ctx context.Context, modal slack.ModalViewRequest) error {
	if in.modal == "" {
		return in.open(ctx, modal)
	}
	fill := func() error { return in.updateModal(ctx, in.modal, modal) }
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

// updateModal replaces an open modal by its id, such as [input.under].
func (in *input) updateModal(ctx context.Context, id string, modal slack.ModalViewRequest) error {
	w := in.bot.slack
	err := w.insist(ctx, "views.update", func() error {
		_, err := w.api.UpdateViewContext(ctx, *in.placed(modal), "", "", id)
		return err
	})
	if hasCode(err, "not_found") { // it has been closed
		return nil
	}
	return err
}
