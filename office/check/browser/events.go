package browser

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

const (
	origin    = "http://localhost"
	maxErrors = 20
)

var errCrashed = errors.New("the page crashed the browser")

// eventParams holds the parts that matter here of every kind of event.
type eventParams struct {
	// Fetch.requestPaused
	RequestID    string
	Request      struct{ URL, Method string }
	ResourceType string
	// Page.frameStartedLoading and Page.frameStoppedLoading
	FrameID string
	// Runtime.consoleAPICalled
	Type string
	Args []value
	// Runtime.exceptionThrown
	ExceptionDetails struct {
		Text, URL  string
		LineNumber int
		Exception  value
	}
	// Log.entryAdded
	Entry struct{ Source, Level, Text string }
}

// A value is one of JavaScript's, as the browser describes it.
type value struct {
	Value       json.RawMessage
	Description string
}

func (v value) String() string {
	var text string
	if json.Unmarshal(v.Value, &text) != nil {
		text = cmp.Or(v.Description, string(v.Value))
	}
	text, _, _ = strings.Cut(text, "\n    at ")
	return text
}

func (t *tab) event(m message) error {
	var p eventParams
	_ = json.Unmarshal(m.Params, &p) // other events use some of these names for other things
	switch m.Method {
	case "Fetch.requestPaused":
		return t.answer(p)
	case "Page.frameStoppedLoading", "Page.frameStartedLoading":
		if p.FrameID == t.frame {
			t.loaded = m.Method == "Page.frameStoppedLoading"
		}
	case "Page.javascriptDialogOpening":
		return t.send(t.session, "Page.handleJavaScriptDialog", json.RawMessage(`{"accept":true}`))
	case "Inspector.targetCrashed":
		return errCrashed
	case "Runtime.exceptionThrown":
		details := p.ExceptionDetails
		text := cmp.Or(details.Exception.String(), details.Text)
		if details.URL != "" {
			text = fmt.Sprintf("%s:%d: %s", details.URL, details.LineNumber+1, text)
		}
		t.console.add(text)
	case "Runtime.consoleAPICalled":
		if p.Type == "error" || p.Type == "assert" {
			t.console.add(strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(p.Args), "["), "]"))
		}
	case "Log.entryAdded":
		if p.Entry.Level == "error" && p.Entry.Source != "network" {
			t.console.add(p.Entry.Text)
		}
	}
	return nil
}

type header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A response answers a request, with a status or with a failure.
type response struct {
	RequestID string   `json:"requestId"`
	Status    int      `json:"responseCode,omitempty"`
	Headers   []header `json:"responseHeaders,omitempty"`
	Body      []byte   `json:"body"`
	Failure   string   `json:"errorReason,omitempty"`
}

// answer serves a request from the project. One for any other site, or for a server's own routes, fails
// as it would with no network.
func (t *tab) answer(p eventParams) error {
	reply := response{RequestID: p.RequestID, Status: http.StatusOK, Body: []byte{}}
	address, err := url.Parse(p.Request.URL)
	own := err == nil && strings.HasPrefix(p.Request.URL, origin+"/")
	var file string
	if own {
		var content []byte
		file, content = t.site(address.Path)
		reply.Body = append(reply.Body, content...)
	}
	data := p.ResourceType == "XHR" || p.ResourceType == "Fetch"
	switch {
	case file != "":
		reply.Headers = []header{{"Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(file)), "application/octet-stream")}}
	case !own || data && path.Ext(address.Path) == "":
		t.console.noScript = t.console.noScript || p.ResourceType == "Script"
		t.console.noData = t.console.noData || data
		reply.Failure = "InternetDisconnected"
		return t.send("", "Fetch.failRequest", reply)
	default:
		reply.Status = http.StatusNotFound
		if address.Path != "/favicon.ico" {
			t.console.add(address.Path[1:] + " was not found (404)")
		}
	}
	return t.send("", "Fetch.fulfillRequest", reply)
}

// A console gathers a page's errors, and what it had to do without.
type console struct {
	lines            []string
	noScript, noData bool
}

func (c *console) add(text string) {
	text = fmt.Sprintf("%.300s", strings.Join(strings.Fields(strings.ReplaceAll(text, origin+"/", "")), " "))
	if len(c.lines) < maxErrors && !slices.Contains(c.lines, text) {
		c.lines = append(c.lines, text)
	}
}

// errors returns the errors that the page would also have with a network.
func (c *console) errors() []string {
	excused := []string{"WebSocket connection"}
	if c.noScript {
		excused = append(excused, "is not defined", "Failed to fetch dynamically imported module")
	}
	if c.noData {
		excused = append(excused, "Failed to fetch", "Network Error", "NetworkError")
	}
	return slices.DeleteFunc(c.lines, func(line string) bool {
		return slices.ContainsFunc(excused, func(text string) bool { return strings.Contains(line, text) })
	})
}
