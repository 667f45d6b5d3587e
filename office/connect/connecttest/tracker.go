// Package connecttest has an issue tracker that speaks MCP, for tests. It is built on the official SDK's server.
package connecttest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Tracker has the tools list_issues, which is read-only, and create_issue, which takes a title.
type Tracker struct {
	*mcp.Server

	mu     sync.Mutex
	issues []string
	calls  []string
}

// A Tool answers a call, given its arguments as JSON.
type Tool func(ctx context.Context, arguments string) *mcp.CallToolResult

// NewTracker returns a tracker in which some issues are open.
func NewTracker(open ...string) *Tracker {
	t := &Tracker{Server: mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, &mcp.ServerOptions{PageSize: 100}), issues: open}
	t.Add("list_issues", "List the open issues.", true, func(context.Context, string) *mcp.CallToolResult {
		t.mu.Lock()
		defer t.mu.Unlock()
		return Text(fmt.Sprintf("%d are open: %q", len(t.issues), t.issues))
	})
	titled := `{"type":"object","properties":{"title":{"type":"string"}},"required":["title"]}`
	t.add(&mcp.Tool{Name: "create_issue", Description: "File an issue.", InputSchema: json.RawMessage(titled)}, func(_ context.Context, arguments string) *mcp.CallToolResult {
		var issue struct{ Title string }
		_ = json.Unmarshal([]byte(arguments), &issue) // an issue may be untitled
		t.mu.Lock()
		defer t.mu.Unlock()
		t.issues = append(t.issues, issue.Title)
		return Text(fmt.Sprint("Filed as OVEN-", len(t.issues)))
	})
	return t
}

// Add adds a tool that takes any arguments, or replaces one.
func (t *Tracker) Add(name, description string, readOnly bool, tool Tool) {
	t.add(&mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}, tool)
}

func (t *Tracker) add(about *mcp.Tool, tool Tool) {
	t.AddTool(about, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		t.mu.Lock()
		t.calls = append(t.calls, about.Name+" "+string(req.Params.Arguments))
		t.mu.Unlock()
		return tool(ctx, string(req.Params.Arguments)), nil
	})
}

// Calls returns each call that has arrived, as its tool's name and its arguments.
func (t *Tracker) Calls() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.calls)
}

// Handler serves the tracker over HTTP, with no sessions.
func (t *Tracker) Handler() http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return t.Server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

// Text returns a result.
func Text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
