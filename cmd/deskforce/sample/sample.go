// Package sample is the one request that "deskforce try" can play with no model.
//
// Only the model's replies are scripted. The plan, the question, the meeting, the
// held hand-off, the commits and the checked report are the real office's doing.
// The script keeps no state: each reply follows from the request as it stands.
package sample

import (
	"strings"
	"time"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/office/work"
)

const (
	// Request is the request that the script knows. The greeting suggests it too.
	Request = "Build a one-page site for a bakery"
	// Command is the slash command that makes it.
	Command = "/deskforce assign " + Request
	// Model is the name under which the script plays.
	Model = model.Custom + "/scripted-sample"
	// Label tells whoever watches what is not real.
	Label = "Scripted sample: no model is called, and every cost is pretend."

	addKey = "To put a real model to work, stop the playground, set `OPENAI_API_KEY`, `ANTHROPIC_API_KEY` or another provider's key " +
		"in the environment or in `.env`, and run `deskforce try` again."
	offScript = "No model is set up, so we can only play one scripted sample, just as it is: `" + Command + "`\n\n" + addKey
)

// Prices holds the pretend price of [Model], which gives estimates something to show.
func Prices() map[string]work.Price {
	return map[string]work.Price{Model: {Input: 2 * work.Dollar, Output: 10 * work.Dollar}}
}

// Requests looks up the office's requests.
type Requests interface {
	Request(work.RequestID) (*work.Request, error)
}

// Script returns the sample's script. Each reply takes pace, so that it can be watched.
func Script(requests Requests, pace time.Duration) modeltest.Script {
	return func(c modeltest.Call) modeltest.Reply {
		r, err := requests.Request(work.RequestID(c.Request))
		if err != nil || !isSample(r, c) {
			return decline(c)
		}
		thought := make(chan struct{})
		time.AfterFunc(pace, func() { close(thought) })
		return scene{c, r}.play().After(thought)
	}
}

func isSample(r *work.Request, c modeltest.Call) bool {
	asked := work.Fold(strings.Trim(r.Text, ` ."“”`)) == work.Fold(Request)
	if work.RoundKind(c.Round).Has(work.Plans) {
		return asked && c.Employee == "Maya" && r.Project == "" && r.Round(work.RoundID(len(r.Rounds))).Replies < mostTries
	}
	return asked && r.Plan != nil && r.Pass.Number == 1
}

// mostTries ends a plan that the office keeps refusing, as when someone in it was let go.
const mostTries = 3

// replies counts the times that the script has spoken in this round.
func replies(c modeltest.Call) (n int) {
	for _, m := range c.Messages {
		if m.Role == model.Assistant {
			n++
		}
	}
	return n
}

func decline(c modeltest.Call) modeltest.Reply {
	switch work.RoundKind(c.Round) {
	case work.MeetingRound:
		return modeltest.Say(offScript)
	case work.ReviewRound:
		return modeltest.Use(modeltest.Finish("Nothing was changed.", modeltest.Item{Item: "What you asked for, which takes a real model"}))
	}
	return modeltest.Use(modeltest.Finish(offScript))
}
