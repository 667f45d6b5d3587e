// Conformance is the office's MCP client as a program for the client suite of @modelcontextprotocol/conformance.
// It plays the admin too: whenever a sign-in is needed it signs in, twice at most.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"deskforce/office/connect"
)

func main() {
	if err := run(context.Background(), os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, address string) error {
	dir, err := os.MkdirTemp("", "conformance-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var client struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &client) // most scenarios have none
	file := filepath.Join(dir, "mcp.json")
	entry := fmt.Sprintf(`{"suite": {"url": %q, "oauth": {"clientId": %q, "clientSecret": %q}}}`, address, client.ID, client.Secret)
	if err := os.WriteFile(file, []byte(entry), 0o600); err != nil {
		return err
	}
	hub := connect.New(connect.Config{File: file, Tokens: dir, Getenv: os.Getenv})
	defer hub.Close()
	browser := connect.Person{Visit: func(address string) {
		if page, err := http.Get(address); err == nil {
			page.Body.Close()
		}
	}}
	err = useEveryTool(ctx, hub)
	for n := 0; n < 2 && err != nil && strings.Contains(err.Error(), "deskforce connect"); n++ {
		if err = hub.SignIn(ctx, "suite", browser); err == nil {
			err = useEveryTool(ctx, hub)
		}
	}
	return err
}

func useEveryTool(ctx context.Context, hub *connect.Hub) error {
	suite := hub.Tools(ctx, "suite", connect.Look{Fresh: true})
	if suite.Problem != "" {
		return errors.New(suite.Problem)
	}
	for _, tool := range suite.Tools {
		arguments := "{}"
		if tool.Name == "add_numbers" {
			arguments = `{"a":5,"b":3}`
		}
		if _, err := hub.Call(ctx, tool, arguments); err != nil {
			return err
		}
	}
	return nil
}
