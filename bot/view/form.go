package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// Slack's limits on modals.
const (
	ModalBlocks = 100
	MenuOptions = 100
)

const (
	boxBytes    = 2_500 // put into one text box, which leaves room to add to it
	menuOfStaff = 40    // with more employees, a name is typed
)

// Form returns a modal whose submission goes to the handler of action, with ref.
// An input's id is also the [work.Refusal] field that is shown beside it.
func Form(title, submit string, action Action, ref Ref, blocks ...slack.Block) slack.ModalViewRequest {
	form := Modal(title, blocks...)
	form.Submit, form.Close = Plain(submit, 24), Plain("Cancel", 24)
	form.CallbackID, form.PrivateMetadata = string(action), ref.String()
	return form
}

// Modal returns a modal with nothing to submit.
func Modal(title string, blocks ...slack.Block) slack.ModalViewRequest {
	return slack.ModalViewRequest{Type: slack.VTModal, Title: Plain(title, 24), Close: Plain("Close", 24), Blocks: slack.Blocks{BlockSet: blocks}}
}

// A Field is one thing that a form asks for. Its methods give the input.
type Field struct {
	ID       string
	Label    string
	Hint     string
	Optional bool
}

// An Option is one choice of a menu or of checkboxes. Value is at most 75 bytes.
type Option struct{ Label, Value string }

func (o Option) object() *slack.OptionBlockObject {
	return slack.NewOptionBlockObject(o.Value, Plain(o.Label, 75), nil)
}

// Input returns the field around any element.
func (f Field) Input(element slack.BlockElement) slack.Block {
	block := slack.NewInputBlock(f.ID, Plain(f.Label, 2000), nil, element).WithOptional(f.Optional)
	if f.Hint != "" {
		block.Hint = Plain(f.Hint, 2000)
	}
	return block
}

// Text returns a box for one line of at most 3,000 bytes.
func (f Field) Text(value string) slack.Block { return f.box(value, false) }

func (f Field) box(value string, multiline bool) slack.Block {
	return f.Input(&slack.PlainTextInputBlockElement{Type: slack.METPlainTextInput, ActionID: "value", InitialValue: value, Multiline: multiline})
}

// gaps are where long text is divided between boxes, the best first. Slack trims
// what a box holds, so each later box has its gap's index in its id.
func gaps() []string { return []string{"\n\n", "\n", " ", ""} }

// LongText returns as many boxes as it takes to hold value whole, and spare
// empty ones after them. [Values.Text] joins them again.
func (f Field) LongText(value string, spare int) []slack.Block {
	var boxes []slack.Block
	part := f
	for {
		end, gap := len(value), 0
		if end > boxBytes {
			end, gap = boxEnd(value)
		}
		boxes = append(boxes, part.box(value[:end], true))
		value = strings.TrimPrefix(value[end:], gaps()[gap])
		if value == "" {
			spare--
			if spare < 0 {
				return boxes
			}
		}
		part = Field{ID: fmt.Sprintf("%s+%d+%d", f.ID, len(boxes), gap), Label: f.Label + " (continued)", Optional: true}
	}
}

// boxEnd picks a place to divide text with no other white space beside it.
func boxEnd(text string) (end, gap int) {
	solid := func(i int) bool { return i < len(text) && text[i] > ' ' }
	for gap, between := range gaps() {
		for end := boxBytes; end > boxBytes/2; end-- {
			if solid(end-1) && strings.HasPrefix(text[end:], between) && solid(end+len(between)) && characterStart(text, end) == end {
				return end, gap
			}
		}
	}
	return characterStart(text, boxBytes), len(gaps()) - 1
}

// Money returns a box for an amount of dollars, empty for 0.
func (f Field) Money(amount work.Money) slack.Block {
	if amount == 0 {
		return f.Text("")
	}
	return f.Text(amount.Decimal())
}

// Select returns a menu of 1 to [MenuOptions] options, with one value chosen.
func (f Field) Select(chosen string, options ...Option) slack.Block {
	menu := slack.NewOptionsSelectBlockElement(slack.OptTypeStatic, nil, "value")
	for _, option := range options {
		menu.Options = append(menu.Options, option.object())
		if option.Value == chosen {
			menu.InitialOption = option.object()
		}
	}
	return f.Input(menu)
}

// Checkboxes returns up to ten boxes, with some values ticked.
func (f Field) Checkboxes(ticked []string, options ...Option) slack.Block {
	boxes := slack.NewCheckboxGroupsBlockElement("value")
	for _, option := range options {
		boxes.Options = append(boxes.Options, option.object())
		if slices.Contains(ticked, option.Value) {
			boxes.InitialOptions = append(boxes.InitialOptions, option.object())
		}
	}
	f.Optional = true
	return f.Input(boxes)
}

// Person returns a menu of the workspace's people.
func (f Field) Person() slack.Block {
	return f.Input(slack.NewOptionsSelectBlockElement(slack.OptTypeUser, nil, "value"))
}

// Channel returns a menu of conversations, with one chosen unless that is empty.
func (f Field) Channel(chosen string) slack.Block {
	menu := slack.NewOptionsSelectBlockElement(slack.OptTypeConversations, nil, "value")
	menu.InitialConversation = chosen
	menu.Filter = &slack.SelectBlockElementFilter{Include: []string{"public", "private"}}
	return f.Input(menu)
}

// Employee returns a menu of the staff, or in a large office a box for a name.
// [Values.Employee] reads either.
func (f Field) Employee(c *work.Company, chosen work.EmployeeID) slack.Block {
	staff := c.Staff()
	if len(staff) == 0 || len(staff) > menuOfStaff {
		return f.Text(c.Employee(chosen).Name)
	}
	value := func(id work.EmployeeID) string { return "#" + strconv.Itoa(int(id)) }
	var options []Option
	for _, e := range staff {
		options = append(options, Option{e.Name + ", " + c.Role(e.Role).Name, value(e.ID)})
	}
	return f.Select(value(chosen), options...)
}

// Values are what a form's inputs hold, by id: a text, or the values of what
// was chosen. An input that was left empty is there with no values.
type Values map[string][]string

// Text returns what was typed or chosen in a field, without white space around it.
func (v Values) Text(id string) string {
	text := strings.Join(v[id], " ")
	for n, more := 1, true; more; n++ {
		more = false
		for gap, between := range gaps() {
			if part, ok := v[fmt.Sprintf("%s+%d+%d", id, n, gap)]; ok {
				more = true
				if len(part) > 0 {
					text += between + part[0]
				}
			}
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
}

// Number returns the number that was chosen in a menu, or 0.
func (v Values) Number(id string) int {
	n, _ := strconv.Atoi(v.Text(id)) // a menu holds only what the form put there
	return n
}

// Ticked reports whether a value is among those chosen in a field.
func (v Values) Ticked(id, value string) bool { return slices.Contains(v[id], value) }

// Employee returns who was chosen in a [Field.Employee], or refuses.
func (v Values) Employee(id string, c *work.Company) (work.Employee, error) {
	text := v.Text(id)
	if e, ok := c.Named(text); ok {
		return e, nil
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(text, "#")) // 0 is nobody
	if e := c.Employee(work.EmployeeID(n)); !e.Gone {
		return e, nil
	}
	return work.Employee{}, work.RefuseField(id, "Choose someone who works here: %s.", work.Headline(c.Names(), 200))
}
