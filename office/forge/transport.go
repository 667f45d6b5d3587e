package forge

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	largestAnswer = 64 << 20 // bytes; a job's log is the largest
	mostKept      = 200      // answers that one repository's client can ask about conditionally
)

// A hostQueue has requests to one host take turns.
type hostQueue struct {
	slot  chan struct{} // held for each request; it guards limit and each transport's kept
	limit *Error        // the last refusal that named a time to wait for
}

// A transport makes requests conditional, and gives every SDK's refusals as an [Error].
type transport struct {
	queue *hostQueue
	token string                // which a refusal may quote
	kept  map[string]keptAnswer // by address
}

type keptAnswer struct {
	header http.Header
	body   []byte
}

func newTransport(queue *hostQueue, token string) *transport {
	return &transport{queue: queue, token: token, kept: map[string]keptAnswer{}}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case t.queue.slot <- struct{}{}:
		defer func() { <-t.queue.slot }()
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	if limit := t.queue.limit; limit != nil && time.Now().Before(limit.Until) {
		return nil, limit
	}
	address, reads := request.URL.String(), request.Method == http.MethodGet
	kept, known := t.kept[address]
	if known && reads {
		request = request.Clone(request.Context())
		request.Header.Set("If-None-Match", kept.header.Get("ETag"))
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer := *response
	switch {
	case response.StatusCode >= http.StatusBadRequest:
		t.queue.limit = refusalOf(response, time.Now())
		t.queue.limit.Message = strings.ReplaceAll(t.queue.limit.Message, t.token, "[token]")
		return nil, t.queue.limit
	case response.StatusCode == http.StatusNotModified && known:
		answer.StatusCode, answer.Header, answer.Body = http.StatusOK, kept.header.Clone(), io.NopCloser(bytes.NewReader(kept.body))
		return &answer, nil
	}
	body, err := readAnswer(response)
	if err != nil {
		return nil, err
	}
	if reads && response.Header.Get("ETag") != "" && strings.Contains(response.Header.Get("Content-Type"), "json") {
		if len(t.kept) == mostKept { // most are about commits that are no longer the head
			clear(t.kept)
		}
		t.kept[address] = keptAnswer{response.Header.Clone(), body}
	}
	answer.Body = io.NopCloser(bytes.NewReader(body))
	return &answer, nil
}

func readAnswer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	if len(body) > largestAnswer {
		return nil, &Error{Host: response.Request.URL.Host, Status: response.StatusCode, Message: fmt.Sprintf("it is over %d MB", largestAnswer>>20)}
	}
	return body, err
}
