package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"github.com/go-git/go-git/v5/storage/filesystem"
	cryptossh "golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

const (
	// A remote is given up on when it has been silent for longestSilence, and in any case after longestTalk.
	longestSilence = 40 * time.Second
	longestTalk    = 15 * time.Minute
)

var errSilent = fmt.Errorf("the remote has sent nothing for %s: check that it is up, and try again", longestSilence)

// Credentials are what a remote may be shown. They are never stored.
type Credentials struct {
	Token string // for HTTPS; "" for none
	Home  string // holds .ssh, with keys and known_hosts
	Agent string // the SSH agent's socket, if there is one
}

// ErrDenied says that a remote wants other credentials, or does not exist:
// servers answer both alike.
var ErrDenied = errors.New("the remote refused access, or has no such repository")

// A remote is another repository, ready to be spoken to.
type remote struct {
	url       string // as it is recorded
	endpoint  *transport.Endpoint
	transport transport.Transport
	auth      transport.AuthMethod
	local     *filesystem.Storage // if it is on this machine
	bare      bool
	agent     net.Conn
	quiet     *time.Timer // runs while it is the remote's turn
}

// expect starts the time within which the remote must be heard from. One in this process has no limit.
func (rm *remote) expect() {
	if rm.local == nil {
		rm.quiet.Reset(longestSilence)
	}
}

func openRemote(url string, c Credentials) (*remote, error) {
	e, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	rm := &remote{url: url, endpoint: e}
	switch e.Protocol {
	case "file":
		err = rm.useFolder()
	case "ssh":
		err = rm.useSSH(c)
	default:
		rm.transport, e.Path = http.DefaultClient, strings.TrimRight(e.Path, "/")
		if c.Token != "" {
			rm.auth = &http.BasicAuth{Username: userName(e), Password: c.Token}
		}
	}
	return rm, err
}

// userName is what goes with a token. Most hosts ignore it.
func userName(e *transport.Endpoint) string {
	if e.Host == "bitbucket.org" {
		return cmp.Or(e.User, "x-token-auth")
	}
	return cmp.Or(e.User, "oauth2")
}

// useSSH offers the agent's keys and then the default ones, to a known host only.
func (rm *remote) useSSH(c Credentials) error {
	dir := filepath.Join(c.Home, ".ssh")
	hosts, err := ssh.NewKnownHostsDb(filepath.Join(dir, "known_hosts"), "/etc/ssh/ssh_known_hosts")
	if err != nil {
		return fmt.Errorf("no SSH host is known here: connect to %s once with ssh", rm.endpoint.Host)
	}
	var signers []cryptossh.Signer
	if conn, err := net.Dial("unix", c.Agent); err == nil {
		rm.agent = conn
		signers, _ = agent.NewClient(conn).Signers() // the key files may still do
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		key, _ := os.ReadFile(filepath.Join(dir, name))
		if signer, err := cryptossh.ParsePrivateKey(key); err == nil {
			signers = append(signers, signer)
		}
	}
	auth := &ssh.PublicKeysCallback{
		User:     cmp.Or(rm.endpoint.User, "git"),
		Callback: func() ([]cryptossh.Signer, error) { return signers, nil },
	}
	auth.HostKeyCallback = hosts.HostKeyCallback()
	auth.HostKeyAlgorithms = hosts.HostKeyAlgorithms(fmt.Sprintf("%s:%d", rm.endpoint.Host, cmp.Or(rm.endpoint.Port, ssh.DefaultPort)))
	rm.transport, rm.auth = ssh.DefaultClient, auth
	return nil
}

func (r *Repo) withOrigin(ctx context.Context, c Credentials, talk func(context.Context, *remote) error) error {
	url := r.Origin()
	if url == "" {
		return damaged(r.gitDir, "config", errors.New("it names no origin"))
	}
	return withRemote(ctx, url, c, talk)
}

// withRemote runs talk within the deadlines, and keeps the token out of its error.
func withRemote(ctx context.Context, url string, c Credentials, talk func(context.Context, *remote) error) error {
	rm, err := openRemote(url, c)
	if err != nil {
		return err
	}
	if rm.agent != nil {
		defer rm.agent.Close()
	}
	ctx, stop := context.WithTimeoutCause(ctx, longestTalk, fmt.Errorf("the transfer was given up after %s", longestTalk))
	defer stop()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	rm.quiet = time.AfterFunc(longestTalk, func() { giveUp(errSilent) })
	defer rm.quiet.Stop()
	switch err = talk(ctx, rm); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed),
		errors.Is(err, transport.ErrRepositoryNotFound), strings.Contains(err.Error(), "ssh: unable to authenticate"):
		return ErrDenied
	case strings.Contains(err.Error(), "knownhosts:"):
		return fmt.Errorf("%w: connect to %s once with ssh to check its key", err, rm.endpoint.Host)
	case c.Token != "":
		basic := base64.StdEncoding.EncodeToString([]byte(userName(rm.endpoint) + ":" + c.Token))
		if text := strings.NewReplacer(c.Token, "[token]", basic, "[token]").Replace(err.Error()); text != err.Error() {
			return errors.New(text)
		}
	}
	return err
}
