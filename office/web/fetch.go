// Package web reads pages for employees, safely.
//
// Two guards are independent. [Allowed] says whether an address is one that a
// person or a fetched page gave, so that an employee cannot be talked into
// making up an address that carries data out; the caller applies it. A [Fetcher]
// checks the IP address of every connection as it is made, after DNS and on each
// redirect, so that no name can lead it into a private network.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"deskforce/office/document"
	"deskforce/office/textfile"
)

// Limits on one fetch.
const (
	MaxBytes     = 5 << 20  // of the body, once decompressed
	MaxFileBytes = 25 << 20 // of one that is a document
	MaxTime      = 20 * time.Second
	MaxRedirects = 5
)

// ErrNotPublic says that a host has an IP address that the fetcher may not reach.
var ErrNotPublic = errors.New("its host is not on the public internet")

// A Page is what was found at an address.
type Page struct {
	URL   string // after redirects
	Title string // of an HTML page
	Text  string
	Links []string // the web addresses in Text, each once
	File  []byte   // a document, in place of all the rest but URL
	Note  string   // what a reader must know about its encoding
}

// A Fetcher reads pages. It is safe for concurrent use, sends no cookies or
// credentials, and keeps no connection open between fetches.
type Fetcher struct{ client *http.Client }

// New returns a Fetcher that connects only to the IP addresses that allow
// accepts. The product passes [Public].
func New(allow func(netip.Addr) bool) *Fetcher {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if peer, err := netip.ParseAddrPort(address); err != nil || !allow(peer.Addr()) {
			return ErrNotPublic
		}
		return nil
	}}
	return &Fetcher{&http.Client{
		Transport: &http.Transport{
			Proxy:                  nil, // a proxy would connect in our place, unchecked
			DialContext:            dialer.DialContext,
			ForceAttemptHTTP2:      true,
			DisableKeepAlives:      true,
			MaxResponseHeaderBytes: 256 << 10,
		},
		CheckRedirect: checkRedirect,
	}}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > MaxRedirects {
		return fmt.Errorf("it redirects more than %d times", MaxRedirects)
	}
	next.Header.Del("Referer") // the address that was given may hold a secret
	if _, err := parseAddress(next.URL.String()); err != nil {
		return fmt.Errorf("it redirects to an address that is refused: %w", err)
	}
	return nil
}

// Fetch returns an HTML page as readable text, with each link's address after
// its words, and plain text, JSON, feeds and documents as they are. An error names the
// host and the cause, but not the rest of the address, which may hold a secret.
func (f *Fetcher) Fetch(ctx context.Context, address string) (Page, error) {
	u, err := parseAddress(address)
	if err != nil {
		return Page{}, fmt.Errorf("cannot read that address: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, MaxTime, fmt.Errorf("it took longer than %s", MaxTime))
	defer cancel()
	page, err := f.get(ctx, u)
	if err != nil {
		return Page{}, fmt.Errorf("cannot read the page on %s: %w", u.Host, cause(err))
	}
	return page, nil
}

func (f *Fetcher) get(ctx context.Context, u *url.URL) (Page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return Page{}, err
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Deskforce)")
	request.Header.Set("Accept", "text/html, text/*;q=0.9, */*;q=0.8")
	response, err := f.client.Do(request)
	if err != nil {
		return Page{}, err
	}
	defer response.Body.Close()
	if code := response.StatusCode; code/100 != 2 {
		return Page{}, fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	}
	declared := response.Header.Get("Content-Type")
	kind, _, _ := mime.ParseMediaType(declared) // a faulty parameter still gives the type
	data, err := readBody(response, kind)
	if err != nil {
		return Page{}, err
	}
	if held := document.KindOf(data); held != "" && held != document.Picture {
		return Page{URL: response.Request.URL.String(), File: data}, nil
	}
	body, ok := textfile.DecodeAs(data, declared)
	if !ok {
		return Page{}, errors.New("it is not text or a document; ask for it as an attachment")
	}
	var page Page
	if isHTML(kind) {
		page, err = htmlPage(response.Request.URL, body.Text)
	} else {
		page = rawPage(response.Request.URL, kind, body.Text)
	}
	page.Note = body.Note()
	return page, err
}

// readBody returns the body of a response of a media type, if that may be text or a document.
func readBody(response *http.Response, kind string) ([]byte, error) {
	limit := int64(MaxBytes)
	if isDocument(kind) {
		limit = MaxFileBytes
	} else if !isText(kind) {
		return nil, fmt.Errorf("it is %q, which is not text or a document; ask for it as an attachment", kind)
	}
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, limit))
	if err == nil && len(data) == 0 {
		err = errors.New("it is empty")
	}
	return data, err
}

// isDocument includes the type under which many servers send any file.
func isDocument(kind string) bool {
	return strings.HasSuffix(kind, "pdf") || strings.HasSuffix(kind, "/zip") || strings.HasSuffix(kind, "octet-stream") ||
		strings.HasPrefix(kind, "application/vnd.openxmlformats") || strings.HasPrefix(kind, "application/vnd.ms-") || kind == "application/msword"
}

func isHTML(kind string) bool { return kind == "text/html" || kind == "application/xhtml+xml" }

func isText(kind string) bool {
	switch kind[strings.LastIndexAny(kind, "/+")+1:] {
	case "", "json", "xml", "yaml", "x-ndjson", "javascript":
		return true
	}
	return strings.HasPrefix(kind, "text/")
}

// cause strips an error of the address and of the layers that it came through.
func cause(err error) error {
	if errors.Is(err, ErrNotPublic) {
		return ErrNotPublic
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("it is larger than %d MiB", large.Limit>>20)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return errors.New("there is no such host; check its spelling")
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
