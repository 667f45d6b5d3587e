package slackapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"deskforce/office/backoff"
)

// A Listener hears what comes over the socket. Its methods must not wait.
type Listener interface {
	// Hello says that a connection has opened.
	Hello()
	// Envelope brings a payload, which Slack sends again unless it is acknowledged.
	Envelope(payload any, ack func(response any))
}

// Listen holds the Socket Mode connection until ctx ends or Slack refuses the app
// token. Nothing that could wait for Slack or the disk happens on its goroutine:
// a socket that is not drained stops answering pings.
func (w *Workspace) Listen(ctx context.Context, to Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client := socketmode.New(w.api, socketmode.OptionDialer(w.dialer(ctx)), socketmode.OptionPingInterval(w.config.Silence))
	var cause error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cause = client.RunContext(ctx)
	}()
	defer w.connected.Store(false)
	for {
		select {
		case event := <-client.Events:
			if err := w.hear(ctx, client, event, to); err != nil {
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
func (w *Workspace) dialer(ctx context.Context) *websocket.Dialer {
	var next time.Time
	release := func() bool { return false }
	return &websocket.Dialer{
		HandshakeTimeout: 30 * time.Second,
		WriteBufferSize:  32 << 10, // Slack drops an ack that comes in two frames
		NetDialContext: func(dialing context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialing, network, address)
			if err != nil {
				return nil, err
			}
			// The handshake heeds no cancellation, and a stop would wait for its time-out.
			// The last connection has been closed by the time that the next is dialled.
			release()
			release = context.AfterFunc(ctx, func() { _ = conn.Close() })
			return conn, nil
		},
		Proxy: func(r *http.Request) (*url.URL, error) { // the first thing that each dial does
			if err := backoff.Sleep(ctx, time.Until(next)); err != nil {
				return nil, err
			}
			next = time.Now().Add(4 * w.backoff)
			return http.ProxyFromEnvironment(r)
		},
	}
}

// hear deals with one event of the socket. An error says that connecting can never work.
func (w *Workspace) hear(ctx context.Context, client *socketmode.Client, event socketmode.Event, to Listener) error {
	acker := func(envelope string) func(any) {
		return func(payload any) {
			ctx, cancel := context.WithTimeout(ctx, TriggerLife)
			defer cancel()
			if err := client.AckCtx(ctx, envelope, payload); err != nil && !errors.Is(err, context.Canceled) {
				w.log.Warn("an ack was not sent", "error", err)
			}
		}
	}
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		w.connected.Store(false)
	case *slack.ConnectionErrorEvent:
		if Code(data.ErrorObj) != "" && !Unavailable(data.ErrorObj) && retryAfter(data.ErrorObj) == 0 {
			return data.ErrorObj
		}
		w.log.Warn("cannot connect to Slack; will try again", "in", data.Backoff, "error", data.ErrorObj)
	case *socketmode.ErrorBadMessage:
		w.log.Warn("Slack sent something unreadable", "error", data.Cause)
		var request socketmode.Request
		if json.Unmarshal(data.Message, &request) == nil && request.EnvelopeID != "" {
			to.Envelope(salvage(request), acker(request.EnvelopeID))
		}
	default:
		if event.Type == socketmode.EventTypeHello {
			w.hello(event.Request.NumConnections)
			to.Hello()
		} else if event.Request != nil && event.Request.EnvelopeID != "" {
			to.Envelope(data, acker(event.Request.EnvelopeID))
		}
	}
	return nil
}

func (w *Workspace) hello(connections int) {
	w.log.Info("connected to Slack", "workspace", w.Name())
	if connections > 1 {
		w.log.Warn("the app has other connections; if that lasts, another process is taking its events", "connections", connections)
	}
	w.connected.Store(true)
}

// Connected reports whether the socket is open.
func (w *Workspace) Connected() bool { return w.connected.Load() }

// salvage reads a message that the client could not decode, by leaving its
// layout out. Any other envelope gives nil.
func salvage(request socketmode.Request) any {
	var payload struct {
		Event struct {
			slack.Msg
			Blocks      json.RawMessage `json:"blocks"`
			Attachments json.RawMessage `json:"attachments"`
		} `json:"event"`
	}
	m := &payload.Event.Msg
	if json.Unmarshal(request.Payload, &payload) != nil || m.Type != "message" {
		return nil
	}
	m.Files = append(m.Files, slack.File{Name: "what the message has besides its text", Mode: undecoded})
	return slackevents.EventsAPIEvent{InnerEvent: slackevents.EventsAPIInnerEvent{Data: &slackevents.MessageEvent{Channel: m.Channel, Message: m}}}
}
