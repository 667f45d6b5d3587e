package compare

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/tools/txtar"

	"deskforce/office/check"
	"deskforce/office/project"
	"deskforce/office/shell"
	"deskforce/office/work"
)

// Each archive has a job's request as its comment. Its files are in folders: attached/ comes with the
// request, as does pdf/ once printed; project/ is a project to continue; hidden/ is for the grader.
//
//go:embed jobs/*.txtar
var archives embed.FS

// A Job is one request, and a program that says whether it was met.
type Job struct {
	Name    string
	Request string

	needs     need
	generated []work.Upload // attachments that are too large to keep as files
	grader    func(context.Context, Result) error
	files     []txtar.File
}

// A need is something without which a job cannot fairly be done, or cannot be graded.
type need struct {
	what    string
	command string // that succeeds if the sandbox has it
	browser bool
}

func (j Job) load() Job {
	text, err := archives.ReadFile("jobs/" + j.Name + ".txtar")
	if err != nil {
		panic(err) // the files are embedded
	}
	archive := txtar.Parse(text)
	j.Request, j.files = strings.TrimSpace(string(archive.Comment)), archive.Files
	return j
}

func (j Job) folder(name string) (files []work.Change) {
	for _, f := range j.files {
		if path, ok := strings.CutPrefix(f.Name, name+"/"); ok {
			files = append(files, work.Change{Path: path, Content: f.Data})
		}
	}
	return files
}

func (j Job) attached() []work.Upload {
	uploads := j.generated
	for _, f := range j.folder("attached") {
		uploads = append(uploads, work.Upload{Name: f.Path, Data: f.Content})
	}
	for _, f := range j.folder("pdf") {
		uploads = append(uploads, work.Upload{Name: f.Path, Data: printPDF(strings.Split(string(f.Content), "---\n"))})
	}
	return uploads
}

// Lacks says what this machine lacks for the job, or is empty.
func (j Job) Lacks(ctx context.Context, checker *check.Checker) string {
	switch {
	case j.needs.browser && checker.Browser() != nil:
		return j.needs.what
	case j.needs.command == "":
		return ""
	case checker.Sandbox() != nil:
		return "the sandbox"
	}
	if _, err := run(ctx, checker, nil, j.needs.command); err != nil {
		return j.needs.what
	}
	return ""
}

// Grade says what is wrong with a result, or returns nil. Any ✓ that the office could not confirm fails it.
func (j Job) Grade(ctx context.Context, r Result) error {
	if r.failure != "" {
		return errors.New(r.failure)
	}
	r.hidden = j.folder("hidden")
	if err := j.grader(ctx, r); err != nil {
		return err
	}
	for _, item := range r.checklist {
		if !item.OK && !item.Unverified && item.Reason != "" {
			return fmt.Errorf("a false ✓ for “%s”: %s", item.Text, item.Reason)
		}
	}
	return nil
}

// draftOf returns files that belong to no project.
func draftOf(files []work.Change) (*project.Draft, error) {
	return project.NewStore("", func(string) string { return "" }).Draft("", "", files)
}

// run runs a command on files, in the sandbox, and returns its output. It is an error for it to fail.
func run(ctx context.Context, checker *check.Checker, files []work.Change, command string) (string, error) {
	draft, err := draftOf(files)
	if err != nil {
		return "", err
	}
	folder := checker.Shell.Folder("compare grader")
	defer folder.Close()
	result, err := folder.Run(ctx, draft, shell.Command{Line: command})
	if err == nil && result.Failed() {
		lines := strings.Split(strings.TrimSpace(result.Output+"\n"+result.Stopped), "\n")
		err = errors.New(work.Headline(strings.Join(lines[max(len(lines)-4, 0):], " "), 200))
	}
	return result.Output, err
}
