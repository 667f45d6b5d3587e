package typed

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/schedule"
)

// Parse reads the text after /deskforce, with Slack's markup still in it.
func Parse(text string, names Names) (Command, error) {
	in := newInput(text, names)
	return in.command()
}

// IsCommand reports whether a direct message is exactly a command, and so goes
// to [Parse] and is not conversation. A command with a faulty option or
// time counts, so that its author gets the error. Whether `run X` and
// `history X` count depends on X: exists is asked about that [Run] or [History].
func IsCommand(text string, exists func(Command) bool) bool {
	in := newInput(text, nil)
	args := in
	verb := keyword(args.word())
	if !slices.Contains(Verbs(), verb) {
		return strings.HasPrefix(keyword(in.text.Words), "/deskforce")
	}
	if args.rest == "" || strings.HasPrefix(keyword(in.text.Words), "/") {
		return true
	}
	command, err := in.command()
	switch c := command.(type) {
	case Run, History:
		return exists != nil && exists(c)
	case Assign: // with no option, the word may be part of the request
		return c.Options != Options{} || args.accept("--")
	case Help:
		return slices.Contains(Verbs(), keyword(c.Topic))
	case Hire:
		return c != Hire{Name: c.Name} || !strings.Contains(c.Name, " ")
	case Price:
		return c.Set || strings.Contains(c.Model, "/")
	case AddProject:
		return c.URL == "" || strings.ContainsAny(c.URL, `/\:`)
	}
	switch {
	case err == nil:
		return true
	case verb == "schedule", verb == "digest":
		return args.accept("every", "cron")
	}
	args.phrase()
	return args.atOption() && (verb == "assign" || verb == "hire")
}

// newInput decodes text, and skips the command's own name if it was typed again.
func newInput(text string, names Names) input {
	in := input{raw: text, text: Plain(text, names)}
	in.text.Words = strings.TrimFunc(in.text.Words, isSpace)
	in.rest = in.text.Words
	in.accept("/deskforce")
	return in
}

func (in *input) command() (Command, error) {
	typed := in.word()
	verb := strings.TrimLeft(keyword(typed), dashes)
	g, known := grammarOf(cmp.Or(verb, "help"))
	if !known {
		return nil, errNoCommand(typed, verb)
	}
	command, err := g.parse(in)
	switch {
	case err != nil:
		return nil, err
	case in.rest != "":
		return nil, fmt.Errorf("%s is not part of `%s`; try %s", quote(in.rest), verb, cmp.Or(g.usage, "`"+verb+"` by itself"))
	}
	return command, nil
}

func errNoCommand(typed, verb string) error {
	if verb == "fire" || verb == "dismiss" {
		return fmt.Errorf("there is no command %s; `team` has Let go beside each employee", quote(typed))
	}
	if verb == "remind" {
		return fmt.Errorf("there is no command %s; try `schedule on Friday at 9am remind me to …`", quote(typed))
	}
	if near := nearest(verb, Verbs()); near != "" {
		return fmt.Errorf("there is no command %s; did you mean `%s`?", quote(typed), near)
	}
	return fmt.Errorf("there is no command %s; start a request with `assign`, or see `help`", quote(typed))
}

func (in *input) assign() (Command, error) {
	options, err := in.requestOptions()
	return Assign{options, in.remainder()}, err
}

func (in *input) handbook() (Command, error) {
	if in.accept("set") {
		return Handbook{Set: true, Text: in.remainder().Words}, nil
	}
	if in.accept("add") {
		return Handbook{Add: true, Text: in.remainder().Words}, nil
	}
	return Handbook{}, nil
}

func (in *input) costs() (Command, error) {
	last := !in.accept("this") && in.accept("last", "last-month", "previous")
	in.accept("month")
	return Costs{last}, nil
}

func (in *input) checks() (Command, error) {
	on := in.accept("on")
	return Checks{Set: on || in.accept("off"), On: on}, nil
}

func (in *input) allow() (Command, error) {
	people, err := in.people("allow")
	return Allow{people}, err
}

func (in *input) deny() (Command, error) {
	people, err := in.people("deny")
	return Deny{people}, err
}

func (in *input) schedule() (Command, error) {
	if in.rest == "" {
		return Schedule{}, nil
	}
	reminder := reminderFirst.FindString(in.rest)
	when, rest, err := schedule.Cut(in.rest[len(reminder):])
	if err != nil {
		return nil, err
	} else if reminder != "" && rest != "" {
		in.rest = reminder + rest
		return Schedule{When: when, Request: in.remainder()}, nil
	}
	in.rest = rest
	options, err := in.requestOptions()
	if before := strings.Fields(rest[:len(rest)-len(in.rest)]); err == nil && len(before) > 0 && before[len(before)-1] != "--" {
		err = schedule.CheckRequest(in.rest)
	}
	return Schedule{when, options, in.remainder()}, err
}

// reminderFirst matches the start of `schedule remind me WHEN to …`.
var reminderFirst = regexp.MustCompile(`(?i)^remind (?:me|us) `)

func (in *input) digest() (Command, error) {
	switch {
	case in.rest == "", in.accept("now"):
		return Digest{}, nil
	case in.accept("off", "stop"):
		return Digest{Off: true}, nil
	}
	when := in.remainder().Words
	return Digest{When: when}, schedule.Check(when)
}

func (in *input) projects() Command {
	if !in.accept("add") {
		return Projects{}
	}
	words := in.values()
	last := len(words) - 1
	if last < 0 || last == 0 && !strings.ContainsAny(words[0], `/\:`) {
		return AddProject{Name: strings.Join(words, "")}
	}
	// A pasted link may arrive with a shortened label, as "label (address)".
	if address := strings.Trim(words[last], "()"); last > 0 && words[last] == "("+address+")" && slices.Contains(in.text.URLs, address) {
		return AddProject{strings.Join(words[:max(last-1, 1)], " "), address}
	}
	if first := slices.IndexFunc(words, pathStart.MatchString); first >= 0 { // a folder's name may have spaces
		last = first
	}
	return AddProject{strings.Join(words[:last], " "), strings.Join(words[last:], " ")}
}

var pathStart = regexp.MustCompile(`^(~|\.{0,2}|[A-Za-z]:)[/\\].`)

func (in *input) price() (Command, error) {
	p := Price{Model: in.value()}
	if in.rest == "" {
		return p, nil
	}
	var errInput, errOutput error
	p.Input, errInput = in.money()
	if errInput == nil && in.rest == "" {
		return nil, errors.New("give two prices per million tokens, for input and then output, as in `price " + p.Model + " 2.50 10`")
	}
	p.Output, errOutput = in.money()
	p.Set = true
	return p, cmp.Or(errInput, errOutput)
}

var mention = regexp.MustCompile(`<@[A-Z0-9]+(?:\|[^<>]*)?>`)

func (in *input) people(verb string) (People, error) {
	if in.rest == "" {
		return People{}, nil
	}
	if in.accept("everyone", "@everyone", "everybody", "all") {
		return People{Everyone: true}, nil
	}
	// Slack turns a person who was picked into markup. Any other word is not one.
	for word := range strings.FieldsFuncSeq(mention.ReplaceAllString(in.raw, " "), func(r rune) bool { return isSpace(r) || r == ',' }) {
		if k := keyword(word); k != verb && k != "/deskforce" && k != "and" && k != "&amp" && k != "" {
			return People{}, fmt.Errorf("%s is not a person that Slack knows; type @ and pick them from the list, or use `%s everyone`", quote(unescape(word)), verb)
		}
	}
	return People{Users: in.remainder().Users}, nil
}
