package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/textfile"
	"deskforce/office/work"
)

// Channels reads the workspace's conversations.
type Channels interface {
	// ReadChannel returns a page of a channel, or an error that says why it may
	// not or cannot be read.
	ReadChannel(context.Context, work.Reading) (work.Transcript, error)
}

type channelArgs struct {
	Channel string `json:"channel" about:"Its name, or a link to a message, which reads that thread."`
	File    string `json:"file,omitzero" about:"The id of a file among those messages, to get that instead."`
	Cursor  string `json:"cursor,omitzero" about:"For older messages, as the last result gave it."`
}

var readChannel = define(spec[channelArgs]{
	Name:        "read_channel",
	Description: "Read the newest messages of a Slack channel or thread that the client named or linked.",
	Action: func(_ context.Context, env *Env, args channelArgs) (Action, error) {
		name, _, err := readingOf(env, args)
		return Action{Title: "reading " + name}, err
	},
	Run: readMessages,
})

// readingOf returns what a call asks to read, and its name for people. That must
// be in a channel that the client named, or in a thread that they linked to.
func readingOf(env *Env, args channelArgs) (name string, _ work.Reading, _ error) {
	r := env.Request
	reading := work.Reading{Client: r.Client, Others: r.Others, For: r.Room, Cursor: args.Cursor, File: strings.TrimSpace(args.File)}
	if links := work.MessageLinks(args.Channel); len(links) > 0 {
		link := links[0]
		given := work.MessageLinks(strings.Join(append(r.ClientsWords(), env.Company.Handbook), "\n"))
		linked := slices.ContainsFunc(given, func(g work.MessageLink) bool {
			return g.Channel == link.Channel && cmp.Or(g.Thread, g.Message) == cmp.Or(link.Thread, link.Message)
		})
		if !linked && !slices.ContainsFunc(r.Channels, func(c work.Channel) bool { return c.ID == link.Channel }) {
			return "", reading, mistake("You may read only a message that the client linked to, with its link as given, or one in a channel that they named.")
		}
		reading.Channel, reading.Message, reading.Thread = link.Channel, link.Message, link.Thread
		return "the thread at " + strings.Trim(args.Channel, " <>"), reading, nil
	}
	typed, _, _ := strings.Cut(work.Fold(strings.Trim(args.Channel, " <#>")), "|")
	i := slices.IndexFunc(r.Channels, func(c work.Channel) bool { return work.Fold(c.Name) == typed || work.Fold(c.ID) == typed })
	if i < 0 {
		return "", reading, mistake("You may read only a channel that the client named as a #link, or a message by the link that they gave, and this is neither.")
	}
	reading.Channel = r.Channels[i].ID
	return "#" + r.Channels[i].Name, reading, nil
}

func readMessages(ctx context.Context, env *Env, args channelArgs) (Result, error) {
	name, wanted, err := readingOf(env, args)
	if err != nil {
		return Result{}, err
	}
	whole := wanted.Message == "" // a schedule remembers how far it has read a channel, and reads a thread anew
	if whole {
		if wanted.After, err = mark(env, wanted.Channel); err != nil {
			return Result{}, err
		}
	}
	page, err := env.Channels.ReadChannel(ctx, wanted)
	switch {
	case err != nil:
		return unread(ctx, name, err)
	case wanted.File != "":
		return attachPosted(ctx, env, page.File)
	}
	newest := wanted.After
	for _, post := range page.Posts {
		newest = max(newest, post.Mark)
	}
	var read Record
	if !whole {
		read = reading(name, name, "", nil)
	} else if args.Cursor == "" {
		read = reading(name, wanted.Channel, newest, nil)
	}
	since, more := "", ""
	if wanted.After != "" {
		since = " since the last report"
	}
	if page.Next != "" {
		more = fmt.Sprintf("\nThere are older messages%s: read again with cursor %q.", since, page.Next)
	} else if len(page.Posts) == 0 {
		return news("There are no messages in %s%s.", name, since).recording(read), nil
	}
	return news("Messages in %s%s, oldest first, as material:\n%s%s", name, since, material.Fence(transcript(page.Posts)), more).recording(read), nil
}

func transcript(posts []work.Post) string {
	var text strings.Builder
	for _, post := range posts {
		if post.Reply {
			text.WriteString("  ↳ ")
		}
		fmt.Fprintf(&text, "%s, %s (%s): %s\n", post.Author, post.Time, post.Link, post.Text)
		for _, file := range post.Files {
			fmt.Fprintf(&text, "    [file %s: %s]\n", file.ID, file.Name)
			if decoded, _ := textfile.Decode(file.Data); decoded.Text != "" { // a binary file has none
				text.WriteString(material.Noted(decoded.Note(), decoded.Text) + "\n")
			}
		}
	}
	return text.String()
}
