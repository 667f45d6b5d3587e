// Package browser photographs a page with Chromium, inside the sandbox.
//
// Chromium has neither the project's files nor a server. It is driven over a pipe, and the office answers
// each of its requests as if from http://localhost/, so that ES modules, fetch and addresses that start
// with a slash work as they will once the site is published.
// chromedp, which the playground's tests use, needs a TCP port, and the sandbox has no network to reach one by.
package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"deskforce/office/sandbox"
)

// MaxHeight is how much of a long page a picture shows, in CSS pixels.
const MaxHeight = 8000

// Chromium's own sandbox cannot be built inside ours, which allows no further namespaces.
const command = `chromium --headless --no-sandbox --remote-debugging-pipe --user-data-dir=/tmp/profile --no-first-run
	--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync
	--disable-crash-reporter --disable-extensions --hide-scrollbars --mute-audio --force-prefers-reduced-motion
	--log-level=3 about:blank`

//go:embed settle.js
var settleScript string

// A Site returns the file that a path of a URL leads to, or "" if there is none.
type Site func(urlPath string) (file string, content []byte)

// Pictures are what a page looked like and what went wrong in it.
type Pictures struct {
	Desktop, Phone []byte // in PNG format
	Errors         []string
}

// A screen is a device on which a page is shown.
type screen struct {
	Width   int  `json:"width"`
	Height  int  `json:"height"`
	Density int  `json:"deviceScaleFactor"`
	Mobile  bool `json:"mobile"`
}

// Photograph shows one page of a site on a desktop and on a phone.
func Photograph(ctx context.Context, box *sandbox.Sandbox, site Site, page string) (Pictures, error) {
	tool, err := box.Chromium()
	if err != nil {
		return Pictures{}, err
	}
	commands, toBrowser, err := os.Pipe()
	if err != nil {
		return Pictures{}, err
	}
	defer toBrowser.Close()
	fromBrowser, replies, err := os.Pipe()
	if err != nil {
		return Pictures{}, errors.Join(err, commands.Close())
	}
	defer fromBrowser.Close()
	limits := sandbox.Limits{Time: 45 * time.Second, Memory: 3 << 30, Processes: 64, Output: 1 << 20, Disk: 512 << 20}
	job := sandbox.Job{Tool: tool, Command: strings.Fields(command), Pipes: []*os.File{commands, replies}, Limits: limits}
	running, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		result, err := box.Run(running, job)
		commands.Close() // which ends any read or write at the other ends
		replies.Close()
		ended <- explain(result, err)
	}()
	t := &tab{site: site}
	t.conn = newConn(fromBrowser, toBrowser, t.event)
	pictures, err := t.photograph(origin + (&url.URL{Path: "/" + page}).EscapedPath())
	stop()
	if cause := <-ended; err != nil && (ctx.Err() != nil || !errors.Is(cause, context.Canceled)) {
		err = cause
	}
	return pictures, err
}

// explain says why a browser ended before it was told to.
func explain(result sandbox.Result, err error) error {
	switch {
	case err != nil:
		return err
	case result.Stopped != "":
		return fmt.Errorf("the browser was stopped because %s", result.Stopped)
	}
	output := strings.TrimSpace(result.Output)
	return fmt.Errorf("the browser ended with exit code %d: %.200s", result.Exit, output[strings.LastIndex(output, "\n")+1:])
}

// A tab is the one page that the browser shows.
type tab struct {
	*conn
	session string
	frame   string
	site    Site
	loaded  bool
	console console
}

func (t *tab) photograph(address string) (p Pictures, err error) {
	if err = t.open(); err != nil {
		return p, err
	}
	if p.Desktop, err = t.show(address, screen{Width: 1280, Height: 800, Density: 1}); err != nil {
		return p, err
	}
	if p.Phone, err = t.show(address, screen{Width: 390, Height: 844, Density: 2, Mobile: true}); err != nil {
		return Pictures{}, err
	}
	p.Errors = t.console.errors()
	return p, nil
}

func (t *tab) open() error {
	var target struct {
		ID      string `json:"targetId"`
		Flatten bool   `json:"flatten"`
	}
	var attached struct {
		Session string `json:"sessionId"`
	}
	// Requests are caught for the whole browser, so that those of frames and workers are too.
	if err := t.call("", "Fetch.enable", struct{}{}, nil); err != nil {
		return err
	}
	if err := t.call("", "Target.createTarget", json.RawMessage(`{"url":"about:blank"}`), &target); err != nil {
		return err
	}
	target.Flatten = true
	if err := t.call("", "Target.attachToTarget", target, &attached); err != nil {
		return err
	}
	t.session, t.frame = attached.Session, target.ID
	for _, domain := range []string{"Page", "Runtime", "Log", "Inspector"} {
		if err := t.call(t.session, domain+".enable", struct{}{}, nil); err != nil {
			return err
		}
	}
	return nil
}

// show loads the page afresh on a screen and returns a picture of its whole length.
func (t *tab) show(address string, s screen) ([]byte, error) {
	if err := t.call(t.session, "Emulation.setDeviceMetricsOverride", s, nil); err != nil {
		return nil, err
	}
	if err := t.load(address); err != nil {
		return nil, err
	}
	var layout struct {
		Content struct{ Width, Height float64 } `json:"cssContentSize"`
	}
	if err := t.call(t.session, "Page.getLayoutMetrics", struct{}{}, &layout); err != nil {
		return nil, err
	}
	// A page wider than the screen is shrunk to fit, as a phone would do.
	width := min(max(layout.Content.Width, float64(s.Width)), float64(4*s.Width))
	scale := float64(s.Width) / width
	request := fmt.Sprintf(`{"captureBeyondViewport":true,"clip":{"x":0,"y":0,"width":%f,"height":%f,"scale":%f}}`,
		width, min(max(layout.Content.Height, 1), MaxHeight), scale)
	var picture struct{ Data []byte }
	err := t.call(t.session, "Page.captureScreenshot", json.RawMessage(request), &picture)
	return picture.Data, err
}

// load opens the page and waits until it has settled, following it if it sends the visitor elsewhere.
func (t *tab) load(address string) error {
	t.loaded = false
	err := t.call(t.session, "Page.navigate", struct {
		URL string `json:"url"`
	}{address}, nil)
	if err != nil {
		return err
	}
	settle := struct {
		Expression string `json:"expression"`
		Await      bool   `json:"awaitPromise"`
	}{fmt.Sprintf("(%s)(%d)", settleScript, MaxHeight), true}
	for range 3 {
		for !t.loaded {
			if _, err := t.next(); err != nil {
				return err
			}
		}
		if err = t.call(t.session, "Runtime.evaluate", settle, nil); err == nil || errors.Is(err, errCrashed) {
			break
		}
	}
	return err
}
