// Deskforce is a small company of AI employees that lives in a Slack workspace.
//
// With no argument it runs the office, configured by the environment or by a
// .env file in the working directory. This package only reads that
// configuration and wires the parts together, with a file for each subcommand.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // schedules need time zones on machines that have none
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := command(ctx, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "deskforce:", err)
		os.Exit(1)
	}
}

const usage = `Usage: deskforce

Runs the office. It needs SLACK_BOT_TOKEN, SLACK_APP_TOKEN and one provider's
key, such as OPENAI_API_KEY, in the environment or in a .env file.
`

func command(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0 || len(args) == 1 && args[0] == "run":
		getenv, err := environment(".env", os.Getenv)
		if err != nil {
			return err
		}
		return run(ctx, getenv, os.Stderr)
	case args[0] == "help" || args[0] == "-h" || args[0] == "--help":
		fmt.Print(usage)
		return nil
	}
	return fmt.Errorf("unknown arguments %q\n\n%s", args, usage)
}
