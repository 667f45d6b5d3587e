package slackapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/typed"
	"deskforce/office/work"
)

const (
	postsOnAPage  = 40
	repliesShown  = 50    // of one thread, the newest
	longestPost   = 4_000 // characters
	threadsLastBy = 3 * 24 * time.Hour
)

// ReadChannel returns a page of a channel, with the replies in its threads, or of
// one thread. Both the client and the app must be members. A private channel is read only into
// itself, and nothing else is read into a channel shared with another organisation.
func (w *Workspace) ReadChannel(ctx context.Context, reading work.Reading) (page work.Transcript, err error) {
	client, err := w.mayRead(ctx, reading)
	if err != nil {
		return page, err
	}
	zone, err := time.LoadLocation(client.Zone)
	if err != nil {
		zone = time.UTC
	}
	read := channelReader{w, reading, zone, map[string]slack.File{}}
	if reading.Message != "" {
		page, err = read.thread(ctx)
	} else {
		page, err = read.history(ctx)
	}
	if err != nil {
		return page, err
	}
	return page, read.fetchFiles(ctx, &page)
}

// A channelReader makes one reading.
type channelReader struct {
	*Workspace
	reading work.Reading
	zone    *time.Location
	files   map[string]slack.File // of the posts so far, by id
}

func (w channelReader) history(ctx context.Context) (page work.Transcript, err error) {
	reading := w.reading
	params := slack.GetConversationHistoryParameters{ChannelID: reading.Channel, Cursor: reading.Cursor, Limit: postsOnAPage}
	if reading.After != "" { // an older message may have new replies
		params.Oldest, params.Latest = stamp(TimeOf(reading.After).Add(-threadsLastBy)), w.latest()
	}
	for {
		var history *slack.GetConversationHistoryResponse
		err := w.insist(ctx, "conversations.history", func() (err error) {
			history, err = w.api.GetConversationHistoryContext(ctx, &params)
			return err
		})
		if err != nil {
			return page, unreadable(err)
		}
		for _, m := range slices.Backward(history.Messages) {
			posts, err := w.posts(ctx, &m.Msg)
			if err != nil {
				return page, unreadable(err)
			}
			page.Posts = append(page.Posts, posts...)
		}
		page.Next = history.ResponseMetaData.NextCursor
		params.Cursor = page.Next
		if len(page.Posts) > 0 || page.Next == "" {
			return page, nil
		}
	}
}

func unreadable(err error) error {
	if Gone(err) {
		return errors.New("the app is not in it; someone who is can type /invite @Deskforce there")
	}
	return fmt.Errorf("the call to Slack failed (%s)", cmp.Or(Code(err), "no answer"))
}

func (w *Workspace) mayRead(ctx context.Context, reading work.Reading) (client work.Person, err error) {
	room, err := w.Room(ctx, reading.Channel)
	if err != nil {
		return client, unreadable(err)
	}
	theirs, err := w.conversations(ctx, reading.Client, "public_channel", "private_channel")
	if err == nil {
		client, err = w.Person(ctx, reading.Client)
	}
	if err != nil {
		return client, unreadable(err)
	}
	for _, id := range reading.Others {
		other, err := w.Person(ctx, id)
		var rooms []string
		if err == nil && other.Guest {
			rooms, err = w.RoomsOf(ctx, other)
		}
		if err != nil {
			return client, unreadable(err)
		}
		if other.Guest && !slices.Contains(rooms, reading.Channel) {
			return client, errors.New("a guest who is not in it has a say in this request")
		}
	}
	return client, reading.Check(room, slices.Contains(theirs, reading.Channel) || reading.Channel == reading.For.ID && room.Private)
}

// posts returns a message of a channel with its replies, if any of them is new.
// The app's own messages, and Slack's notices, are no material.
func (w channelReader) posts(ctx context.Context, root *slack.Msg) ([]work.Post, error) {
	reading := w.reading
	material := func(m *slack.Msg) bool {
		return m.BotID != w.self.BotID && !isSlack(m.User) && !strings.HasPrefix(m.SubType, "channel_") && !strings.HasPrefix(m.SubType, "group_")
	}
	if !material(root) || max(root.Timestamp, root.LatestReply) <= reading.After {
		return nil, nil
	}
	post := func(m *slack.Msg) work.Post {
		p := w.post(ctx, m, m != root)
		if text := []rune(p.Text); len(text) > longestPost {
			p.Text = string(text[:longestPost]) + "… [the rest is at its link]"
		}
		return p
	}
	posts := []work.Post{post(root)}
	if root.Timestamp <= reading.After {
		posts[0].Text = "[from before, with new replies] " + posts[0].Text
	}
	if root.ReplyCount == 0 {
		return posts, nil
	}
	replies, err := w.Messages(ctx, Place{Channel: reading.Channel, Thread: root.Timestamp}, TimeOf(reading.After))
	replies = slices.DeleteFunc(replies, func(m slack.Message) bool { return m.Timestamp == root.Timestamp || !material(&m.Msg) })
	if over := len(replies) - repliesShown; over > 0 {
		posts[0].Text += fmt.Sprintf(" [%d earlier replies are left out]", over)
		replies = replies[over:]
	}
	for _, m := range replies {
		posts = append(posts, post(&m.Msg))
	}
	return posts, err
}

func (w channelReader) post(ctx context.Context, m *slack.Msg, reply bool) work.Post {
	p := work.Post{
		Mark: m.Timestamp, Author: w.Author(ctx, m), Text: typed.Message(*m, w.Names(ctx)).Words, Reply: reply,
		Link: w.Permalink(w.reading.Channel, m.Timestamp, m.ThreadTimestamp), Time: TimeOf(m.Timestamp).In(w.zone).Format("Mon 2 Jan 2006 15:04"),
	}
	for _, file := range typed.Files(*m) {
		w.files[file.ID] = file
		p.Files = append(p.Files, work.PostedFile{ID: file.ID, Name: NameOf(file)})
	}
	return p
}

// Author returns the name under which a message shows.
func (w *Workspace) Author(ctx context.Context, m *slack.Msg) string {
	if m.Username != "" || m.User == "" {
		return cmp.Or(m.Username, "An app")
	}
	return cmp.Or(w.Names(ctx)(m.User), m.User)
}

// Transcribe returns a message's words, and the names of its files.
func (w *Workspace) Transcribe(ctx context.Context, m *slack.Msg) string {
	text := typed.Message(*m, w.Names(ctx)).Words
	for _, file := range typed.Files(*m) {
		text += " [file: " + NameOf(file) + "]"
	}
	return strings.TrimSpace(text)
}
