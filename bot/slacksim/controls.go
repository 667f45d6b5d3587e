package slacksim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Control is a button or menu where someone saw it. It can be pressed later, again,
// and by anyone, even after the message has changed, as on a screen that is out of date.
type Control struct {
	BlockID string
	Element Element

	choice  []string // the option by which it was found
	message *Message
	view    *View
}

// Controls returns the message's buttons and menus, in order.
func (m Message) Controls() []Control { return Control{message: &m}.among(m.Blocks) }

// Controls returns the view's buttons and menus, in order, with the inputs that act at once.
func (v View) Controls() []Control { return Control{view: &v}.among(v.Blocks) }

func (c Control) among(blocks []Block) (all []Control) {
	for i := range blocks {
		if b := &blocks[i]; b.Type != "input" || b.Dispatch {
			for _, e := range b.interactive() {
				c.BlockID, c.Element = b.ID, *e
				all = append(all, c)
			}
		}
	}
	return all
}

// Find returns the first control with this label: a button's text, a menu's
// placeholder, or one of its options, which pressing it then picks. With texts, the
// message must hold them all, and the search starts at the block that has the last.
func (m Message) Find(label string, near ...string) (Control, bool) {
	return Control{message: &m}.find(m.printer(), m.Blocks, label, near)
}

// Find is like [Message.Find].
func (v View) Find(label string, near ...string) (Control, bool) {
	return Control{view: &v}.find(printer{sim: v.sim, view: v}, v.Blocks, label, near)
}

func (c Control) find(p printer, blocks []Block, label string, near []string) (Control, bool) {
	for _, found := range c.among(blocks) {
		if !found.labelled(label) {
			continue
		}
		if len(near) == 0 {
			return found, true
		}
		upTo := slices.IndexFunc(blocks, func(b Block) bool { return b.ID == found.BlockID })
		if strings.Contains(p.blocks(blocks[:upTo+1]), near[len(near)-1]) && containsAll(p.blocks(blocks), near) {
			return found, true
		}
	}
	return Control{}, false
}

func (c *Control) labelled(label string) bool {
	for _, o := range c.Element.AllOptions() {
		if o.Text.String() == label {
			c.choice = []string{o.Value}
			return true
		}
	}
	return cmp.Or(c.Element.Text, c.Element.Placeholder).String() == label
}

// Find is [Message.Find] over all that p can see: the open modal, then messages from
// the newest, then Home. To look in one place, use that message's or view's own Find.
func (p *Person) Find(label string, near ...string) (Control, bool) {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	if v, err := p.topModal(); err == nil {
		if c, ok := v.Find(label, near...); ok {
			return c, true
		}
	}
	for _, m := range slices.Backward(p.sim.messages) {
		if len(m.Blocks) > 0 && p.sees(m) && containsAll(m.searchable(), near) && strings.Contains(m.searchable(), label) {
			if c, ok := m.Find(label, near...); ok {
				return c, true
			}
		}
	}
	return cmp.Or(p.home, &View{}).Find(label, near...)
}

// Click waits until [Person.Find] finds a button or an option of a menu, and presses it.
func (p *Person) Click(ctx context.Context, label string, near ...string) error {
	c, err := p.waitForControl(ctx, label, near)
	if err != nil {
		return err
	}
	return p.Press(ctx, c)
}

// Pick waits for the menu with this placeholder, and chooses an option, person or channel by name.
func (p *Person) Pick(ctx context.Context, menu, choice string, near ...string) error {
	c, err := p.waitForControl(ctx, menu, near)
	if err != nil {
		return err
	}
	return p.Press(ctx, c, choice)
}

func (p *Person) waitForControl(ctx context.Context, label string, near []string) (c Control, err error) {
	err = p.await(ctx, fmt.Sprintf("[%s] near %q", label, near), func() (ok bool) {
		c, ok = p.Find(label, near...)
		return ok
	})
	return c, err
}

// Press uses the control, agreeing to its confirm dialog if it has one, and returns
// once the app has acknowledged. For a menu, choices are labels or values.
func (p *Person) Press(ctx context.Context, c Control, choices ...string) error {
	if c.message == nil && c.view == nil {
		return errors.New("there is no such control")
	}
	if choices == nil {
		choices = c.choice
	}
	return p.sim.ask(ctx, func() (*exchange, error) {
		values, err := p.resolve(c.Element, choices)
		if err != nil {
			return nil, err
		}
		action := p.sim.stateOf(c.Element, values)
		action.BlockID, action.ActionID, action.ActionTS = c.BlockID, c.Element.ActionID, p.sim.newTS()
		in := p.newInteraction("block_actions", c.view != nil && c.view.Type == InModal)
		in.Actions = []wireAction{action}
		if c.view != nil {
			p.pressedInView(in, c, values)
		} else {
			p.pressedInMessage(in, c.message)
		}
		return &exchange{kind: "interactive", payload: in}, nil
	})
}

func (p *Person) pressedInView(in *interaction, c Control, values []string) {
	v := cmp.Or(first(p.views(), func(v *View) bool { return v.ID == c.view.ID }), c.view)
	if c.Element.Type != "button" && c.Element.Type != "overflow" {
		v.enter(inputKey{c.BlockID, c.Element.ActionID}, values)
	}
	in.View, in.Container = v.wire(), container{Type: "view", ViewID: v.ID}
}

// pressedInMessage leaves out an ephemeral message, of which Slack keeps no copy.
func (p *Person) pressedInMessage(in *interaction, m *Message) {
	in.Channel = m.Channel.brief()
	in.Container = container{Type: "message", ChannelID: m.Channel.ID, MessageTS: m.TS, ThreadTS: m.ThreadTS, Ephemeral: m.To != nil}
	_, in.ResponseURL = p.newResponder(m.Channel, m.live)
	if m.To == nil {
		in.Message = new(m.wire(true))
	}
}

// Choices returns what p is offered by a menu: its options, or the people or channels that p knows.
func (p *Person) Choices(e Element) []Option {
	return read(p.sim, func() []Option { return p.choices(e) })
}

func (p *Person) choices(e Element) []Option {
	options := e.AllOptions()
	add := func(name, id string) { options = append(options, Option{Text: &Text{Text: name}, Value: id}) }
	switch kind := strings.TrimPrefix(e.Type, "multi_"); kind {
	case "users_select":
		for _, other := range p.sim.people {
			add(other.Name, other.ID)
		}
	case "channels_select", "conversations_select":
		for _, c := range p.sim.channels {
			if !c.hidden() || kind == "conversations_select" && c.has(p) {
				add(c.Name, c.ID)
			}
		}
	}
	return options
}

// resolve turns the labels of choices into their values. Free text stays as it is.
func (p *Person) resolve(e Element, given []string) ([]string, error) {
	given = without(slices.Clone(given), "")
	if len(given) > 1 && !e.Multiple() {
		return nil, fmt.Errorf("a %s takes one value, not %q", e.Type, given)
	}
	options := p.choices(e)
	if len(options) == 0 {
		return given, nil
	}
	for i, name := range given {
		at := slices.IndexFunc(options, func(o Option) bool { return o.Value == name })
		if at < 0 {
			at = slices.IndexFunc(options, func(o Option) bool { return o.Text.String() == name })
		}
		if at < 0 {
			return nil, fmt.Errorf("the %s does not offer %q", e.Type, name)
		}
		given[i] = options[at].Value
	}
	return given, nil
}
