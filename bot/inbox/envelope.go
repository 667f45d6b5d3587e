package inbox

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"deskforce/bot/cache"
	"deskforce/bot/view"
)

// Envelope makes an input of an envelope's payload, and sends it on its way. What
// is none of our business is acknowledged and forgotten.
func (b *Inbox) Envelope(payload any, ack func(any)) {
	var in *Input
	switch p := payload.(type) {
	case slack.SlashCommand:
		in = &Input{
			Kind: Command, Key: triggerKey(p.TriggerID), User: p.UserID, Channel: p.ChannelID, GroupDM: isGroupDM(p.ChannelName),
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
	in.inbox = b
	switch in.Kind {
	case Home:
		ack(nil)
		b.jobs.Go(func(ctx context.Context) { b.act(ctx, in) })
	case Form:
		b.jobs.Go(func(ctx context.Context) { b.submit(ctx, in) })
	default:
		b.arrive(in, ack)
	}
}

// triggerKey names a command, click or form by its trigger, which no other has.
func triggerKey(trigger string) string { return "trigger/" + cache.Digest([]byte(trigger)) }

// messageKey names a message, whichever event brings it.
func messageKey(channel, ts string) string { return channel + "/" + ts }

func isGroupDM(channelName string) bool { return strings.HasPrefix(channelName, "mpdm-") }

func interaction(p *slack.InteractionCallback, ack func(any)) *Input {
	in := &Input{
		Key: triggerKey(p.TriggerID), User: p.User.ID, Channel: cmp.Or(p.Channel.ID, p.Container.ChannelID), GroupDM: isGroupDM(p.Channel.Name),
		Thread: cmp.Or(p.Container.ThreadTs, p.Message.ThreadTimestamp), trigger: p.TriggerID, responseURL: p.ResponseURL,
	}
	if p.View.Type == slack.VTModal {
		var from origin
		_ = json.Unmarshal([]byte(p.View.PrivateMetadata), &from) // a modal without one is about nothing
		in.Ref, in.Channel, in.Thread, in.GroupDM = from.Ref, from.Channel, from.Thread, from.GroupDM
		in.Modal, in.Under, in.Values = p.View.ID, p.View.PreviousViewID, valuesOf(p.View.State)
	}
	switch actions := p.ActionCallback.BlockActions; {
	case p.Type == slack.InteractionTypeBlockActions && len(actions) > 0:
		in.Kind, in.Listed = Click, p.View.ID != "" || p.Container.IsEphemeral
		in.Action, in.Ref = view.ParseAction(actions[0].ActionID), view.ParseRef(cmp.Or(actions[0].Value, actions[0].SelectedOption.Value))
		if p.Message.ThreadTimestamp == p.Message.Timestamp && !p.Container.IsEphemeral && p.View.ID == "" {
			in.Thread = "" // a thread's first message is read in the channel
		}
	case p.Type == slack.InteractionTypeViewSubmission:
		in.Kind, in.Action, in.submission = Form, view.Action(p.View.CallbackID), &submission{ack: ack}
		in.Opened = view.Initial(p.View.Blocks)
		for _, block := range p.View.Blocks.BlockSet {
			if field, ok := block.(*slack.InputBlock); ok {
				in.submission.inputs = append(in.submission.inputs, field.BlockID)
			}
		}
	case p.Type == slack.InteractionTypeMessageAction:
		in.Kind, in.Message = Shortcut, &p.Message.Msg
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

func (b *Inbox) event(data any) *Input {
	switch e := data.(type) {
	case *slackevents.AppHomeOpenedEvent:
		if e.Tab == "home" {
			return &Input{Kind: Home, User: e.User}
		}
	case *slackevents.AppMentionEvent: // the manifest does not ask for it, but an admin may have
		m := &slack.Msg{
			User: e.User, BotID: e.BotID, Text: e.Text, Timestamp: e.TimeStamp, ThreadTimestamp: e.ThreadTimeStamp,
			Blocks: e.Blocks, Attachments: e.Attachments, Files: e.Files,
		}
		if e.Edited != nil {
			m.Edited = &slack.Edited{Timestamp: e.Edited.TimeStamp}
		}
		return b.messageInput(e.Channel, m)
	case *slackevents.MessageEvent:
		switch {
		case e.SubType == "message_deleted":
			b.deleted(e.Channel, e.DeletedTimeStamp)
		case e.SubType == "channel_convert_to_private":
			b.slack.ForgetChannel(e.Channel)
			b.oweReview()
		case e.Message == nil:
		case e.Message.SubType == "tombstone": // what a deleted message with replies becomes
			b.deleted(e.Channel, e.Message.Timestamp)
		case e.SubType != "message_changed":
			return b.messageInput(e.Channel, e.Message)
		case e.PreviousMessage == nil || e.PreviousMessage.Text != e.Message.Text:
			e.Message.Edited = cmp.Or(e.Message.Edited, &slack.Edited{Timestamp: e.TimeStamp})
			return b.messageInput(e.Channel, e.Message)
		}
	}
	return nil
}
