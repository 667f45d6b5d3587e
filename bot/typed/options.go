package typed

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deskforce/office/work"
)

// dashes are the hyphen and what keyboards make of one or two.
const dashes = "-—–−‐‑"

// atOption reports whether the next word is dashes and then a letter.
func (in *input) atOption() bool {
	name := strings.TrimLeft(in.rest, dashes)
	first, _ := utf8.DecodeRuneInString(name)
	return len(name) < len(in.rest) && unicode.IsLetter(first)
}

// option reads an option's name, and the "=" after it if there is one. It
// returns "" if no option comes next. An unknown word after a single dash is
// text, unless it is close to a known one.
func (in *input) option(known ...string) (string, error) {
	if !in.atOption() {
		return "", nil
	}
	typed, _, _ := strings.Cut(in.peek(), "=")
	name := strings.Join(strings.FieldsFunc(keyword(typed), func(r rune) bool { return strings.ContainsRune(dashes+"_", r) }), "-")
	if name == "noplan" {
		name = "no-plan"
	}
	if slices.Contains(known, name) {
		in.advance(len(typed))
		if strings.HasPrefix(in.rest, "=") {
			in.advance(1)
		}
		return name, nil
	}
	if near := nearest(name, known); near != "" {
		return "", fmt.Errorf("there is no option %s; did you mean --%s?", quote(typed), near)
	}
	if strings.HasPrefix(typed, "--") {
		return "", errOption(typed, known)
	}
	return "", nil
}

func errOption(typed string, known []string) error {
	return fmt.Errorf("there is no option %s; use --%s", quote(typed), strings.Join(known, ", --"))
}

// requestOptions reads the options before a request. A bare "--" ends them.
func (in *input) requestOptions() (Options, error) {
	var o Options
	for !in.accept("--") {
		name, err := in.option("to", "plan", "no-plan", "budget", "project")
		if name == "" {
			return o, err
		}
		if err := in.requestOption(name, &o); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (in *input) requestOption(name string, o *Options) (err error) {
	if name == "plan" || name == "no-plan" {
		first := name == "plan"
		if o.Plan != nil && *o.Plan != first {
			return errors.New("--plan and --no-plan disagree; keep one")
		}
		o.Plan = &first
		return nil
	}
	if in.rest == "" || in.atOption() {
		return fmt.Errorf("--%s needs a value after it", name)
	}
	switch name {
	case "to":
		o.To = strings.TrimRight(strings.TrimPrefix(in.value(), "@"), ",:")
	case "project":
		o.Project = strings.TrimRight(in.value(), ",:")
	case "budget":
		o.Budget, err = in.money()
		if err == nil && o.Budget == 0 {
			err = errors.New("a budget of nothing pays for no work; give an amount such as 2")
		}
	}
	return err
}

// money reads an amount, whose unit may be a word of its own.
func (in *input) money() (work.Money, error) {
	in.accept("$", "usd")
	amount := in.value()
	in.accept("$", "usd", "dollars")
	return Money(strings.TrimRight(amount, ",:"))
}

func (in *input) hire() (Command, error) {
	known := []string{"role", "model", "avatar"}
	h := Hire{Name: in.phrase()}
	for in.rest != "" {
		name, err := in.option(known...)
		switch {
		case err != nil:
			return nil, err
		case name == "role":
			h.Role = in.phrase()
		case name == "model" && !in.atOption():
			h.Model = in.value()
		case name == "avatar" && !in.atOption():
			h.Avatar = in.value()
		case name == "":
			return nil, errOption(in.peek(), known)
		}
		if more := in.phrase(); more != "" { // the name may come after the options
			if h.Name != "" {
				return nil, fmt.Errorf("--%s takes one word, and %s follows it; put a longer value in quotes", name, quote(more))
			}
			h.Name = more
		}
	}
	return h, nil
}
