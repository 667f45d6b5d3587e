package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// An inputKind says how a person reached the app.
type inputKind string

const (
	commandInput  inputKind = "command"
	clickInput    inputKind = "click"
	formInput     inputKind = "form"
	shortcutInput inputKind = "shortcut"
	messageInput  inputKind = "message"
	homeInput     inputKind = "home"    // the tab was opened
	receiptInput  inputKind = "receipt" // their message was taken, and is owed a reaction
)

// An input is one thing that a person did. Its exported fields are what the
// inbox stores, and hold nothing that would let anyone act as the app.
type input struct {
	Kind inputKind `json:"kind"`
	Key  string    `json:"key"`
	User string    `json:"user"`
	// Channel and Thread are where it was done. A modal has those of whatever
	// opened it, and Home has none.
	Channel string `json:"channel,omitzero"`
	Thread  string `json:"thread,omitzero"`
	GroupDM bool   `json:"group_dm,omitzero"`
	// Listed says that a click was on Home, a modal or a private answer, any of
	// which may show work from other conversations.
	Listed bool `json:"listed,omitzero"`

	Text    string      `json:"text,omitzero"` // of a command, with its markup; for a receipt, the message's timestamp
	Action  view.Action `json:"action,omitzero"`
	Ref     view.Ref    `json:"ref,omitzero"`    // of the button, the chosen option or the form
	Values  view.Values `json:"values,omitzero"` // of the form that was submitted or clicked in
	Message *slack.Msg  `json:"message,omitzero"`
	Edit    bool        `json:"edit,omitzero"` // Message is a new wording of one that came before

	// actor is who did it. Their first change to the office uses up actor.Input,
	// so a handler makes one change. Their Rooms hold Channel, and after a form,
	// a listed click or [input.loadRooms], every private conversation of theirs.
	actor office.Actor
	bot   *Bot

	// These lapse, and are missing from an input that is replayed after a restart.
	trigger     string
	responseURL string
	modal       string      // the id of the modal that it came from
	under       string      // the id of the modal beneath that one
	submission  *submission // of a form
}

// identify finds out who the input's user is.
func (in *input) identify(ctx context.Context) error {
	person, err := in.bot.slack.Person(ctx, in.User)
	if err != nil {
		return err
	}
	in.actor = office.Actor{Person: person, Input: in.Key}
	if in.Channel != "" {
		in.actor.Rooms = []string{in.Channel}
	}
	if in.Listed || in.Kind == formInput || in.Kind == homeInput {
		return in.loadRooms(ctx)
	}
	return nil
}

// loadRooms lets the actor see work from all their private conversations. A
// command that lists work calls it first.
func (in *input) loadRooms(ctx context.Context) error {
	if in.actor.Outsider {
		return nil
	}
	rooms, err := in.bot.slack.privateRooms(ctx, in.User)
	in.actor.Rooms = slices.Concat(in.actor.Rooms, rooms)
	return err
}

// room returns where the actor's work can be posted, if they are a client:
// the given channel, which the app joins if it is public, or else their DM with
// the app. In a private channel that lacks the app, it refuses and asks for /invite.
func (in *input) room(ctx context.Context, channel string) (room work.Room, err error) {
	w := in.bot.slack
	if _, err := in.bot.office.Company(in.actor, office.Use); err != nil {
		return room, err
	}
	if channel == "" || view.IsDM(channel) || in.GroupDM && channel == in.Channel {
		room, err = w.dm(ctx, in.User)
		in.actor.Rooms = append(in.actor.Rooms, room.ID)
		return room, err
	}
	c, err := w.channel(ctx, channel)
	if err == nil && !joined(c) {
		w.channels.forget(channel)
		err = w.insist(ctx, "conversations.join", func() error {
			_, _, _, err := w.api.JoinConversationContext(ctx, channel)
			return err
		})
	}
	switch {
	case hasCode(err, "channel_not_found", "method_not_supported_for_channel_type"):
		return room, work.RefuseField("channel", "Deskforce is not in that private channel yet. Type /invite @Deskforce there, and then try again.")
	case refused(err):
		return in.room(ctx, "")
	case err != nil:
		return room, err
	case !in.actor.Sees(roomOf(c)):
		return room, work.RefuseField("channel", "Choose a conversation that you are in.")
	}
	return roomOf(c), nil
}

// money reads a form's amount of dollars, which is 0 if it was left empty.
func (in *input) money(field string) (work.Money, error) {
	text := in.Values.Text(field)
	if text == "" {
		return 0, nil
	}
	amount, err := typed.Money(text)
	if err != nil {
		return 0, mistake(field, err)
	}
	return amount, nil
}

// mistake turns a parser's error into a refusal, beside a form's field if one is named.
func mistake(field string, err error) error {
	text := []rune(err.Error())
	sentence := strings.ToUpper(string(text[:1])) + string(text[1:])
	if !strings.ContainsRune(".?", text[len(text)-1]) {
		sentence += "."
	}
	return &work.Refusal{Field: field, Text: sentence}
}

// words returns decoded text as the office takes it, with the channels that it names.
func words(text typed.Text) office.Message {
	return office.Message{Text: text.Words, Channels: text.Channels}
}

// written returns the text in a form's field. Slack makes no links there, so a
// #name counts as one if the person is in such a channel.
func (in *input) written(ctx context.Context, field string) (office.Message, error) {
	m := office.Message{Text: in.Values.Text(field)}
	tags := typed.Hashtags(m.Text)
	if len(tags) == 0 || in.actor.Outsider {
		return m, nil
	}
	theirs, err := in.bot.slack.memberships(ctx, in.User, "public_channel", "private_channel")
	if err != nil && !refused(err) {
		return m, err
	}
	for _, c := range theirs {
		means := func(tag string) bool { return strings.EqualFold(tag, c.Name) || strings.EqualFold(tag, c.ID) }
		if i := slices.IndexFunc(tags, means); i >= 0 {
			m.Channels = append(m.Channels, work.Channel{ID: c.ID, Name: tags[i]})
		}
	}
	return m, nil
}

// withChosen adds to some channels those that were chosen in a form's menu. One
// that is among the known keeps its name from there.
func (in *input) withChosen(ctx context.Context, channels []work.Channel, ids []string, known []work.Channel) []work.Channel {
	for _, id := range ids {
		same := func(c work.Channel) bool { return c.ID == id }
		switch i := slices.IndexFunc(known, same); {
		case slices.ContainsFunc(channels, same):
		case i >= 0:
			channels = append(channels, known[i])
		default:
			channels = append(channels, work.Channel{ID: id, Name: cmp.Or(in.bot.slack.names(ctx)(id), id)})
		}
	}
	return channels
}
