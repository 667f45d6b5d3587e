package slacksim_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"deskforce/bot/slacksim"
)

func TestWhatPeopleSayReachesTheApp(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	w.Admin.Say(w.Random, "the app is not in here")
	root := w.Admin.Say(w.General, "@deskforce a<b & #general https://a.example/?x=1&y=2. me@ben")
	w.equal(w.message().Text, "<@U0DESKFORCE> a&lt;b &amp; <#C0GENERAL|general> <https://a.example/?x=1&amp;y=2>. me@ben")

	w.Member.Reply(root, "loud", slacksim.Broadcast())
	e := w.message()
	w.equal([]string{e.SubType, e.ThreadTimeStamp, e.User}, []string{"thread_broadcast", root.TS, w.Member.ID})

	w.Admin.Edit(root, "changed")
	e = w.message()
	w.equal([]string{e.SubType, e.Message.Text, e.Message.Timestamp}, []string{"message_changed", "changed", root.TS})
	w.Admin.Delete(root)
	w.equal(w.message().DeletedTimeStamp, root.TS)

	w.Admin.Say(w.Admin.DM(), "hi", slacksim.WithFile("a.txt", []byte("a")))
	e = w.message()
	w.equal([]string{e.ChannelType, e.SubType, e.Message.Files[0].Name}, []string{"im", "file_share", "a.txt"})

	w.Admin.OpenHome()
	w.equal(w.receive().Data.(slackevents.EventsAPIEvent).InnerEvent.Data.(*slackevents.AppHomeOpenedEvent).Tab, "home")
	w.equal(w.UsedEvents(), []string{"app_home_opened", "message.channels", "message.im"})
}

func TestOnlySubscribedEventsAreDelivered(t *testing.T) {
	w := start(t, slacksim.Options{Events: []string{"message.groups"}}).connect()
	w.Admin.Say(w.General, "public")
	w.Admin.Say(w.Private, "private")
	w.equal(w.message().Text, "private")
}

func TestTheAppHearsItselfInBothShapes(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	w.post(blocks(section("as the app")))
	e := w.message()
	w.equal([]string{e.SubType, e.User, e.BotID}, []string{"", w.App.ID, slacksim.BotID})
	w.post(text("as Leo"), slack.MsgOptionUsername("Leo"))
	e = w.message()
	w.equal([]string{e.SubType, e.User, e.BotID, e.Username}, []string{"bot_message", "", slacksim.BotID, "Leo"})
}

func TestDuplicatesLossesAndReordering(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	w.Admin.Say(w.General, "lost", slacksim.Deliveries(0))
	m := w.Admin.Say(w.General, "twice", slacksim.Deliveries(2))
	w.HoldEvents()
	w.Admin.Say(w.General, "first")
	w.Admin.Say(w.General, "second")
	w.ReleaseEvents(slacksim.NewestFirst)
	w.Redeliver(m)
	for _, want := range []string{"twice", "twice", "second", "first", "twice"} {
		w.equal(w.message().Text, want)
	}
	w.ok(w.WaitAcked(w.ctx))
	w.faults()
}

func TestAnUnansweredEventIsRetriedThreeTimes(t *testing.T) {
	w := start(t, slacksim.Options{Deadline: 10 * time.Millisecond, Speed: 60_000}).connect()
	w.Admin.Say(w.General, "hello?")
	for attempt := range 4 {
		w.equal(w.receive().Request.RetryAttempt, attempt)
	}
	w.ok(w.WaitAcked(w.ctx))
	w.faults(slacksim.NoAck, slacksim.NoAck, slacksim.NoAck, slacksim.NoAck)
}

func TestOffline(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	w.SetOffline(true)
	_, err := w.api.AuthTest()
	w.equal(err != nil, true)
	w.equal(errors.Is(w.Admin.Command(w.ctx, w.General, "status"), slacksim.ErrNotConnected), true)
	w.Admin.Say(w.General, "lost")
	w.LoseEvents()
	w.Admin.Say(w.General, "late")
	w.SetOffline(false)
	w.ok(w.WaitConnected(w.ctx))
	w.RetryEvents()
	e := w.receive().Request
	w.equal([]any{e.RetryAttempt, strings.Contains(string(e.Payload), "late")}, []any{2, true})
}

func TestTheClientReconnects(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	for _, cut := range []func(){w.DropSockets, func() { w.Disconnect("refresh_requested") }} {
		cut()
		w.ok(w.WaitConnected(w.ctx))
		w.equal(w.command(nil).Text, "go")
	}
	w.equal(len(w.Calls("apps.connections.open")), 3)
}

func TestASilentSocketIsNotTheAppsFault(t *testing.T) {
	w := start(t, slacksim.Options{Deadline: 10 * time.Millisecond}).connect()
	w.SilenceSockets()
	w.equal(errors.Is(w.Admin.Command(w.ctx, w.General, "status"), slacksim.ErrNoAck), true)
	w.equal(len(w.inbox), 0)
	w.faults()
}

// slack-go hides pings and will not send a large ack, so this test dials by hand.
func TestPingsTicketsAndAckSize(t *testing.T) {
	w := start(t, slacksim.Options{PingEvery: time.Millisecond})
	_, address, err := w.api.StartSocketModeContext(w.ctx)
	w.ok(err)
	conn, _, err := websocket.DefaultDialer.Dial(address, nil)
	w.ok(err)
	defer conn.Close()
	_, _, err = websocket.DefaultDialer.Dial(address, nil)
	w.fails(err, "bad handshake")

	w.ok(conn.WriteJSON(map[string]string{"envelope_id": "1", "payload": strings.Repeat("x", 20_480)}))
	w.ok(w.Wait(w.ctx, func() bool { return len(w.Faults()) > 0 }))
	w.faults(slacksim.Dropped)

	conn.SetPingHandler(func(string) error { return errors.New("pinged") })
	for err = nil; err == nil; {
		_, _, err = conn.ReadMessage()
	}
	w.fails(err, "pinged")
}
