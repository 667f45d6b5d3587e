package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const signInTime = 15 * time.Minute

// A Person does the part of a sign-in that takes a browser.
type Person struct {
	// Visit has them open an address. The browser ends at one on this machine's loopback.
	Visit func(address string)
	// Paste, if set, reads that last address from someone whose browser is on another machine. It is told
	// whether what they pasted before was wrong.
	Paste func(ctx context.Context, again bool) (string, error)
}

// ErrNoSignIn says that a server takes what it is given already.
var ErrNoSignIn = errors.New("it needs no sign-in")

// SignIn signs in to a server with OAuth, in place of any earlier sign-in, and keeps the tokens.
func (h *Hub) SignIn(ctx context.Context, name string, person Person) error {
	s, err := h.server(name)
	switch {
	case err != nil:
		return err
	case s.setup.problem != "":
		return errors.New(s.setup.problem)
	case s.command != "":
		return ErrNoSignIn
	}
	ctx, cancel := context.WithTimeout(ctx, signInTime)
	defer cancel()
	before := s.readSignIn()
	challenges, err := s.challenges(ctx, before)
	if err == nil {
		err = s.authorize(ctx, challenges, before.Scopes, person)
	}
	if err == nil || errors.Is(err, ErrNoSignIn) {
		return err
	}
	return errors.New(s.explain(err, signInTime))
}

// challenges returns how the server asks a stranger to sign in.
func (s *server) challenges(ctx context.Context, before signIn) ([]string, error) {
	if len(before.Challenges) > 0 {
		return before.Challenges, nil
	}
	stranger := newServer(s.hub, s.setup)
	defer stranger.retire()
	stranger.stranger = true
	_, _, err := stranger.start(ctx)
	refusal, refused := errors.AsType[*unauthorized](err)
	switch {
	case err == nil && before.Token.AccessToken != "":
		return nil, nil // it wanted one for a tool, the last time
	case err == nil:
		return nil, ErrNoSignIn
	case !refused || refusal.text != s.needsSignIn():
		return nil, err
	}
	return refusal.challenges, nil
}

func (s *server) authorize(ctx context.Context, challenges, granted []string, person Person) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", s.oauth.CallbackPort))
	if err != nil {
		return err
	}
	defer listener.Close()
	redirect := "http://" + listener.Addr().String() + "/callback"
	if s.oauth.CallbackPort != 0 { // as other clients spell it, for which it may have been registered
		redirect = strings.Replace(redirect, "127.0.0.1", "localhost", 1)
	}
	var kept signIn
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: authClient(),
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Deskforce", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
		ScopeFilter: func(wanted []string) []string {
			return slices.Compact(slices.Sorted(slices.Values(slices.Concat(wanted, granted))))
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			asked := queryOf(args.URL)
			kept.Resource = asked.Get("resource")
			return awaitCode(ctx, listener, args.URL, asked.Get("state"), person)
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			kept.ClientID, kept.ClientSecret, kept.TokenURL, kept.AuthStyle = c.ClientID, c.ClientSecret, c.Endpoint.TokenURL, c.Endpoint.AuthStyle
			kept.Scopes, kept.Token = c.Scopes, *token
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if s.oauth.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: s.oauth.ClientID}
		if s.oauth.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: s.oauth.ClientSecret}
		}
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	refused, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address, nil)
	if err != nil {
		return err
	}
	err = handler.Authorize(ctx, refused, &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": challenges}, Body: http.NoBody})
	if err != nil && s.oauth.ClientID == "" && strings.Contains(err.Error(), "regist") {
		return errors.New("it would not register the office (" + err.Error() + "): give its entry a token in headers, or oauth.clientId")
	}
	if err != nil {
		return err
	}
	return s.changeSignIn(ctx, func(old *signIn) error {
		*old = kept
		return nil
	})
}

func queryOf(address string) url.Values {
	_, query, _ := strings.Cut(strings.Trim(address, " \t\r\n\"'<>"), "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // whatever could be read
	return values
}

// awaitCode sends the person to sign in, and returns what comes back first: by their browser, or pasted.
func awaitCode(ctx context.Context, listener net.Listener, address, state string, person Person) (*auth.AuthorizationResult, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel(nil)
	answers := make(chan url.Values, 1)
	take := func(answer url.Values) bool {
		if answer.Get("state") != state {
			return false
		}
		select {
		case answers <- answer:
		default: // one has come already
		}
		return true
	}
	callback := &http.Server{ReadHeaderTimeout: time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !take(r.URL.Query()) {
			http.Error(w, "This is not the sign-in that Deskforce is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "You can close this page, and go back to the terminal.\n") // the sign-in does not depend on it
	})}
	helpers.Go(func() { _ = callback.Serve(listener) })                  // it ends when it is shut down
	defer func() { _ = callback.Shutdown(context.WithoutCancel(ctx)) }() // likewise
	person.Visit(address)
	if person.Paste != nil {
		helpers.Go(func() {
			pasted, err := person.Paste(ctx, false)
			for err == nil && !take(queryOf(pasted)) {
				pasted, err = person.Paste(ctx, true)
			}
			if err != nil {
				cancel(errors.New("the sign-in was stopped"))
			}
		})
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the sign-in was refused: %s", cmp.Or(answer.Get("error_description"), answer.Get("error")))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: state, Iss: answer.Get("iss")}, nil
	}
}
