package frontdesk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/slackapi"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// talk has a message answered where it was said. About is the request under whose
// report that is, or 0.
func (d *Desk) talk(ctx context.Context, in *inbox.Input, about work.RequestID) (err error) {
	c, err := d.office.Company(in.Actor, office.Use)
	if err != nil {
		return err
	}
	text, files := d.slack.Read(ctx, in.Message), typed.Files(*in.Message)
	said := office.Said{Message: words(text), People: d.named(ctx, text), Edited: in.Edit, About: about, Thread: in.Thread, Chat: in.Thread}
	switch {
	case !view.IsDM(in.Channel):
		said.Thread = cmp.Or(in.Thread, in.Message.Timestamp)
		said.Chat = said.Thread
	case about == 0:
		said.Chat = ""
	}
	chat, err := d.db.Chat(in.Channel, said.Chat)
	switch {
	case err != nil:
		return err
	case len(files) == 0 && chat.OnlyThanks(said.Text, c):
		return in.Smile(ctx)
	case len(files) == 0 && in.Thread == "" && strings.TrimSpace(said.Text) == "":
		return in.Show(ctx, view.AssignOffer(""))
	case in.Edit:
		files = nil // they came with the message as it first was
	}
	if said.Room, err = d.chatRoom(ctx, in); err != nil {
		return err
	}
	said.Own = ownThread(in, said.Room)
	if len(files) > 0 || in.Thread != "" {
		in.ReactNow() // reading the thread and the files takes a while
	}
	earlier, err := d.overhear(ctx, in, chat, &said)
	if err != nil {
		return err
	}
	if err := d.attach(ctx, &said.Message, append(files, earlier...)); err != nil {
		return err
	}
	in.ReactOnceTaken()
	return d.office.Talk(in.Actor, said)
}

// chatRoom returns the conversation that a message came from.
func (d *Desk) chatRoom(ctx context.Context, in *inbox.Input) (work.Room, error) {
	if view.IsDM(in.Channel) {
		return work.Room{ID: in.Channel, Private: true}, nil
	}
	return d.slack.Room(ctx, in.Channel)
}

// named returns the people whom a message mentions.
func (d *Desk) named(ctx context.Context, text typed.Text) (people []work.Named) {
	for _, id := range text.Users {
		if id != d.slack.Self() {
			people = append(people, work.Named{ID: id, Name: d.slack.Names(ctx)(id)})
		}
	}
	return people
}

// overhear adds to what was said the messages of its thread that the chat has not
// had, and returns their files.
func (d *Desk) overhear(ctx context.Context, in *inbox.Input, chat *work.Chat, said *office.Said) (files []slack.File, err error) {
	dm := view.IsDM(in.Channel)
	said.Heard = in.Message.Timestamp
	if dm {
		said.Heard = in.Thread // all else in a DM is said to the office, so only what a reply is under is news
	}
	if in.Thread == "" || in.Edit || dm && (said.About != 0 || chat.Heard == in.Thread) {
		said.Heard = max(said.Heard, chat.Heard)
		return nil, nil
	}
	since := chat.Heard
	if dm {
		since = ""
	}
	thread, err := d.slack.Messages(ctx, slackapi.Place{Channel: in.Channel, Thread: in.Thread}, slackapi.TimeOf(since))
	if slackapi.Refused(err) || slackapi.Undecodable(err) {
		said.Unread = append(said.Unread, work.Source{Name: "the thread around the message", Problem: "Deskforce cannot read there."})
		return nil, nil
	}
	for _, m := range slices.Backward(thread) {
		own := d.slack.Own(&m.Msg)
		switch {
		case m.Timestamp >= in.Message.Timestamp, m.Timestamp <= since, dm && m.Timestamp != in.Thread:
			continue
		case own && said.About != 0 && since == "": // the report, which the owner has, with all that came before it
			return files, err
		case own && since != "", work.IsAside(typed.Plain(m.Text, nil).Words):
			continue
		}
		said.Overheard = slices.Insert(said.Overheard, 0, work.Line{From: d.slack.Author(ctx, &m.Msg), Overheard: true, Text: d.slack.Transcribe(ctx, &m.Msg)})
		if !dm || d.slack.Now().Sub(slackapi.TimeOf(m.Timestamp)) > work.ScratchLife || len(chat.Lines) == 0 {
			files = append(files, typed.Files(m.Msg)...)
		}
	}
	return files, err
}

// loadRoomsFor asks Slack about conversations only if a request's project is from another than its own.
func (d *Desk) loadRoomsFor(ctx context.Context, in *inbox.Input, r *work.Request) error {
	if r.Project == "" {
		return nil
	}
	p, err := d.db.Project(r.Project)
	if err != nil || p.Room.ID == r.Room.ID {
		return err
	}
	return in.LoadRooms(ctx)
}

// inThread takes a message in a request's thread. Until the report it is a reply
// for the team. After that it is for the owner to answer, if it is the client's or
// names the app or an employee, and otherwise it is people talking among themselves.
func (d *Desk) inThread(ctx context.Context, in *inbox.Input, id work.RequestID) error {
	r, err := d.db.Request(id)
	if err == nil {
		err = d.loadRoomsFor(ctx, in, r)
	}
	switch {
	case err != nil:
		return err
	case r.Stage != work.Reported:
		return d.reply(ctx, in, id, in.Addressed())
	case in.User == r.Client, in.Addressed(), d.db.Company().Addressee(d.slack.Read(ctx, in.Message).Words) != 0:
		return d.talk(ctx, in, id)
	}
	return nil
}
