package bot

import (
	"context"

	"deskforce/bot/typed"
	"deskforce/storage"
)

// A desk is the front desk: all that is not the life of one request.
type desk struct{ *Bot }

// newDesk registers the desk's commands, buttons and forms.
func newDesk(b *Bot) *desk { return &desk{b} }

// run does the desk's own work, if it has any, until ctx ends.
func (d *desk) run(context.Context) {}

// homeOpened shows someone their Home tab. The actor's rooms are loaded.
func (d *desk) homeOpened(context.Context, *input) error { return nil }

// changed hears of each committed step. It runs on the database's writing
// goroutine, so it must not wait.
func (d *desk) changed(storage.Changes) {}

// exists reports whether the template of a [typed.Run], or the project of a
// [typed.History], is there. If not, a DM in those words is a request.
func (d *desk) exists(context.Context, *input, typed.Command) bool { return false }
