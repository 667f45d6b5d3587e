package inspect

import (
	"context"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/work"
)

// Verify tries the evidence of the pass's checklist on the final files, and returns
// the checklist as it may be reported.
func (in *Inspector) Verify(_ context.Context, r *work.Request, files *project.Draft) []work.Item {
	items := check.Verify(files, r.Pass.Checklist)
	for i, item := range items {
		if item.OK && item.Command != "" {
			items[i].OK, items[i].Unverified, items[i].Reason = false, true, "its command was not run"
		}
	}
	return items
}
