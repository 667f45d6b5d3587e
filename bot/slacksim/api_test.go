package slacksim_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/slacksim"
)

func TestTokens(t *testing.T) {
	w := start(t, slacksim.Options{})
	who, err := w.api.AuthTest()
	w.ok(err)
	w.equal([]string{who.UserID, who.BotID, who.TeamID}, []string{w.App.ID, slacksim.BotID, slacksim.TeamID})
	for token, want := range map[string]string{"": "not_authed", "xoxb-other": "invalid_auth", slacksim.AppToken: "not_allowed_token_type"} {
		_, err := w.client(token, "").AuthTest()
		w.fails(err, want)
	}
	_, _, err = w.client("", slacksim.BotToken).StartSocketModeContext(w.ctx)
	w.fails(err, "not_allowed_token_type")
	w.Uninstall()
	_, err = w.api.AuthTest()
	w.fails(err, "account_inactive")
	w.equal(strings.Contains(fmt.Sprint(w.Calls()), "xoxb"), false)
}

func TestScopesAreEnforcedAndTheirUseRecorded(t *testing.T) {
	w := start(t, slacksim.Options{Scopes: []string{"chat:write", "files:write"}})
	w.equal(w.post(text("hi"), slack.MsgOptionUsername("Leo")).Author(), "Deskforce")
	_, err := w.api.GetUserInfo(w.Admin.ID)
	refusal, _ := errors.AsType[slack.SlackErrorResponse](err)
	w.equal([]string{refusal.Err, refusal.Needed}, []string{"missing_scope", "users:read"})
	w.equal(w.UsedScopes(), []string{"chat:write"})
	w.equal(w.UsedEvents(), []string{})
}

func TestMembership(t *testing.T) {
	w := start(t, slacksim.Options{})
	_, err := w.tryPost(w.Random, text("hi"))
	w.fails(err, "not_in_channel")
	_, _, _, err = w.api.JoinConversation(w.Random.ID)
	w.ok(err)
	_, err = w.tryPost(w.Random, text("hi"))
	w.ok(err)
	w.Random.Archive()
	_, err = w.tryPost(w.Random, text("hi"))
	w.fails(err, "is_archived")

	_, err = w.api.PostEphemeral(w.Private.ID, w.Member2.ID, text("psst"))
	w.fails(err, "user_not_in_channel")
	_, err = w.api.PostEphemeral(w.Private.ID, w.Member.ID, text("psst"))
	w.ok(err)
	w.equal(slacksim.Transcript(w.Member.Told()), "--- Deskforce (only to Ben)\npsst\n")
	_, seen := w.Admin.Sees("psst")
	w.equal(seen, false)

	w.Private.Remove(w.App)
	_, err = w.tryPost(w.Private, text("hi"))
	w.fails(err, "channel_not_found")
	w.faults()
}

func TestPeopleAndChannels(t *testing.T) {
	w := start(t, slacksim.Options{})
	describe := func(p *slacksim.Person) string {
		u, err := w.api.GetUserInfo(p.ID)
		w.ok(err)
		return fmt.Sprint(u.IsAdmin, u.IsRestricted, u.TeamID == slacksim.TeamID, " ", u.TZ)
	}
	w.equal(describe(w.Admin), "true false true America/New_York")
	w.equal(describe(w.Guest), "false true true ")
	w.equal(describe(w.Outsider), "false false false Europe/Berlin")

	shared, err := w.api.GetConversationInfo(&slack.GetConversationInfoInput{ChannelID: w.Shared.ID})
	w.ok(err)
	w.equal([]bool{shared.IsExtShared, shared.IsMember, shared.IsPrivate}, []bool{true, true, false})
	dm, _, _, err := w.api.OpenConversation(&slack.OpenConversationParameters{Users: []string{w.Member.ID}})
	w.ok(err)
	w.equal(dm.ID, w.Member.DM().ID)
	members, _, err := w.api.GetUsersInConversation(&slack.GetUsersInConversationParameters{ChannelID: w.Private.ID})
	w.ok(err)
	w.equal(members, []string{w.App.ID, w.Admin.ID, w.Member.ID})
	closed, _, err := w.api.GetConversationsForUser(&slack.GetConversationsForUserParameters{Types: []string{"private_channel", "im"}})
	w.ok(err)
	w.equal(len(closed), 2)
}

