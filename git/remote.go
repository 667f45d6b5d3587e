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
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/plumbing/transport/server"
	"github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"github.com/go-git/go-git/v5/storage/filesystem"
	cryptossh "golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// Credentials are what a remote may be shown. They are never stored.
type Credentials struct {
	Token func(host string) string // for HTTPS; "" for none
	Home  string                   // holds .ssh, with keys and known_hosts
	Agent string                   // the SSH agent's socket, if there is one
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
	token     string
	local     *filesystem.Storage // if it is on this machine
	bare      bool
	agent     net.Conn
}

// parseURL never repeats url in an error, since it may hold a secret.
func parseURL(url string) (*transport.Endpoint, error) {
	e, err := transport.NewEndpoint(url)
	switch {
	case err != nil || url == "" || strings.ContainsFunc(url, unicode.IsControl):
		return nil, errors.New("that is not a repository's address: give an HTTPS or SSH address, or a folder")
	case e.Protocol == "file":
		return e, nil
	case e.Password != "" || e.User != "" && e.Protocol != "ssh" || strings.ContainsAny(e.Path, "?@"):
		return nil, errors.New("the address has credentials in it: give it without them, and put the token in the environment")
	case e.Protocol == "https", e.Protocol == "ssh", e.Protocol == "http" && isLoopback(e.Host):
		return e, nil
	}
	return nil, errors.New("that kind of address is not encrypted or not known: use HTTPS, SSH or a folder")
}

func isLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// Locate returns the host and path of a remote's address. The host is empty
// for a folder, and for an address that cannot be used.
func Locate(url string) (host, path string) {
	e, err := parseURL(url)
	if err != nil {
		return "", ""
	}
	return strings.ToLower(e.Host), e.Path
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
		rm.transport = http.DefaultClient
		if rm.token = c.Token(strings.ToLower(e.Host)); rm.token != "" {
			rm.auth = &http.BasicAuth{Username: "oauth2", Password: rm.token}
		}
	}
	return rm, err
}

// useFolder serves a local repository from this process.
func (rm *remote) useFolder() (err error) {
	if rm.url, err = filepath.Abs(rm.endpoint.Path); err != nil {
		return err
	}
	gitDir := filepath.Join(rm.url, ".git")
	if rm.bare = !exists(gitDir); rm.bare {
		gitDir = rm.url
	}
	if !exists(filepath.Join(gitDir, "HEAD")) {
		return fmt.Errorf("there is no git repository at %s: check the path", rm.url)
	}
	rm.local = openStorage(gitDir)
	rm.transport = server.NewServer(server.MapLoader{rm.endpoint.String(): rm.local})
	return nil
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

// withRemote runs talk, and keeps the token out of its error.
func withRemote(ctx context.Context, url string, c Credentials, talk func(*remote) error) error {
	rm, err := openRemote(url, c)
	if err != nil {
		return err
	}
	if rm.agent != nil {
		defer rm.agent.Close()
	}
	switch err = talk(rm); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed),
		errors.Is(err, transport.ErrRepositoryNotFound), strings.Contains(err.Error(), "ssh: unable to authenticate"):
		return ErrDenied
	case strings.Contains(err.Error(), "knownhosts:"):
		return fmt.Errorf("%w: connect to %s once with ssh to check its key", err, rm.endpoint.Host)
	case rm.token != "":
		basic := base64.StdEncoding.EncodeToString([]byte("oauth2:" + rm.token))
		if text := strings.NewReplacer(rm.token, "[token]", basic, "[token]").Replace(err.Error()); text != err.Error() {
			return errors.New(text)
		}
	}
	return err
}
