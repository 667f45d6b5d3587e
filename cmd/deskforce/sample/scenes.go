package sample

import (
	"fmt"
	"html"
	"slices"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
	"deskforce/office/work"
)

const stampTitle = "Draw a “baked at dawn” stamp"

// A scene is one model call of the sample.
type scene struct {
	modeltest.Call
	r *work.Request
}

func (s scene) play() modeltest.Reply {
	switch work.RoundKind(s.Round) {
	case work.PlanRound, work.ChatRound:
		return modeltest.Use(s.plan())
	case work.MeetingRound:
		return modeltest.Say(s.speech())
	case work.WorkRound:
		return s.work()
	case work.FollowUpRound:
		return s.followUp()
	case work.ReviewRound:
		return s.review()
	}
	return decline(s.Call)
}

func (s scene) plan() model.ToolCall {
	summary := "A warm one-page site that tells passers-by what you bake and when to come. (This is the scripted sample: its costs are pretend.)"
	if s.r.Plan != nil {
		summary = "A script cannot plan again, so this is the same plan. " + addKey
	}
	return modeltest.Tool("propose_plan", "project", "bakery", "summary", summary,
		"deliverables", []string{"Your name, your story and a menu with prices", "Opening hours that say whether you are open now", "A look of its own, on a phone too"},
		"steps", []modeltest.Step{
			{Employee: "Cora", Title: "Write the words", Brief: "A headline, a short story and the menu. Ask for the bakery's name.", Size: "small", Files: []string{"copy.md"}},
			{Employee: "Iris", Title: "Design the look", Brief: "Cream and crust colours, large serif type and a drawn loaf.", Size: "small", Files: []string{"styles.css", "loaf.svg"}},
			{Employee: "Leo", Title: "Build the page", Brief: "Put the words and the look together, with live opening hours.", Size: "small", Files: []string{"index.html"}, After: []int{1, 2}},
		})
}

func (s scene) speech() string {
	if s.Employee == "Sam" {
		return "We both need index.html. I'll lay out the page and leave an empty section with the id `visit`. Kit, can the hours go there?"
	}
	return "Agreed. The split: Sam writes the page and leaves `#visit` empty. Then I fill it, and add `hours.js`."
}

func (s scene) work() modeltest.Reply {
	site := site{Name: s.name()}
	switch task := s.r.Task(work.TaskID(s.Task)); {
	case s.Employee == "Cora" && len(s.r.Questions) == 0:
		return modeltest.Use(modeltest.Tool("ask_client", "question", "What is the bakery called? Reply with just its name, and it goes on the page."))
	case s.Employee == "Cora":
		return modeltest.Use(site.write("copy.md"), modeltest.Finish("The headline, the story and a menu of six."))
	case task.Title == stampTitle:
		return s.deliver("A round stamp in the page's colours.", site.write("stamp.svg"))
	case s.Employee == "Iris":
		return s.deliver("The stylesheet, and a loaf drawn in SVG.", site.write("styles.css"), site.write("loaf.svg"))
	case s.Employee == "Leo":
		return s.deliver("Sam has the layout, and Kit the hours.",
			handOff("Sam", "Lay out the page", "Use Cora's words and Iris's classes.", "index.html"),
			handOff("Kit", "Add the opening hours", "List the week, and show whether the shop is open right now.", "index.html", "hours.js"))
	case s.Employee == "Sam":
		return s.deliver("The page, from the headline to the footer.", site.write("index.html"))
	case s.Employee == "Kit":
		site.Hours = true
		return s.deliver("The week's hours, and a sign that says if you are open.", site.write("index.html"), site.write("hours.js"),
			handOff("Iris", stampTitle, "The loaf looks a little bare. It is not in the plan, and the page works without it.", "stamp.svg"))
	}
	return decline(s.Call)
}

func (s scene) followUp() modeltest.Reply {
	switch s.Employee {
	case "Kit":
		return s.deliver("The week's hours, a sign that says if you are open, and Iris's stamp on the loaf.", site{Name: s.name(), Hours: true, Stamp: true}.write("index.html"))
	case "Leo":
		return s.deliver("The layout and the hours fit together.")
	}
	return s.review()
}

func (s scene) review() modeltest.Reply {
	summary := "Your site is ready: one page with your story, a menu of six and opening hours that say whether you are open now. " +
		"The story, the prices and the hours are made up for this sample."
	return modeltest.Use(modeltest.Tool("finish", "summary", summary, "deliver", []string{"index.html"}, "checklist", s.checklist()))
}

// deliver makes the calls and finishes. If steering kept the round open, it only finishes.
func (s scene) deliver(summary string, calls ...model.ToolCall) modeltest.Reply {
	if replies(s.Call) > 0 {
		calls = nil
	}
	return modeltest.Use(append(calls, modeltest.Finish(summary))...)
}

func handOff(employee, title, brief string, files ...string) model.ToolCall {
	return modeltest.Tool("delegate", "employee", employee, "title", title, "brief", brief, "files", files)
}

func (s scene) checklist() []modeltest.Item {
	items := []modeltest.Item{
		{Item: fmt.Sprintf("The page is headed “%s”", s.name()), OK: true, File: "index.html", Quote: "<h1>" + html.EscapeString(s.name()) + "</h1>"},
		{Item: "Your story, and a menu with prices", OK: true, File: "index.html", Quote: "<h3>Country sourdough</h3><b>$9</b>"},
		{Item: "The hours say whether you are open now", OK: true, File: "hours.js", Quote: "Open now, until"},
		{Item: "A look of its own, on a phone too", OK: true, File: "styles.css", Quote: "@media (max-width: 760px)"},
	}
	if slices.ContainsFunc(s.r.Tasks, func(t *work.Task) bool { return t.Title == stampTitle && t.State == work.Done }) {
		items = append(items, modeltest.Item{Item: "The stamp that you approved", OK: true, File: "index.html", Quote: `src="stamp.svg"`})
	}
	if s.r.Plan.Version > 1 || slices.ContainsFunc(s.r.Remarks, func(r *work.Remark) bool { return r.Answers == 0 }) {
		items = append(items, modeltest.Item{Item: "Your edits and remarks, which a script cannot follow: add a provider's key for that"})
	}
	return items
}

// name returns the bakery's name, from the answer to Cora's question.
func (s scene) name() string {
	var answer string
	if remark := s.r.AnswerTo(1); remark != nil {
		answer = remark.Text
	}
	return nameIn(answer)
}
