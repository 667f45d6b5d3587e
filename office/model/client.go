package model

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	defaultStall = 5 * time.Minute // a model may reason in silence for minutes
	idleConns    = 4096
)

// A Client calls the models of every configured provider. It is safe for
// concurrent use.
type Client struct {
	config Config
	http   *http.Client

	// hangsUp holds the addresses of llama.cpp servers, which promise to keep a
	// connection and then close it, failing any call that was quick to reuse it.
	hangsUp sync.Map
}

// New returns a client. It connects to nothing until the first call.
func New(config Config) *Client {
	config.Stall = cmp.Or(config.Stall, defaultStall)
	return &Client{config: config, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
			TLSHandshakeTimeout: 30 * time.Second,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: time.Minute},
			MaxIdleConnsPerHost: idleConns,
			IdleConnTimeout:     time.Minute,
			DisableCompression:  true,
		},
		// A redirect could carry the key to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Close drops the connections that are kept for later calls.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Call makes one attempt at a reply. Every failure is an [*Error]; one that ctx
// caused also wraps ctx.Err().
//
// Nobody can list which models see images, so images are offered to all. If a
// server refuses them, which costs nothing, the call goes again with a line in
// place of each.
func (c *Client) Call(ctx context.Context, r Request) (Reply, error) {
	reply, err := c.attempt(ctx, r, true)
	if failure, ok := errors.AsType[*Error](err); ok && failure.aboutImages && !failure.Billable && r.hasImages() {
		return c.attempt(ctx, r, false)
	}
	return reply, err
}

func (c *Client) attempt(ctx context.Context, r Request, images bool) (Reply, error) {
	p, id, err := parseName(r.Model)
	if err != nil {
		return Reply{}, &Error{Kind: Rejected, Message: sentence(err.Error())}
	}
	endpoint, err := c.endpoint(p)
	if err != nil {
		return Reply{}, &Error{Kind: Rejected, Message: sentence(err.Error())}
	}
	x := c.open(ctx, target{p, endpoint, id}, r.Label)
	defer x.close()

	sent := tidy(r, images)
	d, err := p.send(x, sent)
	if !d.finished {
		return Reply{}, x.explain(err, d)
	}
	x.drain()
	reply := d.reply(r, sent.MaxOutput)
	if p.name == Ollama && !reply.Estimated {
		if err := x.checkOllamaContext(sent.Tokens(), reply.Usage); err != nil {
			return Reply{}, err
		}
	}
	return reply, nil
}
