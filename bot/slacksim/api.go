package slacksim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A Call is one request to the Web API.
type Call struct {
	Method string
	Args   url.Values // without the token; blocks, views and the like as JSON
	At     time.Time
	Error  string // Slack's error code, or an HTTP status; empty if it succeeded
}

// Calls returns the calls to the given methods, or to all, in the order in which they were answered.
func (s *Sim) Calls(methods ...string) []Call {
	return read(s, func() (calls []Call) {
		for _, c := range s.calls {
			if len(methods) == 0 || slices.Contains(methods, c.Method) {
				calls = append(calls, c)
			}
		}
		return calls
	})
}

// A method is one method of the Web API.
type method struct {
	scope     string // empty if it needs none, or one that depends on the conversation
	perMinute int
	run       func(args url.Values) (result any, err error)
}

func (s *Sim) methodTable() map[string]method {
	const tier2, tier3, tier4, special = 20, 50, 100, 600
	return map[string]method{
		"apps.connections.open":        {"", tier3, s.openConnection},
		"auth.test":                    {"", special, s.authTest},
		"chat.postMessage":             {"chat:write", 300, s.postMessage},
		"chat.postEphemeral":           {"chat:write", tier4, s.postEphemeral},
		"chat.update":                  {"chat:write", tier3, s.updateMessage},
		"chat.delete":                  {"chat:write", tier3, s.deleteMessage},
		"chat.getPermalink":            {"", special, s.permalink},
		"reactions.add":                {"reactions:write", tier3, s.addReaction},
		"reactions.remove":             {"reactions:write", tier2, s.removeReaction},
		"conversations.info":           {"", tier3, s.conversationInfo},
		"conversations.members":        {"", tier4, s.conversationMembers},
		"conversations.history":        {"", tier3, s.history},
		"conversations.replies":        {"", tier3, s.replies},
		"conversations.join":           {"channels:join", tier3, s.joinConversation},
		"conversations.open":           {"im:write", tier3, s.openConversation},
		"conversations.list":           {"", tier2, s.listConversations},
		"users.conversations":          {"", tier3, s.userConversations},
		"users.info":                   {"users:read", tier4, s.userInfo},
		"users.list":                   {"users:read", tier2, s.listUsers},
		"files.getUploadURLExternal":   {"files:write", tier4, s.startUpload},
		"files.completeUploadExternal": {"files:write", tier4, s.completeUpload},
		"files.info":                   {"files:read", tier4, s.fileInfo},
		"views.open":                   {"", tier4, s.openView},
		"views.push":                   {"", tier4, s.pushView},
		"views.update":                 {"", tier4, s.updateView},
		"views.publish":                {"", tier4, s.publishView},
	}
}

// A refusal is an answer with "ok": false.
type refusal struct {
	Code     string `json:"error"`
	Needed   string `json:"needed,omitempty"`
	Provided string `json:"provided,omitempty"`
	Metadata struct {
		Messages []string `json:"messages,omitempty"`
	} `json:"response_metadata,omitzero"`

	fault bool // no state of the workspace excuses the call
}

func (r *refusal) Error() string {
	return strings.Join(append([]string{r.Code}, r.Metadata.Messages...), ": ")
}

// refuse is an error that a correct app can meet.
func refuse(code string) error { return &refusal{Code: code} }

// misuse is an error that is also a [Fault].
func misuse(code string, details ...string) error {
	r := &refusal{Code: code, fault: true}
	r.Metadata.Messages = details
	return r
}

// refused returns the refusal behind err, or nil, and records it if it is a fault.
func (s *Sim) refused(where string, err error) *refusal {
	r, _ := errors.AsType[*refusal](err)
	if r != nil && r.fault {
		s.fault(Refused, "%s: %v", where, r)
	}
	return r
}

func (s *Sim) serveAPI(w http.ResponseWriter, r *http.Request) {
	args, err := readArgs(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	token := cmp.Or(bearer(r), args.Get("token"))
	args.Del("token")
	call := Call{Method: r.PathValue("method"), Args: args, At: time.Now()}
	outcome := s.outcomeOf(call)
	var body []byte
	s.change(func() { body, outcome = s.answer(call, token, outcome) })

	w.Header().Set("X-OAuth-Scopes", strings.Join(s.opts.Scopes, ","))
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if outcome.hangUp {
		panic(http.ErrAbortHandler)
	}
	if outcome.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(outcome.retryAfter.Seconds())))
	}
	w.WriteHeader(cmp.Or(outcome.status, http.StatusOK))
	_, _ = w.Write(body) // a client that left needs no answer
}

// answer runs the call, as far as the outcome and the rate limits let it, and logs it.
func (s *Sim) answer(call Call, token string, outcome Outcome) ([]byte, Outcome) {
	if outcome == (Outcome{}) {
		outcome = s.throttle(call)
	}
	var result any
	var err error
	if outcome.code == "" || outcome.acts {
		result, err = s.run(call, token)
	}
	r := s.refused(call.Method, err)
	if outcome.code != "" {
		r = &refusal{Code: outcome.code}
	}
	if r != nil {
		result, call.Error = r, r.Code
	}
	s.calls = append(s.calls, call)
	body := fmt.Appendf(nil, `{"ok":%t`, r == nil)
	if result == nil {
		return append(body, '}'), outcome
	}
	return append(append(body, ','), encode(result)[1:]...), outcome
}

func (s *Sim) run(call Call, token string) (any, error) {
	m, ok := s.methods[call.Method]
	if !ok {
		return nil, misuse("unknown_method", "unknown, or not simulated")
	}
	want := BotToken
	if call.Method == "apps.connections.open" {
		want = AppToken
	}
	switch {
	case token == "":
		return nil, refuse("not_authed")
	case token != BotToken && token != AppToken:
		return nil, refuse("invalid_auth")
	case s.trouble.uninstalled:
		return nil, refuse("account_inactive")
	case token != want:
		return nil, refuse("not_allowed_token_type")
	}
	if m.scope != "" {
		if err := s.need(m.scope); err != nil {
			return nil, err
		}
	}
	return m.run(call.Args)
}

// need refuses a scope that was not granted, and otherwise notes its use.
func (s *Sim) need(scope string) error {
	if !slices.Contains(s.opts.Scopes, scope) {
		return &refusal{Code: "missing_scope", Needed: scope, Provided: strings.Join(s.opts.Scopes, ",")}
	}
	s.usedScopes[scope] = true
	return nil
}

func bearer(r *http.Request) string {
	return strings.TrimSpace(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer"))
}

// readArgs reads a query, a form or a JSON object, whose nested values stay JSON.
func readArgs(r *http.Request) (url.Values, error) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") || r.ContentLength == 0 {
		err := r.ParseForm()
		return r.Form, err
	}
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&fields); err != nil {
		return nil, err
	}
	return flatten(fields), nil
}

func flatten(fields map[string]json.RawMessage) url.Values {
	args := url.Values{}
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		args.Set(name, text)
	}
	return args
}

func isTrue(arg string) bool { return arg == "true" || arg == "1" }

func (s *Sim) authTest(url.Values) (any, error) {
	return struct {
		URL    string `json:"url"`
		Team   string `json:"team"`
		TeamID string `json:"team_id"`
		User   string `json:"user"`
		UserID string `json:"user_id"`
		BotID  string `json:"bot_id"`
	}{WorkspaceURL, "Acme", TeamID, "deskforce", s.App.ID, BotID}, nil
}
