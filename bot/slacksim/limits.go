package slacksim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Surface is where blocks are shown.
type Surface string

// The surfaces, which differ in the blocks that they take.
const (
	InMessage Surface = "message"
	InModal   Surface = "modal"
	InHome    Surface = "home"
)

// maxMessageText bounds the text of all the blocks of a message. Slack does not
// document its cap; this is the lowest at which it has been reported.
const maxMessageText = 11_300

// ParseBlocks decodes a JSON array of blocks and holds it to Slack's limits, counted
// in bytes. The error points at each field at fault. Missing ids are made up.
func ParseBlocks(data []byte, on Surface) ([]Block, error) {
	var blocks []Block
	if err := json.Unmarshal(data, &blocks); err != nil {
		return nil, misuse("invalid_blocks_format", err.Error())
	}
	c := checker{surface: on}
	c.blocks(blocks)
	if len(c.problems) > 0 {
		return nil, misuse("invalid_blocks", c.problems...)
	}
	if on == InMessage && c.total > maxMessageText {
		return nil, misuse("msg_blocks_too_long", fmt.Sprintf("%d bytes of text", c.total))
	}
	return blocks, nil
}

// A checker collects what is wrong with some Block Kit.
type checker struct {
	surface  Surface
	total    int // bytes of text
	tables   int
	problems []string
}

func (c *checker) require(ok bool, at, problem string) {
	if !ok {
		c.problems = append(c.problems, fmt.Sprintf("[ERROR] %s [json-pointer:%s]", problem, at))
	}
}

func (c *checker) between(at string, n, least, most int) {
	if n < least || n > most {
		c.require(false, at, fmt.Sprintf("size is %d, must be from %d to %d", n, least, most))
	}
}

// text checks a required text object, which may be plain_text or one of the other types.
func (c *checker) text(at string, t *Text, most int, others ...string) {
	if t == nil {
		c.require(false, at, "missing required field")
		return
	}
	c.require(t.Type == "plain_text" || slices.Contains(others, t.Type), at+"/type", "wrong type of text")
	c.require(t.Type != "mrkdwn" || t.Emoji == nil, at+"/emoji", "only plain_text takes emoji")
	c.require(t.Type != "plain_text" || !t.Verbatim, at+"/verbatim", "only mrkdwn takes verbatim")
	c.between(at+"/text", len(t.Text), 1, most)
	c.total += len(t.Text)
}

func (c *checker) optionalText(at string, t *Text, most int, others ...string) {
	if t != nil {
		c.text(at, t, most, others...)
	}
}

func (c *checker) blocks(blocks []Block) {
	most := 100
	if c.surface == InMessage {
		most = 50
	}
	c.between("/blocks", len(blocks), 0, most)
	ids := map[string]bool{}
	for i := range blocks {
		b, at := &blocks[i], fmt.Sprint("/blocks/", i)
		b.ID = cmp.Or(b.ID, fmt.Sprint("=b", i))
		c.between(at+"/block_id", len(b.ID), 1, 255)
		c.require(!ids[b.ID], at+"/block_id", "block_id is used twice")
		ids[b.ID] = true
		c.block(at, b)
		c.controls(at, b)
	}
}

func (c *checker) block(at string, b *Block) {
	switch b.Type {
	case "divider":
	case "header":
		c.text(at+"/text", b.Text, 150)
	case "section":
		c.section(at, b)
	case "context":
		c.context(at, b)
	case "actions":
		c.between(at+"/elements", len(b.Elements), 1, 25)
	case "input":
		c.text(at+"/label", b.Label, 2000)
		c.optionalText(at+"/hint", b.Hint, 2000)
		c.require(b.Element != nil, at+"/element", "missing required field")
	case "image":
		c.image(at, b.Image)
		c.optionalText(at+"/title", b.Title, 2000)
	case "markdown":
		c.require(c.surface == InMessage, at, "markdown is for messages only")
		c.text(at, b.Text, 12_000, "")
	case "rich_text":
		c.richText(at, b.Elements)
	case "table":
		c.table(at, b.Rows)
	default:
		c.require(false, at+"/type", fmt.Sprintf("block type %q is unknown or not simulated", b.Type))
	}
}

func (c *checker) section(at string, b *Block) {
	c.require(b.Text != nil || len(b.Fields) > 0, at, "needs text or fields")
	c.optionalText(at+"/text", b.Text, 3000, "mrkdwn")
	c.between(at+"/fields", len(b.Fields), 0, 10)
	for i, f := range b.Fields {
		c.text(fmt.Sprint(at, "/fields/", i), &f, 2000, "mrkdwn")
	}
	if b.Accessory != nil && b.Accessory.Type == "image" {
		c.image(at+"/accessory", b.Accessory.Image)
	}
}

func (c *checker) context(at string, b *Block) {
	c.between(at+"/elements", len(b.Elements), 1, 10)
	for i, e := range b.Elements {
		if at := fmt.Sprint(at, "/elements/", i); e.Type == "image" {
			c.image(at, e.Image)
		} else {
			c.text(at, e.AsText(), 3000, "mrkdwn")
		}
	}
}

