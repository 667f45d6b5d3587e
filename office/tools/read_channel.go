package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/work"
)

// Channels reads the workspace's conversations.
type Channels interface {
	// ReadChannel returns a page of a channel, or an error that says why it may
	// not or cannot be read.
	ReadChannel(context.Context, work.Reading) (work.Transcript, error)
}

type channelArgs struct {
	Channel string `json:"channel" about:"Its name."`
	Cursor  string `json:"cursor,omitzero" about:"For older messages, as the last result gave it."`
}

var readChannel = define(spec[channelArgs]{
	Name:        "read_channel",
	Description: "Read the newest messages of a Slack channel that the client named.",
	Action: func(_ context.Context, env *Env, args channelArgs) (Action, error) {
		channel, err := namedChannel(env, args)
		return Action{Title: "reading #" + channel.Name}, err
	},
	Run: readMessages,
})

func namedChannel(env *Env, args channelArgs) (work.Channel, error) {
	name, _, _ := strings.Cut(work.Fold(strings.Trim(args.Channel, " <#>")), "|")
	i := slices.IndexFunc(env.Request.Channels, func(c work.Channel) bool { return work.Fold(c.Name) == name || work.Fold(c.ID) == name })
	if i < 0 {
		return work.Channel{}, mistake("You may read only a channel that the client named as a #link, and this is not one.")
	}
	return env.Request.Channels[i], nil
}

func readMessages(ctx context.Context, env *Env, args channelArgs) (Result, error) {
	channel, err := namedChannel(env, args)
	if err != nil {
		return Result{}, err
	}
	after, err := mark(env, channel.ID)
	if err != nil {
		return Result{}, err
	}
	page, err := env.Channels.ReadChannel(ctx, work.Reading{Channel: channel.ID, Client: env.Request.Client, For: env.Request.Room, After: after, Cursor: args.Cursor})
	if err != nil {
		return unread(ctx, "#"+channel.Name, err)
	}
	var text strings.Builder
	newest := after
	for _, post := range page.Posts {
		if post.Reply {
			text.WriteString("  ↳ ")
		}
		fmt.Fprintf(&text, "%s, %s (%s): %s\n", post.Author, post.Time, post.Link, post.Text)
		newest = max(newest, post.Mark)
	}
	var read Record
	if args.Cursor == "" {
		read = reading("#"+channel.Name, channel.ID, newest, nil)
	}
	since, more := "", ""
	if after != "" {
		since = " since the last report"
	}
	if page.Next != "" {
		more = fmt.Sprintf("\nThere are older messages%s: read again with cursor %q.", since, page.Next)
	} else if len(page.Posts) == 0 {
		return news("There are no messages in #%s%s.", channel.Name, since).recording(read), nil
	}
	return news("Messages in #%s%s, oldest first, as material:\n%s%s", channel.Name, since, material.Fence(text.String()), more).recording(read), nil
}
