package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// Permissions lists them in the order of Ref.Number in a [SetPermission] button.
func Permissions() []work.Permission { return []work.Permission{work.Always, work.Ask, work.Never} }

// ConnectionsScreen lists the connections, with their health and their tools.
func ConnectionsScreen(all work.Connections, page int, admin bool) Screen {
	s, list := Screen{Title: "Connections"}, work.PageOf(all.List, page)
	if all.Problem != "" {
		s.add(Section(":warning: " + Line(all.Problem, 600)))
	}
	if list.Total == 0 {
		s.add(Section("No connections yet. They let employees use your own tools, such as an issue tracker. " +
			"Whoever runs Deskforce adds them to `mcp.json` in its data directory, as for any MCP client."))
		return s
	}
	for _, c := range list.Items {
		var names []string
		for _, tool := range c.Tools {
			names = append(names, tool.Name)
		}
		text := strings.TrimSpace(connectionLines(c, all.Rules[c.Name], admin) + "\n" + clipAt(someOf(names, 12), 400, cutPoint))
		if len(names) == 0 {
			s.add(Section(text))
		} else {
			s.add(beside(text, Button("Tools", ShowConnections, Ref{Name: c.Name})))
		}
	}
	s.add(pager(list, ShowConnections, pageRef)...)
	if admin {
		s.add(Small("`/deskforce connections allow NAME @person`, `#channel` or `everyone` opens one to others' work, and `deny` closes it."))
	}
	return s
}

// connectionLines says how a connection is, and to an admin whom it serves.
func connectionLines(c work.Connection, rules work.ConnectionRules, admin bool) string {
	text := fmt.Sprintf(":large_green_circle: *%s* · connected · %s", Line(c.Name, 200), Count(len(c.Tools), "tool"))
	switch {
	case c.Starting:
		text = fmt.Sprintf(":hourglass_flowing_sand: *%s* · starting; it has not answered yet", Line(c.Name, 200))
	case c.Problem != "":
		text = fmt.Sprintf(":red_circle: *%s* · down: %s", Line(c.Name, 200), Line(c.Problem, 500))
	}
	if !admin {
		return text
	}
	served := "admins"
	if rules.Everyone {
		served = "every full member"
	}
	if len(rules.Allowed) > 0 {
		served += ", " + peopleAndChannels(rules.Allowed)
	}
	if len(rules.Denied) > 0 {
		served += "; never " + peopleAndChannels(rules.Denied)
	}
	return text + "\nServes " + served
}

func peopleAndChannels(ids []string) string {
	const most = 12
	named := lines(ids[:min(len(ids), most)], func(id string) string {
		if strings.HasPrefix(id, "U") || strings.HasPrefix(id, "W") {
			return Mention(id)
		}
		return RoomName(work.Room{ID: id})
	})
	if len(ids) > most {
		named = append(named, fmt.Sprintf("and %d more", len(ids)-most))
	}
	return strings.Join(named, ", ")
}

// ToolsScreen lists the tools of the one connection in all, with what becomes of their calls.
func ToolsScreen(all work.Connections, page int, admin bool) Screen {
	s := Screen{Title: "Tools"}
	for _, c := range all.List {
		rules, tools := all.Rules[c.Name], work.PageOf(c.Tools, page)
		s.add(Section(connectionLines(c, rules, admin)))
		for _, tool := range tools.Items {
			rule := rules.Rule(tool)
			facts := []string{code(tool.Name), PermissionText(rule.Permission)}
			if rule.By != "" {
				facts = append(facts, "set by "+Line(rule.By, 80))
			}
			for _, allowed := range rules.Schedules {
				if name, shown := all.Schedules[allowed]; shown && allowed.Tool == tool.Name && rule.Permission == work.Ask {
					facts = append(facts, "allowed for “"+Line(name, 100)+"”")
				}
			}
			s.add(Section(dotted(facts...) + "\n" + Line(tool.Description, 200)))
			if admin {
				s.row(permissionButtons(rule.Permission, Ref{Name: tool.FullName(), Other: tools.Number})...)
			}
		}
		s.add(pager(tools, ShowConnections, func(page int) Ref { return Ref{Name: c.Name, Number: page} })...)
	}
	s.row(Button("All connections", ShowConnections, Ref{}))
	return s
}

// PermissionText says what becomes of a tool's calls.
func PermissionText(p work.Permission) string {
	return map[work.Permission]string{work.Always: "always runs, with no click", work.Ask: "asks for approval", work.Never: "never runs"}[p]
}

func permissionButtons(now work.Permission, ref Ref) (buttons []*slack.ButtonBlockElement) {
	for n, label := range []string{"Always", "Ask", "Never"} {
		ref.Number = n
		if n != slices.Index(Permissions(), now) {
			buttons = append(buttons, Button(label, SetPermission, ref))
		}
	}
	return buttons
}
