package playground_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"deskforce/bot/playground"
	"deskforce/bot/slacksim"
)

const suggestion = "/deskforce assign a site for my bakery"

// An app is a tiny Slack app that shows one of everything, with a playground in front of it.
type app struct {
	t       *testing.T
	ctx     context.Context
	sim     *slacksim.Sim
	api     *slack.Client
	origin  string
	address string                         // with the token
	heard   chan slack.InteractionCallback // every click, shortcut and form
}

func startApp(t *testing.T) *app {
	sim, err := slacksim.Start(slacksim.Options{Deadline: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	page := playground.New(sim, playground.Options{Banner: "Scripted sample", Suggestion: suggestion})
	server := httptest.NewServer(page)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	a := &app{
		t: t, ctx: ctx, sim: sim, origin: server.URL, address: page.URL(server.Listener.Addr()),
		api:   slack.New(slacksim.BotToken, slack.OptionAppLevelToken(slacksim.AppToken), slack.OptionAPIURL(sim.APIURL())),
		heard: make(chan slack.InteractionCallback, 100),
	}
	socket := socketmode.New(a.api)
	var running sync.WaitGroup
	running.Go(func() { _ = socket.RunContext(ctx) })
	running.Go(func() { a.serve(socket) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
		server.CloseClientConnections()
		server.Close()
		sim.Close()
		if faults := sim.Faults(); len(faults) > 0 {
			t.Error(faults)
		}
	})
	a.check(sim.WaitConnected(ctx))
	return a
}

func (a *app) check(err error) {
	a.t.Helper()
	if err != nil && a.t.Context().Err() == nil {
		a.t.Error(err)
	}
}

func (a *app) serve(socket *socketmode.Client) {
	for {
		select {
		case <-a.ctx.Done():
			return
		case e := <-socket.Events:
			if e.Request != nil && e.Request.EnvelopeID != "" {
				a.check(socket.AckCtx(a.ctx, e.Request.EnvelopeID, a.handle(e.Data)))
			}
		}
	}
}

func (a *app) handle(input any) (answer any) {
	switch in := input.(type) {
	case slack.SlashCommand:
		root := a.post(in.ChannelID, slack.MsgOptionBlocks(a.blocks("board")...))
		a.post(in.ChannelID, slack.MsgOptionTS(root), slack.MsgOptionBlocks(a.blocks("plan")...),
			slack.MsgOptionUsername("Maya"), slack.MsgOptionIconEmoji(":female-office-worker:"))
		return map[string]string{"text": "Taken: " + in.Text}
	case slack.InteractionCallback:
		defer func() { a.heard <- in }()
		return a.interact(in)
	case slackevents.EventsAPIEvent:
		switch e := in.InnerEvent.Data.(type) {
		case *slackevents.MessageEvent:
			if e.BotID == "" && e.User != "" {
				a.check(a.api.AddReaction("eyes", slack.NewRefToMessage(e.Channel, e.TimeStamp)))
			}
		case *slackevents.AppHomeOpenedEvent:
			home := slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: a.blocks("board")}}
			_, err := a.api.PublishViewContext(a.ctx, slack.PublishViewContextRequest{UserID: e.User, View: home})
			a.check(err)
		}
	}
	return nil
}

func (a *app) interact(in slack.InteractionCallback) (answer any) {
	var err error
	switch pressed(in) {
	case "edit":
		_, err = a.api.OpenView(in.TriggerID, a.form())
	case "add step":
		_, err = a.api.UpdateView(a.form("Step added"), "", "", in.View.ID)
	case "approve":
		a.upload(in, "floor.png", picture())
		a.upload(in, "index.html", []byte("<h1>Bakery</h1>\n<script>document.title = 'ran'</script>"))
	}
	a.check(err)
	if in.Type == slack.InteractionTypeViewSubmission && in.View.State.Values["name"]["a"].Value == "Maya" {
		return slack.NewErrorsViewSubmissionResponse(map[string]string{"name": "That name is taken."})
	}
	return nil
}

func pressed(in slack.InteractionCallback) string {
	if len(in.ActionCallback.BlockActions) == 0 {
		return ""
	}
	return in.ActionCallback.BlockActions[0].ActionID
}

func (a *app) post(channel string, opts ...slack.MsgOption) string {
	_, ts, err := a.api.PostMessage(channel, append(opts, slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())...)
	a.check(err)
	return ts
}

func (a *app) upload(in slack.InteractionCallback, name string, data []byte) {
	target, err := a.api.GetUploadURLExternalContext(a.ctx, slack.GetUploadURLExternalParameters{FileName: name, FileSize: len(data)})
	if err != nil {
		a.check(err)
		return
	}
	response, err := http.Post(target.UploadURL, "application/octet-stream", bytes.NewReader(data))
	if err != nil {
		a.check(err)
		return
	}
	a.check(response.Body.Close())
	_, err = a.api.CompleteUploadExternalContext(a.ctx, slack.CompleteUploadExternalParameters{
		Files: []slack.FileSummary{{ID: target.FileID}}, Channel: in.Channel.ID, ThreadTimestamp: in.Container.ThreadTs,
	})
	a.check(err)
}

func (a *app) blocks(name string) []slack.Block {
	data, err := os.ReadFile(fmt.Sprintf("testdata/%s.json", name))
	a.check(err)
	var blocks slack.Blocks
	a.check(json.Unmarshal(data, &blocks))
	return blocks.BlockSet
}

// form has a note, if any, in every input's hint, so that an update redraws them all.
func (a *app) form(notes ...string) slack.ModalViewRequest {
	plain := func(s string) *slack.TextBlockObject {
		return slack.NewTextBlockObject(slack.PlainTextType, s, false, false)
	}
	blocks := a.blocks("form")
	for _, b := range blocks {
		if input, ok := b.(*slack.InputBlock); ok && len(notes) > 0 {
			input.Hint = plain(notes[0])
		}
	}
	return slack.ModalViewRequest{Type: slack.VTModal, Title: plain("Edit the plan"), Submit: plain("Save"), Blocks: slack.Blocks{BlockSet: blocks}}
}

func (a *app) next() slack.InteractionCallback {
	a.t.Helper()
	select {
	case in := <-a.heard:
		return in
	case <-a.ctx.Done():
		a.t.Fatal("the app heard nothing")
		return slack.InteractionCallback{}
	}
}

func picture() []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewPaletted(image.Rect(0, 0, 240, 60), color.Palette{color.RGBA{200, 215, 240, 255}}))
	return out.Bytes()
}
