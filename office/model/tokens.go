package model

import "unicode/utf8"

// A gauge guesses how many tokens the pieces of a request count for.
type gauge struct {
	text     func(string) int
	image    int
	framing  int // around each message, part, call and tool
	preamble int // what a provider adds to explain the tools
	rawBytes int // bytes of replayed reasoning to a token
}

// Tokens returns a fair estimate of the request's input tokens.
func (r Request) Tokens() int {
	return gauge{text: fairTokens, image: 1_500, framing: 4, rawBytes: 6}.request(r)
}

// MostTokens returns a bound on the request's input tokens, for reserving money.
// What its provider has counted before is taken at that count. The rest, for
// English prose and code, is two to three times what [Request.Tokens] makes of it.
func (r Request) MostTokens() int {
	g := r.bounding()
	bound, excess := g.request(Request{System: r.System, Tools: r.Tools}), 0
	for _, m := range r.Messages {
		// An equal bound shows that the count is of this very beginning.
		if m.Model == r.Model && m.Prompt.Bound == bound && m.Prompt.Counted > 0 {
			excess = bound - m.Prompt.Counted
		}
		bound += g.message(m)
	}
	if r.Search {
		bound += SearchTokens
	}
	return bound - excess
}

func (r Request) bounding() gauge {
	return gauge{text: mostTokens, image: Lookup(r.Model).imageTokens, framing: 24, preamble: 700, rawBytes: 2}
}

func (g gauge) request(r Request) int {
	n := 2*g.framing + g.text(r.System)
	if len(r.Tools) > 0 {
		n += g.preamble
	}
	for _, t := range r.Tools {
		n += 2*g.framing + g.text(t.Name) + g.text(t.Description) + g.text(string(t.Schema))
	}
	for _, m := range r.Messages {
		n += g.message(m)
	}
	return n
}

func (g gauge) message(m Message) int {
	n := g.framing + g.text(m.CallID) + len(m.Raw)/g.rawBytes
	for _, p := range m.Parts {
		n += g.framing + g.text(p.Text)
		if len(p.Image) > 0 {
			n += g.image
		}
	}
	for _, c := range m.Calls {
		n += 2*g.framing + g.text(c.ID) + g.text(c.Name) + g.text(c.Arguments)
	}
	return n
}

// fairTokens counts four ASCII characters, or one Chinese character, as a token.
func fairTokens(s string) int {
	runes := utf8.RuneCountInString(s)
	return (2*runes + 3*(len(s)-runes) + 7) / 8
}

// mostTokens counts each byte as a token, which no tokenizer exceeds, except
// for the two things that any trained one packs: small letters and spaces. A control
// character counts double because it may be read as its escape.
func mostTokens(s string) int {
	eighths := 7
	for i := range len(s) {
		switch b := s[i]; {
		case 'a' <= b && b <= 'z':
			eighths += 5
		case b == ' ':
			eighths += 3
		case b < ' ' && b != '\n':
			eighths += 16
		default:
			eighths += 8
		}
	}
	return eighths / 8
}
