package agent

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"deskforce/office/model"
	"deskforce/office/work"
)

// A handler carries out one call of a tool.
type handler func(*sitting, context.Context, model.ToolCall) (result, error)

// A tool is something that a model can call. It is told of each in prompts/tools.json.
type tool struct {
	name    string
	handle  handler
	allowed func(work.RoundKind) bool // which kinds of round may use it; nil for all
	order   int                       // within one reply, calls of a higher order run later
}

// The orders of the tools that end a round. A plan goes before finish, which
// would otherwise be taken for a direct answer.
const (
	afterTheWork = iota + 1
	lastOfAll
)

// toolTable lists the tools. Every round is offered the same ones, so that all
// of them share one cached prefix.
func toolTable() []tool {
	writes, plans := func(k work.RoundKind) bool { return k.Has(work.Writes) }, func(k work.RoundKind) bool { return k == work.PlanRound }
	return []tool{
		{name: "list_files", handle: with((*sitting).listFiles)},
		{name: "read_file", handle: with((*sitting).readFile)},
		{name: "search_files", handle: with((*sitting).searchFiles)},
		{name: "write_file", handle: with((*sitting).writeFile), allowed: writes},
		{name: "edit_file", handle: with((*sitting).editFile), allowed: writes},
		{name: "delete_file", handle: with((*sitting).deleteFile), allowed: writes},
		{name: "fetch_url", handle: with((*sitting).fetchURL)},
		{name: "read_channel", handle: with((*sitting).readChannel)},
		{name: "delegate", handle: with((*sitting).delegate), allowed: func(k work.RoundKind) bool { return k.Has(work.HandsOff) }},
		{name: "ask_manager", handle: (*sitting).askManager},
		{name: "ask_client", handle: with((*sitting).askClient)},
		{name: "save_note", handle: with((*sitting).saveNote)},
		{name: "name_project", handle: with((*sitting).nameProject)},
		{name: "run_checks", handle: with((*sitting).runChecks), allowed: writes},
		{name: "propose_plan", handle: with((*sitting).proposePlan), allowed: plans, order: afterTheWork},
		{name: "finish", handle: with((*sitting).finish), order: lastOfAll},
	}
}

// toolNamed returns a tool, or the zero tool if there is none by that name.
func toolNamed(name string) tool {
	for _, t := range toolTable() {
		if t.name == name {
			return t
		}
	}
	return tool{}
}

// use carries out a call, or returns the mistake in it.
func (s *sitting) use(ctx context.Context, call model.ToolCall) (result, error) {
	t := toolNamed(call.Name)
	switch {
	case call.Cut:
		return result{}, mistake("Your reply ran past the output limit inside this call, so it did not run. " +
			"Write less at once: split a long file, or write its first part and add the rest with edit_file.")
	case t.handle == nil:
		return result{}, mistake("There is no tool called %q. Use one of those that you were given.", work.Headline(call.Name, 64))
	case t.allowed != nil && !t.allowed(s.round.Kind) && s.round.Kind == work.PlanRound:
		return result{}, mistake("Nothing is done until the client approves a plan. Make this a step of propose_plan.")
	case t.allowed != nil && !t.allowed(s.round.Kind):
		return result{}, mistake("%s cannot be used in a %s round. Do the work with the file tools, then call finish.", call.Name, s.round.Kind)
	}
	return t.handle(s, ctx, call)
}

// with makes a handler of a function that takes a tool's arguments.
func with[Args any](run func(*sitting, context.Context, Args) (result, error)) handler {
	return func(s *sitting, ctx context.Context, call model.ToolCall) (result, error) {
		args, err := arguments[Args](call)
		if err != nil {
			return result{}, err
		}
		return run(s, ctx, args)
	}
}

func arguments[Args any](call model.ToolCall) (Args, error) {
	var args loose[Args]
	if strings.TrimSpace(call.Arguments) == "" {
		return args.value, nil
	}
	err := json.Unmarshal([]byte(call.Arguments), &args)
	var wrong *json.UnmarshalTypeError
	switch {
	case errors.As(err, &wrong) && wrong.Field != "":
		return args.value, mistake("The argument %q cannot be a JSON %s. Call %s again as its schema describes.", wrong.Field, wrong.Value, call.Name)
	case err != nil:
		return args.value, mistake("The arguments are not a JSON object (%v). Call %s again as its schema describes.", err, call.Name)
	}
	return args.value, nil
}

// loose is an argument that models also send wrapped in a string, as in "3",
// "true" or "[\"a.txt\"]", or as a bare item where a list is due.
type loose[T any] struct{ value T }

func (l *loose[T]) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &l.value)
	if err == nil {
		return nil
	}
	var inner string
	if json.Unmarshal(data, &inner) == nil && (inner == "" || json.Unmarshal([]byte(inner), &l.value) == nil) {
		return nil
	}
	if json.Unmarshal([]byte("["+string(data)+"]"), &l.value) == nil {
		return nil
	}
	return err
}
