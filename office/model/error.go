package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"deskforce/office/work"
)

// A Kind says what can be done about a failed call.
type Kind string

// The kinds of failure.
const (
	Busy        Kind = "busy"        // a rate limit: wait, then try again
	Outage      Kind = "outage"      // a server or network fault, or a cut or stalled stream: try again
	Overflow    Kind = "overflow"    // the prompt is too long: shorten it
	Rejected    Kind = "rejected"    // a person has to change something first
	Interrupted Kind = "interrupted" // the caller's context ended
)

// An Error is a failed call.
type Error struct {
	Kind       Kind
	Message    string        // the cause and what to do, for the client; never a key
	RetryAfter time.Duration // the least wait that the provider asked for
	Usage      work.Usage    // if the provider gave its final count

	// CutOff says that the call ended while the model was at work, and with no
	// final count, so its bill is not known. Any other call without Usage is free.
	CutOff bool
	// SoFar is what is known of a call that was CutOff: its prompt if the provider
	// had counted that, and a bound on the output that had arrived.
	SoFar work.Usage

	cause error
	about objection
}

// An objection says which parts of a refused request the provider named.
type objection struct{ images, effort, outputLimit bool }

func (e *Error) Error() string { return e.Message }

// Unwrap returns the context's error for a call that was [Interrupted].
func (e *Error) Unwrap() error { return e.cause }

// A complaint is a provider's account of a failure. One shape covers them all:
// the fields may be at the top or under "error", which may be plain text.
type complaint struct {
	Error   json.RawMessage `json:"error"`
	Type    string          `json:"type"`
	Code    json.RawMessage `json:"code"` // a word or an HTTP status
	Message string          `json:"message"`
	Detail  string          `json:"detail"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
	Metadata struct {
		Raw json.RawMessage `json:"raw"` // on OpenRouter, the complaint of the provider behind it
	} `json:"metadata"`
}

// cause returns the provider's own words in the body of a failure.
func cause(body []byte) string {
	c, _ := parseComplaint(body)
	if behind := c.Metadata.Raw; len(behind) > 0 {
		var text string
		if json.Unmarshal(behind, &text) == nil {
			behind = []byte(text)
		}
		return cmp.Or(cause(behind), c.Message)
	}
	if text := strings.TrimSpace(string(body)); strings.IndexAny(text, "{[<") != 0 && text != "null" {
		return text
	}
	return cmp.Or(c.Message, c.Detail)
}

// parseComplaint reads a body or an event, and reports whether it tells of a failure.
func parseComplaint(body []byte) (c complaint, failed bool) {
	// Gemini wraps its error in an array. Fields of a surprising type are left
	// empty, which is why the decoding errors do not matter.
	body = bytes.TrimPrefix(bytes.TrimSpace(body), []byte("["))
	_ = json.NewDecoder(bytes.NewReader(body)).Decode(&c)
	switch inner := c.Error; {
	case bytes.HasPrefix(inner, []byte("{")):
		_ = json.Unmarshal(inner, &c)
		return c, true
	case bytes.HasPrefix(inner, []byte(`"`)):
		_ = json.Unmarshal(inner, &c.Message)
		return c, c.Message != ""
	}
	return c, c.Type == "error"
}

// A target is the model that a call is for, and where it runs.
type target struct {
	provider
	Endpoint
	id string
}

