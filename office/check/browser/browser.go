// Package browser photographs a page with Chromium, inside the sandbox.
//
// Chromium has neither the project's files nor a server. chromedp drives it over a pair of pipes, and the
// office answers each of its requests as if from http://localhost/, so that ES modules, fetch and addresses
// that start with a slash work as they will once the site is published.
package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"deskforce/office/sandbox"
)

// Chromium's own sandbox cannot be built inside ours, which allows no further namespaces.
const command = `chromium --headless --no-sandbox --remote-debugging-pipe --user-data-dir=/tmp/profile --no-first-run
	--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync
	--disable-crash-reporter --disable-extensions --hide-scrollbars --mute-audio --force-prefers-reduced-motion
	--log-level=3 about:blank`

// maxTraffic bounds what the browser, and so the page, can make the office hold. Screenshots are most of it.
const maxTraffic = 128 << 20

// A Site returns the file that a path of a URL leads to, or "" if there is none. One goroutine calls it.
type Site func(urlPath string) (file string, content []byte)

// Pictures are what a page looked like and what went wrong in it.
type Pictures struct {
	Shots [][]byte // in PNG format, one for each screen
	// Overflow is by how many CSS pixels the page is wider than the last screen.
	Overflow int
	Errors   []string
}

// Photograph shows one page of a site on each of the screens.
func Photograph(ctx context.Context, box *sandbox.Sandbox, site Site, page string, screens ...Screen) (Pictures, error) {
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
	traffic := &io.LimitedReader{R: fromBrowser, N: maxTraffic}
	pictures, err := photograph(running, pipes{chromedp.NewPipeConn(io.NopCloser(traffic), toBrowser)}, site, page, screens)
	stop()
	switch cause := <-ended; {
	case err == nil:
		return pictures, nil
	case ctx.Err() != nil:
		return Pictures{}, ctx.Err()
	case !errors.Is(cause, context.Canceled):
		return Pictures{}, cause
	case errors.Is(err, context.Canceled): // which is chromedp's word for a connection that ended
		return Pictures{}, errors.New("the browser stopped answering, or the page printed too much")
	}
	return Pictures{}, err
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

// pipes is a chromedp.Allocator for a browser that the sandbox starts and ends.
type pipes struct{ conn *chromedp.PipeConn }

func (p pipes) Allocate(ctx context.Context, options ...chromedp.BrowserOption) (*chromedp.Browser, error) {
	return chromedp.NewBrowserTransport(ctx, p.conn, options...)
}
func (pipes) Attaches() bool { return true }
func (pipes) Wait()          {}
