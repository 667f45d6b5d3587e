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

// Limits on what admins and clients write at the front desk, in characters.
const (
	MaxNameLength         = 40 // of an employee or a role
	MaxTemplateNameLength = 60
	MaxProjectNameLength  = 60
	MaxInstructionsLength = 20_000
	MaxHandbookLength     = 40_000
	MaxRoles              = 90 // so that one menu holds them all
	MaxRank               = 99
)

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
