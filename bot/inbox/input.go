package inbox

import (
	"context"
	"slices"

	"github.com/slack-go/slack"

	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// A Kind says how a person reached the app.
type Kind string

// The kinds of input.
const (
	Command  Kind = "command"
	Click    Kind = "click"
	Form     Kind = "form"
	Shortcut Kind = "shortcut"
	Message  Kind = "message"
	Home     Kind = "home"    // the tab was opened
	receipt  Kind = "receipt" // their message was taken, and is owed a reaction
)

// An Input is one thing that a person did. Its fields with a JSON name are what
// the inbox stores, and hold nothing that would let anyone act as the app.
type Input struct {
	Kind Kind   `json:"kind"`
	Key  string `json:"key"`
	User string `json:"user"`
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
	Opened  view.Values `json:"opened,omitzero"` // what that form held when it was opened
	Message *slack.Msg  `json:"message,omitzero"`
	Edit    bool        `json:"edit,omitzero"` // Message is a new wording of one that came before

	// Files go with a command that was offered in a chat, once it is confirmed.
	Files []work.Upload `json:"-"`

	// Actor is who did it. Their first change to the office uses up Actor.Input,
	// so a handler makes one change. Their Rooms hold Channel, and after a form,
	// a listed click or [Input.LoadRooms], every private conversation of theirs.
	Actor office.Actor `json:"-"`
	inbox *Inbox

	// These lapse, and are missing from an input that is replayed after a restart.
	Modal       string `json:"-"` // the id of the modal that it came from
	Under       string `json:"-"` // the id of the modal beneath that one
	trigger     string
	responseURL string
	submission  *submission // of a form
}

// ActorOf returns a person who sees work from all their private conversations.
func ActorOf(ctx context.Context, w *slackapi.Workspace, user string) (office.Actor, error) {
	person, err := w.Person(ctx, user)
	if err != nil {
		return office.Actor{}, err
	}
	return withRooms(ctx, w, office.Actor{Person: person})
}

func withRooms(ctx context.Context, w *slackapi.Workspace, a office.Actor) (office.Actor, error) {
	if a.Outsider {
		return a, nil
	}
	rooms, err := w.RoomsOf(ctx, a.Person)
	a.Rooms = slices.Concat(a.Rooms, rooms)
	return a, err
}

// Claim reports whether this is the first time that any input claims a key.
func (in *Input) Claim(key string) (first bool, err error) { return in.inbox.claim(key) }

// identify finds out who the input's user is.
func (in *Input) identify(ctx context.Context) error {
	person, err := in.inbox.slack.Person(ctx, in.User)
	if err != nil {
		return err
	}
	in.Actor = office.Actor{Person: person, Input: in.Key}
	if in.Channel != "" {
		in.Actor.Rooms = []string{in.Channel}
	}
	if in.Listed || in.Kind == Form || in.Kind == Home || person.Guest {
		return in.LoadRooms(ctx)
	}
	return nil
}

// LoadRooms lets the actor see work from all their private conversations. A
// command that lists work calls it first. It also asks Slack which channels have
// become private, since the event for that can be missed.
func (in *Input) LoadRooms(ctx context.Context) (err error) {
	if err := in.inbox.reviewRooms(ctx); err != nil {
		return err
	}
	in.Actor, err = withRooms(ctx, in.inbox.slack, in.Actor)
	return err
}
