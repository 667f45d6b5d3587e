// Package tools holds what employees can call: a file for each tool, with its
// description, its arguments and its code.
//
// A tool is given an [Env] and returns a [Result]. It stores nothing itself: the
// agent stores the result, and all that it asks for, in one transaction. A tool
// that does more than use the draft and the office's own records describes each
// call as an [Action] first, and the agent keeps a [work.ToolCall] for it.
//
// An error that is a [project.Mistake] goes back to the model, and should say
// what to do instead. Any other fails the round, or leaves an outside action in doubt.
package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/work"
)

// all lists the tools, in the order in which models are told of them.
var all = []tool{
	listFiles,
	readFile,
	look,
	searchFiles,
	recall,
	writeFile,
	editFile,
	deleteFile,
	copyFile,
	restoreDraft,
	fetchURL,
	readChannel,
	webSearch,
	findTools,
	useTool,
	delegate,
	askManager,
	askClient,
	saveNote,
	nameProject,
	run,
	installPackages,
	runChecks,
	command,
	requestChanges,
	proposePlan,
	finishOnBranch,
	finish,
}

// A chat's round is not told of these, since each call would pay for them. It
// cannot use those that are about a task.
var (
	ofTasks        = []string{"restore_draft", "recall", "delegate", "ask_manager", "ask_client", "save_note", "name_project", "install_packages", "run_checks"}
	needlessInChat = []string{"write_file", "edit_file", "delete_file", "finish"}
)

// A spec defines a tool. The schema of its arguments is that of Args: a field is
// required unless it is omitzero, and is described by its about tag.
type spec[Args any] struct {
	Name        string
	Description string      // every model call carries it, so it is complete and short
	Needs       work.Traits // of the round that calls it
	Order       int         // within one reply, calls of a higher order run later

	// Offered, if set, says whether the model is told of the tool. Rounds that are
	// offered the same tools share a cached prefix, so it should seldom differ.
	Offered func(*Env) bool
	// Action, if set, has each call stored. It must change nothing, and may be
	// asked more than once.
	Action func(context.Context, *Env, Args) (Action, error)
	Run    func(context.Context, *Env, Args) (Result, error)
}

// The orders of the tools that end a round. A plan goes before finish, which
// would otherwise be taken for a direct answer.
const (
	afterTheWork = iota + 1
	lastOfAll
)

// An Action is what a stored call is about to do. Its result is on disk before
// the next call begins, so a call that has one never runs again.
type Action struct {
	Title   string // for people, as in "reading example.com"
	Outside bool   // it acts on the outside world, so it is not run again even without a result
	Hold    bool   // it waits for the client to approve or decline it

	Shown     string // its exact arguments, for the client
	Later     bool   // it is held, but the round goes on without it
	AllowedBy string // the admin whose rule spares it a click
}

// A tool is a spec, whatever its arguments.
type tool struct {
	name    string
	needs   work.Traits
	order   int
	offered func(*Env) bool
	stored  bool
	offer   func() model.Tool
	action  func(context.Context, *Env, model.ToolCall) (Action, error)
	run     func(context.Context, *Env, model.ToolCall) (Result, error)
}

func define[Args any](s spec[Args]) tool {
	return tool{
		name: s.Name, needs: s.Needs, order: s.Order, offered: s.Offered, stored: s.Action != nil,
		offer: sync.OnceValue(func() model.Tool {
			return model.Tool{Name: s.Name, Description: s.Description, Schema: schemaOf[Args]()}
		}),
		action: withArguments(s.Action),
		run:    withArguments(s.Run),
	}
}

func named(name string) (tool, bool) {
	i := slices.IndexFunc(all, func(t tool) bool { return t.name == name })
	if i < 0 {
		return tool{}, false
	}
	return all[i], true
}

// Offered returns the tools that a round's model is told of.
func Offered(env *Env) []model.Tool {
	var offered []model.Tool
	for _, t := range all {
		hidden := env.Round.Kind.Has(work.Chats) && (slices.Contains(ofTasks, t.name) || slices.Contains(needlessInChat, t.name))
		if !hidden && (t.offered == nil || t.offered(env)) {
			offered = append(offered, t.offer())
		}
	}
	return offered
}

// Sort puts the calls of one reply in the order in which they run: as they were
// made, except that those which end the round wait for the others.
func Sort(calls []model.ToolCall) {
	order := func(call model.ToolCall) int {
		t, _ := named(call.Name) // a call of no tool keeps its place
		return t.order
	}
	slices.SortStableFunc(calls, func(a, b model.ToolCall) int { return order(a) - order(b) })
}

// Stored reports whether a call is of a tool that has an [Action].
func Stored(call model.ToolCall) bool {
	t, _ := named(call.Name)
	return t.stored
}

// Describe returns what a [Stored] call is about to do, or the mistake in it.
func Describe(ctx context.Context, env *Env, call model.ToolCall) (Action, error) {
	t, err := usable(env, call)
	if err != nil {
		return Action{}, err
	}
	return t.action(ctx, env, call)
}

// Run carries out a call. A mistake in it is its result.
func Run(ctx context.Context, env *Env, call model.ToolCall) (Result, error) {
	t, err := usable(env, call)
	if err != nil {
		return Explain(err)
	}
	result, err := t.run(ctx, env, call)
	if err != nil {
		return Explain(err)
	}
	return result, nil
}

// Explain turns a mistake into a result, and returns any other error as it is.
func Explain(err error) (Result, error) {
	if wrong, ok := errors.AsType[project.Mistake](err); ok {
		return failure("%s", wrong), nil
	}
	return Result{}, err
}

func usable(env *Env, call model.ToolCall) (tool, error) {
	t, known := named(call.Name)
	kind := env.Round.Kind
	switch {
	case call.Cut:
		return t, mistake("Your reply ran past the output limit inside this call, so it did not run. " +
			"Write less at once: split a long file, or write its first part and add the rest with edit_file.")
	case call.Written:
		return t, mistake("You wrote this call as text in your reply, so it did not run and nothing was saved. Make it again as a real tool call, with all its arguments.")
	case !known:
		return t, mistake("There is no tool called %q. Use one of those that you were given.", work.Headline(call.Name, 64))
	case kind.Has(work.Chats) && slices.Contains(ofTasks, t.name):
		return t, mistake("%s cannot be used in a conversation. Answer or ask in plain text, or call propose_plan.", t.name)
	case t.needs == work.Chats && !kind.Has(work.Chats):
		return t, mistake("%s can be used only in a conversation.", t.name)
	case kind.Has(t.needs):
		return t, nil
	case kind.Has(work.Plans):
		return t, mistake("Nothing is done until the client approves a plan. Make this a step of propose_plan.")
	}
	return t, mistake("%s cannot be used in a %s round. Do the work with the file tools, then call finish.", call.Name, kind)
}

// mistake returns an error that goes back to the model, and says what to do.
func mistake(format string, args ...any) error { return project.Mistake(fmt.Sprintf(format, args...)) }
