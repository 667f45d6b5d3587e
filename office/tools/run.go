package tools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"deskforce/office/material"
	"deskforce/office/shell"
	"deskforce/office/work"
)

const (
	longestCommand = 100_000 // bytes, within what Linux allows one argument
	mostNamed      = 20      // files or notes in a result
)

type runArgs struct {
	Command string         `json:"command"`
	Seconds loose[float64] `json:"seconds,omitzero" about:"Time limit: 120 by default, 900 at most."`
}

var run = define(spec[runArgs]{
	Name: "run",
	Description: "Run a bash command in your draft, with no network. Files that it writes join the draft; use /tmp for scratch. " +
		"Only if it fails does it hold back a finish in the same reply.",
	Action: func(_ context.Context, env *Env, args runArgs) (Action, error) {
		switch {
		case strings.TrimSpace(args.Command) == "":
			return Action{}, mistake("Give the command to run.")
		case len(args.Command) > longestCommand || strings.Contains(args.Command, "\x00"):
			return Action{}, mistake("A command is at most %d bytes, with no NUL among them. Save the script with write_file, and run that.", longestCommand)
		}
		return Action{Title: "running " + work.Headline(args.Command, 60)}, mayRun(env)
	},
	Run: runCommand,
})

// mayRun returns the mistake in running any of a project's code now.
func mayRun(env *Env) error {
	if err := env.Inspector.Runnable(); err != nil {
		return mistake("%v Do what you can without, and say in your summary what was not run and how to change that.", err)
	}
	return nil
}

func runCommand(ctx context.Context, env *Env, args runArgs) (Result, error) {
	limit := time.Duration(min(max(args.Seconds.value, 0), shell.MaxTime.Seconds()) * float64(time.Second))
	folder := env.folder()
	scratch, err := env.unlaid()
	if err != nil {
		return Result{}, err
	}
	command, in := shell.Command{Line: args.Command, Time: limit, Temporary: scratch}, &intake{env: env, refused: map[string]string{}}
	if env.Round.Kind.Has(work.Writes) {
		command.Take = in.take
	}
	ended, err := folder.Run(ctx, env.Files, command)
	if err := in.flush(); err != nil {
		return Result{}, err
	}
	if err != nil || ended.Stopped != "" || len(ended.Left) > 0 {
		env.Open.laid = nil // /tmp may have been emptied
	}
	if err != nil {
		return failure("The command could not be run: %v.", err), ctx.Err()
	}
	lines := []string{ending(ended, cmp.Or(limit, shell.DefaultTime))}
	if output := strings.TrimRight(ended.Output, "\n"); output != "" {
		lines = append(lines, material.Fence(output))
	}
	result := Result{Failed: ended.Failed(), MustSee: ended.Failed()}
	switch {
	case env.Round.Kind.Has(work.Writes):
		sound, faults := in.sort(ended.Changes)
		taken, refused := env.Files.Apply(sound)
		if warning := calculate(ctx, env, taken); warning != "" {
			faults = append(faults, warning)
		}
		// It has failed at what it was for, if what it made is of no use.
		result.Changes, result.MustSee = taken, result.MustSee || len(faults) > 0
		lines = slices.Concat(lines, describeChanges(taken), firstOf(slices.Concat(faults, refused, ended.Left)))
	case len(ended.Changes) > 0:
		lines = append(lines, "Its changes to the project's files are thrown away, as nothing is kept from this round. /tmp lasts.")
	}
	if ended.Failed() && wantsPackages.MatchString(ended.Output) {
		lines = append(lines, "Commands have no network. To get a library, name it in go.mod, package.json or requirements.txt, and call install_packages.")
	}
	result.Text = strings.Join(lines, "\n")
	return result, ctx.Err()
}

// wantsPackages matches what Go, npm and Python say of a library that is not installed.
var wantsPackages = regexp.MustCompile(`GOPROXY=off|missing go\.sum entry|no required module provides|ENOTCACHED|Cannot find (module|package) '[^./]|No module named|No matching distribution`)

func ending(ended shell.Result, limit time.Duration) string {
	switch {
	case ended.TimedOut && limit < shell.MaxTime:
		return fmt.Sprintf("Stopped, because %s. Give seconds, up to %.0f, if it needs longer.", ended.Stopped, shell.MaxTime.Seconds())
	case ended.Stopped != "":
		return "Stopped, because " + ended.Stopped + "."
	}
	return fmt.Sprintf("Exit status %d.", ended.Exit)
}

// describeChanges returns a line for the files that were written, and one for those deleted.
func describeChanges(changes []work.Change) (lines []string) {
	var written, deleted []string
	for _, c := range changes {
		if c.Deleted {
			deleted = append(deleted, c.Path)
		} else {
			written = append(written, fmt.Sprintf("%s (%d bytes)", c.Path, c.Size()))
		}
	}
	if len(written) > 0 {
		lines = append(lines, "Written: "+strings.Join(firstOf(written), ", "))
	}
	if len(deleted) > 0 {
		lines = append(lines, "Deleted: "+strings.Join(firstOf(deleted), ", "))
	}
	return lines
}

func firstOf(items []string) []string {
	if len(items) <= mostNamed {
		return items
	}
	return append(items[:mostNamed:mostNamed], fmt.Sprintf("and %d more", len(items)-mostNamed))
}

// folder returns where the round's commands run. It is kept from one to the next.
func (env *Env) folder() *shell.Folder {
	if env.Open.folder == nil || env.Open.project != env.Request.Project {
		folder := env.Inspector.Folder(env.Request)
		env.Open.folder, env.Open.project, env.Open.laid = folder, env.Request.Project, nil
		env.Open.closers = append(env.Open.closers, func() { _ = folder.Close() }) // the next start sweeps what is left
	}
	return env.Open.folder
}
