package typed

import (
	"errors"
	"fmt"
	"strings"

	"deskforce/office/work"
)

type (
	// Connections is `connections [NAME]`.
	Connections struct{ Name string }

	// ShareConnection is `connections allow|deny NAME @person|#channel|everyone`.
	ShareConnection struct {
		Name  string
		Allow bool
		People
		Channels []work.Channel
	}

	// SetPermission is `connections always|ask|never NAME/TOOL`.
	SetPermission struct {
		Tool       string
		Permission work.Permission
	}

	// SetForSchedule is `connections allow|deny NAME/TOOL for SCHEDULE`.
	SetForSchedule struct {
		Tool, Schedule string
		Allow          bool
	}
)

func (Connections) command()     {}
func (ShareConnection) command() {}
func (SetPermission) command()   {}
func (SetForSchedule) command()  {}

const connectionsUsage = "`connections`, `connections allow NAME @person` or `connections always|ask|never NAME/TOOL`"

func (in *input) connections() (Command, error) {
	in.accept("list", "set")
	if verb := keyword(in.peek()); in.accept("allow", "deny") {
		return in.connectionGrant(verb)
	}
	permission := in.permission()
	name := strings.TrimRight(in.value(), ",:")
	if permission == "" && in.rest == "" {
		server, _, _ := strings.Cut(name, "/")
		return Connections{server}, nil
	}
	if !strings.Contains(name, "/") && in.rest != "" {
		name += "/" + strings.TrimRight(in.value(), ",:")
	}
	if permission == "" {
		in.accept("to")
		permission = in.permission()
	}
	switch {
	case permission == "" || !strings.Contains(name, "/"):
		return nil, errors.New("that is not part of `connections`; try " + connectionsUsage)
	case permission != work.Never && in.accept("for"):
		return in.forSchedule(name, permission == work.Always)
	}
	return SetPermission{name, permission}, nil
}

// permission reads one, or returns "".
func (in *input) permission() work.Permission {
	word := keyword(in.peek())
	if !in.accept(string(work.Always), string(work.Ask), string(work.Never)) {
		return ""
	}
	return work.Permission(word)
}

func (in *input) connectionGrant(verb string) (Command, error) {
	name, allow := strings.TrimRight(in.value(), ",:"), verb == "allow"
	in.accept("for", "to", "in")
	if strings.Contains(name, "/") {
		return in.forSchedule(name, allow)
	}
	usage := fmt.Errorf("name the connection and then whom, as in `connections %s NAME @person`, `#channel` or `everyone`; type @ or # and pick from the list", verb)
	share := ShareConnection{Name: name, Allow: allow}
	share.Everyone = in.accept("everyone", "@everyone", "everybody", "all")
	if share.Everyone {
		return share, nil
	}
	// Slack turns a person or channel that was picked into markup. Any other word is not one.
	after := in.raw[strings.Index(strings.ToLower(in.raw), verb)+len(verb):]
	_, after, _ = strings.Cut(after, name)
	for word := range strings.FieldsFuncSeq(markup.ReplaceAllString(after, " "), func(r rune) bool { return isSpace(r) || r == ',' }) {
		if k := strings.Trim(keyword(word), `"'`); k != "" && k != "and" && k != "for" && k != "to" && k != "in" {
			return nil, usage
		}
	}
	named := in.remainder()
	share.Users, share.Channels = named.Users, named.Channels
	if len(share.Users)+len(share.Channels) == 0 {
		return nil, usage
	}
	return share, nil
}

func (in *input) forSchedule(tool string, allow bool) (Command, error) {
	in.accept("schedule", "template")
	if in.rest == "" {
		return nil, fmt.Errorf("name the schedule, as in `connections allow %[1]s for SCHEDULE`, or set it for all work with `connections always|ask|never %[1]s`", tool)
	}
	return SetForSchedule{tool, in.name(), allow}, nil
}