// classify makes a provider's complaint an Error. The status is 0 for a
// complaint inside a stream.
func (t target) classify(status int, header http.Header, body []byte) *Error {
	c, _ := parseComplaint(body)
	if status == 0 {
		status, _ = strconv.Atoi(string(c.Code))
	}
	text := strings.ToLower(string(body))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
	}
	e := &Error{Kind: Rejected, RetryAfter: retryAfter(header, c, text)}
	said := t.quote(cause(body))
	switch {
	case says("anthropic-workspace-id"):
		e.Message = fmt.Sprintf("%s needs to know the key's workspace.%s Set %s to its id, which begins wrkspc_, and restart Deskforce, then retry.",
			t.title, said, workspaceVariable)
	case says("insufficient_quota", "insufficient_credits", "insufficient balance", "credit_balance_exhausted", "usage_limit_exceeded", "spend_limit_", "billing_error", "credit balance is too low"),
		t.name == XAI && says("credits", "spending limit"),
		status == http.StatusPaymentRequired && (t.name != OpenRouter || e.RetryAfter == 0):
		e.Message = fmt.Sprintf("%s says that the account is out of credit or over its spending limit.%s Add credit or raise the limit there, then retry.", t.title, said)
	case t.name == Gemini && says("perday"):
		e.Message = "Gemini's daily quota is used up." + said + " Raise it or wait until tomorrow, then retry."
	case status == http.StatusUnauthorized, says("invalid_api_key", "authentication_error", "api key not valid", "incorrect api key"):
		// The provider's own words may quote part of the key.
		e.Message = fmt.Sprintf("%s did not accept the key. Check %s and restart Deskforce, then retry.", t.title, KeyVariable(t.name))
	case says("request too large"): // for a whole minute's allowance, so waiting never helps
		e.Kind = Overflow
		e.Message = fmt.Sprintf("The call is larger than %s allows this account.%s Raise its rate limit there, or split the work.", t.title, said)
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired, says("rate_limit", "slow_down"):
		e.Kind, e.Message = Busy, t.title+" is limiting the rate of calls."+said+" Try again shortly."
	case status == http.StatusRequestEntityTooLarge, says("context_length_exceeded", "exceeds the context window", "prompt is too long",
		"input token count", "maximum prompt length", "maximum context length", "exceed_context_size"):
		remedy := "Choose a model with a larger context, or split the work."
		if !t.hosted() {
			remedy = "Start its server with a context of 65,536 tokens or more, or split the work."
		}
		e.Kind, e.Message = Overflow, fmt.Sprintf("The prompt is too long for the context of %s.%s %s", t.id, said, remedy)
	case says("does not support tools", "support tool use", "--jinja", "--enable-auto-tool-choice"):
		e.Message = fmt.Sprintf("%s cannot call tools, which employees need.%s Choose a model that can, then retry.", t.id, said)
	case status == http.StatusNotFound && t.name == Ollama:
		e.Message = fmt.Sprintf("Ollama does not have the model %s. Run `ollama pull %[1]s`, then retry.", t.id)
	case status == http.StatusNotFound, says("model_not_found", "not a valid model"):
		e.Message = fmt.Sprintf("%s does not know the model %s.%s Check the name and %s, then retry.", t.title, t.id, said, t.urlVariable())
	case status/100 == 3:
		e.Message = fmt.Sprintf("%s has moved to another address. Correct %s and restart Deskforce, then retry.", t.title, t.urlVariable())
	case status >= 500, status == http.StatusRequestTimeout, status == 0 && !says("invalid_request", "invalid_prompt"):
		e.Kind, e.Message = Outage, fmt.Sprintf("%s had a server error.%s Try again later.", t.title, said)
	default:
		e.Message = fmt.Sprintf("%s refused the call to %s.%s Fix that or choose another model, then retry.", t.title, t.id, said)
	}
	if e.Kind != Busy {
		e.about = objection{
			images: says("image", "vision", "multimodal"),
			effort: says("effort"),
			outputLimit: says("max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens",
				"in the completion", "in the output", "output tokens must be reduced"),
		}
	}
	return e
}

// quote returns a provider's words as a short sentence to follow ours, without the key.
func (t target) quote(words string) string {
	const most = 300
	if len(t.Key) > 3 {
		words = strings.ReplaceAll(words, t.Key, "[key]")
	}
	words = work.Headline(words, most)
	if words == "" {
		return ""
	}
	return " The cause given: “" + strings.TrimSuffix(words, ".") + "”."
}

// waitInWords finds the wait in a complaint that came inside a stream, and so has no headers.
var waitInWords = regexp.MustCompile(`(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|h|m|s))+)`)

// retryAfter returns the longest wait that the headers or the body ask for, up to a day.
func retryAfter(header http.Header, c complaint, text string) time.Duration {
	hint := header.Get("Retry-After")
	hints := []string{hint + "s", header.Get("Retry-After-Ms") + "ms"}
	for _, d := range c.Details {
		hints = append(hints, d.RetryDelay)
	}
	if found := waitInWords.FindStringSubmatch(text); found != nil {
		hints = append(hints, strings.ReplaceAll(found[1], " ", ""))
	}
	var wait time.Duration
	if at, err := http.ParseTime(hint); err == nil {
		sent, _ := http.ParseTime(header.Get("Date"))
		wait = at.Sub(cmp.Or(sent, time.Now()))
	}
	for _, h := range hints {
		if d, err := time.ParseDuration(h); err == nil {
			wait = max(wait, d)
		}
	}
	return min(max(wait, 0), 24*time.Hour)
}

// sentence makes the text of a Go error a sentence.
func sentence(s string) string { return strings.ToUpper(s[:1]) + s[1:] + "." }