func (c *checker) image(at string, i Image) {
	c.between(at+"/alt_text", len(i.AltText), 1, 2000)
	c.between(at+"/image_url", len(i.ImageURL), 0, 3000)
	c.require((i.ImageURL == "") != (i.SlackFile == nil), at, "needs one of image_url and slack_file")
}

func (c *checker) richText(at string, nodes []Element) {
	for i, e := range nodes {
		at := fmt.Sprint(at, "/elements/", i)
		if e.Type == "text" || e.Type == "raw_text" {
			c.text(at, e.Text, maxMessageText, "")
		}
		c.richText(at, e.Elements)
	}
}

func (c *checker) table(at string, rows [][]Element) {
	c.tables++
	c.require(c.surface == InMessage, at, "tables are for messages only")
	c.require(c.tables == 1, at, "only_one_table_allowed")
	c.between(at+"/rows", len(rows), 1, 100)
	before := c.total
	for i, row := range rows {
		at := fmt.Sprint(at, "/rows/", i)
		c.between(at, len(row), 1, 20)
		c.richText(at, row)
	}
	c.between(at, c.total-before, 0, 10_000)
}

func (c *checker) controls(at string, b *Block) {
	ids := map[string]bool{}
	for i, e := range b.interactive() {
		at := fmt.Sprint(at, "/elements/", i)
		e.ActionID = cmp.Or(e.ActionID, fmt.Sprint("=a", i))
		c.between(at+"/action_id", len(e.ActionID), 1, 255)
		c.require(!ids[e.ActionID], at+"/action_id", "action_id is used twice in the block")
		ids[e.ActionID] = true
		c.optionalText(at+"/placeholder", e.Placeholder, 150)
		c.confirm(at+"/confirm", e.Confirm)
		c.placement(at, b.Type, e)
		c.element(at, e)
	}
}

func (c *checker) placement(at, block string, e *Element) {
	switch {
	case e.Type == "button" || e.Type == "overflow":
		c.require(block != "input", at, "not allowed in an input block")
	case strings.HasSuffix(e.Type, "_input"):
		c.require(block == "input", at, "allowed only in an input block")
		c.require(e.Type == "plain_text_input" || c.surface == InModal, at, "allowed only in a modal")
	case strings.HasPrefix(e.Type, "multi_"):
		c.require(block != "actions", at, "not allowed in an actions block")
	}
}

func (c *checker) element(at string, e *Element) {
	switch strings.TrimPrefix(e.Type, "multi_") {
	case "button":
		c.text(at+"/text", e.Text, 75)
		c.between(at+"/value", len(e.Value), 0, 2000)
		c.between(at+"/url", len(e.URL), 0, 3000)
		c.require(e.Style == "" || e.Style == "primary" || e.Style == "danger", at+"/style", "must be primary or danger")
	case "static_select":
		c.options(at, e, 100)
	case "overflow":
		c.options(at, e, 5)
	case "checkboxes", "radio_buttons":
		c.options(at, e, 10, "mrkdwn")
	case "plain_text_input":
		c.between(at+"/min_length", e.MinLength, 0, 3000)
		c.between(at+"/max_length", e.MaxLength, 0, 3000)
		c.between(at+"/initial_value", len(e.InitialValue), 0, cmp.Or(e.MaxLength, 3000))
	case "file_input":
		c.between(at+"/max_files", e.MaxFiles, 0, 10)
	case "number_input", "email_text_input", "url_text_input", "datepicker", "timepicker",
		"users_select", "channels_select", "conversations_select":
	default:
		c.require(false, at+"/type", fmt.Sprintf("element type %q is unknown or not simulated", e.Type))
	}
}

func (c *checker) options(at string, e *Element, most int, others ...string) {
	all := e.AllOptions()
	c.between(at+"/options", len(all), 1, most*max(1, len(e.Groups)))
	labels := map[string]string{}
	for i, o := range all {
		at := fmt.Sprint(at, "/options/", i)
		c.text(at+"/text", o.Text, 75, others...)
		c.optionalText(at+"/description", o.Description, 75, others...)
		c.between(at+"/value", len(o.Value), 1, 75)
		c.require(labels[o.Value] == "", at+"/value", "value is used twice")
		labels[o.Value] = o.Text.String()
	}
	for _, o := range e.initialOptions() {
		c.require(o.Text != nil && labels[o.Value] == o.Text.String(), at+"/initial_option", "must be one of the options")
	}
}

func (c *checker) confirm(at string, d *Confirm) {
	if d != nil {
		c.text(at+"/title", d.Title, 100)
		c.text(at+"/text", d.Text, 300, "mrkdwn")
		c.text(at+"/confirm", d.Confirm, 30)
		c.text(at+"/deny", d.Deny, 30)
	}
}
