package work

import "fmt"

// A Refusal is an error for the person who asked: it says why nothing was done
// and what to do instead. Any other error is a fault of the machine.
type Refusal struct {
	Text     string // plain text, not yet escaped
	Field    string // the form field at fault, if one is
	AskAdmin bool   // an admin could do or allow it
	Ask      string // the id of the client who could do it, if one could
}

func (r *Refusal) Error() string { return r.Text }

// Refuse returns a [Refusal] with the formatted text.
func Refuse(format string, args ...any) error {
	return &Refusal{Text: fmt.Sprintf(format, args...)}
}

// RefuseField returns a [Refusal] that a form shows beside the named field.
func RefuseField(field, format string, args ...any) error {
	return &Refusal{Field: field, Text: fmt.Sprintf(format, args...)}
}