func TestEditsKeepTheFirstVersionAndLoseTheName(t *testing.T) {
	w := start(t, slacksim.Options{})
	m := w.post(blocks(section("one")), slack.MsgOptionUsername("Leo"))
	_, _, _, err := w.api.UpdateMessage(w.General.ID, m.TS, text("two"))
	w.ok(err)
	w.equal(slacksim.Transcript([]slacksim.Message{m.Now().AsPosted(), m.Now()}), "--- Leo\none\n--- Deskforce\ntwo\n")
	_, _, _, err = w.api.UpdateMessage(w.General.ID, m.TS, text(strings.Repeat("é", 2001)))
	w.fails(err, "msg_too_long")
	w.faults(slacksim.Refused)

	w.ok(w.api.AddReaction("eyes", slack.NewRefToMessage(w.General.ID, m.TS)))
	w.fails(w.api.AddReaction("eyes", slack.NewRefToMessage(w.General.ID, m.TS)), "already_reacted")
	w.equal(m.Now().Reactions, []string{"eyes"})
}

func TestReplyToADeletedRootLandsInTheChannel(t *testing.T) {
	w := start(t, slacksim.Options{})
	root := w.post(text("root"))
	reply := w.post(text("reply"), slack.MsgOptionTS(root.TS))
	w.equal(w.post(text("nested"), slack.MsgOptionTS(reply.TS)).ThreadTS, root.TS)
	w.Admin.Delete(root)
	w.post(text("orphan"), slack.MsgOptionTS(root.TS))
	w.equal(slacksim.Transcript(w.General.Messages()), "--- Deskforce\norphan\n")
	_, _, _, err := w.api.UpdateMessage(w.General.ID, root.TS, text("again"))
	w.fails(err, "message_not_found")
}

func TestReadingBackComesInShortPages(t *testing.T) {
	w := start(t, slacksim.Options{})
	root := w.post(text("root"))
	var sent []string
	for i := range 10 {
		sent = append(sent, w.Admin.Reply(root, fmt.Sprint(i)).TS)
	}
	var got []string
	params := &slack.GetConversationRepliesParameters{ChannelID: w.General.ID, Timestamp: root.TS, Oldest: sent[1], Limit: 4}
	for more := true; more; {
		page, hasMore, cursor, err := w.api.GetConversationReplies(params)
		w.ok(err)
		w.equal(page[0].Timestamp, root.TS)
		w.equal(len(page[1:]) < 4, true)
		for _, m := range page[1:] {
			got = append(got, m.Timestamp)
		}
		more, params.Cursor = hasMore, cursor
	}
	w.equal(got, sent[2:])

	w.Admin.Reply(root, "loud", slacksim.Broadcast())
	history, err := w.api.GetConversationHistory(&slack.GetConversationHistoryParameters{ChannelID: w.General.ID})
	w.ok(err)
	w.equal(len(history.Messages), 2)
	w.equal([]any{history.Messages[0].Text, history.Messages[1].ReplyCount}, []any{"loud", 11})
}

func TestMetadata(t *testing.T) {
	w := start(t, slacksim.Options{})
	tag := func(kind string) slack.MsgOption {
		return slack.MsgOptionMetadata(slack.SlackMetadata{EventType: kind, EventPayload: map[string]any{"key": "7"}})
	}
	m := w.post(text("hi"), tag("notice"))
	_, _, _, err := w.api.UpdateMessage(w.General.ID, m.TS, text("edited"))
	w.ok(err)
	for all, want := range map[bool]any{false: nil, true: "7"} {
		page, _, _, err := w.api.GetConversationReplies(&slack.GetConversationRepliesParameters{ChannelID: w.General.ID, Timestamp: m.TS, IncludeAllMetadata: all})
		w.ok(err)
		w.equal(page[0].Metadata.EventPayload["key"], want)
	}
	w.equal(w.post(text("hi"), tag("with.dot")).Metadata == nil, true)
	w.faults(slacksim.Dropped)
}

