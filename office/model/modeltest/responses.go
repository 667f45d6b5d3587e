package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/model"
)

type responsesRequest struct {
	Model        string
	Input        []inputItem
	Stream       bool
	Store        *bool
	Include      []string
	MaxToolCalls int    `json:"max_tool_calls"`
	MaxOutput    int    `json:"max_output_tokens"`
	CacheKey     string `json:"prompt_cache_key"`
	Tools        []struct {
		Type, Name, Description string
		Parameters              json.RawMessage
		Strict                  *bool
	}
}

type inputItem struct {
	Type, ID, Status, Phase string
	Role                    model.Role
	Content                 content[inputPart]
	Name, Arguments, Output string
	CallID                  string `json:"call_id"`
	Summary                 json.RawMessage
	Encrypted               string `json:"encrypted_content"`
}

type inputPart struct {
	Type, Text, Refusal, Detail string
	Annotations                 json.RawMessage
	ImageURL                    string                 `json:"image_url"`
	Breakpoint                  *struct{ Mode string } `json:"prompt_cache_breakpoint"`
}

func parseResponses(c *Call) error {
	var r responsesRequest
	if err := decode(c.Body, &r); err != nil {
		return err
	}
	c.Model, c.MaxOutput, c.CacheKey = c.provider+"/"+r.Model, r.MaxOutput, r.CacheKey
	switch {
	case !r.Stream, r.Store == nil, *r.Store:
		return errors.New("only a stream with store:false is served")
	case slices.Contains(r.Include, "reasoning.encrypted_content") != c.reasons():
		return errors.New("encrypted reasoning must be asked of the models that reason, and no others")
	case len(r.CacheKey) > 64:
		return errors.New("prompt_cache_key is over 64 characters")
	}
	for _, t := range r.Tools {
		if t.Type == "web_search" {
			if err := c.allowSearch(r.MaxToolCalls); err != nil {
				return err
			}
			continue
		}
		if t.Type != "function" || t.Strict == nil || *t.Strict {
			return fmt.Errorf("tool %q must be a function with strict:false", t.Name)
		}
		c.addTool(t.Name, t.Description, t.Parameters, false)
	}
	for i, item := range r.Input {
		if item.Type == "reasoning" && (i+1 == len(r.Input) || (r.Input[i+1].Type != "function_call" && r.Input[i+1].Role != model.Assistant)) {
			return errors.New("a reasoning item lacks the item that followed it")
		}
		if err := c.addItem(item); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) addItem(item inputItem) error {
	switch item.Type {
	case "reasoning":
		if item.Encrypted == "" || item.Summary == nil || item.Status != "" {
			return errors.New("a reasoning item needs its encrypted_content and summary, and no status")
		}
		c.speaking(model.Assistant).proof = item.Encrypted
	case "function_call":
		c.addCall(item.CallID, item.Name, item.Arguments)
	case "function_call_output":
		return c.addResult(item.CallID, item.Output, false)
	case "message", "":
		return c.addInputMessage(item)
	default:
		return fmt.Errorf("unknown item type %q", item.Type)
	}
	return nil
}

func (c *Call) addInputMessage(item inputItem) error {
	if item.ID != "" && item.Phase == "" {
		return errors.New("a message came back without its phase")
	}
	if item.Content.text != nil {
		return c.addText(item.Role, *item.Content.text, false)
	}
	if len(item.Content.parts) == 0 {
		return fmt.Errorf("a %s message has no content", item.Role)
	}
	var err error
	for _, p := range item.Content.parts {
		switch {
		case strings.HasPrefix(p.Type, "input_") == (item.Role == model.Assistant):
			return fmt.Errorf("a %s message cannot hold %s", item.Role, p.Type)
		case p.Type == "input_image":
			err = errors.Join(err, c.addImage(item.Role, p.ImageURL, p.Breakpoint != nil))
		default:
			err = errors.Join(err, c.addText(item.Role, p.Text+p.Refusal, p.Breakpoint != nil))
		}
	}
	return err
}

func streamResponses(a *answer) []string {
	events := []string{event("response.created", `"response":{"status":"in_progress","error":null,"output":[],"usage":null}`)}
	var items []string
	add := func(item, deltaName, body string) {
		events = append(events, event("response.output_item.added", `"output_index":%d,"item":%s,"status":"in_progress"}`, len(items), item[:strings.Index(item, ",")]))
		for _, p := range pieces(body) {
			events = append(events, event(deltaName, `"output_index":%d,"delta":%s`, len(items), quote(p)))
		}
		events = append(events, event("response.output_item.done", `"output_index":%d,"item":%s`, len(items), item))
		items = append(items, item)
	}
	if a.proof != "" {
		add(fmt.Sprintf(`{"type":"reasoning","id":"rs_1","status":"completed","summary":[],"encrypted_content":%q}`, a.proof), "", "")
	}
	if a.searched {
		add(a.searchItem(), "", "")
	}
	if a.Text != "" {
		cited := list(`{"type":"url_citation","start_index":0,"end_index":1,"url":%s,"title":%s}`, a.cited())
		part := `{"type":"output_text","annotations":[` + cited + `],"text":` + quote(a.Text) + `}`
		if a.has(Refused) {
			part = `{"type":"refusal","refusal":` + quote(a.Text) + `}`
		}
		add(`{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary","content":[`+part+`]}`, "response.output_text.delta", a.Text)
	}
	for i, c := range a.Calls {
		add(fmt.Sprintf(`{"type":"function_call","id":"fc_%d","call_id":%s,"name":%s,"arguments":%s}`, i, quote(c.ID), quote(c.Name), quote(c.Arguments)),
			"response.function_call_arguments.delta", c.Arguments)
	}
	if a.has(UnlistedReasoning) && a.proof != "" {
		items = items[1:]
	}
	status, details := "completed", "null"
	if a.has(Truncated) {
		status, details = "incomplete", `{"reason":"max_output_tokens"}`
		events = events[:max(1, len(events)-1)] // the last item is never done
	} else if a.has(Refused) && a.Text == "" {
		status, details = "incomplete", `{"reason":"content_filter"}`
	}
	return append(events, event("response."+status, `"response":{"status":%q,"error":null,"incomplete_details":%s,"output":[%s],"usage":%s}`,
		status, details, strings.Join(items, ","), a.responsesUsage()))
}

func (a *answer) responsesUsage() string {
	if a.has(NoUsage) {
		return "null"
	}
	u, cost := a.usage, ""
	if a.to.provider == model.XAI {
		cost = fmt.Sprintf(`,"cost_in_usd_ticks":%d`, 10*a.to.spec().Cost(u))
	}
	return fmt.Sprintf(`{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},`+
		`"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":%d},"total_tokens":%d%s}`,
		u.Prompt(), u.Cached, u.CacheWrite, u.Output, a.thinking, u.Total(), cost)
}
