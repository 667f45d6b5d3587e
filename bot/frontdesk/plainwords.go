package frontdesk

import (
	"cmp"
	"context"
	"errors"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/schedule"
	"deskforce/office/work"
)

// Try is [tools.Commands]: it reads a line that an employee wrote for the person
// who is talking to them.
func (d *Desk) Try(ctx context.Context, answer *work.Request, line string) (shown string, change *work.Command, err error) {
	if err := work.CheckText("", line); err != nil {
		return "", nil, err
	}
	line = withMarkup(strings.TrimPrefix(strings.TrimSpace(line), "/deskforce "), answer)
	names := d.slack.Names(ctx)
	command, err := typed.Parse(line, names)
	if err != nil {
		return "", nil, mistake("", err)
	}
	person, err := d.slack.Person(ctx, answer.Client)
	if err != nil {
		return "", nil, err
	}
	a := office.Actor{Person: person, Rooms: []string{answer.Room.ID}, Confined: answer.Audience().Shared}
	if s, ref := d.lookAt(ctx, command); s != nil {
		if answer.Room.Shared && !shownToOutsiders(command) {
			return "", nil, work.Refuse("Another organisation reads this channel, so that is not shown here. They can type it after /deskforce, which answers privately.")
		}
		drawn, err := s(a, ref)
		return typed.Message(slack.Msg{Blocks: slack.Blocks{BlockSet: drawn.Blocks}}, names).Words, nil, err
	}
	if _, err := d.office.Company(a, rightFor(command)); err != nil {
		return "", nil, err
	}
	change = &work.Command{Line: line}
	switch c := command.(type) {
	case typed.Assign:
		err = d.bringFiles(change, answer)
	case typed.Schedule:
		err = cmp.Or(d.fixTime(change, c.When, person.Zone), d.bringFiles(change, answer))
	case typed.Digest:
		err = d.fixTime(change, c.When, person.Zone)
	case typed.Handbook:
		change.Note = view.HandbookReaders
		if c.Set {
			change.Note = "This replaces the whole handbook. " + change.Note
		}
	}
	if err != nil {
		return "", nil, err
	}
	change.Shown = typed.Plain(change.Line, names).Words
	return "", change, d.rehearse(ctx, person, answer, command)
}

// lookAt returns the screen of a command that only looks, or nil.
func (d *Desk) lookAt(ctx context.Context, command typed.Command) (screen, view.Ref) {
	looks := func(only bool, s screen) (screen, view.Ref) {
		if !only {
			return nil, view.Ref{}
		}
		return s, view.Ref{}
	}
	switch c := command.(type) {
	case typed.Help:
		return looks(true, func(office.Actor, view.Ref) (view.Screen, error) { return view.HelpScreen(c.Topic), nil })
	case typed.Costs:
		return looks(true, func(a office.Actor, _ view.Ref) (view.Screen, error) {
			costs, err := d.office.Costs(a, c.LastMonth)
			return view.CostsScreen(costs, c.LastMonth), err
		})
	case typed.History:
		if c.Project != "" {
			return d.history, view.Ref{Name: c.Project}
		}
		return looks(true, d.projects)
	case typed.Connections:
		return d.connections(ctx), view.Ref{Name: c.Name}
	case typed.Floor:
		return looks(true, d.status)
	case typed.Handbook:
		return looks(!c.Set && !c.Add, d.handbook)
	case typed.Run:
		return looks(c.Template == "", d.templates)
	case typed.Checks:
		return looks(!c.Set, d.settings)
	case typed.Allow:
		return looks(!c.Everyone && len(c.Users) == 0, d.clients)
	case typed.Deny:
		return looks(!c.Everyone && len(c.Users) == 0, d.clients)
	}
	return d.routes.lists[reflect.TypeOf(command)], view.Ref{}
}

// shownToOutsiders reports whether a command shows nothing but help, or the work of the room that it is used in.
func shownToOutsiders(command typed.Command) bool {
	switch command.(type) {
	case typed.Help, typed.Status, typed.Floor, typed.Projects, typed.History, typed.Templates, typed.Run:
		return true
	}
	return false
}

