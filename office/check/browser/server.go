package browser

import (
	"cmp"
	"context"
	"iter"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

const origin = "http://localhost"

// A server answers a browser's requests from a site.
type server struct {
	browser cdp.Session
	site    Site
	log     *console
}

func (s server) serve(ctx context.Context, requests iter.Seq2[fetch.EventRequestPaused, error]) {
	for request, err := range requests {
		if err != nil {
			return
		}
		_ = s.answer(ctx, request) // the page may have given the request up
	}
}

// answer serves a request from the project. One for any other site, or for a server's own routes, fails
// as it would with no network.
func (s server) answer(ctx context.Context, paused fetch.EventRequestPaused) error {
	reply := fetch.FulfillRequestParams{RequestID: paused.RequestID, ResponseCode: http.StatusOK}
	address, err := url.Parse(paused.Request.URL)
	own := err == nil && strings.HasPrefix(paused.Request.URL, origin+"/")
	var file string
	if own {
		file, reply.Body = s.site(address.Path)
	}
	data := paused.ResourceType == network.ResourceTypeXHR || paused.ResourceType == network.ResourceTypeFetch
	switch {
	case file != "":
		kind := cmp.Or(mime.TypeByExtension(path.Ext(file)), "application/octet-stream")
		reply.ResponseHeaders = []*fetch.HeaderEntry{{Name: "Content-Type", Value: kind}}
	case !own || data && path.Ext(address.Path) == "":
		s.log.doWithout(paused.ResourceType == network.ResourceTypeScript, data)
		_, err = cdp.Call(ctx, s.browser, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonInternetDisconnected})
		return err
	default:
		reply.ResponseCode = http.StatusNotFound
		if address.Path != "/favicon.ico" {
			s.log.add(address.Path[1:] + " was not found (404)")
		}
	}
	_, err = cdp.Call(ctx, s.browser, fetch.FulfillRequest, reply)
	return err
}
