package bot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"deskforce/office/backoff"
)

// listen holds the Socket Mode connection until ctx ends or Slack refuses the app
// token. Nothing that could wait for Slack or the disk happens on its goroutine:
// a socket that is not drained stops answering pings.
func (b *Bot) listen(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client := socketmode.New(b.slack.api, socketmode.OptionDialer(b.dialer(ctx)), socketmode.OptionPingInterval(b.slack.config.Silence))
	var cause error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cause = client.RunContext(ctx)
	}()
	defer b.connected.Store(false)
	for {
		select {
		case event := <-client.Events:
			if err := b.hear(ctx, client, event); err != nil {
				stop()
				<-ended
				return appTokenRefused(err)
			}
		case <-ended:
			if ctx.Err() != nil {
				return nil
			}
			return appTokenRefused(cause)
		}
	}
}

func appTokenRefused(err error) error {
	return fmt.Errorf("SLACK_APP_TOKEN was refused (%w): %s", withoutTokens(err), appTokenFix)
}

// dialer spaces connections out. Told to disconnect, the client dials again at
// once, which with Socket Mode switched off is hundreds of times a second.
func (b *Bot) dialer(ctx context.Context) *websocket.Dialer {
	var next time.Time
	return &websocket.Dialer{
		HandshakeTimeout: 30 * time.Second,
		WriteBufferSize:  32 << 10, // Slack drops an ack that comes in two frames
		Proxy: func(r *http.Request) (*url.URL, error) { // the first thing that each dial does
			if err := backoff.Sleep(ctx, time.Until(next)); err != nil {
				return nil, err
			}
			next = time.Now().Add(4 * b.slack.backoff)
			return http.ProxyFromEnvironment(r)
		},
	}
}

// hear deals with one event of the socket. An error says that connecting can never work.
func (b *Bot) hear(ctx context.Context, client *socketmode.Client, event socketmode.Event) error {
	acker := func(envelope string) func(any) {
		return func(payload any) {
			ctx, cancel := context.WithTimeout(ctx, triggerLife)
			defer cancel()
			if err := client.AckCtx(ctx, envelope, payload); err != nil && !errors.Is(err, context.Canceled) {
				b.log.Warn("an ack was not sent", "error", err)
			}
		}
	}
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		b.connected.Store(false)
	case *slack.ConnectionErrorEvent:
		if code(data.ErrorObj) != "" && !unavailable(data.ErrorObj) && retryAfter(data.ErrorObj) == 0 {
			return data.ErrorObj
		}
		b.log.Warn("cannot connect to Slack; will try again", "in", data.Backoff, "error", data.ErrorObj)
	case *socketmode.ErrorBadMessage:
		b.log.Warn("Slack sent something unreadable", "error", data.Cause)
		var request socketmode.Request
		if json.Unmarshal(data.Message, &request) == nil && request.EnvelopeID != "" {
			b.unwrap(salvage(request), acker(request.EnvelopeID))
		}
	default:
		if event.Type == socketmode.EventTypeHello {
			b.hello(event.Request.NumConnections)
		} else if event.Request != nil && event.Request.EnvelopeID != "" {
			b.unwrap(data, acker(event.Request.EnvelopeID))
		}
	}
	return nil
}

func (b *Bot) hello(connections int) {
	b.log.Info("connected to Slack", "workspace", b.slack.Name())
	if connections > 1 {
		b.log.Warn("the app has other connections; if that lasts, another process is taking its events", "connections", connections)
	}
	b.connected.Store(true)
	close(*b.reconnected.Swap(new(make(chan struct{}))))
	b.reader.wake(only{})
}

// Connected reports whether the socket is open.
func (b *Bot) Connected() bool { return b.connected.Load() }
