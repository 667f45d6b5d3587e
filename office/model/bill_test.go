package model_test

import (
	"strings"
	"testing"
	"time"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/office/work"
)

func TestAFailureBeforeAnyOutputIsFree(t *testing.T) {
	everyProvider(t, func(c *chat) {
		for _, quirk := range []modeltest.Quirk{0, modeltest.InStream} {
			limited := c.fails(modeltest.RateLimit(2500*time.Millisecond).With(quirk), model.Busy, "rate")
			same(c, "wait", limited.RetryAfter, 2500*time.Millisecond)
			for _, e := range []model.Error{
				limited,
				c.fails(modeltest.Status(504).With(quirk), model.Outage, "Gateway Timeout"),
				c.fails(modeltest.Status(529).With(quirk), model.Outage, "server error"),
				c.fails(modeltest.EmptyAccount().With(quirk), model.Rejected, "The cause given"),
				c.fails(modeltest.TooLarge().With(quirk), model.Overflow, "Limit 30000"),
			} {
				same(c, "cut off: "+e.Message, e.CutOff, false)
				same(c, "usage: "+e.Message, e.Usage, work.Usage{})
			}
		}
	})
}

func TestABrokenStreamSaysWhatHadArrived(t *testing.T) {
	everyProvider(t, func(c *chat) {
		long := modeltest.Say(strings.Repeat("A line of the page.\n", 200))
		for _, quirk := range []modeltest.Quirk{modeltest.Cut, modeltest.Overloaded} {
			e, billed := c.fails(long.With(quirk), model.Outage, ""), c.last().Usage
			same(c, "cut off", e.CutOff, true)
			if e.SoFar.Output < billed.Output || e.SoFar.Output > 3*billed.Output {
				c.Errorf("%d tokens are said to have arrived, and %d were billed", e.SoFar.Output, billed.Output)
			}
			if model.Provider(c.Model) == model.Anthropic {
				same(c, "the prompt, which Claude counts first", e.SoFar.Prompt(), billed.Prompt())
			}
		}
	})
}

func TestInputIsBoundedFromTheLastCount(t *testing.T) {
	everyProvider(t, func(c *chat) {
		if model.Provider(c.Model) == model.Ollama {
			return // whose count is of what it kept
		}
		c.System = strings.Repeat("The handbook says so. ", 8000)
		c.ask(twoPage)
		most := c.MostTokens()
		c.ask(twoPage)
		if billed := c.last().Usage.Prompt(); most < billed || most > billed*105/100 {
			c.Errorf("the bound is %d, for %d billed", most, billed)
		}
		c.System += strings.Repeat("9 ", 10_000)
		if most, fair := c.MostTokens(), c.Tokens(); most < 2*fair {
			c.Errorf("a count of another beginning was trusted: the bound is %d, for about %d", most, fair)
		}
	})
}

func TestATimeLimitEndsACallThatIsStillReasoning(t *testing.T) {
	c := newChat(t, "xai/grok-4.7")
	c.TimeLimit = 200 * time.Millisecond
	same(t, "cut off", c.fails(twoPage.With(modeltest.Stalled), model.Outage, "longer than the budget").CutOff, true)
}

func TestSearch(t *testing.T) {
	pages := []model.Source{{URL: "https://example.com/rye", Title: "Rye"}, {URL: "https://example.org/spelt"}}
	everyProvider(t, func(c *chat) {
		c.Tools, c.Search = nil, true
		if !model.CanSearch(c.Model) {
			c.fails(done, model.Rejected, "cannot search")
			return
		}
		most := c.MostTokens()
		reply := c.ask(modeltest.Found("Rye keeps for five days.", append(pages[:2:2], pages[0], model.Source{URL: "file:///etc"})...))
		same(c, "sources", reply.Sources, pages)
		same(c, "usage", reply.Usage, c.last().Usage)
		same(c, "within the bound", reply.Usage.Prompt() <= most, true)
		switch text := reply.Message.Text(); model.Provider(c.Model) {
		case model.OpenRouter:
			same(c, "cost, with the fee", reply.Cost, c.last().Cost)
		case model.Anthropic:
			same(c, "text", text, "Rye keeps for five days. ([Rye](https://example.com/rye))")
		}
		same(c, "searches", reply.Searches, 1)
	})
}
