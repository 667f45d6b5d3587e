package work

import (
	"strings"
	"unicode/utf8"
)

// The rules of the company.
const (
	MaxLevels           = 3 // of tasks; the request is the first
	MaxHandOffs         = 4 // of one task, its follow-up included
	MaxManagerQuestions = 3 // of one task
	MaxNotes            = 2 // of one task
)

// Limits on what people and models bring. Lengths are in characters.
const (
	MaxRequestLength  = 40_000 // also of a reply, and of a request for changes
	MaxContextLength  = 60_000 // of the conversation that a request starts from
	MaxBriefLength    = 12_000
	MaxTitleLength    = 120
	MaxNoteLength     = 500
	MaxSteps          = 20  // of a plan
	MaxTasks          = 300 // of a request
	MaxRemarks        = 500 // replies that a request keeps
	MaxAttachments    = 50  // of a request
	MaxAttachmentSize = 25 << 20
	MaxBudget         = 100_000 * Dollar

	RequestsPerHour      = 100 // of one client
	AdminRequestsPerHour = 5_000
)

// Headline returns text as one line of at most most characters, cut at a word
// where it can be.
func Headline(text string, most int) string {
	line := strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(line) <= most {
		return line
	}
	line = string([]rune(line)[:most-1])
	if space := strings.LastIndexByte(line, ' '); space > len(line)/2 {
		line = line[:space]
	}
	return line + "…"
}

// CheckText refuses text that is empty or longer than a request may be.
func CheckText(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return RefuseField(field, "Say what you would like done.")
	}
	if n := utf8.RuneCountInString(text); n > MaxRequestLength {
		return RefuseField(field, "That is %d characters, and the limit is %d. Attach the long part as a file.", n, MaxRequestLength)
	}
	return nil
}

// CheckBudget refuses an amount that cannot be a request's budget.
func CheckBudget(amount Money) error {
	if amount < Cent || amount > MaxBudget {
		return RefuseField("budget", "A budget is between %s and %s.", Cent, MaxBudget)
	}
	return nil
}
