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
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	p := program{getenv: os.Getenv, envFile: ".env", ask: terminal(os.Stdin, os.Stdout), in: os.Stdin, out: os.Stdout, logs: os.Stderr}
	if err := p.command(ctx, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "deskforce:", err)
		os.Exit(1)
	}
}
