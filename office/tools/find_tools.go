package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"deskforce/office/connect"
	"deskforce/office/material"
	"deskforce/office/outside"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	toolsDescribed = 5     // with their schemas
	toolsNamed     = 40    // besides
	describedBytes = 8_000 // after which no more are described
)

type findArgs struct {
	Query string `json:"query" about:"A few words for what you need, or a tool's whole name."`
}

var findTools = define(spec[findArgs]{
	Name:        "find_tools",
	Description: "Search the tools of the team's connections, and get their arguments.",
	Offered:     func(env *Env) bool { return env.Outside.Connected() },
	Run: func(ctx context.Context, env *Env, args findArgs) (Result, error) {
		all, down, err := env.Outside.Tools(ctx, env.Company, env.Request)
		if err != nil {
			return notUsed(ctx, env, "the connections", err)
		}
		found, lead := connect.Search(all, args.Query), "Tools for use_tool, as material:"
		var result Result
		switch {
		case len(found) > 0:
			result = news("%s\n%s", lead, material.Fence(describeTools(env, found)))
		case len(all) > 0:
			result = news("No tool fits those words. Search again for one of these, by its whole name:\n%s", material.Fence(nameTools(all)))
		default:
			result = news("There is no tool to use now.")
		}
		var records []Record
		for _, server := range down {
			failed, _ := unread(ctx, server.Server, server) // whose only error is that of ctx
			result.Text += "\n" + strings.TrimPrefix(failed.Text, "Error: ")
			if len(found) == 0 || env.Request.Unattended() || strings.Contains(strings.ToLower(args.Query+env.Request.Text), server.Server) {
				records = append(records, failed.Record) // the report names only one that may have been wanted
			}
		}
		return result.recording(allOf(records...)), ctx.Err()
	},
})

// notUsed returns the result of a call that did not get as far as a tool.
func notUsed(ctx context.Context, env *Env, source string, err error) (Result, error) {
	switch {
	case goesInReport(env, err):
		return unread(ctx, source, err)
	case errors.As(err, new(outside.Refused)), errors.As(err, new(outside.Misnamed)):
		return Result{}, mistake("%s. If the work needs it, say so.", err)
	}
	return Result{}, err
}

// goesInReport reports whether an error counts as a source that failed. A refusal or a missing tool
// does in a scheduled run, whose readers would take its silence for nothing being new.
func goesInReport(env *Env, err error) bool {
	return errors.As(err, new(*outside.Unreachable)) || env.Request.Unattended() && (errors.As(err, new(outside.Refused)) || errors.As(err, new(outside.Misnamed)))
}

// describeTools gives the best few in full, and names the rest.
func describeTools(env *Env, found []work.OutsideTool) string {
	var text strings.Builder
	for n, tool := range found {
		if n == toolsDescribed || text.Len() > describedBytes {
			return text.String() + "Also: " + nameTools(found[n:])
		}
		kind := "runs at once"
		if env.Company.Connections[tool.Server].RuleIn(env.Request, tool).Permission == work.Ask {
			kind = "waits for the client's approval"
		}
		fmt.Fprintf(&text, "%s (%s): %s\nArguments: %s\n\n", tool.FullName(), kind, work.Headline(tool.Description, 1_000), material.Clip(tool.Schema, material.MostBytes/2))
	}
	return strings.TrimSpace(text.String())
}

func nameTools(tools []work.OutsideTool) string {
	var names []string
	for _, tool := range tools[:min(len(tools), toolsNamed)] {
		names = append(names, work.Headline(tool.FullName(), 200))
	}
	if more := len(tools) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

// allOf returns records as one, or nil if there are none.
func allOf(records ...Record) Record {
	if len(records) == 0 {
		return nil
	}
	return func(tx *storage.Tx, r *work.Request, round *work.Round) (err error) {
		for _, record := range records {
			err = errors.Join(err, record(tx, r, round))
		}
		return err
	}
}
