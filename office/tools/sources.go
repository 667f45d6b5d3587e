package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/work"
	"deskforce/storage"
)

// mark returns how far the request's schedule had read a source by its last
// delivered report.
func mark(env *Env, source string) (string, error) {
	if !env.Request.Unattended() {
		return "", nil
	}
	return env.DB.Mark(env.Request.Template, source)
}

// reading records how far a source was read, and the links on it.
func reading(name, source, mark string, links []string) Record {
	return func(tx *storage.Tx, r *work.Request, _ *work.Round) error {
		r.NoteSource(name, "")
		return tx.AddReading(r, source, mark, links)
	}
}

// unread records that a source could not be read, so that the report says so
// whatever the model makes of it.
func unread(ctx context.Context, name string, cause error) (Result, error) {
	result := failure("%s could not be read: %v. Say so in your work: it is not the same as nothing being new.", name, strings.TrimSuffix(cause.Error(), "."))
	return result.recording(func(_ *storage.Tx, r *work.Request, round *work.Round) error {
		source := work.Source{Name: name, Problem: cause.Error()}
		if !round.Kind.Has(work.Lands) && !slices.Contains(r.Sources, source) { // it may end in an answer, with no report
			r.Tell(fmt.Sprintf("The team could not read %s: %s.", name, strings.TrimSuffix(source.Problem, ".")))
		}
		r.NoteSource(name, source.Problem)
		return nil
	}), ctx.Err()
}
