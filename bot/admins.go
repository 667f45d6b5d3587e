package bot

import (
	"context"
	"slices"

	"deskforce/office/work"
)

// admins returns those who manage the office, the configured ones first.
func (b *Bot) admins(ctx context.Context) ([]work.Person, error) {
	var admins []work.Person
	for _, id := range b.office.Admins() {
		p, err := b.slack.Person(ctx, id)
		if err != nil {
			return admins, err
		}
		if b.office.IsAdmin(p) {
			admins = append(admins, p)
		}
	}
	others, err := b.slack.workspaceAdmins(ctx)
	for _, p := range others {
		if !slices.Contains(b.office.Admins(), p.ID) {
			admins = append(admins, p)
		}
	}
	return admins, err
}
