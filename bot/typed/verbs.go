package typed

// A grammar is how one command is typed.
type grammar struct {
	verb  string
	parse func(*input) (Command, error) // reads what follows the verb
	usage string                        // to try if words are left over; empty means the verb by itself
}

// grammars lists the commands, the likelier first.
func grammars() []grammar {
	return []grammar{
		{verb: "assign", parse: (*input).assign},
		{verb: "status", parse: bare[Status]},
		{verb: "help", parse: func(in *input) (Command, error) { return Help{in.name()}, nil }},
		{verb: "team", parse: bare[Team]},
		{verb: "hire", parse: (*input).hire},
		{verb: "roles", parse: bare[Roles]},
		{verb: "floor", parse: bare[Floor]},
		{verb: "knowledge", parse: bare[Knowledge]},
		{verb: "handbook", parse: (*input).handbook, usage: "`handbook`, `handbook add TEXT` or `handbook set TEXT`"},
		{verb: "projects", parse: func(in *input) (Command, error) { return in.projects(), nil }, usage: "`projects` or `projects add NAME URL`"},
		{verb: "history", parse: func(in *input) (Command, error) { return History{in.name()}, nil }},
		{verb: "templates", parse: bare[Templates]},
		{verb: "run", parse: func(in *input) (Command, error) { return Run{in.name()}, nil }},
		{verb: "schedule", parse: (*input).schedule},
		{verb: "digest", parse: (*input).digest},
		{verb: "costs", parse: (*input).costs, usage: "`costs` or `costs last month`"},
		{verb: "price", parse: (*input).price, usage: "`price MODEL INPUT OUTPUT`"},
		{verb: "settings", parse: bare[Settings]},
		{verb: "connections", parse: (*input).connections, usage: connectionsUsage},
		{verb: "checks", parse: (*input).checks, usage: "`checks on` or `checks off`"},
		{verb: "allow", parse: (*input).allow},
		{verb: "deny", parse: (*input).deny},
		{verb: "pause", parse: bare[Pause]},
		{verb: "resume", parse: bare[Resume]},
	}
}

// Verbs returns the first words of commands, the likelier first.
func Verbs() []string {
	var verbs []string
	for _, g := range grammars() {
		verbs = append(verbs, g.verb)
	}
	return verbs
}

func grammarOf(verb string) (grammar, bool) {
	for _, g := range grammars() {
		if g.verb == verb {
			return g, true
		}
	}
	return grammar{}, false
}

// bare parses a command that takes no arguments.
func bare[C Command](*input) (Command, error) {
	var command C
	return command, nil
}
