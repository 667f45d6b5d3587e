package slackapi

import (
	"context"
	"time"

	"github.com/slack-go/slack"
)

// TriggerLife is how long Slack waits for an ack, and lets a trigger open a modal.
const TriggerLife = 3 * time.Second

// OpenModal shows a modal, with push on top of the one that the trigger came from.
func (w *Workspace) OpenModal(ctx context.Context, trigger string, modal slack.ModalViewRequest, push bool) error {
	method, open := "views.open", w.api.OpenViewContext
	if push {
		method, open = "views.push", w.api.PushViewContext
	}
	ctx, cancel := context.WithTimeout(ctx, TriggerLife)
	defer cancel()
	return w.call(ctx, method, func() error {
		_, err := open(ctx, trigger, modal)
		return err
	})
}

// UpdateModal replaces a modal, unless it has been closed.
func (w *Workspace) UpdateModal(ctx context.Context, id string, modal slack.ModalViewRequest) error {
	err := w.insist(ctx, "views.update", func() error {
		_, err := w.api.UpdateViewContext(ctx, modal, "", "", id)
		return err
	})
	if HasCode(err, "not_found") {
		return nil
	}
	return err
}

// PublishHome replaces a person's Home tab.
func (w *Workspace) PublishHome(ctx context.Context, person string, home slack.HomeTabViewRequest) error {
	return w.insist(ctx, "views.publish", func() error {
		_, err := w.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: person, View: home})
		return err
	})
}
