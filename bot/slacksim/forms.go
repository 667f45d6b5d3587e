package slacksim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An Entry is what a person puts into one input of a form.
type Entry struct {
	Input  string // its label, or its block id
	Values []string
	Files  []File
}

// Fill enters text, or chooses options, people or channels by name. With no values it clears the input.
func Fill(input string, values ...string) Entry { return Entry{Input: input, Values: values} }

// Attach puts files into a file input.
func Attach(input string, files ...File) Entry { return Entry{Input: input, Files: files} }

// Input returns the input block with this block id, or else the first with this label.
func (v View) Input(name string) (Block, bool) {
	i := slices.IndexFunc(v.Blocks, func(b Block) bool { return b.Type == "input" && b.ID == name })
	if i < 0 {
		i = slices.IndexFunc(v.Blocks, func(b Block) bool { return b.Type == "input" && b.Label.String() == name })
	}
	if i < 0 {
		return Block{}, false
	}
	return v.Blocks[i], true
}

func (v *View) enter(key inputKey, values []string) {
	entered := map[inputKey][]string{}
	maps.Copy(entered, v.entered)
	entered[key] = values
	v.entered = entered
}

// WaitModal waits until p is looking at a modal whose [View.String] holds all the texts.
func (p *Person) WaitModal(ctx context.Context, texts ...string) (View, error) {
	return p.waitForView(ctx, "a modal", p.Modal, texts)
}

// WaitHome waits until p has a Home tab whose [View.String] holds all the texts.
func (p *Person) WaitHome(ctx context.Context, texts ...string) (View, error) {
	return p.waitForView(ctx, "Home", p.Home, texts)
}

func (p *Person) waitForView(ctx context.Context, what string, look func() (View, bool), texts []string) (v View, err error) {
	err = p.await(ctx, fmt.Sprintf("%s with %q", what, texts), func() (ok bool) {
		v, ok = look()
		return ok && containsAll(v.String(), texts)
	})
	return v, err
}

// Type waits for a form that has all these inputs, and fills them in.
func (p *Person) Type(ctx context.Context, entries ...Entry) error {
	var inputs []string
	for _, e := range entries {
		inputs = append(inputs, e.Input)
	}
	err := p.await(ctx, fmt.Sprintf("a form with the inputs %q", inputs), func() bool {
		v, _ := p.Modal()
		return v.Submit != nil && !slices.ContainsFunc(inputs, func(name string) bool {
			_, ok := v.Input(name)
			return !ok
		})
	})
	if err == nil {
		p.sim.change(func() { err = p.fill(entries) })
	}
	return err
}

func (p *Person) fill(entries []Entry) error {
	v, err := p.topModal()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		b, ok := v.Input(entry.Input)
		if !ok {
			return fmt.Errorf("the form no longer has the input %q", entry.Input)
		}
		values, err := p.resolve(*b.Element, entry.Values)
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Input, err)
		}
		for _, f := range p.sim.attach(entry.Files) {
			values = append(values, f.ID)
		}
		v.enter(inputKey{b.ID, b.Element.ActionID}, values)
	}
	return nil
}

// Submit is [Person.Type] and then the form's submit button; other inputs keep what they hold.
// If Slack or the app objects, the form stays open and the problems are returned by label.
func (p *Person) Submit(ctx context.Context, entries ...Entry) (problems map[string]string, err error) {
	if err := p.Type(ctx, entries...); err != nil {
		return nil, err
	}
	var v *View
	err = p.sim.ask(ctx, func() (x *exchange, err error) {
		if v, err = p.topModal(); err != nil {
			return nil, err
		}
		v.Errors = v.validate()
		if len(v.Errors) > 0 {
			return nil, nil
		}
		in := p.newInteraction("view_submission", false)
		in.View = v.wire()
		return &exchange{"interactive", in, func(answer json.RawMessage) error { return p.submitted(v, answer) }}, nil
	})
	if err != nil {
		return nil, err
	}
	return read(p.sim, v.problems), nil
}

func (v *View) problems() map[string]string {
	if len(v.Errors) == 0 {
		return nil
	}
	problems := map[string]string{}
	for id, problem := range v.Errors {
		b, _ := v.Input(id)
		problems[b.Label.String()] = problem
	}
	return problems
}

// validate makes the checks that Slack's own client makes before it sends a form.
func (v *View) validate() map[string]string {
	problems := map[string]string{}
	for _, b := range v.Blocks {
		if b.Type != "input" {
			continue
		}
		values := v.Values(b.ID, *b.Element)
		if len(values) == 0 && !b.Optional {
			problems[b.ID] = "Please complete this required field."
		} else if problem := b.Element.objection(values); problem != "" {
			problems[b.ID] = problem
		}
	}
	return problems
}

func (e Element) objection(values []string) string {
	if len(values) == 0 {
		return ""
	}
	length, most := utf8.RuneCountInString(values[0]), cmp.Or(e.MaxLength, 3000)
	switch {
	case length > most:
		return fmt.Sprintf("Enter at most %d characters.", most)
	case length < e.MinLength:
		return fmt.Sprintf("Enter at least %d characters.", e.MinLength)
	case e.Type == "file_input" && len(values) > cmp.Or(e.MaxFiles, 10):
		return "Too many files."
	case e.Type == "number_input" && !e.takesNumber(values[0]):
		return "Enter a number in the allowed range."
	case e.Type == "email_text_input" && !strings.Contains(values[0], "@"):
		return "Enter an email address."
	case e.Type == "url_text_input" && !strings.Contains(values[0], "://"):
		return "Enter a link."
	}
	return ""
}

func (e Element) takesNumber(text string) bool {
	n, err := strconv.ParseFloat(text, 64)
	least, noLeast := strconv.ParseFloat(e.MinValue, 64)
	most, noMost := strconv.ParseFloat(e.MaxValue, 64)
	return err == nil && (e.Decimal || n == math.Trunc(n)) && (noLeast != nil || n >= least) && (noMost != nil || n <= most)
}

// submitted applies the app's answer to a form.
func (p *Person) submitted(v *View, answer json.RawMessage) error {
	var response struct {
		Action string            `json:"response_action"`
		View   json.RawMessage   `json:"view"`
		Errors map[string]string `json:"errors"`
	}
	if answer != nil && json.Unmarshal(answer, &response) != nil {
		return misuse("invalid_payload", string(answer))
	}
	switch response.Action {
	case "":
		p.modals = without(p.modals, v)
	case "clear":
		p.modals = nil
	case "update":
		return p.sim.revise(v, string(response.View))
	case "push":
		_, err := p.push(string(response.View))
		return err
	case "errors":
		for id := range response.Errors {
			if b, _ := v.Input(id); b.ID != id {
				return misuse("invalid_payload", "an error names no input block: "+id)
			}
		}
		v.Errors = response.Errors
	default:
		return misuse("invalid_payload", "unknown response_action "+response.Action)
	}
	return nil
}

// CloseModal presses the close button of the modal that p is looking at.
func (p *Person) CloseModal(ctx context.Context) error {
	return p.sim.ask(ctx, func() (*exchange, error) {
		v, err := p.topModal()
		if err != nil {
			return nil, err
		}
		p.modals = without(p.modals, v)
		if v.ClearOnClose {
			p.modals = nil
		}
		if !v.NotifyOnClose {
			return nil, nil
		}
		in := p.newInteraction("view_closed", false)
		in.View, in.Cleared, in.TriggerID = v.wire(), v.ClearOnClose, ""
		return &exchange{kind: "interactive", payload: in}, nil
	})
}
