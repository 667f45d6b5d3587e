package inbox

import (
	"context"

	"deskforce/bot/slackapi"
)

// oweReview notes that a channel may have become private, and never waits.
func (b *Inbox) oweReview() {
	b.slack.ForgetPublic()
	b.reviewsOwed.Add(1)
	b.reviewing.Wake()
}

// reviewIfOwed is [Inbox.reviewRooms], unless one has been made that began after the last cause for it.
func (b *Inbox) reviewIfOwed(ctx context.Context) error {
	if b.reviewsMade.Load() == b.reviewsOwed.Load() {
		return nil
	}
	return b.reviewRooms(ctx)
}

// reviewRooms makes private the work of channels that have become so.
func (b *Inbox) reviewRooms(ctx context.Context) error {
	owed := b.reviewsOwed.Load()
	err := b.office.ReviewRooms(ctx)
	if slackapi.Refused(err) && !slackapi.SignedOut(err) {
		b.log.Warn("Slack would not say which channels are private", "error", err)
	} else if err != nil {
		return err
	}
	b.reviewsMade.Store(owed)
	return nil
}
