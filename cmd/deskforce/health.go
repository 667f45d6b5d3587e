package main

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

// A monitor answers a supervisor's and Prometheus's questions, in numbers alone.
type monitor struct {
	db        *storage.DB
	connected func() bool
	log       *slog.Logger
}

func (m monitor) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", m.serveHealth)
	mux.HandleFunc("GET /metrics", m.serveMetrics)
	return mux
}

func (m monitor) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if !m.connected() {
		http.Error(w, "not connected to Slack", http.StatusServiceUnavailable)
	} else if err := m.db.Probe(); err != nil {
		m.log.Error("the health check cannot write", "error", err)
		http.Error(w, "cannot write the database", http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ok")
	}
}

func (m monitor) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	v, err := m.db.Vitals(work.Month(time.Now()))
	if err != nil {
		m.log.Error("the metrics cannot be read", "error", err)
		http.Error(w, "cannot read the database", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	metric := func(name, kind, help string, value any) {
		fmt.Fprintf(w, "# HELP deskforce_%[1]s %[3]s\n# TYPE deskforce_%[1]s %[2]s\ndeskforce_%[1]s %[4]v\n", name, kind, help, value)
	}
	connected := 0
	if m.connected() {
		connected = 1
	}
	metric("slack_connected", "gauge", "Whether the socket to Slack is open.", connected)
	metric("requests_total", "counter", "Requests ever made.", v.Requests)
	metric("requests_active", "gauge", "Requests that are not over.", v.Active)
	metric("requests_running", "gauge", "Active requests with a round running.", v.Busy)
	metric("requests_waiting", "gauge", "Active requests that wait on a person.", v.Waiting)
	metric("inbox_depth", "gauge", "Inputs from Slack that have yet to act.", v.Inbox)
	metric("outbox_depth", "gauge", "Notices that have yet to reach Slack.", v.Outbox)
	metric("model_calls_total", "counter", "Model calls ever begun.", v.Calls)
	metric("model_calls_in_flight", "gauge", "Model calls under way.", v.OpenCalls)
	metric("month_tokens", "gauge", "Tokens in and out this calendar month, in UTC.", v.MonthTokens)
	metric("month_spent_dollars", "gauge", "Spending this calendar month, in UTC.", v.MonthSpent.Decimal())
	metric("month_cap_dollars", "gauge", "The monthly cap.", v.MonthlyCap.Decimal())
}

// listen serves HTTP on an address until stop is called.
func listen(address string, handler http.Handler) (_ net.Addr, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends only at stop
	return listener.Addr(), func() { server.Close() }, nil
}
