package connect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// An unauthorized is a server's refusal of our credentials, or of their lack.
type unauthorized struct {
	text       string
	challenges []string // its WWW-Authenticate headers
}

func (u *unauthorized) Error() string { return u.text }

type statusKey struct{}

// watchStatus returns a context in which the status of the first POST is noted, since the SDK's errors do
// not carry it. It is 0 until there is a response.
func watchStatus(ctx context.Context) (context.Context, *atomic.Int32) {
	status := new(atomic.Int32)
	return context.WithValue(ctx, statusKey{}, status), status
}

// A statusError is an HTTP status that a server failed with.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("it answered HTTP %d, %s", s, http.StatusText(int(s)))
}

// withStatus adds a failing status to an error that says no more than it does.
func withStatus(err error, status *atomic.Int32) error {
	_, refused := errors.AsType[*unauthorized](err)
	if status.Load() < http.StatusBadRequest || refused || answered(err) != nil {
		return err
	}
	return errors.Join(statusError(status.Load()), err)
}

// A credentialed transport gives a server its headers and its token, and gives them to no other host.
type credentialed struct {
	*server
	life context.Context // of the session
	base *http.Transport
}

func (s *server) httpClient(life context.Context) *http.Client {
	base := http.DefaultTransport.(*http.Transport).Clone()
	context.AfterFunc(life, base.CloseIdleConnections)
	return &http.Client{Transport: credentialed{s, life, base}}
}

func (c credentialed) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Close = c.life.Err() != nil // the farewell of a session that has ended
	own, err := url.Parse(c.address)
	if err != nil || req.URL.Scheme != own.Scheme || req.URL.Host != own.Host {
		return c.send(req)
	}
	for name, value := range c.headers {
		req.Header.Set(name, value)
	}
	given := req.Header.Get("Authorization") != ""
	var resp *http.Response
	if given || c.stranger {
		resp, err = c.send(req)
	} else {
		resp, err = c.sendSignedIn(req)
	}
	if err != nil {
		return nil, err
	}
	challenges := resp.Header.Values("WWW-Authenticate")
	needsScope := resp.StatusCode == http.StatusForbidden && strings.Contains(strings.Join(challenges, " "), "insufficient_scope")
	if resp.StatusCode != http.StatusUnauthorized && !needsScope {
		return resp, nil
	}
	resp.Body.Close()
	if given {
		return nil, &unauthorized{text: "it refused the credentials in its entry: check the token, and what it may do"}
	}
	return nil, &unauthorized{c.needsSignIn(), challenges}
}

func (s *server) needsSignIn() string {
	return fmt.Sprintf("it needs a sign-in: run \"deskforce connect %s\" where the office runs", s.name)
}

// sendSignedIn sends a request with the token of the sign-in, if there is one. A token that is refused is
// renewed once: a refusal means that the server did nothing.
func (c credentialed) sendSignedIn(req *http.Request) (*http.Response, error) {
	token, err := c.token(req.Context(), "")
	if err != nil {
		return nil, err
	}
	if token == "" {
		return c.send(req)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := c.send(req)
	if err != nil || resp.StatusCode != http.StatusUnauthorized {
		return resp, err
	}
	renewed, err := c.token(req.Context(), token)
	if err == nil && renewed == "" {
		return resp, nil
	}
	resp.Body.Close()
	again := req.Clone(req.Context())
	if err == nil && req.GetBody != nil {
		again.Body, err = req.GetBody()
	}
	if err != nil {
		return nil, err
	}
	again.Header.Set("Authorization", "Bearer "+renewed)
	return c.send(again)
}

func (c credentialed) send(req *http.Request) (*http.Response, error) {
	resp, err := c.base.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	status, watched := req.Context().Value(statusKey{}).(*atomic.Int32)
	if watched && req.Method == http.MethodPost && resp.StatusCode/100 != 3 && resp.StatusCode != http.StatusUnauthorized {
		status.CompareAndSwap(0, int32(resp.StatusCode))
	}
	if req.Method != http.MethodGet { // a stream that lasts for the session, of which the SDK bounds each event
		resp.Body = boundedBody{http.MaxBytesReader(nil, resp.Body, maxMessage)}
	}
	return resp, nil
}

type boundedBody struct{ io.ReadCloser }

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		err = errTooLarge
	}
	return n, err
}
