package agent

import (
	"fmt"
	"slices"
	"strings"

	"deskforce/office/model"
	"deskforce/office/work"
	"deskforce/storage"
)

// A conversation is a round's exchange with its model. It only grows.
type conversation struct {
	turns  []turn
	stored int // how many of the turns are in the database
}

// A turn is one message, with what the office needs to remember about it. Its
// JSON is a stored format.
type turn struct {
	model.Message
	// On the first turn, all else that the model is sent.
	System string       `json:"system,omitzero"`
	Tools  []model.Tool `json:"tools,omitzero"`

	Opens     bool `json:"opens,omitzero"`     // a round begins here; one may carry on another's conversation
	Truncated bool `json:"truncated,omitzero"` // a reply that hit the output limit
	Refused   bool `json:"refused,omitzero"`   // a reply that the model or its filter declined to give
	Unseen    bool `json:"unseen,omitzero"`    // a result that the employee must see before finishing
	Reminder  bool `json:"reminder,omitzero"`  // the one reminder to use the tools
}

func loadConversation(q storage.Queries, id work.RequestID, number int) (conversation, error) {
	turns, err := storage.Messages[turn](q, id, number)
	return conversation{turns: turns, stored: len(turns)}, err
}

func (c *conversation) store(tx *storage.Tx, id work.RequestID, number int) error {
	for seq := c.stored; seq < len(c.turns); seq++ {
		if err := tx.AddMessage(id, number, seq, &c.turns[seq]); err != nil {
			return err
		}
	}
	return nil
}

func userTurn(parts ...model.Part) turn {
	return turn{Message: model.Message{Role: model.User, Parts: parts}}
}

func (c *conversation) add(t turn) { c.turns = append(c.turns, t) }

// say adds a message from the office.
func (c *conversation) say(text string) { c.add(userTurn(model.Part{Text: text})) }

// answer adds the result of a tool call.
func (c *conversation) answer(call model.ToolCall, r result) {
	c.add(turn{Message: model.Message{Role: model.ToolResult, CallID: call.ID, Parts: []model.Part{{Text: r.text}}}, Unseen: r.unseen})
}

// request returns the conversation as a call to a model.
func (c *conversation) request(name string) model.Request {
	request := model.Request{Model: name, System: c.turns[0].System, Tools: c.turns[0].Tools}
	for _, t := range c.turns {
		request.Messages = append(request.Messages, t.Message)
	}
	return request
}

// An exchange is a reply of the model's and all that followed it, up to the next.
type exchange struct {
	reply turn
	after []turn
}

// exchanges returns those of the present round, oldest first.
func (c *conversation) exchanges() []exchange {
	var all []exchange
	for _, t := range c.turns {
		switch {
		case t.Opens:
			all = nil
		case t.Role == model.Assistant:
			all = append(all, exchange{reply: t})
		case len(all) > 0:
			all[len(all)-1].after = append(all[len(all)-1].after, t)
		}
	}
	return all
}

// last returns the newest exchange of the present round, if there is one.
func (c *conversation) last() (exchange, bool) {
	all := c.exchanges()
	if len(all) == 0 {
		return exchange{}, false
	}
	return all[len(all)-1], true
}

// awaitsModel reports whether the office has done all that the last reply asked.
func (c *conversation) awaitsModel() bool {
	last, ok := c.last()
	return !ok || len(last.after) > 0 && len(last.pending()) == 0
}

func (e exchange) resultOf(call model.ToolCall) (turn, bool) {
	i := slices.IndexFunc(e.after, func(t turn) bool { return t.CallID == call.ID })
	if i < 0 {
		return turn{}, false
	}
	return e.after[i], true
}

// pending returns the reply's calls that have no result yet.
func (e exchange) pending() []model.ToolCall {
	return slices.DeleteFunc(slices.Clone(e.reply.Calls), func(call model.ToolCall) bool {
		_, done := e.resultOf(call)
		return done
	})
}

// dud reports whether the reply gave the office nothing to act on.
func (e exchange) dud() bool {
	if len(e.reply.Calls) == 0 {
		return e.reply.Truncated || strings.TrimSpace(e.reply.Text()) == ""
	}
	return !slices.ContainsFunc(e.reply.Calls, func(call model.ToolCall) bool { return !call.Cut })
}

// duds counts the replies in a row, up to the newest, that were duds.
func (c *conversation) duds() int {
	n := 0
	for _, e := range c.exchanges() {
		if n++; !e.dud() {
			n = 0
		}
	}
	return n
}

// repeated returns the tool that the newest reply has called with the same
// arguments and the same result in the most replies, and in how many.
func (c *conversation) repeated() (tool string, times int) {
	type act struct{ tool, arguments, result string }
	counts := map[act]int{}
	for _, e := range c.exchanges() {
		tool, times = "", 0
		counted := map[act]bool{}
		for _, call := range e.reply.Calls {
			result, _ := e.resultOf(call)
			a := act{call.Name, call.Arguments, result.Text()}
			if !counted[a] {
				counted[a] = true
				counts[a]++
			}
			if counts[a] > times {
				tool, times = call.Name, counts[a]
			}
		}
	}
	return tool, times
}

// recap sums up the present round for a fresh start, a line for each of its
// latest doings. A manager's answer is kept whole, since it cannot be asked again.
func (c *conversation) recap() []string {
	const most = 60
	var lines, answers []string
	for _, e := range c.exchanges() {
		if text := e.reply.Text(); text != "" {
			lines = append(lines, "You said: "+work.Headline(text, 300))
		}
		for _, call := range e.reply.Calls {
			result, _ := e.resultOf(call)
			if call.Name == "ask_manager" {
				answers = append(answers, fmt.Sprintf("ask_manager %s → %s", call.Arguments, result.Text()))
			} else {
				lines = append(lines, fmt.Sprintf("%s %s → %s", call.Name, work.Headline(call.Arguments, 100), work.Headline(result.Text(), 100)))
			}
		}
	}
	if over := len(lines) - most; over > 0 {
		lines = append([]string{fmt.Sprintf("(%d earlier actions)", over)}, lines[over:]...)
	}
	return append(answers, lines...)
}

// asked reports whether the reply put a question to the client.
func (e exchange) asked() bool {
	return slices.ContainsFunc(e.reply.Calls, func(call model.ToolCall) bool { return call.Name == "ask_client" })
}
