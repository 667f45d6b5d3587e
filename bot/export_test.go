package bot

import "slices"

// RouteNames lists, sorted, every command, button and form that a bot routes.
func RouteNames() (names []string) {
	routes := New(Config{Slack: newWorkspace(SlackConfig{})}).routes
	for command := range routes.commands {
		names = append(names, "command "+command.Name())
	}
	for action := range routes.clicks {
		names = append(names, "click "+string(action))
	}
	for action := range routes.forms {
		names = append(names, "form "+string(action))
	}
	slices.Sort(names)
	return names
}
