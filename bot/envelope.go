package bot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office/work"
)

// unwrap makes an input of an envelope's payload, and sends it on its way. What
// is none of our business is acknowledged and forgotten.
func (b *Bot) unwrap(payload any, ack func(any)) {
	var in *input
	switch p := payload.(type) {
	case slack.SlashCommand:
		in = &input{
			Kind: commandInput, Key: triggerKey(p.TriggerID), User: p.UserID, Channel: p.ChannelID, GroupDM: isGroupDM(p.ChannelName),
			Text: p.Text, trigger: p.TriggerID, responseURL: p.ResponseURL,
		}
	case slack.InteractionCallback:
		in = interaction(&p, ack)
	case slackevents.EventsAPIEvent:
		in = b.event(p.InnerEvent.Data)
	}
	if in == nil {
		ack(nil)
		return
	}
	switch in.bot = b; in.Kind {
	case homeInput:
		ack(nil)
		b.spawn(func(ctx context.Context) { b.act(ctx, in) })
	case formInput:
		b.spawn(func(ctx context.Context) { b.submit(ctx, in) })
	default:
		b.arrive(in, ack)
	}
}

// salvage reads a message that the client could not decode, by leaving its
// layout out. Any other envelope gives nil.
func salvage(request socketmode.Request) any {
	var payload struct {
		Event struct {
			slack.Msg
			Blocks      json.RawMessage `json:"blocks"`
			Attachments json.RawMessage `json:"attachments"`
		} `json:"event"`
	}
	m := &payload.Event.Msg
	if json.Unmarshal(request.Payload, &payload) != nil || m.Type != "message" {
		return nil
	}
	return slackevents.EventsAPIEvent{InnerEvent: slackevents.EventsAPIInnerEvent{Data: &slackevents.MessageEvent{Channel: m.Channel, Message: m}}}
}

// triggerKey names a command, click or form by its trigger, which no other has.
func triggerKey(trigger string) string { return "trigger/" + digest([]byte(trigger)) }

// messageKey names a message, whichever event brings it.
func messageKey(channel, ts string) string { return channel + "/" + ts }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

func isGroupDM(channelName string) bool { return strings.HasPrefix(channelName, "mpdm-") }

func interaction(p *slack.InteractionCallback, ack func(any)) *input {
	in := &input{
		Key: triggerKey(p.TriggerID), User: p.User.ID, Channel: cmp.Or(p.Channel.ID, p.Container.ChannelID), GroupDM: isGroupDM(p.Channel.Name),
		Thread: cmp.Or(p.Container.ThreadTs, p.Message.ThreadTimestamp), trigger: p.TriggerID, responseURL: p.ResponseURL,
	}
	if p.View.Type == slack.VTModal {
		var from origin
		_ = json.Unmarshal([]byte(p.View.PrivateMetadata), &from) // a modal without one is about nothing
		in.Ref, in.Channel, in.Thread, in.GroupDM = from.Ref, from.Channel, from.Thread, from.GroupDM
		in.modal, in.under, in.Values = p.View.ID, p.View.PreviousViewID, valuesOf(p.View.State)
	}
	switch actions := p.ActionCallback.BlockActions; {
	case p.Type == slack.InteractionTypeBlockActions && len(actions) > 0:
		in.Kind, in.Listed = clickInput, p.View.ID != "" || p.Container.IsEphemeral
		in.Action, in.Ref = view.ParseAction(actions[0].ActionID), view.ParseRef(cmp.Or(actions[0].Value, actions[0].SelectedOption.Value))
		if p.Message.ThreadTimestamp == p.Message.Timestamp && !p.Container.IsEphemeral && p.View.ID == "" {
			in.Thread = "" // a thread's first message is read in the channel
		}
	case p.Type == slack.InteractionTypeViewSubmission:
		in.Kind, in.Action, in.submission = formInput, view.Action(p.View.CallbackID), &submission{ack: ack}
		for _, block := range p.View.Blocks.BlockSet {
			if field, ok := block.(*slack.InputBlock); ok {
				in.submission.inputs = append(in.submission.inputs, field.BlockID)
			}
		}
	case p.Type == slack.InteractionTypeMessageAction:
		in.Kind, in.Message = shortcutInput, &p.Message.Msg
	default:
		return nil
	}
	return in
}