// rightFor returns what a command that changes something takes, so that nobody is
// offered one that they could not confirm. The office checks again when they do.
func rightFor(command typed.Command) office.Right {
	switch command.(type) {
	case typed.Assign, typed.Schedule, typed.Run, typed.Digest:
		return office.Use
	}
	return office.Manage
}

// fixTime notes when a schedule would first run. It writes out the date of a
// one-off, so that "tomorrow" means the same day whenever it is confirmed.
func (d *Desk) fixTime(change *work.Command, when, zone string) error {
	if when == "" {
		return nil
	}
	line, zone, err := schedule.Resolve(when, zone, d.slack.Now())
	if err != nil {
		return mistake("", err)
	}
	first, err := schedule.Next(line, zone, d.slack.Now())
	change.Note = "First on " + first.Format("Monday 2 January at 15:04") + " (" + cmp.Or(zone, "UTC") + ")."
	if schedule.Once(line) {
		change.Line, change.Note = strings.Replace(change.Line, when, line, 1), "Once, by the clocks of "+cmp.Or(zone, "UTC")+"."
	}
	return err
}

// bringFiles gives a command the files of its chat that it names, and those of the message that led to it.
func (d *Desk) bringFiles(change *work.Command, answer *work.Request) error {
	paths, err := d.db.ScratchPaths(answer.Talk.Chat)
	slices.Sort(paths)
	var names []string
	for _, file := range paths {
		if slices.Contains(answer.Brought(), file) || strings.Contains(change.Line, path.Base(file)) {
			change.Files, names = append(change.Files, file), append(names, path.Base(file))
		}
	}
	if len(names) > 0 {
		change.Note = strings.TrimSpace(change.Note + " With " + strings.Join(names, ", ") + ".")
	}
	return err
}

// filesOf returns the files that a command of an answer's was shown with.
func (d *Desk) filesOf(id work.RequestID, command work.Command) (files []work.Upload, err error) {
	if len(command.Files) == 0 {
		return nil, nil
	}
	answer, err := d.db.Request(id)
	if err != nil {
		return nil, err
	}
	scratch, err := d.db.Scratch(answer.Talk.Chat)
	for _, file := range scratch {
		if slices.Contains(command.Files, file.Path) {
			files = append(files, work.Upload{Name: path.Base(file.Path), Data: file.Content})
		}
	}
	if err == nil && len(files) < len(command.Files) {
		return nil, work.Refuse("A file that goes with that has expired, so nothing was done. Attach it again, and ask once more.")
	}
	return files, err
}

// withMarkup turns the names of a chat's people and channels back into Slack's
// markup, which is how the parser knows them.
func withMarkup(line string, answer *work.Request) string {
	markup := map[string]string{"@" + answer.ClientName: view.Mention(answer.Client)}
	for _, p := range answer.Talk.People {
		markup["@"+p.Name] = view.Mention(p.ID)
	}
	for _, c := range answer.Channels {
		markup["#"+c.Name] = "<#" + c.ID + "|" + view.Escape(c.Name) + ">"
	}
	var names []string
	for name := range markup {
		names = append(names, regexp.QuoteMeta(name))
	}
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) }) // the longest name that fits
	name := regexp.MustCompile(`(^|[\s(,])(` + strings.Join(names, "|") + `)([\pL\pN_-]*)`)
	return name.ReplaceAllStringFunc(line, func(found string) string {
		m := name.FindStringSubmatch(found)
		if m[3] != "" || len(m[2]) == 1 {
			return found
		}
		return m[1] + markup[m[2]]
	})
}

// confirmCommand carries out a command that an answer offered, as if it had been typed there.
func (d *Desk) confirmCommand(ctx context.Context, in *inbox.Input) error {
	command, actor, err := d.office.Confirming(in.Actor, in.Ref.Request, in.Ref.Number)
	if err != nil {
		return err
	}
	if in.Files, err = d.filesOf(in.Ref.Request, command); err != nil {
		return err
	}
	in.Kind, in.Actor, in.Action, in.Ref = inbox.Command, actor, "", view.Ref{}
	if err := d.command(ctx, in, command.Line); !errors.Is(err, office.ErrRepeated) {
		return err
	}
	return nil
}
