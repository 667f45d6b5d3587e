package slacksim_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"
	"go.uber.org/goleak"

	"deskforce/bot/slacksim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A world is a workspace and the real slack-go client, with the test playing the app.
type world struct {
	*slacksim.Sim
	t      testing.TB
	ctx    context.Context
	api    *slack.Client
	socket *socketmode.Client
	inbox  chan socketmode.Event
}

func start(t testing.TB, opts slacksim.Options) *world {
	t.Helper()
	sim, err := slacksim.Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	w := &world{Sim: sim, t: t, ctx: ctx}
	w.api = w.client(slacksim.BotToken, slacksim.AppToken)
	return w
}

func (w *world) client(bot, app string) *slack.Client {
	return slack.New(bot, slack.OptionAppLevelToken(app), slack.OptionAPIURL(w.APIURL()),
		slack.OptionHTTPClient(&http.Client{Transport: &http.Transport{}}))
}

func (w *world) connect(opts ...socketmode.Option) *world {
	w.socket, w.inbox = socketmode.New(w.api, opts...), make(chan socketmode.Event, 100)
	ctx, cancel := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = w.socket.RunContext(ctx) })
	running.Go(func() {
		for {
			select {
			case e := <-w.socket.Events:
				if e.Type == socketmode.EventTypeErrorBadMessage {
					w.t.Errorf("slack-go could not read a frame: %+v", e.Data)
				}
				if e.Request != nil && e.Request.EnvelopeID != "" {
					w.inbox <- e
				}
			case <-ctx.Done():
				return
			}
		}
	})
	w.t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	w.ok(w.WaitConnected(w.ctx))
	return w
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Errorf("(-want +got)\n%s", diff)
	}
}

func (w *world) fails(err error, want string) {
	w.t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		w.t.Errorf("got error %v, want %s", err, want)
	}
}

func (w *world) faults(want ...slacksim.FaultKind) {
	w.t.Helper()
	var got []slacksim.FaultKind
	for _, f := range w.Faults() {
		got = append(got, f.Kind)
	}
	if !cmp.Equal(got, want) {
		w.t.Errorf("faults %v, want %v", w.Faults(), want)
	}
}

func (w *world) receive() socketmode.Event {
	w.t.Helper()
	select {
	case e := <-w.inbox:
		return e
	case <-w.ctx.Done():
		w.t.Fatal("no envelope came")
		return socketmode.Event{}
	}
}

// message acknowledges the next envelope, which must be a message event.
func (w *world) message() *slackevents.MessageEvent {
	w.t.Helper()
	e := w.receive()
	w.ok(w.socket.AckCtx(w.ctx, e.Request.EnvelopeID, nil))
	return e.Data.(slackevents.EventsAPIEvent).InnerEvent.Data.(*slackevents.MessageEvent)
}

// during runs what a person does, acknowledges it with answer, and returns what the app got.
func during[T any](w *world, answer any, act func() error) T {
	w.t.Helper()
	done := make(chan error, 1)
	go func() { done <- act() }()
	for {
		e := w.receive()
		if got, ok := e.Data.(T); ok {
			w.ok(w.socket.AckCtx(w.ctx, e.Request.EnvelopeID, answer))
			w.ok(<-done)
			return got
		}
		w.ok(w.socket.AckCtx(w.ctx, e.Request.EnvelopeID, nil))
	}
}

func (w *world) command(answer any) slack.SlashCommand {
	return during[slack.SlashCommand](w, answer, func() error { return w.Admin.Command(w.ctx, w.General, "go") })
}

func (w *world) click(label string, near ...string) slack.InteractionCallback {
	return during[slack.InteractionCallback](w, nil, func() error { return w.Admin.Click(w.ctx, label, near...) })
}

func (w *world) tryPost(c *slacksim.Channel, opts ...slack.MsgOption) (string, error) {
	_, ts, err := w.api.PostMessage(c.ID, append(opts, slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())...)
	return ts, err
}

func (w *world) post(opts ...slack.MsgOption) slacksim.Message {
	w.t.Helper()
	ts, err := w.tryPost(w.General, opts...)
	w.ok(err)
	m, _ := w.Admin.Message(ts)
	return m
}

func text(s string) slack.MsgOption { return slack.MsgOptionText(s, false) }

func decode[T any](source string) (v T) {
	if err := json.Unmarshal([]byte(source), &v); err != nil {
		panic(err)
	}
	return v
}

func blocks(list ...string) slack.MsgOption {
	return slack.MsgOptionBlocks(decode[slack.Blocks](array(list...)).BlockSet...)
}

func array(list ...string) string { return "[" + strings.Join(list, ",") + "]" }
func plain(s string) string       { return fmt.Sprintf(`{"type":"plain_text","text":%q}`, s) }
func option(s string) string {
	return fmt.Sprintf(`{"text":%s,"value":%q}`, plain(s), strings.ToLower(s))
}

func section(s string) string {
	return fmt.Sprintf(`{"type":"section","text":{"type":"mrkdwn","text":%q}}`, s)
}

func actions(elements ...string) string {
	return `{"type":"actions","elements":` + array(elements...) + `}`
}

func button(label, value string) string {
	return fmt.Sprintf(`{"type":"button","action_id":%q,"text":%s,"value":%q}`, label, plain(label), value)
}

func input(label, element string) string {
	return fmt.Sprintf(`{"type":"input","block_id":%q,"label":%s,"element":{"action_id":"a",%s}}`, strings.ToLower(label), plain(label), element)
}

func modal(title string, list ...string) slack.ModalViewRequest {
	return decode[slack.ModalViewRequest](fmt.Sprintf(`{"type":"modal","title":%s,"submit":%s,"blocks":%s}`, plain(title), plain("Save"), array(list...)))
}
