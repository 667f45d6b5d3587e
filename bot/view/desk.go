package view

import "deskforce/office/work"

// The front desk's buttons on a report. Each has the request in its [Ref], and
// the project as Ref.Name if there is one.
const (
	History      Action = "history"
	SaveTemplate Action = "save-template"
	Push         Action = "push"
)

// digest renders a digest for the outbox.
func digest(*work.Digest) []Message { return nil }
