package frontdesk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deskforce/bot/inbox"
	"deskforce/bot/slackapi"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// room returns where the actor's work can be posted, if they are a client:
// the given channel, which the app joins if it is public, or else their DM with
// the app. In a private channel that lacks the app, it refuses and asks for /invite.
func (d *Desk) room(ctx context.Context, in *inbox.Input, channel string) (room work.Room, err error) {
	w := d.slack
	if _, err := d.office.Company(in.Actor, office.Use); err != nil {
		return room, err
	}
	if channel == "" || view.IsDM(channel) || in.GroupDM && channel == in.Channel {
		room, err = w.DM(ctx, in.User)
		in.Actor.Rooms = append(in.Actor.Rooms, room.ID)
		return room, err
	}
	joined, err := w.Join(ctx, channel)
	switch {
	case slackapi.HasCode(err, "channel_not_found", "method_not_supported_for_channel_type"):
		return room, work.RefuseField("channel", "Deskforce is not in that private channel yet. Type /invite @Deskforce there, and then try again.")
	case slackapi.Refused(err):
		return d.room(ctx, in, "")
	case err != nil:
		return room, err
	case !in.Actor.Sees(joined):
		return room, work.RefuseField("channel", "Choose a conversation that you are in.")
	}
	return joined, nil
}

// moneyField reads a form's amount of dollars, which is 0 if it was left empty.
func moneyField(in *inbox.Input, field string) (work.Money, error) {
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
func (d *Desk) written(ctx context.Context, in *inbox.Input, field string) (office.Message, error) {
	m := office.Message{Text: in.Values.Text(field)}
	tags := typed.Hashtags(m.Text)
	if len(tags) == 0 || in.Actor.Outsider {
		return m, nil
	}
	theirs, err := d.slack.Memberships(ctx, in.User, "public_channel", "private_channel")
	if err != nil && !slackapi.Refused(err) {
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
func (d *Desk) withChosen(ctx context.Context, channels []work.Channel, ids []string, known []work.Channel) []work.Channel {
	for _, id := range ids {
		same := func(c work.Channel) bool { return c.ID == id }
		switch i := slices.IndexFunc(known, same); {
		case slices.ContainsFunc(channels, same):
		case i >= 0:
			channels = append(channels, known[i])
		default:
			channels = append(channels, work.Channel{ID: id, Name: cmp.Or(d.slack.Names(ctx)(id), id)})
		}
	}
	return channels
}

// budgetField reads a form's budget, which is 0 only if it was left empty.
func budgetField(in *inbox.Input) (work.Money, error) {
	amount, err := moneyField(in, "budget")
	if err != nil || in.Values.Text("budget") == "" {
		return 0, err
	}
	return amount, work.CheckBudget(amount)
}
