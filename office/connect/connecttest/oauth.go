package connecttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/oauth2"
)

// An Authority puts a server at /mcp behind OAuth. It registers any client and signs anyone in. It insists on
// PKCE and on the resource's name, and each of its refresh tokens works once.
type Authority struct {
	http.Handler

	mu              sync.Mutex
	challenge       string
	access, refresh string
	issued          int
	lifetime        int // of an access token, in seconds
}

// Protect returns an authority whose access tokens last for some seconds.
func Protect(server http.Handler, lifetime int) *Authority {
	mux := http.NewServeMux()
	a := &Authority{Handler: mux, lifetime: lifetime}
	answer := func(pattern, format string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, format, "http://"+r.Host)
		})
	}
	answer("GET /.well-known/oauth-protected-resource/mcp", `{"resource":"%[1]s/mcp","authorization_servers":["%[1]s"]}`)
	answer("GET /.well-known/oauth-authorization-server", `{"issuer":"%[1]s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
		"registration_endpoint":"%[1]s/register","response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`)
	answer("POST /register", `{"client_id":"client of %s","token_endpoint_auth_method":"none"}`)
	mux.HandleFunc("GET /authorize", a.authorize)
	mux.HandleFunc("POST /token", a.token)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if token := a.Token(); token == "" || r.Header.Get("Authorization") != "Bearer "+token {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "sign in", http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	})
	return a
}

func (a *Authority) authorize(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.challenge = r.FormValue("code_challenge")
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {"the-code"}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
}

func (a *Authority) token(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	granted := r.FormValue("code") == "the-code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == a.challenge
	if r.FormValue("grant_type") == "refresh_token" {
		granted = a.refresh != "" && r.FormValue("refresh_token") == a.refresh
	}
	w.Header().Set("Content-Type", "application/json")
	if !granted || r.FormValue("resource") != "http://"+r.Host+"/mcp" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error":"invalid_grant"}`)
		return
	}
	a.issued++
	a.access, a.refresh = fmt.Sprint("access-token-", a.issued), fmt.Sprint("refresh-token-", a.issued)
	_ = json.NewEncoder(w).Encode(oauth2.Token{AccessToken: a.access, RefreshToken: a.refresh, TokenType: "Bearer", ExpiresIn: int64(a.lifetime)}) // the client will complain
}

// Token returns the access token that is now good, or "".
func (a *Authority) Token() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.access
}

// Revoke ends the access token, and with all the refresh token too.
func (a *Authority) Revoke(all bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.access = ""
	if all {
		a.refresh = ""
	}
}
