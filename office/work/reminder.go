package work

import (
	"regexp"
	"strings"
)

// A Reminder is a few words that a schedule posts as they are.
type Reminder struct {
	People []string `json:"people,omitzero"` // who are mentioned, by id
	Text   string   `json:"text"`
	Late   bool     `json:"late,omitzero"` // it fell due while the office was down
}

var (
	// reminderWords captures who is to be reminded, the word after that, and of what.
	reminderWords = regexp.MustCompile(`(?is)^(?:please\s+)?(?:remind\s+(me|us|everyone|everybody|the\s+team|the\s+channel|@.{1,200}?)(?:\s+(to|that|about|of)\s|\s*:)|(?:a\s+)?reminder\s*(?::|to\s|that\s))\s*(\S.*)$`)
	questionWord  = regexp.MustCompile(`(?i)^(?:what|which|who|whom|whose|where|when|why|how|whether|any|anything)\b`)
)

// ReminderIn returns the plain reminder that a request is, or nil if it takes
// work: "remind me to call Bo" is one, and "remind me what is open" is not. Author
// wrote it, and mentioned those others.
func ReminderIn(request, author string, others []string) *Reminder {
	m := reminderWords.FindStringSubmatch(request)
	if m == nil || questionWord.MatchString(m[3]) && (Fold(m[2]) == "about" || Fold(m[2]) == "of") {
		return nil
	}
	r := &Reminder{Text: m[3]}
	switch who := Fold(m[1]); {
	case who == "me" || who == "":
		r.People = []string{author}
	case who[0] == '@' && len(others) > 0:
		r.People = others[:min(len(others), strings.Count(who, "@"))]
	case who[0] == '@':
		r.Text = m[1] + ", " + r.Text
	}
	return r
}
