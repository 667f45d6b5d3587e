package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"deskforce/office/connect"
)

// connectionsFile is the name of the connections' file in a data directory.
const connectionsFile = "mcp.json"

// connectionsConfig says where the connections are: in the data directory, or where DESKFORCE_MCP points.
func connectionsConfig(data string, getenv func(string) string) (c connect.Config, err error) {
	c = connect.Config{File: filepath.Join(data, connectionsFile), Tokens: filepath.Join(data, "sign-ins"), Getenv: getenv, Version: version()}
	if named := getenv("DESKFORCE_MCP"); named != "" {
		c.Required = true
		c.File, err = typedPath(named, getenv)
	}
	return c, err
}

// signIn signs in to one connection with OAuth, and then tries it.
func (p program) signIn(ctx context.Context, getenv func(string) string, typed string) error {
	c, err := readConfig(getenv)
	if err != nil {
		return err
	}
	hub := connect.New(c.connections)
	defer hub.Close()
	err = hub.SignIn(ctx, typed, connect.Person{Paste: p.pasteAddress(), Visit: func(address string) {
		fmt.Fprintf(p.out, "Open this address in a browser, and sign in:\n\n%s\n\n"+
			"If the browser is on another machine, it ends on a page that does not load. Paste that page's address here.\n", address)
	}})
	name, known := hub.Named(typed)
	switch {
	case !known:
		return fmt.Errorf("%w; connections are described in %s", err, c.connections.File)
	case errors.Is(err, connect.ErrNoSignIn):
		fmt.Fprintf(p.out, "%s needs no sign-in.\n", name)
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	}
	found := hub.Tools(ctx, name, connect.Look{Fresh: true})
	if found.Problem != "" {
		return fmt.Errorf("%s: %s", name, found.Problem)
	}
	_, err = fmt.Fprintf(p.out, "%s is connected, with %d tools. A running office can use it at once.\n", name, len(found.Tools))
	return err
}

// pasteAddress reads what the person pastes. If the input has ended, as it has with none, their browser may still come.
func (p program) pasteAddress() func(context.Context, bool) (string, error) {
	var lines *bufio.Scanner
	if p.in != nil {
		lines = bufio.NewScanner(p.in)
	}
	return func(ctx context.Context, again bool) (string, error) {
		if again {
			fmt.Fprintln(p.out, "That is not the address which this sign-in ends on. It starts with http://127.0.0.1 or http://localhost.")
		}
		line := make(chan string, 1)
		go func() {
			if lines != nil && lines.Scan() {
				line <- lines.Text()
			}
		}()
		select {
		case pasted := <-line:
			return pasted, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (d *doctor) checkConnections(ctx context.Context) {
	hub := connect.New(d.connections)
	defer hub.Close()
	names, err := hub.Names()
	if err != nil {
		d.print(problem, "Connection", err.Error()+"; the file is "+d.connections.File)
	}
	for _, c := range hub.Survey(ctx, names, connect.Look{Fresh: true}) {
		if c.Problem != "" {
			d.print(problem, "Connection", c.Name+": "+c.Problem)
		} else {
			d.print(fine, "Connection", fmt.Sprintf("%s answers, with %d tools", c.Name, len(c.Tools)))
		}
	}
}
