package tools

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"deskforce/office/document"
	"deskforce/office/project"
	"deskforce/office/recipe"
	"deskforce/office/shell"
	"deskforce/office/work"
)

// mismatch says how a file is not what its name says, or returns "". Input for tests may be so on purpose.
func mismatch(file string, content []byte) string {
	forTests := slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool { return name == "testdata" || strings.Trim(name, "_") == "fixtures" })
	if problem := document.Mismatch(strings.TrimSpace(file), content); problem != "" && !forTests {
		return fmt.Sprintf("%s was not saved: it is %s, and would not open.", file, problem)
	}
	return ""
}

// howToMake says what to do in order to deliver a file of the format that its name gives.
func howToMake(ctx context.Context, env *Env, file string) string {
	if strings.EqualFold(path.Ext(file), ".svg") {
		return "Write it again as one <svg> element, with & and < escaped in its text."
	}
	programs := env.Inspector.Programs(ctx)
	if recipes := recipe.For(file, programs); len(recipes) > 0 {
		return "Make it with run. " + strings.Join(recipes, "\n")
	}
	if programs == "" {
		return "No command can run here, so deliver it as .md, .csv, .svg or .html, and say why."
	}
	return "Make it with run, if the programs here can. Otherwise deliver it as .md, .csv, .svg or .html, and say that an admin can add formats with deskforce toolkit."
}

// newMismatch is [mismatch] for a file that may only have been moved or copied, which is no worse than it was.
func newMismatch(files *project.Draft, c work.Change) string {
	problem := mismatch(c.Path, c.Content)
	original := func(f work.File) bool {
		return f.Size == int64(len(c.Content)) && path.Ext(f.Path) == path.Ext(c.Path) && f.Hash == work.HashOf(c.Content)
	}
	if problem == "" || slices.ContainsFunc(files.Files(), original) {
		return ""
	}
	return problem
}

// calculate stores the values of the formulas in the workbooks among changes, which are in the draft already. It
// brings the changes up to date, and returns what the employee must know.
func calculate(ctx context.Context, env *Env, changes []work.Change) (warning string) {
	var workbooks []string
	for _, c := range changes {
		if document.NamedKind(c.Path) != document.Excel || c.Deleted {
			continue
		}
		if file, _ := env.reader().Open(ctx, c.Path); file.Uncalculated > 0 { // one that is unreadable has none
			workbooks = append(workbooks, c.Path)
		}
	}
	if len(workbooks) == 0 {
		return ""
	}
	ended, err := env.folder().Run(ctx, env.Files, shell.Command{
		Line:      "python3 /tmp/.calculate/workbooks.py /tmp/.calculate/list 2>/dev/null",
		Temporary: map[string]string{".calculate/workbooks.py": recipe.Calculate, ".calculate/list": strings.Join(workbooks, "\x00")},
		Take:      shell.Hold,
	})
	calculated, _ := env.Files.Apply(slices.DeleteFunc(ended.Changes, func(c work.Change) bool { return ended.Failed() || !slices.Contains(workbooks, c.Path) }))
	for _, c := range calculated {
		changes[slices.IndexFunc(changes, func(old work.Change) bool { return old.Path == c.Path })] = c
	}
	if err != nil || ended.Failed() {
		return "The formulas in " + strings.Join(workbooks, ", ") + " could not be computed here, so they show as empty until Excel opens the file. Write values, or say so."
	}
	return strings.TrimSpace(ended.Output)
}
