package modeltest

import (
	"strings"

	"deskforce/office/model"
)

// A Step is one step of a proposed plan.
type Step struct {
	Employee string   `json:"employee"`
	Title    string   `json:"title"`
	Brief    string   `json:"brief"`
	Size     string   `json:"size"`
	Files    []string `json:"files"`
	After    []int    `json:"after,omitempty"`
}

// NewStep returns a small step whose title is the beginning of its brief.
func NewStep(employee, brief string, files ...string) Step {
	return Step{Employee: employee, Title: head(brief, 40), Brief: brief, Size: "small", Files: append([]string{}, files...)}
}

// An Item is one line of a review's checklist.
type Item struct {
	Item  string `json:"item"`
	OK    bool   `json:"ok"`
	File  string `json:"file,omitempty"`
	Quote string `json:"quote,omitempty"`
}

// Plan calls propose_plan.
func Plan(project string, steps ...Step) model.ToolCall {
	return Tool("propose_plan", "project", project, "summary", "A one-page website with its own look and words.",
		"deliverables", []string{"A page that works"}, "steps", append([]Step{}, steps...))
}

// Delegate calls delegate.
func Delegate(employee, brief string, files ...string) model.ToolCall {
	s := NewStep(employee, brief, files...)
	return Tool("delegate", "employee", s.Employee, "title", s.Title, "brief", s.Brief, "files", s.Files)
}

// Write calls write_file.
func Write(path, content string) model.ToolCall {
	return Tool("write_file", "path", path, "content", content)
}

// Finish calls finish, with a checklist if it is given items.
func Finish(summary string, checklist ...Item) model.ToolCall {
	if len(checklist) == 0 {
		return Tool("finish", "summary", summary)
	}
	return Tool("finish", "summary", summary, "checklist", checklist)
}

// Standard is the script of the standard request, a bakery's website. The owner
// plans three steps, Leo hands two tasks on, and Sam, Kit, Iris and Cora each
// write a file of 4 KB. With two follow-ups and the review, that is nine calls.
func Standard(c Call) Reply {
	path, content := StandardFile(c.Employee)
	switch {
	case c.Round == "plan":
		return Use(Plan("bakery",
			NewStep("Leo", "Lead the building of the page"),
			NewStep("Iris", "Design the colours and lettering", "styles.css"),
			NewStep("Cora", "Write what the bakery tells its customers", "copy.md")))
	case c.Round == "work" && c.Employee == "Leo":
		return Use(Delegate("Sam", "Build the home page in HTML", "index.html"),
			Delegate("Kit", "Add a script that greets visitors", "app.js"), Finish("Sam has the page and Kit has the script."))
	case c.Round == "work" && path != "":
		return Use(Write(path, content), Finish(c.Employee+" delivered "+path+"."))
	case c.Round == "review":
		return Use(Finish("The files fit together.", Item{"A page that works", true, "index.html", "Fresh bread daily"}))
	case c.Round == "meeting", c.Round == "answer":
		return Say(c.Employee + " speaks in the " + c.Round + ".")
	}
	return Use(Finish("Nothing is missing."))
}

// StandardFile returns the file that an employee writes in the standard request, if any.
func StandardFile(employee string) (path, content string) {
	switch employee {
	case "Sam":
		return "index.html", fill("<!doctype html>\n<link rel=\"stylesheet\" href=\"styles.css\">\n<h1>Fresh bread daily</h1>\n",
			"<p class=\"loaf\">Out of the oven at six.</p>\n", "<script src=\"app.js\"></script>\n")
	case "Kit":
		return "app.js", fill("function welcome() { return \"Good morning\"; }\n", "welcome();\n", "")
	case "Iris":
		return "styles.css", fill("h1 { color: saddlebrown; }\n", ".loaf { padding: 0; }\n", "")
	case "Cora":
		return "copy.md", fill("# The bakery\n", "Slow dough, quick smiles.\n", "")
	}
	return "", ""
}

// fill repeats a line between an opening and a closing, up to 4 KB.
func fill(opening, line, closing string) string {
	return opening + strings.Repeat(line, (4096-len(opening)-len(closing))/len(line)) + closing
}
