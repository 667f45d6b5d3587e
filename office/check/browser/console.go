package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
)

const maxErrors = 20

// A console gathers a page's errors, and what it had to do without. It is safe for concurrent use.
type console struct {
	mu               sync.Mutex
	lines            []string
	noScript, noData bool
}

// listen takes the errors among a tab's events.
func (c *console) listen(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		details := e.ExceptionDetails
		text := cmp.Or(describe(details.Exception), details.Text)
		if details.URL != "" {
			text = fmt.Sprintf("%s:%d: %s", details.URL, details.LineNumber+1, text)
		}
		c.add(text)
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			var words []string
			for _, argument := range e.Args {
				words = append(words, describe(argument))
			}
			c.add(strings.Join(words, " "))
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" && e.Entry.Source != "network" {
			c.add(e.Entry.Text)
		}
	}
}

// describe returns one of JavaScript's values as the console shows it, without a stack.
func describe(v *runtime.RemoteObject) (text string) {
	if v == nil {
		return ""
	}
	if json.Unmarshal(v.Value, &text) != nil {
		text = cmp.Or(v.Description, string(v.Value))
	}
	text, _, _ = strings.Cut(text, "\n    at ")
	return text
}

func (c *console) add(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	text = fmt.Sprintf("%.300s", strings.Join(strings.Fields(strings.ReplaceAll(text, origin+"/", "")), " "))
	if len(c.lines) < maxErrors && !slices.Contains(c.lines, text) {
		c.lines = append(c.lines, text)
	}
}

// doWithout notes that a script or some data could not be had for want of a network.
func (c *console) doWithout(script, data bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noScript, c.noData = c.noScript || script, c.noData || data
}

// errors returns the errors that the page would also have with a network.
func (c *console) errors() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	excused := []string{"WebSocket connection"}
	if c.noScript {
		excused = append(excused, "is not defined", "Failed to fetch dynamically imported module")
	}
	if c.noData {
		excused = append(excused, "Failed to fetch", "Network Error", "NetworkError")
	}
	return slices.DeleteFunc(slices.Clone(c.lines), func(line string) bool {
		return slices.ContainsFunc(excused, func(text string) bool { return strings.Contains(line, text) })
	})
}
