package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// An asker reads a person's answer to a prompt, and does not show a secret one.
// Ctrl-C and Ctrl-D give [io.EOF].
type asker func(ctx context.Context, prompt string, secret bool) (string, error)

// terminal returns an asker, or nil unless both files are a terminal.
func terminal(in, out *os.File) asker {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return nil
	}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, "")
	return func(ctx context.Context, prompt string, secret bool) (string, error) {
		before, err := term.MakeRaw(int(in.Fd()))
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(int(in.Fd()), before) }() // it fails only once the terminal is gone
		var line string
		read := make(chan error, 1)
		go func() {
			var err error
			if secret {
				line, err = editor.ReadPassword(prompt)
			} else {
				editor.SetPrompt(prompt)
				line, err = editor.ReadLine()
			}
			read <- err
		}()
		select {
		case err := <-read:
			return line, err
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// confirms asks a question, on the terminal or else of the standard input. Anything but a yes is a no.
func (p program) confirms(ctx context.Context, prompt string) bool {
	var line string
	if p.ask != nil {
		line, _ = p.ask(ctx, prompt, false)
	} else if p.in != nil {
		fmt.Fprint(p.logs, prompt)
		read := make(chan string, 1)
		go func() {
			text, _ := bufio.NewReader(p.in).ReadString('\n')
			read <- text
		}()
		select {
		case line = <-read:
		case <-ctx.Done():
		}
	}
	line = strings.ToLower(strings.TrimSpace(line))
	return line == "y" || line == "yes"
}