func TestMassPings(t *testing.T) {
	for name, c := range map[string]struct {
		content slack.MsgOption
		pings   bool
	}{
		"in the text":      {text("<!channel> hi"), true},
		"bare in a block":  {blocks(section("hi @here")), true},
		"in markdown":      {blocks(`{"type":"markdown","text":"<!here>"}`), true},
		"in rich text":     {blocks(`{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"broadcast","range":"here"}]}]}`), true},
		"escaped":          {text("&lt;!channel&gt; @here"), false},
		"verbatim":         {blocks(`{"type":"section","text":{"type":"mrkdwn","text":"@here","verbatim":true}}`), false},
		"plain":            {blocks(`{"type":"header","text":` + plain("<!here>") + `}`), false},
		"in an email name": {blocks(section("me@here.com")), false},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, slacksim.Options{})
			w.post(c.content)
			w.equal(slices.ContainsFunc(w.Faults(), func(f slacksim.Fault) bool { return f.Kind == slacksim.MassPing }), c.pings)
		})
	}
}

func TestUnfurlingLeftOnIsAFault(t *testing.T) {
	w := start(t, slacksim.Options{})
	_, _, err := w.api.PostMessage(w.General.ID, text("hi"), slack.MsgOptionDisableLinkUnfurl())
	w.ok(err)
	w.faults(slacksim.Unfurl)
}

// upload takes the three steps of an upload, and posts the content as it is.
func (w *world) upload(p slack.UploadFileParameters) (*slack.FileSummary, error) {
	target, err := w.api.GetUploadURLExternalContext(w.ctx, slack.GetUploadURLExternalParameters{FileName: p.Filename, FileSize: p.FileSize})
	if err != nil {
		return nil, err
	}
	if status := w.send(target.UploadURL, "application/octet-stream", p.Content); status != http.StatusOK {
		return nil, fmt.Errorf("status %d", status)
	}
	file := slack.FileSummary{ID: target.FileID}
	_, err = w.api.CompleteUploadExternalContext(w.ctx, slack.CompleteUploadExternalParameters{
		Files: []slack.FileSummary{file}, Channel: p.Channel, ThreadTimestamp: p.ThreadTimestamp,
	})
	return &file, err
}

func (w *world) send(address, kind, body string) (status int) {
	request, err := http.NewRequestWithContext(w.ctx, http.MethodPost, address, strings.NewReader(body))
	w.ok(err)
	request.Header.Set("Content-Type", kind)
	response, err := http.DefaultClient.Do(request)
	w.ok(err)
	w.ok(response.Body.Close())
	return response.StatusCode
}

func TestAnUploadedFormMustEndOnce(t *testing.T) {
	const kind, end = "multipart/form-data; boundary=b", "\r\n--b--\r\n"
	const form = "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\nrye" + end
	w := start(t, slacksim.Options{})
	target, err := w.api.GetUploadURLExternalContext(w.ctx, slack.GetUploadURLExternalParameters{FileName: "a", FileSize: 3})
	w.ok(err)
	w.equal(w.send(target.UploadURL, kind, form), http.StatusOK)
	w.equal(w.send(target.UploadURL, kind, form+end), http.StatusBadRequest)
	w.faults(slacksim.Refused)
}

func TestUploads(t *testing.T) {
	w := start(t, slacksim.Options{})
	root := w.post(text("root"))
	params := slack.UploadFileParameters{Filename: "a.png", Content: "\x00\xff!", FileSize: 3, Channel: w.General.ID, ThreadTimestamp: root.TS}
	image := func(f *slack.FileSummary) slack.MsgOption {
		return blocks(`{"type":"image","alt_text":"floor","slack_file":{"id":"` + f.ID + `"}}`)
	}
	f, err := w.upload(params)
	w.ok(err)
	w.equal(root.Thread()[1].String(), "(file a.png)")
	w.equal(string(w.Uploads()[0].Data), params.Content)
	w.post(image(f))
	info, _, _, err := w.api.GetFileInfo(f.ID, 0, 0)
	w.ok(err)
	w.equal(info.Shares.Public[w.General.ID][0].ThreadTs, root.TS)

	w.SetShareDelay(time.Hour)
	f, err = w.upload(params)
	w.ok(err)
	_, err = w.tryPost(w.General, image(f))
	w.fails(err, "invalid_blocks")
	w.equal(len(root.Thread()), 2)
	w.faults()

	params.FileSize = 4
	_, err = w.upload(params)
	w.fails(err, "400")
	w.SetUploadsOff(true)
	_, err = w.upload(params)
	w.fails(err, "file_uploads_disabled")
}

