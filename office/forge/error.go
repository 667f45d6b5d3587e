package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// An Error is a forge's refusal.
type Error struct {
	Host    string
	Status  int
	Message string    // the forge's own
	Until   time.Time // before which it is not to be asked again, if it said so
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s answered %d: %s", e.Host, e.Status, cmp.Or(e.Message, http.StatusText(e.Status)))
}

// Passing reports whether the same request may succeed later.
func (e *Error) Passing() bool {
	return e.Status >= http.StatusInternalServerError || !e.Until.IsZero()
}

// Lasting reports whether an error of this package needs a person to mend its cause.
func Lasting(err error) bool {
	refusal, refused := errors.AsType[*Error](err)
	return refused && !refusal.Passing() || errors.Is(err, ErrUnknown)
}

// hasStatus reports whether a forge refused for good, with the given status.
func hasStatus(err error, status int) bool {
	refusal, refused := errors.AsType[*Error](err)
	return refused && refusal.Status == status && !refusal.Passing()
}

func refusalOf(response *http.Response, now time.Time) *Error {
	// GitLab's message may be a list or an object, and GitHub keeps the cause in errors.
	var body struct{ Message, Error, Errors json.RawMessage }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&body) // a page that is not JSON has no message
	var parts []string
	for _, part := range []json.RawMessage{body.Message, body.Error, body.Errors} {
		if text := strings.Trim(string(part), `[]"`); text != "" && text != "null" {
			parts = append(parts, text)
		}
	}
	return &Error{Host: response.Request.URL.Host, Status: response.StatusCode, Message: strings.Join(parts, ": "), Until: retryTime(response, now)}
}

func retryTime(response *http.Response, now time.Time) time.Time {
	header := response.Header
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(reset, 0)
	}
	if response.StatusCode == http.StatusTooManyRequests {
		return now.Add(time.Minute)
	}
	return time.Time{}
}
