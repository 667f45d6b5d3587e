package main

import (
	"slices"
	"strings"

	"deskforce/bot/slacksim"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/storage"
)

// chatReply goes by the newest message alone.
func chatReply(c mt.Call) mt.Reply {
	switch news := c.News(); {
	case strings.Contains(news, "Chart this"):
		return mt.Use(mt.Write("chart.csv", "bars"))
	case strings.Contains(news, "another designer"):
		return mt.Reply{Text: "Noor it is.", Calls: []model.ToolCall{mt.Tool("command", "text", "hire Noor --role Designer")}}
	case strings.Contains(news, "Make a poster"):
		return mt.Use(mt.Plan("poster", mt.NewStep("Iris", "Draw the poster")))
	}
	return mt.Say("Here it is, as chart.csv.")
}

// chattyStory is a conversation with an attachment, a picture, a command to confirm and a plan.
func (o *ordeal) chattyStory(*slacksim.Channel) error {
	dm := o.Admin.DM()
	o.Admin.Say(dm, "Chart this", slacksim.WithFile("sales.csv", []byte("rye,3\n")))
	if _, err := o.find(dm.Messages, "(file chart.csv)"); err != nil {
		return err
	}
	o.Admin.Say(dm, "We need another designer")
	if err := o.press(dm.Messages, "Confirm", "Noor"); err != nil {
		return err
	}
	if _, err := o.find(dm.Messages, "Confirmed by"); err != nil {
		return err
	}
	o.Admin.Say(dm, "Make a poster")
	_, err := o.find(dm.Messages, "Make a poster", "[Approve]")
	return err
}

func (o *ordeal) checkChat(db *storage.DB) {
	dm := o.Admin.DM().Messages
	count := func(text string) int { return len(holding(dm(), text)) }
	o.want("messages of the conversation", []int{count("Here it is, as chart.csv."), count("(file chart.csv)"), count("Noor it is."), count("[Confirm]")}, []int{1, 1, 1, 0})
	o.want("messages with no reaction", len(slices.DeleteFunc(dm(), func(m slacksim.Message) bool { return m.From != o.Admin || len(m.Reactions) == 1 })), 0)
	o.want("people called Noor", strings.Count(db.Company().Names(), "Noor"), 1)
}
