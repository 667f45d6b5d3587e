package connect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const renewalTime = 30 * time.Second

// A signIn is what is kept of an OAuth sign-in, in a file that only the office's user can read. The file is
// read for each request, so that a running office sees a new sign-in at once.
type signIn struct {
	ClientID     string           `json:"client_id,omitzero"`
	ClientSecret string           `json:"client_secret,omitzero"`
	TokenURL     string           `json:"token_url,omitzero"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style,omitzero"`
	Resource     string           `json:"resource,omitzero"`
	Scopes       []string         `json:"scopes,omitzero"`
	Token        oauth2.Token     `json:"token,omitzero"`
	// Challenges are those with which a tool was last refused. A server may list its tools to anyone, or
	// want a wider scope for one, so the next sign-in starts from them.
	Challenges []string `json:"challenges,omitzero"`
}

// signInFile is named for the address too, so that a token never goes to another server of the same name.
func (s *server) signInFile() string {
	return filepath.Join(s.hub.config.Tokens, fmt.Sprintf("%s-%.6x.json", s.name, sha256.Sum256([]byte(s.address))))
}

func (s *server) readSignIn() (kept signIn) {
	text, _ := os.ReadFile(s.signInFile())
	_ = json.Unmarshal(text, &kept) // without one, the server asks for a sign-in
	s.hub.secrets.learn(kept.Token.AccessToken, kept.Token.RefreshToken, kept.ClientSecret)
	return kept
}

// changeSignIn changes the file under a lock, since a refresh token may be good for one use and the office,
// the doctor and deskforce connect are separate processes.
func (s *server) changeSignIn(ctx context.Context, change func(*signIn) error) error {
	if err := os.MkdirAll(s.hub.config.Tokens, 0o700); err != nil {
		return err
	}
	lock := flock.New(s.signInFile() + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	kept := s.readSignIn()
	if err := change(&kept); err != nil {
		return err
	}
	s.hub.secrets.learn(kept.Token.AccessToken, kept.Token.RefreshToken, kept.ClientSecret)
	file, err := os.OpenFile(s.signInFile()+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(kept), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.signInFile())
}

func (s *server) noteChallenges(ctx context.Context, challenges []string) {
	if len(challenges) == 0 {
		return
	}
	_ = s.changeSignIn(ctx, func(kept *signIn) error { // or the next sign-in starts from what the server says then
		kept.Challenges = challenges
		return nil
	})
}

// token returns an access token, and first renews one that has run out or is the refused one. It returns ""
// if it takes a person to sign in.
func (s *server) token(ctx context.Context, refused string) (token string, err error) {
	usable := func(kept signIn) bool { return kept.Token.Valid() && kept.Token.AccessToken != refused }
	switch kept := s.readSignIn(); {
	case usable(kept):
		return kept.Token.AccessToken, nil
	case kept.Token.RefreshToken == "":
		return "", nil
	}
	// A renewal that was broken off could use up the refresh token and lose the next.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewalTime)
	defer cancel()
	err = s.changeSignIn(ctx, func(kept *signIn) (err error) {
		if !usable(*kept) {
			err = kept.renew(ctx)
		}
		token = kept.Token.AccessToken
		return err
	})
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case answered && refusal.Response.StatusCode/100 == 4 && refusal.Response.StatusCode != http.StatusTooManyRequests:
		return "", nil
	case err != nil:
		return "", &unauthorized{text: "its sign-in could not be renewed: " + err.Error()}
	}
	return token, nil
}

// renew uses the refresh token. MCP wants the resource named in that request too, and of the library's grants
// only this one takes further parameters.
func (kept *signIn) renew(ctx context.Context) error {
	grant := clientcredentials.Config{
		ClientID: kept.ClientID, ClientSecret: kept.ClientSecret, TokenURL: kept.TokenURL, AuthStyle: kept.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {kept.Token.RefreshToken}, "resource": {kept.Resource}},
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, authClient()))
	if err == nil {
		kept.Token = *token
	}
	return err
}

// authClient talks to authorization servers, which is too seldom to keep connections for.
func authClient() *http.Client {
	return &http.Client{Timeout: renewalTime, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}}
}
