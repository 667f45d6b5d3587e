package browser

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// MaxHeight is how much of a long page a picture shows, in CSS pixels.
const MaxHeight = 8000

//go:embed settle.js
var settleScript string

var errCrashed = errors.New("the page crashed the browser")

// A Screen is a device on which a page is shown. Its size is in CSS pixels.
type Screen struct {
	Width, Height int64
	Density       float64
	Mobile        bool
}

// Desktop is a laptop's screen.
func Desktop() Screen { return Screen{Width: 1280, Height: 800, Density: 1} }

// Phone is a phone's screen, held upright.
func Phone() Screen { return Screen{Width: 390, Height: 844, Density: 2, Mobile: true} }

// photograph opens a tab in a browser, and shows a page in it on each screen.
func photograph(ctx context.Context, browser chromedp.Allocator, site Site, file string, screens []Screen) (p Pictures, err error) {
	var listeners sync.WaitGroup
	defer listeners.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	ctx, release := chromedp.NewAllocatorContext(ctx, browser)
	defer release()
	var log console
	quiet := func(string, ...any) {} // it would log each event that is newer than it is
	tab, closeTab := chromedp.NewContext(ctx, chromedp.WithErrorf(quiet), chromedp.WithListener(func(event any) {
		if _, crashed := event.(*inspector.EventTargetCrashed); crashed {
			fail(errCrashed)
		}
		log.listen(event)
	}))
	defer closeTab()
	if err := chromedp.Do(tab); err != nil {
		return p, err
	}
	// Requests are caught for the whole browser, so that those of frames and workers are too.
	opened := chromedp.FromContext(tab)
	requests, dialogs := chromedp.BrowserEvents(tab, fetch.RequestPaused), chromedp.Events(tab, page.JavascriptDialogOpening)
	listeners.Go(func() { server{opened.Browser, site, &log}.serve(tab, requests) })
	listeners.Go(func() {
		for _, err := range dialogs {
			if err != nil {
				return
			}
			_, _ = cdp.Call(tab, opened.Target, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) // it may have closed
		}
	})
	if _, err := cdp.Call(tab, opened.Browser, fetch.Enable, fetch.EnableParams{}); err != nil {
		return p, err
	}
	for _, screen := range screens {
		shot, overflow, err := show(tab, origin+(&url.URL{Path: "/" + file}).EscapedPath(), screen)
		if errors.Is(context.Cause(ctx), errCrashed) {
			return p, errCrashed
		}
		if err != nil {
			return p, err
		}
		p.Shots, p.Overflow = append(p.Shots, shot), overflow
	}
	p.Errors = log.errors()
	return p, nil
}

// show loads a page afresh on a screen and returns a picture of its whole length, and how much wider it is.
func show(tab context.Context, address string, s Screen) (_ []byte, overflow int, _ error) {
	device := []chromedp.EmulateViewportOption{chromedp.EmulateScale(s.Density)}
	if s.Mobile {
		device = append(device, chromedp.EmulateMobile)
	}
	if err := chromedp.Do(tab, chromedp.EmulateViewport(s.Width, s.Height, device...), chromedp.Navigate(address)); err != nil {
		return nil, 0, err
	}
	if err := settle(tab); err != nil {
		return nil, 0, err
	}
	target := chromedp.FromContext(tab).Target
	layout, err := cdp.Call(tab, target, page.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return nil, 0, err
	}
	// A page wider than the screen is shrunk to fit, as a phone would do.
	width := min(max(layout.CSSContentSize.Width, float64(s.Width)), float64(4*s.Width))
	clip := page.Viewport{Width: width, Height: min(max(layout.CSSContentSize.Height, 1), MaxHeight), Scale: float64(s.Width) / width}
	shot, err := cdp.Call(tab, target, page.CaptureScreenshot, page.CaptureScreenshotParams{Clip: &clip, CaptureBeyondViewport: new(true)})
	return shot.Data, max(int(layout.CSSContentSize.Width)-int(s.Width), 0), err
}

// settle waits until the page is as a visitor would see it. One that sends the visitor elsewhere ends the
// script, which then starts again there.
func settle(tab context.Context) (err error) {
	script := chromedp.Evaluate[chromedp.Void](fmt.Sprintf("(%s)(%d)", settleScript, MaxHeight), chromedp.EvalAwaitPromise)
	for range 3 {
		err = chromedp.Do(tab, script)
		if err == nil {
			break
		}
	}
	return err
}
