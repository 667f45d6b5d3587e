// Package playground is a web page on which a person uses the app as in Slack.
//
// It is a window on a [slacksim.Sim] and keeps no state of its own. Every screen is
// rendered on the server from the Block Kit that the app really sent, and sent again,
// as server-sent events, whenever the workspace changes. A small script swaps in
// what changed and posts what the person does.
//
// The page can spend money through the app, so it answers only on a loopback name,
// only to a browser that has opened [Page.URL], and never to another site's request.
// Files other than pictures are downloaded, and a delivered website is shown only in
// a sandbox, so nothing of a model's runs in the playground's origin.
package playground

import (
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"strings"

	"deskforce/bot/slacksim"
)

//go:embed assets templates
var embedded embed.FS

// maxPostBytes bounds a message or form with its files.
const maxPostBytes = 64 << 20

// Options adjust a [Page].
type Options struct {
	// Banner is shown above every screen, such as "Scripted sample".
	Banner string
	// Suggestion is a whole first command, slash included, that one click fills in.
	Suggestion string
}

// A Page is the playground's HTTP handler. Its event streams last until their
// requests are cancelled, so stop its server with Close, not Shutdown.
type Page struct {
	sim       *slacksim.Sim
	me        *slacksim.Person
	opts      Options
	token     string
	siteKey   string
	cookie    string // a name of its own, since all ports of a host share cookies
	templates *template.Template
	routes    http.Handler
}

// New returns a page over sim, behind a fresh token.
func New(sim *slacksim.Sim, opts Options) *Page {
	p := &Page{
		sim: sim, me: sim.Admin, opts: opts,
		token: rand.Text(), siteKey: rand.Text(), cookie: "playground-" + rand.Text()[:6],
	}
	p.me.DM() // so that it is listed from the start
	p.templates = template.Must(template.New("").Funcs(p.funcs()).ParseFS(embedded, "templates/*.html"))

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", p.servePage)
	mux.HandleFunc("GET /events", p.serveEvents)
	mux.HandleFunc("GET /files/{id}", p.serveFile)
	mux.Handle("GET /assets/", http.FileServerFS(embedded))
	mux.Handle("POST /say", action(p.say))
	mux.Handle("POST /press", action(p.press))
	mux.Handle("POST /shortcut", action(p.shortcut))
	mux.Handle("POST /submit", action(p.submit))
	mux.Handle("POST /close", action(p.closeModal))
	p.routes = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxPostBytes))
	return p
}

// URL returns the address to open, token included, for a server listening on addr.
func (p *Page) URL(addr net.Addr) string { return "http://" + addr.String() + "/?token=" + p.token }

func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	cookie, err := r.Cookie(p.cookie)
	switch {
	case !isLoopback(r.Host):
		http.Error(w, "The playground answers only on this machine. Open the address that was printed when it started.", http.StatusForbidden)
	case strings.HasPrefix(r.URL.Path, sitePrefix):
		p.serveSite(w, r)
	case p.isToken(r.URL.Query().Get("token")):
		http.SetCookie(w, &http.Cookie{Name: p.cookie, Value: p.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case err != nil || !p.isToken(cookie.Value):
		http.Error(w, "Open the whole address that was printed when the playground started, with its token.", http.StatusForbidden)
	default:
		p.routes.ServeHTTP(w, r)
	}
}

func (p *Page) isToken(s string) bool {
	return subtle.ConstantTimeCompare([]byte(s), []byte(p.token)) == 1
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}
