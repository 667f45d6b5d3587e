package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"deskforce/office/work"
)

const smallestOllamaContext = 2048

// checkOllamaContext fails if Ollama answered without reading the whole prompt.
// It drops the oldest messages that do not fit and says nothing: the only sign
// is that it counts fewer tokens than were sent.
func (x *exchange) checkOllamaContext(sent int, usage work.Usage) error {
	read := usage.Prompt()
	if sent <= smallestOllamaContext || read >= sent*9/10 {
		return nil
	}
	// The estimate can be high, so the loaded model's context decides if it is known.
	if window := x.ollamaContext(); window >= sent || (window == 0 && read >= sent/2) {
		return nil
	}
	return &Error{Kind: Rejected, Usage: usage, Message: fmt.Sprintf(
		"Ollama's context is too small for %s: it read only %d of about %d tokens. "+
			"Restart Ollama with OLLAMA_CONTEXT_LENGTH=%d or more, then retry.", x.id, read, sent, max(65_536, 2*sent))}
}

// ollamaContext returns the context length with which the model is loaded, or 0
// if Ollama does not say.
func (x *exchange) ollamaContext() int {
	ctx, cancel := context.WithTimeout(x.caller, 5*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(x.BaseURL, "/v1")+"/api/ps", nil)
	if err != nil {
		return 0
	}
	resp, err := x.client.http.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	var loaded struct {
		Models []struct {
			Name    string `json:"name"`
			Context int    `json:"context_length"`
		} `json:"models"`
	}
	if json.NewDecoder(io.LimitReader(resp.Body, maxEventBytes)).Decode(&loaded) != nil {
		return 0
	}
	for _, m := range loaded.Models {
		if strings.EqualFold(m.Name, x.id) || strings.EqualFold(m.Name, x.id+":latest") {
			return m.Context
		}
	}
	return 0
}
