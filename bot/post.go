package bot

import (
	"github.com/slack-go/slack"

	"deskforce/bot/view"
)

// A place is where a message goes: a channel, or a thread in it.
type place struct{ channel, thread string }

func (p place) limit() string { return "chat.postMessage " + p.channel }

// options returns a message as the Web API takes it, with link previews off.
func options(m view.Message, thread string) []slack.MsgOption {
	all := []slack.MsgOption{
		slack.MsgOptionText(m.Text, false), slack.MsgOptionBlocks(m.Blocks...),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
	if thread != "" {
		all = append(all, slack.MsgOptionTS(thread))
	}
	if thread != "" && m.Broadcast {
		all = append(all, slack.MsgOptionBroadcast())
	}
	if m.As.Name != "" {
		all = append(all, slack.MsgOptionUsername(m.As.Name), slack.MsgOptionIconEmoji(m.As.Avatar))
	}
	return all
}
