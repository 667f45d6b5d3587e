package inspect

import (
	"cmp"
	"context"
	"fmt"

	"deskforce/office/packages"
	"deskforce/office/project"
	"deskforce/office/shell"
	"deskforce/office/work"
)

// Runnable returns nil if project code may be run. Otherwise it returns a [project.Mistake] that says why
// not, and what an admin can do about it.
func (in *Inspector) Runnable() error {
	if !in.DB.Company().Settings.Checks {
		return project.Mistake("Checks are off in this office, so nothing is run. An admin can type /deskforce checks on.")
	}
	if err := in.Checker.Sandbox(); err != nil {
		return project.Mistake(fmt.Sprintf("Nothing can be run on this machine: %v.", err))
	}
	return nil
}

// Programs lists what commands can use, for a prompt. It is empty if no command can run.
func (in *Inspector) Programs(ctx context.Context) string {
	if in.Runnable() != nil {
		return ""
	}
	list, _ := in.Checker.Shell.Programs(ctx) // the first command says what is wrong
	return list
}

// Folder returns a place to run commands on a request's files, which must be closed. The caller asks
// [Inspector.Runnable] before each.
func (in *Inspector) Folder(r *work.Request) *shell.Folder {
	return in.Checker.Shell.Folder(cacheName(r))
}

// Install gives a request's commands the dependencies that its files name.
func (in *Inspector) Install(ctx context.Context, r *work.Request, files *project.Draft) (packages.Outcome, error) {
	return in.Checker.Packages.Update(ctx, cacheName(r), files)
}

// cacheName says whose packages and builds a request uses. No project's name has a space.
func cacheName(r *work.Request) string { return cmp.Or(r.Project, fmt.Sprintf("request %d", r.ID)) }
