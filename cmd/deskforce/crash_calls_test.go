package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskforce/bot/slacksim"
	"deskforce/office/connect/connecttest"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

// connectTracker gives the office a tool that acts outside. Its call with the word "fatal" ends the process.
func (o *ordeal) connectTracker() {
	o.tracker = connecttest.NewTracker()
	o.tracker.Add("pay", "Pay a bill.", false, func(_ context.Context, arguments string) *mcp.CallToolResult {
		if p := o.trap.Load(); p != nil && strings.Contains(arguments, "fatal") {
			p.spring()
		}
		return connecttest.Text("Paid")
	})
	server := httptest.NewServer(o.tracker.Handler())
	o.t.Cleanup(server.Close)
	file := filepath.Join(o.t.TempDir(), "mcp.json")
	o.ok(os.WriteFile(file, fmt.Appendf(nil, `{"mcpServers": {"tracker": {"url": %q}}}`, server.URL), 0o600))
	o.env = append(o.env, "DESKFORCE_MCP="+file)
}

var bills = []string{"plain", "unwanted", "fatal"}

func billsReply(c mt.Call, turn int) mt.Reply {
	if turn > 0 {
		return mt.Use(mt.Finish("The bills are dealt with."))
	}
	var calls []model.ToolCall
	for _, bill := range bills {
		calls = append(calls, mt.Tool("use_tool", "name", "tracker/pay", "arguments", map[string]string{"bill": fmt.Sprintf("%s-%d.", bill, c.Request)}))
	}
	return mt.Use(calls...)
}

// payingStory has three calls held together, of which it approves two.
func (o *ordeal) payingStory(c *slacksim.Channel) error {
	board, err := o.assign(c, "--to Quinn --no-plan --budget 40", "The bills")
	for i, label := range []string{"Approve", "Decline", "Approve"} {
		if err == nil {
			err = o.press(board.Thread, label, bills[i])
		}
		if err == nil { // so that the next button is that of the message as it then stands
			err = o.Wait(o.ctx, func() bool {
				return !slices.ContainsFunc(board.Thread(), func(m slacksim.Message) bool { return strings.Count(m.String(), "[Decline]") >= len(bills)-i })
			})
		}
	}
	if err == nil {
		_, err = o.find(board.Thread, "[Request changes]")
	}
	return err
}

// checkCalls wants each call that reached the tracker to be approved and to have reached it once, and
// each that was approved to be done, or else in doubt with the client told.
func (o *ordeal) checkCalls(db *storage.DB, r *work.Request) {
	calls, err := db.OutsideCalls(r.ID)
	o.ok(err)
	doubts := 0
	for i, call := range calls {
		sent := strings.Count(strings.Join(o.tracker.Calls(), "\n"), fmt.Sprintf("%s-%d.", bills[i], r.ID))
		switch call.State {
		case work.ToolDone:
			o.want("calls for "+call.Shown, sent, 1)
		case work.ToolInDoubt:
			doubts++
			o.want("repeats of "+call.Shown, sent > 1, false)
		default:
			o.want(fmt.Sprintf("calls for %s, which is %s", call.Shown, call.State), sent, 0)
		}
	}
	if r.Stage != work.Reported || len(calls) == 0 {
		return
	}
	board := holding(o.Messages(), r.Text, fmt.Sprintf("Request %d for", r.ID))[0]
	o.want("calls that were held", len(calls), len(bills))
	o.want("messages of held calls", len(holding(board.Thread(), "3 actions")), 1)
	o.want("warnings of doubt", len(holding(board.Thread(), "It will not be repeated")), doubts)
	o.want("calls in doubt after a clean stop", o.signal == syscall.SIGTERM && doubts > 0, false)
}
