package work

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// How much a chat remembers, and for how long.
const (
	MaxChatLines    = 40
	MaxChatLength   = 16_000 // bytes, unless its last two lines are more
	MaxLineLength   = 20_000 // characters
	MaxScratchFiles = 200
	MaxScratchSize  = 128 << 20
	maxChatNames    = 50 // of channels, and of people
	maxChatLinks    = 200

	ScratchLife = 7 * 24 * time.Hour  // of a file, and of whatever else an answer holds
	ChatLife    = 30 * 24 * time.Hour // of a chat in which nobody speaks

	// sameSitting is how long an employee who was named goes on answering.
	sameSitting = time.Hour
)

// ChatID identifies a [Chat].
type ChatID int64

// A Chat is what is remembered of a DM or a thread in which people talk to the office.
type Chat struct {
	ID      ChatID    `json:"-"`
	Room    string    `json:"-"`
	Thread  string    `json:"-"` // empty for a DM
	Touched time.Time `json:"-"`

	Lines    []Line    `json:"lines,omitzero"`
	Channels []Channel `json:"channels,omitzero"` // that people named
	People   []Named   `json:"people,omitzero"`   // likewise
	Links    []string  `json:"links,omitzero"`    // on the pages that were read
	// Passed are the files that were attached or posted, and that no request has been given.
	Passed []string `json:"passed,omitzero"`

	Heard  string     `json:"heard,omitzero"`  // the newest message of the thread that has been looked at
	With   EmployeeID `json:"with,omitzero"`   // who was last named
	Answer RequestID  `json:"answer,omitzero"` // the newest
}

// A Named is a person whom somebody mentioned.
type Named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Line is one message of a chat.
type Line struct {
	From      string     `json:"from,omitzero"`      // a name; empty for the office's own note of what happened
	Employee  EmployeeID `json:"employee,omitzero"`  // if it is an answer
	Overheard bool       `json:"overheard,omitzero"` // it was said in the thread, and not to the office
	At        time.Time  `json:"at,omitzero"`
	Text      string     `json:"text"`
	Files     []string   `json:"files,omitzero"`
}

// Remember adds lines. Once the chat is over its size, it forgets the older half
// at once, so that for most answers it begins as it did for the last.
func (c *Chat) Remember(lines ...Line) {
	for _, line := range lines {
		if text := []rune(line.Text); len(text) > MaxLineLength {
			line.Text = fmt.Sprintf("%s… [%d more characters are forgotten]", string(text[:MaxLineLength]), len(text)-MaxLineLength)
		}
		c.Lines = append(c.Lines, line)
	}
	if len(c.Lines) > MaxChatLines || lengthOf(c.Lines) > MaxChatLength {
		c.Lines = NewestLines(c.Lines[max(len(c.Lines)-MaxChatLines/2, 0):], MaxChatLength/2)
	}
	c.Passed = slices.DeleteFunc(c.Passed, func(path string) bool {
		return !slices.ContainsFunc(c.Lines, func(l Line) bool { return slices.Contains(l.Files, path) })
	})
}

// NewestLines returns the last two lines, and as many before them as fit in a number of bytes.
func NewestLines(lines []Line, size int) []Line {
	for over := lengthOf(lines) - size; over > 0 && len(lines) > 2; lines = lines[1:] {
		over -= len(lines[0].Text)
	}
	return lines
}

func lengthOf(lines []Line) (n int) {
	for _, line := range lines {
		n += len(line.Text)
	}
	return n
}

// Name notes channels and people that were mentioned.
func (c *Chat) Name(channels []Channel, people []Named) {
	c.Channels, c.People = keepNewest(c.Channels, channels, maxChatNames), keepNewest(c.People, people, maxChatNames)
}

// Link notes addresses that a page or a search gave.
func (c *Chat) Link(links []string) { c.Links = keepNewest(c.Links, links, maxChatLinks) }

// Pass notes files that were attached or posted.
func (c *Chat) Pass(paths []string) { c.Passed = keepNewest(c.Passed, paths, MaxAttachments) }

func keepNewest[T comparable](old, fresh []T, most int) []T {
	for _, item := range fresh {
		if !slices.Contains(old, item) {
			old = append(old, item)
		}
	}
	return old[max(len(old)-most, 0):]
}

var greeting = regexp.MustCompile(`(?i)^(?:hi|hey|hello|dear|good (?:morning|afternoon|evening))[\s,]+([^\n,:!.?]{1,100})`)

// Answerer returns who answers a message: the employee that it names, or that an
// earlier one did within the hour, or else the given one.
func (c *Chat) Answerer(text string, otherwise EmployeeID, company *Company, now time.Time) EmployeeID {
	if now.Sub(c.Touched) > sameSitting {
		c.With = 0
	}
	if m := greeting.FindStringSubmatch(text); m != nil {
		text = "@" + strings.TrimPrefix(m[1], "@")
	}
	if named := company.Addressee(text + ":"); named != 0 {
		c.With = named
	}
	for _, id := range []EmployeeID{c.With, otherwise} {
		if !company.Employee(id).Gone {
			return id
		}
	}
	return company.Senior().ID
}

var (
	emojiName  = regexp.MustCompile(`:[a-z0-9_+-]+:`)
	thankWords = strings.Fields("thanks thank thankyou thx ty cheers ta")
	// politeWords may go with thanks, and ask for nothing.
	politeWords = strings.Fields("you all so very much many a lot again ok okay great perfect brilliant lovely awesome nice cool team")
)

// OnlyThanks reports whether a message does nothing but thank, and so needs no
// answer. After a question from the office, the same words may mean yes.
func (c *Chat) OnlyThanks(text string, company *Company) bool {
	asked := len(c.Lines) > 0 && strings.HasSuffix(strings.TrimSpace(c.Lines[len(c.Lines)-1].Text), "?")
	if asked || len(text) > 100 || strings.Contains(text, "?") {
		return false
	}
	words := strings.FieldsFunc(emojiName.ReplaceAllString(Fold(text), " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	thanked := false
	for _, word := range words {
		_, name := company.Named(word)
		thanks := slices.Contains(thankWords, word)
		if !thanks && !name && !slices.Contains(politeWords, word) {
			return false
		}
		thanked = thanked || thanks
	}
	return thanked
}
