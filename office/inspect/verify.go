package inspect

import (
	"context"
	"fmt"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/shell"
	"deskforce/office/work"
)

// mostCommands is how many different commands of one checklist are run.
const mostCommands = 30

// Verify tries the evidence of the pass's checklist on the final files, and returns
// the checklist as it may be reported. An entry whose command cannot run to its end
// is not verified, which is neither a ✓ nor a ✗.
func (in *Inspector) Verify(ctx context.Context, r *work.Request, files *project.Draft) []work.Item {
	items := in.Checker.Verify(ctx, files, r.Pass.Checklist)
	ctx, cancel := context.WithTimeout(ctx, shell.MaxTime)
	defer cancel()
	folder := in.Folder(r)
	defer folder.Close() // a folder that is left is swept at the next start

	proofs := map[string][]int{} // the entries of each command, so that it runs once
	var commands []string
	for i, item := range items {
		if item.OK && item.Command != "" {
			if proofs[item.Command] == nil {
				commands = append(commands, item.Command)
			}
			proofs[item.Command] = append(proofs[item.Command], i)
		}
	}
	for n, command := range commands {
		result, whyNot := shell.Result{}, fmt.Sprintf("only %d commands are run", mostCommands)
		if n < mostCommands {
			result, whyNot = in.prove(ctx, folder, files, command)
		}
		for _, i := range proofs[command] {
			if whyNot == "" {
				items[i] = check.Ran(items[i], result.Exit, result.Output)
			} else {
				items[i].OK, items[i].Unverified, items[i].Reason = false, true, whyNot
			}
		}
	}
	return items
}

// prove runs a checklist's command, or says why it has no result.
func (in *Inspector) prove(ctx context.Context, folder *shell.Folder, files *project.Draft, command string) (result shell.Result, whyNot string) {
	if !in.DB.Company().Settings.Checks {
		return result, "its command was not run, since checks are off"
	}
	result, err := folder.Run(ctx, files, shell.Command{Line: command, WholeOutput: true})
	switch {
	case ctx.Err() != nil:
		return result, "the checklist's commands ran out of time"
	case err != nil:
		return result, "its command could not be run: " + work.WithoutPaths(err.Error())
	case result.Stopped != "":
		return result, "its command was stopped: " + result.Stopped
	}
	return result, ""
}