func valuesOf(state *slack.ViewState) view.Values {
	values := view.Values{}
	if state == nil {
		return values
	}
	for id, elements := range state.Values {
		for _, e := range elements {
			held := slices.Concat([]string{e.Value, e.SelectedOption.Value, e.SelectedUser, e.SelectedChannel, e.SelectedConversation, e.SelectedDate, e.SelectedTime},
				e.SelectedUsers, e.SelectedChannels, e.SelectedConversations)
			for _, option := range e.SelectedOptions {
				held = append(held, option.Value)
			}
			for _, file := range e.Files {
				held = append(held, file.ID)
			}
			values[id] = append(values[id], slices.DeleteFunc(held, func(v string) bool { return v == "" })...)
		}
	}
	return values
}

func (b *Bot) event(data any) *input {
	switch e := data.(type) {
	case *slackevents.AppHomeOpenedEvent:
		if e.Tab == "home" {
			return &input{Kind: homeInput, User: e.User}
		}
	case *slackevents.AppMentionEvent: // the manifest does not ask for it, but an admin may have
		m := &slack.Msg{
			User: e.User, BotID: e.BotID, Text: e.Text, Timestamp: e.TimeStamp, ThreadTimestamp: e.ThreadTimeStamp,
			Blocks: e.Blocks, Attachments: e.Attachments, Files: e.Files,
		}
		if e.Edited != nil {
			m.Edited = &slack.Edited{Timestamp: e.Edited.TimeStamp}
		}
		return b.screen(e.Channel, m)
	case *slackevents.MessageEvent:
		switch {
		case e.SubType == "message_deleted":
			b.deleted(e.Channel, e.DeletedTimeStamp)
		case e.Message == nil:
		case e.Message.SubType == "tombstone": // what a deleted message with replies becomes
			b.deleted(e.Channel, e.Message.Timestamp)
		case e.SubType != "message_changed":
			return b.screen(e.Channel, e.Message)
		case e.PreviousMessage == nil || e.PreviousMessage.Text != e.Message.Text:
			e.Message.Edited = cmp.Or(e.Message.Edited, &slack.Edited{Timestamp: e.TimeStamp})
			return b.screen(e.Channel, e.Message)
		}
	}
	return nil
}

// screen returns a message as an input if it may be meant for us: a person's DM,
// a mention, or a reply in a request's thread that is not for someone else.
func (b *Bot) screen(channel string, m *slack.Msg) *input {
	spoken := slices.Contains([]string{"", "thread_broadcast", "file_share", "me_message"}, m.SubType)
	if !spoken || m.BotID != "" || m.User == "" || m.User == slackbot || m.User == b.slack.self.UserID {
		return nil
	}
	in := &input{Kind: messageInput, Key: messageKey(channel, m.Timestamp), User: m.User, Channel: channel, Message: m, bot: b}
	if m.ThreadTimestamp != m.Timestamp {
		in.Thread = m.ThreadTimestamp
	}
	if id, err := in.request(); id != 0 || err != nil {
		if b.leftAlone(m) {
			return nil
		}
	} else if !in.addressed() {
		return nil
	}
	return in
}

// addressed reports whether a message speaks to the app.
func (in *input) addressed() bool {
	return view.IsDM(in.Channel) || slices.Contains(typed.Plain(in.Message.Text, nil).Users, in.bot.slack.self.UserID)
}

// leftAlone reports whether a reply is an aside, or starts with a mention of someone else.
func (b *Bot) leftAlone(m *slack.Msg) bool {
	text := strings.TrimSpace(m.Text)
	rest := b.slack.withoutMention(text)
	toAnother := rest == text && (strings.HasPrefix(text, "<@") || strings.HasPrefix(text, "<!subteam"))
	return toAnother || work.IsAside(typed.Plain(rest, nil).Words)
}

// withoutMention returns markup without the mention of the app that it starts with.
func (w *Workspace) withoutMention(markup string) string {
	mention, rest, _ := strings.Cut(strings.TrimSpace(markup), ">")
	if id, _, _ := strings.Cut(mention, "|"); id != "<@"+w.self.UserID {
		return markup
	}
	return strings.TrimLeft(rest, afterMention)
}

const afterMention = " \u00a0\n:,"
