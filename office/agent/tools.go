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

// toolNamed returns a tool's handler, and which kinds of round may use it if not
// all. The model is told of it in prompts/tools.json. Every round is offered
// the same tools, so that all of them share one cached prefix.
func toolNamed(name string) (handler, func(work.RoundKind) bool) {
	switch name {
	case "list_files":
		return with((*sitting).listFiles), nil
	case "read_file":
		return with((*sitting).readFile), nil
	case "search_files":
		return with((*sitting).searchFiles), nil
	case "write_file":
		return with((*sitting).writeFile), work.RoundKind.Writes
	case "edit_file":
		return with((*sitting).editFile), work.RoundKind.Writes
	case "delete_file":
		return with((*sitting).deleteFile), work.RoundKind.Writes
	case "fetch_url":
		return with((*sitting).fetchURL), nil
	case "read_channel":
		return with((*sitting).readChannel), nil
	case "delegate":
		return with((*sitting).delegate), work.RoundKind.HandsOff
	case "ask_manager":
		return (*sitting).askManager, nil
	case "ask_client":
		return with((*sitting).askClient), nil
	case "save_note":
		return with((*sitting).saveNote), nil
	case "name_project":
		return with((*sitting).nameProject), nil
	case "run_checks":
		return with((*sitting).runChecks), work.RoundKind.Writes
	case "propose_plan":
		return with((*sitting).proposePlan), func(k work.RoundKind) bool { return k == work.PlanRound }
	case "finish":
		return with((*sitting).finish), nil
	}
	return nil, nil
}

// use carries out a call, or returns the mistake in it.
func (s *sitting) use(ctx context.Context, call model.ToolCall) (result, error) {
	handle, allowed := toolNamed(call.Name)
	switch {
	case call.Cut:
		return result{}, mistake("Your reply ran past the output limit inside this call, so it did not run. " +
			"Write less at once: split a long file, or write its first part and add the rest with edit_file.")
	case handle == nil:
		return result{}, mistake("There is no tool called %q. Use one of those that you were given.", work.Headline(call.Name, 64))
	case allowed != nil && !allowed(s.round.Kind) && s.round.Kind == work.PlanRound:
		return result{}, mistake("Nothing is done until the client approves a plan. Make this a step of propose_plan.")
	case allowed != nil && !allowed(s.round.Kind):
		return result{}, mistake("%s cannot be used in a %s round. Do the work with the file tools, then call finish.", call.Name, s.round.Kind)
	}
	return handle(s, ctx, call)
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
