package agent

import (
	"fmt"
	"slices"
	"strings"

	"deskforce/office/model"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

// A conversation is a round's exchange with its model. It only grows.
type conversation struct {
	messages []message
	stored   int // how many of the messages are in the database
}

// A message is one of the model's, with what the office needs to remember about it.
// Its JSON is a stored format.
type message struct {
	model.Message
	// On the first message, all else that the model is sent.
	System string       `json:"system,omitzero"`
	Tools  []model.Tool `json:"tools,omitzero"`
	Guest  bool         `json:"guest,omitzero"` // it began with only what a guest may be told

	Images []model.Part `json:"images,omitzero"` // of a tool's result

	Opens     bool `json:"opens,omitzero"`     // a round begins here; one may carry on another's conversation
	Truncated bool `json:"truncated,omitzero"` // a reply that hit the output limit
	Refused   bool `json:"refused,omitzero"`   // a reply that the model or its filter declined to give
	Unseen    bool `json:"unseen,omitzero"`    // a result that the employee must see before finishing
	Reminder  bool `json:"reminder,omitzero"`  // the one reminder to use the tools
}

func loadConversation(q storage.Queries, id work.RequestID, number int) (conversation, error) {
	messages, err := storage.Messages[message](q, id, number)
	return conversation{messages: messages, stored: len(messages)}, err
}

func (c *conversation) store(tx *storage.Tx, id work.RequestID, number int) error {
	for seq := c.stored; seq < len(c.messages); seq++ {
		if err := tx.AddMessage(id, number, seq, &c.messages[seq]); err != nil {
			return err
		}
	}
	return nil
}

func userMessage(parts ...model.Part) message {
	return message{Message: model.Message{Role: model.User, Parts: parts}}
}

func (c *conversation) add(m message) { c.messages = append(c.messages, m) }

// say adds a message from the office.
func (c *conversation) say(text string) { c.add(userMessage(model.Part{Text: text})) }

// answer adds the result of a tool call.
func (c *conversation) answer(call model.ToolCall, r tools.Result) {
	text := model.Message{Role: model.ToolResult, CallID: call.ID, Parts: []model.Part{{Text: r.Text}}}
	c.add(message{Message: text, Images: r.Images, Unseen: r.MustSee})
}

// request returns the conversation as a call to a model. Providers take images
// only in a message of the user's, so one follows the results that have any.
func (c *conversation) request(name string) model.Request {
	request := model.Request{Model: name, System: c.messages[0].System, Tools: c.messages[0].Tools}
	var images []model.Part
	for i, m := range c.messages {
		request.Messages, images = append(request.Messages, m.Message), append(images, m.Images...)
		if len(images) > 0 && (i+1 == len(c.messages) || c.messages[i+1].Role != model.ToolResult) {
			request.Messages, images = append(request.Messages, userMessage(images...).Message), nil
		}
	}
	return request
}

// An exchange is a reply of the model's and all that followed it, up to the next.
type exchange struct {
	reply message
	after []message
}

// exchanges returns those of the present round, oldest first.
func (c *conversation) exchanges() []exchange {
	var all []exchange
	for _, m := range c.messages {
		switch {
		case m.Opens:
			all = nil
		case m.Role == model.Assistant:
			all = append(all, exchange{reply: m})
		case len(all) > 0:
			all[len(all)-1].after = append(all[len(all)-1].after, m)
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

func (e exchange) resultOf(call model.ToolCall) (message, bool) {
	i := slices.IndexFunc(e.after, func(m message) bool { return m.CallID == call.ID })
	if i < 0 {
		return message{}, false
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
	return !slices.ContainsFunc(e.reply.Calls, func(call model.ToolCall) bool { return !call.Cut && !call.Written })
}

// cuts counts the present round's replies that ran into the output limit.
func (c *conversation) cuts() int {
	n := 0
	for _, e := range c.exchanges() {
		if e.reply.Truncated {
			n++
		}
	}
	return n
}

// duds counts the replies in a row, up to the newest, that were duds.
func (c *conversation) duds() int {
	n := 0
	for _, e := range c.exchanges() {
		n++
		if !e.dud() {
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

// unseen reports whether a result so far must be seen before the round finishes.
func (e exchange) unseen() bool {
	return slices.ContainsFunc(e.after, func(m message) bool { return m.Unseen })
}
