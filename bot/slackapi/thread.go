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

	"deskforce/office/work"
)

// Short texts come with a page, which saves the model a call for each.
const (
	shortTextBytes = 6_000
	shortTexts     = 4 // on a page, the newest
)

// thread returns the newest replies of a linked message's thread, or those before
// the cursor. Its first message and the linked one are on every page, whole.
func (w channelReader) thread(ctx context.Context) (page work.Transcript, err error) {
	reading := w.reading
	at := Place{Channel: reading.Channel, Thread: cmp.Or(reading.Thread, reading.Message)}
	messages, err := w.Messages(ctx, at, time.Unix(0, 0))
	if ThreadClosed(err) || err == nil && len(messages) == 0 {
		return page, errors.New("the message has been deleted")
	} else if err != nil {
		return page, unreadable(err)
	}
	room := repliesShown
	for i, m := range slices.Backward(messages) {
		switch {
		case i == 0, m.Timestamp == reading.Message:
		case reading.Cursor != "" && m.Timestamp > reading.Cursor:
			continue
		case room == 0:
			page.Next = cmp.Or(page.Next, m.Timestamp)
			continue
		default:
			room--
		}
		page.Posts = append(page.Posts, w.post(ctx, &m.Msg, i > 0))
	}
	slices.Reverse(page.Posts)
	return page, nil
}

// fetchFiles gives a page the file that was asked for, or else its short texts.
func (w channelReader) fetchFiles(ctx context.Context, page *work.Transcript) error {
	wanted, room := work.Fold(w.reading.File), shortTexts
	for _, post := range slices.Backward(page.Posts) {
		for i := range post.Files {
			posted := &post.Files[i]
			file := w.files[posted.ID]
			switch {
			case wanted == "" && room > 0 && isShortText(file):
				room--
				posted.Data, _ = w.Download(ctx, &file) // asking for the file gives the cause
			case wanted != "" && (wanted == work.Fold(posted.ID) || wanted == work.Fold(posted.Name)):
				data, err := w.Download(ctx, &file)
				if err != nil {
					return fmt.Errorf("its file %s: %w", posted.Name, err)
				}
				page.File = &work.PostedFile{ID: posted.ID, Name: posted.Name, Data: data}
				return nil
			}
		}
	}
	return ctx.Err()
}

func isShortText(file slack.File) bool {
	return file.Size <= shortTextBytes && (strings.HasPrefix(file.Mimetype, "text/") || file.Mimetype == "application/json")
}
