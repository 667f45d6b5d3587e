package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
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
	Billable   bool          // the provider began to answer, or may have, so it may bill
	Usage      work.Usage    // if the provider gave its final count

	cause       error
	aboutImages bool
}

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
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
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

// classify turns a provider's complaint into an Error. The status is 0 for a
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
	e := &Error{Kind: Rejected, RetryAfter: retryAfter(header, c), aboutImages: says("image", "vision", "multimodal")}
	said := t.quote(c.Message)
	switch {
	case says("insufficient_quota", "insufficient_credits", "insufficient balance", "credit_balance_exhausted", "usage_limit_exceeded", "spend_limit_", "billing_error", "credit balance is too low"),
		t.name == XAI && says("credits", "spending limit"),
		status == http.StatusPaymentRequired && (t.name != OpenRouter || e.RetryAfter == 0):
		e.Message = fmt.Sprintf("%s says that the account is out of credit or over its spending limit. Add credit or raise the limit there, then retry.", t.title)
	case t.name == Gemini && says("perday"):
		e.Message = "Gemini's daily quota is used up. Raise it or wait until tomorrow, then retry."
	case status == http.StatusUnauthorized, says("invalid_api_key", "authentication_error", "api key not valid", "incorrect api key"):
		// The provider's own words may quote part of the key.
		e.Message = fmt.Sprintf("%s did not accept the key. Check %s and restart Deskforce, then retry.", t.title, KeyVariable(t.name))
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired, says("rate_limit", "slow_down"):
		e.Kind, e.Message = Busy, t.title+" is limiting the rate of calls. Try again shortly."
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
		e.Billable = status == http.StatusGatewayTimeout || status == 524 // a proxy gave up; the model may not have
	default:
		e.Message = fmt.Sprintf("%s refused the call to %s.%s Fix that or choose another model, then retry.", t.title, t.id, said)
	}
	return e
}

// quote returns a provider's words as a short sentence to follow ours, without the key.
func (t target) quote(words string) string {
	const most = 300
	if len(t.Key) > 3 {
		words = strings.ReplaceAll(words, t.Key, "[key]")
	}
	if words = work.Headline(words, most); words == "" {
		return ""
	}
	return " The cause given: “" + strings.TrimSuffix(words, ".") + "”."
}

// retryAfter returns the longest wait that the headers or Gemini's body ask for, up to a day.
func retryAfter(header http.Header, c complaint) time.Duration {
	hint := header.Get("Retry-After")
	hints := []string{hint + "s", header.Get("Retry-After-Ms") + "ms"}
	for _, d := range c.Details {
		hints = append(hints, d.RetryDelay)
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

// sentence turns the text of a Go error into a sentence.
func sentence(s string) string { return strings.ToUpper(s[:1]) + s[1:] + "." }
