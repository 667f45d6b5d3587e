package tools

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"

	"deskforce/office/connect"
	"deskforce/office/document"
	"deskforce/office/material"
	"deskforce/office/outside"
	"deskforce/office/web"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	longestArguments = 60_000 // bytes, all of which a client may have to be shown
	longestResult    = 16_000 // bytes that are shown whole
	resultStart      = 3_000  // bytes that are shown of a longer one
	resultImages     = 4
)

type useArgs struct {
	Name      string            `json:"name" about:"As server/tool."`
	Arguments outside.Arguments `json:"arguments"`
}

var useTool = define(spec[useArgs]{
	Name:        "use_tool",
	Description: "Call a tool that find_tools described. One that changes anything waits for the client's approval, so put all such calls in one reply.",
	Offered:     func(env *Env) bool { return env.Outside.Connected() },
	Action:      describeUse,
	Run:         use,
})

func describeUse(ctx context.Context, env *Env, args useArgs) (Action, error) {
	tool, rule, err := env.Outside.Tool(ctx, env.Company, env.Request, args.Name)
	if goesInReport(env, err) {
		return Action{Title: work.Headline(args.Name, 200)}, ctx.Err() // running it records that the source failed
	} else if err != nil {
		_, err = notUsed(ctx, env, args.Name, err)
		return Action{}, err
	}
	action := Action{Title: tool.FullName(), Shown: args.Arguments.String(), Hold: rule.Permission == work.Ask}
	action.Outside = !tool.ReadOnly || action.Hold // an admin who wants to be asked may not trust the marking
	if len(action.Shown) > longestArguments {
		return Action{}, mistake("The arguments are %d bytes, and the most is %d. Send less at once.", len(action.Shown), longestArguments)
	}
	if !action.Outside {
		return action, nil
	}
	if err := connect.Fits(tool, action.Shown); err != nil {
		return Action{}, mistake("The arguments do not fit %s, so nothing was called:\n%s", action.Title, material.Fence(work.Headline(err.Error(), 600)+"\n"+material.Clip(tool.Schema, resultStart)))
	}
	earlier, err := env.DB.OutsideCalls(env.Request.ID)
	if err != nil {
		return Action{}, err
	}
	for _, call := range earlier {
		switch {
		case call.Title != action.Title:
		case call.State == work.ToolInDoubt: // it is never repeated unasked, however it is reworded
			action.Hold = true
		case call.Later && call.State == work.ToolHeld && call.Shown == action.Shown:
			return Action{}, mistake("That call is already waiting for approval. Carry on without it.")
		}
	}
	action.Later = action.Hold && env.Request.Unattended()
	if !action.Hold {
		action.AllowedBy = rule.By
	}
	return action, nil
}

func use(ctx context.Context, env *Env, args useArgs) (Result, error) {
	call := env.Call
	answer, err := env.Outside.Call(ctx, env.Company, env.Request, call, args.Name, args.Arguments.String())
	_, sent := errors.AsType[*connect.Error](err)
	// Only the same read makes up for one that failed: other arguments may be another source.
	read := strings.TrimSuffix(call.Title+" "+work.Headline(args.Arguments.String(), 140), " {}")
	switch {
	case outside.InDoubt(call, err) || errors.Is(err, outside.ErrPutOff):
		return Result{}, err
	case err != nil && call.Outside:
		return failure("%s did not run: %s. Say so in your summary.", call.Title, strings.TrimSuffix(err.Error(), ".")), nil
	case errors.As(err, new(outside.Misnamed)) && goesInReport(env, err):
		return misnamed(call.Title, err), nil
	case sent:
		return unread(ctx, read, err)
	case err != nil:
		return notUsed(ctx, env, read, err)
	}
	result, kept := showAnswer(ctx, env, call, answer)
	server, _, _ := strings.Cut(call.Title, "/")
	links := slices.DeleteFunc(web.Addresses(answer.Text), func(link string) bool {
		return strings.Contains(call.Shown, link) // an echo of an address that the model made up
	})
	return result.recording(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		switch {
		case call.AllowedBy != "" && !round.Kind.Has(work.Lands): // it may end in an answer, with no report
			r.Tell(fmt.Sprintf("%s used %s, which %s has allowed without a click.", round.Speaker, call.Title, call.AllowedBy))
		case call.Outside:
		case answer.Failed && r.Unattended():
			r.NoteSource(read, "it answered: "+work.Headline(answer.Text, 200))
		case answer.Failed: // mostly for its arguments, which the next call of the tool mends
			r.NoteSource(call.Title, "it answered: "+work.Headline(answer.Text, 200))
		case r.Unattended():
			r.NoteSource(read, "")
		default:
			r.NoteSource(call.Title, "")
			r.NoteSource(read, "")
		}
		r.NoteSource(server, "")
		r.NoteCalled(call.Title)
		source := fmt.Sprintf("%s %.8x", call.Title, sha256.Sum256([]byte(call.Shown)))
		return errors.Join(tx.AddReading(r, source, "", links), tx.AddToolFiles(r.ID, kept...))
	}), nil
}

// misnamed is [unread] for a tool that is not there, which may yet prove to be a typo.
func misnamed(name string, cause error) Result {
	result := failure("%s. Correct the name, or say in your work that it could not be read: that is not the same as nothing being new.", cause)
	return result.recording(func(_ *storage.Tx, r *work.Request, _ *work.Round) error {
		r.NoteMisnamed(name, "the office has no connection with that tool")
		return nil
	})
}

// showAnswer returns what the model sees of an answer, and the scratch files that hold what it does not.
func showAnswer(ctx context.Context, env *Env, call work.ToolCall, answer connect.Result) (result Result, kept []work.Upload) {
	keep := func(extension string, content []byte) string {
		name := fmt.Sprintf("result-%d-%d%s", call.ID, len(kept)+1, extension)
		kept = append(kept, work.Upload{Name: name, Data: content})
		return fmt.Sprintf("%s%s (%d bytes)", scratchFolder, name, len(content))
	}
	result = news("%s answered, as material:\n", call.Title)
	if answer.Failed {
		result = failure("%s failed. If you cannot mend that, say so in your work: it is not the same as nothing being new. It answered, as material:\n", call.Title)
	}
	if len(answer.Text) <= longestResult {
		result.Text += material.Fence(answer.Text)
	} else {
		extension := ".txt"
		if json.Valid([]byte(answer.Text)) {
			extension = ".json"
		}
		result.Text += material.Fence(material.Clip(answer.Text, resultStart)) +
			"\nThat is only the start. The whole is in " + keep(extension, []byte(answer.Text)) + ": compute on it with run, or read it with read_file."
	}
	for _, file := range answer.Files {
		extension := ".bin"
		if known, _ := mime.ExtensionsByType(file.MediaType); len(known) > 0 { // a faulty type has none
			extension = known[len(known)-1]
		}
		place := keep(extension, file.Content)
		result.Text += "\nIt also gave " + place + "."
		if document.KindOf(file.Content) != document.Picture || len(result.Images) >= resultImages {
			continue
		}
		if picture, err := env.reader().Decode(ctx, place, file.Content); err == nil {
			result.Images = append(result.Images, env.reader().Pictures(ctx, picture, "")...)
		}
	}
	return result, kept
}
