package slackapi

import (
	"context"
	"slices"

	"deskforce/office/work"
)

// AdminRules say whom the office was told to take for admins, and who is one.
type AdminRules interface {
	Admins() []string
	IsAdmin(work.Person) bool
}

// Admins returns those who manage the office, the configured ones first.
func (w *Workspace) Admins(ctx context.Context, rules AdminRules) ([]work.Person, error) {
	var admins []work.Person
	for _, id := range rules.Admins() {
		p, err := w.Person(ctx, id)
		if err != nil {
			return admins, err
		}
		if rules.IsAdmin(p) {
			admins = append(admins, p)
		}
	}
	others, err := w.workspaceAdmins(ctx)
	for _, p := range others {
		if !slices.Contains(rules.Admins(), p.ID) {
			admins = append(admins, p)
		}
	}
	return admins, err
}
