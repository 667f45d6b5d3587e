package view

import (
	"slices"
	"strings"
)

// Greeting is what a new office tells its admin, in plain text.
const Greeting = "Deskforce is open, and Maya and her team of six are at their desks.\n\n" +
	"To try it, write to me here: “Build a one-page site for a bakery”. You get a plan with its price, and no work starts until you approve it.\n\n" +
	"Only admins can give the office work until you type /deskforce allow everyone. The Home tab is the front desk, and /deskforce help has the rest."

// HelpScreen teaches the product on one phone screen. Given a command's name,
// it shows that command instead.
func HelpScreen(topic string) Screen {
	s := Screen{Title: "How it works"}
	for _, entry := range commandHelp() {
		if slices.Contains(strings.Fields(entry[0]), strings.ToLower(topic)) {
			s.add(Section(entry[1]))
			s.row(Button("All help", ShowHelp, Ref{}))
			return s
		}
	}
	s.add(Section("*1. Ask.* DM or mention me, in your own words, or use `/deskforce assign`.\n"+
		"*2. Approve* the plan and its price.\n"+
		"*3. Reply* in the thread to answer or steer.\n"+
		"*4. Get the files,* and request changes if you like."),
		Section("*Work:* `status` `projects` `history`\n"+
			"*Repeat:* `schedule` `templates` `run` `digest`\n"+
			"*People:* `team` `hire` `roles` `floor` `knowledge`\n"+
			"*Office:* `costs` `settings` `allow` `pause` `connections`"),
		Small("Type one by itself for a form or a list, or `help schedule` for its options."))
	s.row(Primary("Assign", Assign, Ref{}), Button("Status", ShowStatus, Ref{}))
	return s
}

// commandHelp pairs the names of commands with their help, in mrkdwn.
func commandHelp() [][2]string {
	return [][2]string{
		{"assign", "`assign [--to NAME] [--no-plan] [--budget USD] [--project NAME] REQUEST`\nStarts a request. Options go first; the rest is kept as you typed it."},
		{"status", "`status`\nWhat waits on you, with its buttons, and then what is running."},
		{"team hire", "`team` lists the staff.\n`hire NAME --role ROLE [--model MODEL] [--avatar EMOJI]` adds to it."},
		{"roles floor", "`roles` lists the roles, with their ranks and instructions.\n`floor` draws who is where."},
		{"knowledge handbook", "`knowledge` shows the handbook and the employees' notes.\n`handbook add TEXT` adds to the handbook, and `handbook set TEXT` replaces it."},
		{"projects history", "`projects` lists the projects and their files.\n`history PROJECT` lists its tasks, with Diff and Undo.\n`projects add NAME URL` adds a repository."},
		{"templates run", "`templates` lists the saved requests and their schedules.\n`run TEMPLATE` runs one here."},
		{"schedule", "`schedule every weekday at 9am REQUEST`\n`schedule on the 1st of every month at noon London time until 1 June REQUEST`\n" +
			"`schedule on Friday at 3pm remind me to TEXT`\n`schedule cron \"0 9 1 * *\" REQUEST`\n" +
			"Runs it in your time zone unless you name one, and reports in this channel. The options of `assign` may come before the request."},
		{"digest", "`digest` posts what was delivered, what is running and what waits.\n`digest every day at 9am` repeats that, until `digest off`."},
		{"costs price", "`costs [last month]` shows the spend, with a chart and a CSV.\n`price MODEL INPUT OUTPUT` sets dollars per million tokens."},
		{"settings checks", "`settings` has the budget, the monthly cap, web search and the default model.\n`checks on` lets the team run commands, and runs tests before each report."},
		{"connections", "`connections [NAME]` lists your own tools that employees can use, and their health.\n" +
			"`connections allow NAME @person|#channel|everyone` opens one beyond admins' work; `deny` undoes it.\n" +
			"`connections always|ask|never NAME/TOOL` says whether a tool needs a click.\n`connections allow NAME/TOOL for SCHEDULE` spares one schedule the click."},
		{"allow deny", "`allow @person` or `allow everyone` makes clients; `deny` undoes it.\nEveryone means full members, never guests or other organisations."},
		{"pause resume", "`pause` stops new model calls, and loses nothing.\n`resume` carries on."},
	}
}
