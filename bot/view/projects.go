package view

import (
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// DiffBytes is the most of a diff that [DiffScreen] shows.
const DiffBytes = 5_000

// ProjectsScreen lists projects, the newest first.
func ProjectsScreen(projects work.Page[*work.Project], admin bool) Screen {
	s := Screen{Title: "Projects"}
	if projects.Total == 0 {
		s.add(Section("No projects yet. Each request that writes files gets one."))
	}
	for _, p := range projects.Items {
		var from, where string
		if p.Remote != "" {
			from = "from " + Line(origin(p.Remote), 200)
		}
		if p.Room.Private {
			where = "private to " + RoomName(p.Room)
		}
		ref := Ref{Name: p.Name}
		s.add(Section(fmt.Sprintf("*%s*\n%s", Line(p.Name, 200), dotted(dayOf(p.Created), from, where))))
		buttons := []*slack.ButtonBlockElement{Button("Files", ShowFiles, ref), Button("History", History, ref), Button("Continue project", Assign, ref)}
		if p.Room.Private {
			buttons = append(buttons, confirmed(Button("Share with the office", ShareProject, Ref{Name: p.Name, Other: projects.Number}), "Share this project?",
				"Every client can then download its files, attachments included, and continue it. Its requests and their threads stay private.", "Share"))
		}
		s.row(buttons...)
	}
	s.add(pager(projects, ShowProjects, pageRef)...)
	if admin {
		s.add(slack.NewDividerBlock())
		s.row(Button("Add a repository", AddProject, Ref{}))
	}
	return s
}

// origin names the repository that a project was added from, without any path of the office's machine.
func origin(remote string) string {
	if strings.Contains(remote, ":") && !strings.HasPrefix(remote, "file:") && !strings.HasPrefix(remote, "/") {
		return remote
	}
	return "a folder on the office's machine"
}

// FilesScreen lists a project's files.
func FilesScreen(l work.Listing) Screen {
	s, ref := Screen{Title: "Files"}, Ref{Name: l.Project, Request: l.Branch.Request}
	lead := fmt.Sprintf("*%s* has %s%s", Line(l.Project, 200), Count(l.Files.Total, "file"), OnBranch(l.Branch.Name))
	if l.Branch.Name != "" && l.Branch.Request == 0 {
		lead += ", as it was last fetched"
	}
	lines := []string{lead + "."}
	for _, f := range l.Files.Items {
		lines = append(lines, dotted(Line(f.Path, 250), fileSize(f.Size)))
	}
	s.add(Section(strings.Join(lines, "\n")))
	s.add(pager(l.Files, ShowFiles, func(page int) Ref { return Ref{Name: l.Project, Request: ref.Request, Number: page} })...)
	s.row(Primary("Download", Download, ref), Button("History", History, ref), Button("Continue project", Assign, ref), Button("All projects", ShowProjects, Ref{}))
	if len(l.Others) > 0 {
		var buttons []*slack.ButtonBlockElement
		for _, b := range l.Others {
			buttons = append(buttons, Button(b.Name, ShowFiles, Ref{Name: l.Project, Request: b.Request}))
		}
		s.add(Small("Other branches"))
		s.row(buttons...)
	}
	return s
}

// OnBranch names a branch within a sentence, if there is one.
func OnBranch(name string) string {
	if name == "" {
		return ""
	}
	return " on " + code(name)
}

func fileSize(bytes int64) string {
	switch {
	case bytes < 1000:
		return Count(int(bytes), "byte")
	case bytes < 1000_000:
		return fmt.Sprintf("%d KB", bytes/1000)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func historyRef(project string, m work.TaskRef) Ref {
	return Ref{Name: project, Request: m.Request, Number: int(m.Task)}
}

// HistoryScreen lists the tasks that changed a project's files.
// Its Files leads to the branch of the given request, unless that is 0.
func HistoryScreen(h work.History, of work.RequestID) Screen {
	s, ref := Screen{Title: "History"}, Ref{Name: h.Project, Request: of}
	if len(h.Entries) == 0 {
		s.add(Section(fmt.Sprintf("No task has changed *%s* yet.", Line(h.Project, 200))))
	} else {
		s.add(Small(fmt.Sprintf("The tasks that changed *%s*, newest first.", Line(h.Project, 200))))
	}
	for _, e := range h.Entries {
		task, title := historyRef(h.Project, e.TaskRef), "*"+Line(e.Title, 300)+"*"
		buttons := []*slack.ButtonBlockElement{Button("Diff", Diff, task)}
		if e.Undone {
			title += " (undone)"
		} else {
			buttons = append(buttons, confirmed(Button("Undo", Undo, task), "Undo this task?", "A new commit reverts all that it changed. Later work is kept.", "Undo"))
		}
		s.add(Section(title + "\n" + dotted(strings.Join(lines(e.Who, Who), ", then "), dayOf(e.When), someOf(e.Paths, 3)) + OnBranch(e.Branch)))
		s.row(buttons...)
	}
	if h.Hidden > 0 {
		s.add(Small("Not shown: " + Count(h.Hidden, "request") + " from conversations that you are not in."))
	}
	var buttons []*slack.ButtonBlockElement
	if h.From.Task != 0 {
		buttons = append(buttons, Button("Newest", History, ref))
	}
	if h.Older.Task != 0 {
		buttons = append(buttons, Button("Older", History, historyRef(h.Project, h.Older)))
	}
	s.add(slack.NewDividerBlock())
	s.row(append(buttons, Button("Files", ShowFiles, ref), Button("All projects", ShowProjects, Ref{}))...)
	return s
}

// DiffScreen shows what a task changed. Of a diff over [DiffBytes] it shows the
// start, and says that the whole is being sent.
func DiffScreen(title, diff string) Screen {
	s := Screen{Title: "Diff"}
	s.add(Section("*" + Line(title, 300) + "*"))
	if len(diff) > DiffBytes {
		diff = diff[:characterStart(diff, DiffBytes)]
		s.add(Small("This is how it starts. The whole diff is on its way to your DM with Deskforce."))
	}
	s.add(Sections(fenced(diff, Inert))...)
	return s
}

// ProjectForm adds an existing repository as a project of a channel.
func ProjectForm(name, address, channel string) slack.ModalViewRequest {
	return Form("Add a repository", "Add", AddProject, Ref{},
		Field{ID: "name", Label: "Name"}.Text(Clip(name, 200)),
		Field{ID: "address", Label: "Address", Hint: "HTTPS, SSH, or a folder on the office's machine. A token belongs in DESKFORCE_GIT_TOKEN, not here."}.Text(Clip(address, 2000)),
		Field{ID: "channel", Label: "Channel", Hint: "With a public channel, every client can use the project. With a private one, it is used only there."}.Channel(channel),
	)
}
