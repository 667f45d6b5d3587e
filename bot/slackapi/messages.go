package slackapi

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
)

// Messages returns, oldest first and with their metadata, what a thread or a
// channel itself has had since a time. A thread's first message always comes too.
func (w *Workspace) Messages(ctx context.Context, at Place, since time.Time) (all []slack.Message, err error) {
	if at.Thread == "" {
		latest := w.latest()
		err = w.pages(ctx, "conversations.history", func(cursor string) (string, error) {
			page, err := w.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{
				ChannelID: at.Channel, Oldest: stamp(since), Latest: latest, Cursor: cursor, Limit: 200, IncludeAllMetadata: true,
			})
			if err != nil {
				return "", err
			}
			all = append(all, page.Messages...)
			return page.ResponseMetaData.NextCursor, nil
		})
		slices.Reverse(all)
		return all, err
	}
	err = w.pages(ctx, "conversations.replies", func(cursor string) (string, error) {
		page, _, next, err := w.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
			ChannelID: at.Channel, Timestamp: at.Thread, Oldest: stamp(since), Cursor: cursor, Limit: 200, IncludeAllMetadata: true,
		})
		if cursor != "" {
			page = slices.DeleteFunc(page, func(m slack.Message) bool { return m.Timestamp == at.Thread })
		}
		all = append(all, page...)
		return next, err
	})
	return all, err
}

// Permalink returns a message's address. Thread is empty outside a thread.
func (w *Workspace) Permalink(channel, ts, thread string) string {
	link := strings.TrimRight(w.self.URL, "/") + "/archives/" + channel + "/p" + strings.Replace(ts, ".", "", 1)
	if thread != "" && thread != ts {
		link += "?thread_ts=" + thread + "&cid=" + channel
	}
	return link
}

// TimeOf returns when the message with this timestamp was sent.
func TimeOf(ts string) time.Time {
	micros, _ := strconv.ParseInt(strings.Replace(ts, ".", "", 1), 10, 64) // Slack writes six decimals
	return time.UnixMicro(micros)
}

// WithoutMention returns markup without the mention of the app that it starts with.
func (w *Workspace) WithoutMention(markup string) string {
	mention, rest, _ := strings.Cut(strings.TrimSpace(markup), ">")
	if id, _, _ := strings.Cut(mention, "|"); id != "<@"+w.self.UserID {
		return markup
	}
	return strings.TrimLeft(rest, afterMention)
}

const afterMention = " \u00a0\n:,"

// Read returns what a message says, without the mention of the app that it starts with.
func (w *Workspace) Read(ctx context.Context, m *slack.Msg) typed.Text {
	text := typed.Message(*m, w.Names(ctx))
	if w.WithoutMention(m.Text) != m.Text {
		text.Words = strings.TrimLeft(strings.TrimPrefix(strings.TrimSpace(text.Words), "@"+w.Names(ctx)(w.self.UserID)), afterMention)
	}
	return text
}

// Spoken reports whether a person wrote a message, and not an app or Slack itself.
func (w *Workspace) Spoken(m *slack.Msg) bool {
	written := slices.Contains([]string{"", "thread_broadcast", "file_share", "me_message"}, m.SubType)
	return written && m.BotID == "" && m.User != "" && !isSlack(m.User) && m.User != w.self.UserID
}

// Own reports whether the app posted a message, under its own name or an employee's.
func (w *Workspace) Own(m *slack.Msg) bool {
	return m.User == w.self.UserID || m.BotID != "" && m.BotID == w.self.BotID
}

// ClockSkew is how far Slack's clock may be from ours.
const ClockSkew = 5 * time.Minute

// stamp returns a time as the bound of a reading. That is none for the epoch or
// before, since Slack refuses a timestamp of zero.
func stamp(t time.Time) string {
	if t.Unix() <= 0 {
		return ""
	}
	return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000)
}

// latest returns a bound that is after every message, even if our clock is hours
// slow. Given an oldest and no latest, Slack starts from the oldest, not the newest.
func (w *Workspace) latest() string { return stamp(w.Now().Add(24 * time.Hour)) }
