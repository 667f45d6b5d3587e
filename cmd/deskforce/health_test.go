package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestHealthAndMetrics(t *testing.T) {
	s, _ := midRequest(t)
	s.Assign(s.Admin, s.General, "A secret plan")
	s.Sees(s.Admin, "has a plan", "budget $2.00")
	s.Called("Sam", "work", 1)
	connected := true
	routes := monitor{s.DB, func() bool { return connected }, slog.New(slog.DiscardHandler)}.routes()
	get := func(path string, status int, texts ...string) string {
		t.Helper()
		w := httptest.NewRecorder()
		if routes.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil)); w.Code != status {
			t.Errorf("%s: status %d, want %d", path, w.Code, status)
		}
		s.Has(w.Body.String(), texts...)
		return w.Body.String()
	}
	get("/healthz", http.StatusOK, "ok")
	metrics := get("/metrics", http.StatusOK, "slack_connected 1\n", "# TYPE deskforce_requests_total counter\ndeskforce_requests_total 2\n",
		"requests_active 2\n", "requests_running 1\n", "requests_waiting 1\n", "outbox_depth ",
		"calls_total 7\n", "in_flight 1\n", "cap_dollars 100.00\n")
	s.Lacks(metrics, "secret", "bakery", "month_tokens 0\n", "spent_dollars 0.00\n")

	connected = false
	get("/healthz", http.StatusServiceUnavailable, "Slack")
	get("/metrics", http.StatusOK, "slack_connected 0\n")
	connected = true
	s.Stop()
	get("/healthz", http.StatusServiceUnavailable, "write")
}