func TestDownloads(t *testing.T) {
	w := start(t, slacksim.Options{}).connect()
	w.Admin.Say(w.Shared, "", slacksim.WithFile("../menu é.txt", []byte("rye")))
	stub := w.message().Message.Files[0]
	w.equal(stub.URLPrivateDownload, "")
	f, _, _, err := w.api.GetFileInfo(stub.ID, 0, 0)
	w.ok(err)
	var got bytes.Buffer
	w.ok(w.api.GetFile(f.URLPrivateDownload, &got))
	w.equal([]string{f.Name, got.String()}, []string{"../menu é.txt", "rye"})
	w.fails(w.client("xoxb-other", "").GetFile(f.URLPrivateDownload, &got), "sign-in")
	w.SetSignInForDownloads(true)
	w.fails(w.api.GetFile(f.URLPrivateDownload, &got), "sign-in")
}

func TestInterceptedCalls(t *testing.T) {
	w := start(t, slacksim.Options{})
	w.FailNext("chat.postMessage", slacksim.LoseResponse(), slacksim.HangUp(), slacksim.ServerError(503).AfterActing(),
		slacksim.RateLimited(1500*time.Millisecond), slacksim.ErrorCode("restricted_action"))
	for i, want := range []string{"EOF", "EOF", "503", "retry after 2s", "restricted_action", "<nil>"} {
		_, err := w.tryPost(w.General, text(fmt.Sprint(i)))
		w.fails(err, want)
	}
	w.equal(fmt.Sprint(w.General.Messages()), "[0 2 5]")
	w.equal(w.Calls("chat.postMessage")[3].Error, "ratelimited")

	stop := w.Intercept("", func(slacksim.Call) slacksim.Outcome { return slacksim.ErrorCode("fatal_error") })
	_, err := w.api.AuthTest()
	w.fails(err, "fatal_error")
	stop()
	_, err = w.api.AuthTest()
	w.ok(err)
}

func TestRateLimitsCountPerChannelAndPerMethod(t *testing.T) {
	w := start(t, slacksim.Options{Speed: 0.001}) // so slow that nothing is paid off during the test
	w.SetRateLimits(true)
	allowed := func(call func() error) (n int) {
		for ; n < 100 && call() == nil; n++ {
		}
		return n
	}
	for _, c := range []*slacksim.Channel{w.General, w.Private} {
		w.equal(allowed(func() error { _, err := w.tryPost(c, text("hi")); return err }), 3)
	}
	update := func() error {
		_, _, _, err := w.api.UpdateMessage(w.General.ID, w.General.Messages()[0].TS, text("new"))
		return err
	}
	w.equal(allowed(update), 10)
	w.fails(update(), "rate limit")
	w.SetRateLimits(false)
	w.ok(update())
}

func BenchmarkAmong20000Messages(b *testing.B) {
	w := start(b, slacksim.Options{})
	content := blocks(section("A plan for <@U0ANA>"), actions(button("Approve", "1")))
	var root slacksim.Message
	for range 2000 {
		root = w.post(content)
		for range 9 {
			w.post(content, slack.MsgOptionTS(root.TS))
		}
	}
	b.Run("search in vain", func(b *testing.B) {
		for b.Loop() {
			_, seen := w.Admin.Sees("A report")
			if _, found := w.Admin.Find("Retry"); seen || found {
				b.Fatal("found what is not there")
			}
		}
	})
	b.Run("post", func(b *testing.B) {
		for b.Loop() {
			w.post(content, slack.MsgOptionTS(root.TS))
		}
	})
}
