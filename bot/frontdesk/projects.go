package frontdesk

import (
	"cmp"
	"context"
	"fmt"

	"deskforce/bot/inbox"
	"deskforce/bot/typed"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

func (d *Desk) routeProjects() {
	list[typed.Projects](d, view.ShowProjects, d.projects)
	d.page(view.ShowFiles, d.files)
	d.button(view.Download, d.download)
	d.button(view.ShareProject, d.shareProject)

	onCommand(d, func(ctx context.Context, in *inbox.Input, c typed.History) error {
		if c.Project == "" {
			return d.show(ctx, in, d.projects, view.Ref{})
		}
		return d.show(ctx, in, d.history, view.Ref{Name: c.Project})
	})
	d.page(view.History, d.history)
	d.page(view.Details, d.details)
	d.button(view.Diff, d.diff)
	d.button(view.Undo, d.undo)

	onCommand(d, d.addProjectCommand)
	d.onClick(view.AddProject, func(ctx context.Context, in *inbox.Input) error {
		return d.addProjectCommand(ctx, in, typed.AddProject{Name: in.Ref.Name})
	})
	d.form(view.AddProject, func(ctx context.Context, in *inbox.Input) error {
		return d.addProject(ctx, in, cmp.Or(in.Values.Text("channel"), in.Channel), in.Values.Text("name"), in.Values.Text("address"))
	})
}

func (d *Desk) projects(a office.Actor, ref view.Ref) (view.Screen, error) {
	projects, err := d.office.Projects(a, ref.Number)
	return view.ProjectsScreen(projects, d.office.IsAdmin(a.Person)), err
}

func (d *Desk) files(a office.Actor, ref view.Ref) (view.Screen, error) {
	listing, err := d.office.Files(a, ref.Name, ref.Request, ref.Number)
	return view.FilesScreen(listing), err
}

func (d *Desk) download(ctx context.Context, in *inbox.Input) error {
	archive, branch, err := d.office.Download(in.Actor, in.Ref.Name, in.Ref.Request)
	if err != nil {
		return err
	}
	if err := d.sendPrivately(ctx, in, "The files of "+view.Line(in.Ref.Name, 200)+view.OnBranch(branch)+", as the office has them now.", archive); err != nil {
		return err
	}
	return d.done(ctx, in, view.Line(archive.Name, 200)+" is in your DM with Deskforce.", d.files, in.Ref)
}

func taskRefOf(ref view.Ref) work.TaskRef {
	if ref.Number == 0 {
		return work.TaskRef{}
	}
	return work.TaskRef{Request: ref.Request, Task: work.TaskID(ref.Number)}
}

func (d *Desk) history(a office.Actor, ref view.Ref) (view.Screen, error) {
	if ref.Name == "" {
		return view.Screen{}, work.Refuse("This request changed no files, so it has no history.")
	}
	h, err := d.office.History(a, ref.Name, taskRefOf(ref))
	return view.HistoryScreen(h, ref.Request), err
}

func (d *Desk) details(a office.Actor, ref view.Ref) (view.Screen, error) {
	report, err := d.office.Report(a, ref.Request, ref.Number)
	if err != nil {
		return view.Screen{}, err
	}
	return view.DetailsScreen(report), nil
}

func (d *Desk) diff(ctx context.Context, in *inbox.Input) error {
	title, diff, err := d.office.Diff(in.Actor, taskRefOf(in.Ref))
	if err != nil {
		return err
	}
	s := view.DiffScreen(title, diff) // over the history, or after it, which stays as it is
	if in.Modal != "" {
		err = in.Open(ctx, s.Modal())
	} else {
		err = in.Show(ctx, s.Messages()...)
	}
	if err != nil || len(diff) <= view.DiffBytes {
		return err
	}
	file := work.Upload{Name: fmt.Sprintf("%s-%d-%d.diff", in.Ref.Name, in.Ref.Request, in.Ref.Number), Data: []byte(diff)}
	return d.sendPrivately(ctx, in, "What “"+view.Line(title, 300)+"” changed.", file)
}

func (d *Desk) undo(ctx context.Context, in *inbox.Input) error {
	title, err := d.office.Undo(in.Actor, taskRefOf(in.Ref))
	if err != nil {
		return err
	}
	return d.done(ctx, in, "Undid “"+view.Line(title, 300)+"” in a new commit. Later work is kept.", d.history, view.Ref{Name: in.Ref.Name, Request: in.Ref.Request})
}

func (d *Desk) addProjectCommand(ctx context.Context, in *inbox.Input, c typed.AddProject) error {
	if _, err := d.office.Company(in.Actor, office.Manage); err != nil {
		return err
	}
	if c.Name == "" || c.URL == "" {
		return ask(ctx, in, view.ProjectForm(c.Name, c.URL, channelOf(in)), view.Ref{Name: work.Headline(c.Name, 100)})
	}
	return d.addProject(ctx, in, in.Channel, c.Name, c.URL)
}

func (d *Desk) addProject(ctx context.Context, in *inbox.Input, channel, name, address string) error {
	room, err := d.room(ctx, in, channel)
	if err != nil {
		return err
	}
	p, err := d.office.AddProject(ctx, in.Actor, room, name, address)
	if err != nil {
		return err
	}
	note := fmt.Sprintf("Added *%s*. Each request in it works on a branch of its own, which is pushed only when you say so.", view.Line(p.Name, 200))
	if room.Private {
		note += " It can be used only in " + view.RoomName(room) + "."
	}
	return in.Show(ctx, view.Prompt(note, view.Primary("Continue project", view.Assign, view.Ref{Name: p.Name})))
}
