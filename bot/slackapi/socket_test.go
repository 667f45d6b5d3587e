package slackapi

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestAStopDoesNotWaitForAHandshakeThatHangs(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/link" {
			stop()
			<-r.Context().Done()
			return
		}
		_, _ = fmt.Fprintf(w, `{"ok":true,"url":"ws://%s/link"}`, r.Host)
	}))
	defer server.Close()
	w := newWorkspace(Config{APIURL: server.URL})
	defer w.Close()
	ended := make(chan error, 1)
	go func() { ended <- w.Listen(ctx, nil) }()
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(20 * time.Second): // the handshake itself gives up after 30
		t.Error("Listen is still waiting")
	}
}
