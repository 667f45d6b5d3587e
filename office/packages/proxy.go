package packages

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elazarl/goproxy"
)

// Registries are where the machine has one package manager get its packages.
type registries struct {
	hosts        []string // as host:port
	loopback     []string // those of the hosts that the manager would not use a proxy for
	folders      []string // registries on disk
	certificates string   // the manager's own bundle, if it has one
	env          []string // which may hold credentials, and so is on no command line
	secrets      []string
}

// allow admits a registry by its address or its folder, and reports whether there is such a thing.
func (r *registries) allow(address string) bool {
	u, err := url.Parse(address)
	switch {
	case err != nil:
		return false
	case u.Scheme == "file" || u.Scheme == "":
		_, err := os.Stat(u.Path)
		if err == nil {
			r.folders = append(r.folders, u.Path)
		}
		return err == nil
	}
	password, _ := u.User.Password()
	if secret := cmp.Or(password, u.User.Username()); secret != "" {
		r.secrets = append(r.secrets, secret, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	r.hosts = append(r.hosts, hostPort(u))
	return true
}

func (r *registries) blot(text string) string {
	for _, secret := range r.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

func hostPort(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// A proxy lets one job reach the hosts on its list, and nothing else.
type proxy struct {
	hosts []string

	mu                 sync.Mutex
	refused, unreached []string
}

func newProxy(hosts []string) *proxy { return &proxy{hosts: hosts} }

func (p *proxy) note(list *[]string, host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(*list) < 5 && !slices.Contains(*list, host) {
		*list = append(*list, host)
	}
}

// trouble says which hosts were refused or out of reach, since managers bury that in their retries.
func (p *proxy) trouble() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.unreached) > 0 {
		err = fmt.Errorf("%w at %s", errUnreached, strings.Join(p.unreached, ", "))
	}
	if len(p.refused) > 0 {
		err = errors.Join(err, fmt.Errorf("%s is not one of this machine's registries, so it was refused (DESKFORCE_REGISTRY_HOSTS adds one)", strings.Join(p.refused, ", ")))
	}
	return err
}

var errUnreached = errors.New("the registry cannot be reached")

func (p *proxy) refuses(r *http.Request, _ *goproxy.ProxyCtx) bool {
	host := hostPort(r.URL)
	if slices.Contains(p.hosts, host) {
		return false
	}
	p.note(&p.refused, host)
	return true
}

// dial connects to a host for as long as ctx lasts.
func (p *proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 20 * time.Second}).DialContext(ctx, "tcp", address)
	if err != nil {
		p.note(&p.unreached, address)
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	return conn, nil
}

// serve is the proxy on a listener, until ctx ends. It goes through the machine's own proxy, if there is one.
func (p *proxy) serve(ctx context.Context, listener net.Listener) {
	dial := func(_ context.Context, _, address string) (net.Conn, error) { return p.dial(ctx, address) }
	handler := goproxy.NewProxyHttpServer()
	handler.Logger = log.New(io.Discard, "", 0)
	handler.Tr = &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dial}
	handler.ConnectDialWithReq = func(_ *http.Request, network, address string) (net.Conn, error) {
		upstream, err := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
		switch {
		case err != nil:
			return nil, err
		case upstream == nil:
			return p.dial(ctx, address)
		}
		through := handler.NewConnectDialToProxyWithHandler(upstream.String(), func(r *http.Request) {
			if password, ok := upstream.User.Password(); ok {
				r.SetBasicAuth(upstream.User.Username(), password)
				r.Header["Proxy-Authorization"], r.Header["Authorization"] = r.Header["Authorization"], nil
			}
		})
		if through == nil {
			return nil, errors.New("HTTPS_PROXY is not an HTTP proxy")
		}
		return through(network, address)
	}
	forbid := func(r *http.Request, _ *goproxy.ProxyCtx) (*http.Request, *http.Response) {
		return r, goproxy.NewResponse(r, goproxy.ContentTypeText, http.StatusForbidden, "not one of this machine's registries")
	}
	strangers := handler.OnRequest(goproxy.ReqConditionFunc(p.refuses))
	strangers.DoFunc(forbid)
	strangers.HandleConnectFunc(func(host string, c *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
		_, c.Resp = forbid(c.Req, c)
		return goproxy.RejectConnect, host
	})
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	context.AfterFunc(ctx, func() { server.Close() })
	_ = server.Serve(listener) // it ends when it is closed
}

// relay joins each connection on a listener to a registry on the machine's loopback, until ctx ends.
func (p *proxy) relay(ctx context.Context, listener net.Listener, registry string) {
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			outside, err := p.dial(ctx, registry)
			if err != nil {
				return
			}
			go func() {
				_, _ = io.Copy(outside, inside) // either side's failure is the manager's to report
				outside.Close()
			}()
			_, _ = io.Copy(inside, outside)
		}()
	}
}
