package bot_test

import (
	"encoding/json"
	"testing"

	"github.com/slack-go/slack"

	"deskforce"
	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	"deskforce/bot/typed"
	mt "deskforce/office/model/modeltest"
)

func TestAMessageThatReadsAsHandbookSetAsksFirst(t *testing.T) {
	s := story(t, nil)
	const prose = "Handbook set up guide for new staff, please write one"
	s.Admin.Say(s.Admin.DM(), prose)
	s.Click(s.Admin, "Send as a request")
	s.Submit(s.Admin)
	s.Has(s.Board(s.Admin.DM(), 1).String(), prose)
	same(t, "the handbook", s.DB.Company().Handbook, "")

	s.Admin.Say(s.General, "@Deskforce handbook set Be kind")
	s.Until("the second offer", func() bool { return len(s.Said("[Replace handbook]")) == 2 })
	button, _ := s.Said("[Replace handbook]")[1].Find("Replace handbook")
	s.OK(s.Admin.Press(s.Ctx, button))
	s.Submit(s.Admin)
	s.Sees(s.Admin, "Saved the handbook")
	same(t, "the handbook", s.DB.Company().Handbook, "Be kind")
}

func TestADMThatStartsWithAssignKeepsTheWordUnlessItHasOptions(t *testing.T) {
	s := story(t, nil)
	dm := s.Admin.DM()
	s.Admin.Say(dm, "Assign roles for the school play")
	s.Has(s.Called("Maya", "chat", 1).News(), "Assign roles for the school play")
	s.Admin.Say(dm, "assign "+toCora)
	s.Has(s.Board(dm, 1).String(), "> Write a poem")
}

func TestADMOfOnlyAFileIsKeptForWhatIsSaidNext(t *testing.T) {
	s := story(t, nil)
	s.Has(chat(s, "", slacksim.WithFile("menu.txt", []byte("rye"))).News(), "(no words)")
	s.Has(chat(s, "Proofread it").News(), "Proofread it", "attachments/menu.txt")
}

func TestRepliesUnderADMReachTheRequestThatItStarted(t *testing.T) {
	s := chatting(t, planning)
	dm := s.Admin.DM()
	request := s.Admin.Say(dm, bakery)
	s.Board(dm, 1)
	s.Taken(s.Admin.Reply(request, "We also sell cakes"))
	s.Settle()
	s.Stop()
	missed := s.Admin.Reply(request, "And coffee", slacksim.Deliveries(0))
	s.Resume()
	s.Taken(missed)
	s.Settle()
	same(t, "boards", len(bottest.Boards(dm)), 1)
	s.Click(s.Admin, "Approve", "Estimate")
	s.Has(s.Called("Iris", "work", 1).Text(), "We also sell cakes", "And coffee")
}

func TestAMentionGetsOneAnswerWhicheverEventsBringIt(t *testing.T) {
	for name, events := range map[string][]string{"alone": {"app_mention"}, "with the message": append(deskforce.BotEvents(), "app_mention")} {
		t.Run(name, func(t *testing.T) {
			s := story(t, nil, func(o *bottest.Options) {
				o.Slack.Events, o.Slack.Scopes = events, append(deskforce.BotScopes(), "app_mentions:read")
			})
			s.Taken(s.Admin.Say(s.General, "@Deskforce "+bakery))
			s.Settle()
			same(t, "calls", len(s.Models.Calls()), 1)
		})
	}
}

// reading is a plan round that reads a channel, and then answers.
func reading(channel string) bottest.Turns {
	return bottest.Turns{"plan": replies(mt.Use(mt.Tool("read_channel", "channel", channel)))}
}

func TestAChannelIsKnownByItsLabelInTheRequest(t *testing.T) {
	s := story(t, reading("#secret"))
	s.Member.Say(s.Private, "The oven is cold")
	s.Admin.Say(s.Private, "<@"+s.App.ID+"> assign --plan Summarise <#"+s.Private.ID+"|secret>", slacksim.OnWire())
	s.Has(s.Called("Maya", "plan", 2).News(), "The oven is cold")
}

// FuzzSlackMessage reads any message that the Slack client can decode.
func FuzzSlackMessage(f *testing.F) {
	f.Add(`{"text":"a &lt;b&gt; <@U1> <#C1|c> <https://a.example|d>"}`)
	f.Add(`{"attachments":[{"title":"t","text":"<!here>","fields":[{"title":"a","value":"b"}]}],"blocks":[{"type":"section","text":{"type":"mrkdwn","text":"a"}}]}`)
	f.Add(`{"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_list","style":"ordered","indent":1,"offset":2,"elements":[
		{"type":"rich_text_section","elements":[{"type":"text","text":"a","style":{"code":true}},{"type":"link","url":"u"},{"type":"user","user_id":"U1"}]}]},
		{"type":"rich_text_quote","elements":[{"type":"channel","channel_id":"C1"}]},{"type":"rich_text_preformatted","elements":[{"type":"emoji","name":"x"}]}]}]}`)
	f.Add(`{"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_list","indent":-1,"elements":[{"type":"rich_text_section","elements":[]}]}]}]}`)
	f.Add(`{"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_list","indent":9999999,"elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"a"}]}]}]}]}`)
	f.Add(`{"blocks":[{"type":"section"},{"type":"header"},{"type":"context","elements":[]},{"type":"table","rows":[[null]]}]}`)
	f.Fuzz(func(t *testing.T, wire string) {
		var m slack.Msg
		if json.Unmarshal([]byte(wire), &m) != nil {
			return
		}
		if words := typed.Message(m, nil).Words; len(words) > 10*len(wire) {
			t.Errorf("%d bytes became %d", len(wire), len(words))
		}
	})
}
