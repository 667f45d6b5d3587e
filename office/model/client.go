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
	idleConns         = 4096
	lowestOutputLimit = 4_000 // to which a refused limit is halved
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
// Nobody can list what every model takes. So if a server refuses the images, the
// effort or the size of the output limit, which costs nothing, the call goes
// again: with a line in place of each image, with no effort, or with half the limit.
func (c *Client) Call(ctx context.Context, r Request) (Reply, error) {
	r.MaxOutput = min(cmp.Or(r.MaxOutput, DefaultMaxOutput), Lookup(r.Model).MaxOutput)
	r.mediumEffort = takesEffort(r.Model)
	images := r.hasImages()
	for {
		reply, err := c.attempt(ctx, r, images)
		failure, failed := errors.AsType[*Error](err)
		switch {
		case !failed || failure.CutOff || failure.Usage.Total() > 0:
			return reply, err
		case failure.about.images && images:
			images = false
		case failure.about.effort && r.mediumEffort:
			r.mediumEffort = false
		case failure.about.outputLimit && r.MaxOutput/2 >= lowestOutputLimit:
			r.MaxOutput /= 2
		default:
			return reply, err
		}
	}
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
	if r.Search && !p.searches {
		return Reply{}, &Error{Kind: Rejected, Message: p.title + " cannot search the web within a budget."}
	}
	x := c.open(ctx, target{p, endpoint, id}, r)
	defer x.close()

	sent := tidy(r, images)
	got, err := p.send(x, sent)
	if !got.finished {
		return Reply{}, x.explain(err, got)
	}
	x.drain()
	reply := got.reply(r, sent.MaxOutput)
	if p.name == Ollama && !reply.Estimated {
		if err := x.checkOllamaContext(sent.Tokens(), reply.Usage); err != nil {
			return Reply{}, err
		}
	}
	return reply, nil
}
