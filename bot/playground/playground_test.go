package playground_test

import (
	"archive/zip"
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"deskforce/bot/slacksim"
)

// A visitor is an HTTP client that keeps cookies.
type visitor struct {
	*app
	client http.Client
}

func (a *app) stranger() *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{a, http.Client{Jar: jar}}
}

func (a *app) visitor() *visitor {
	v := a.stranger()
	v.expect(v.get(strings.TrimPrefix(a.address, a.origin)), http.StatusOK, "Scripted sample")
	return v
}

func (v *visitor) get(path string) *http.Request {
	r, err := http.NewRequestWithContext(v.ctx, http.MethodGet, v.origin+path, nil)
	v.check(err)
	return r
}

func (v *visitor) post(path string, pairs ...string) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(pairs); i += 2 {
		v.check(form.WriteField(pairs[i], pairs[i+1]))
	}
	v.check(form.Close())
	r, err := http.NewRequestWithContext(v.ctx, http.MethodPost, v.origin+path, &body)
	v.check(err)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return r
}

func (v *visitor) expect(r *http.Request, status int, texts ...string) (http.Header, string) {
	v.t.Helper()
	response, err := v.client.Do(r)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	v.check(err)
	if response.StatusCode != status {
		v.t.Errorf("%s: status %d, want %d: %s", r.URL, response.StatusCode, status, body)
	}
	for _, text := range texts {
		if !bytes.Contains(body, []byte(text)) {
			v.t.Errorf("%s lacks %q:\n%s", r.URL, text, body)
		}
	}
	return response.Header, string(body)
}

func TestOnlyTheVisitorWithTheTokenGetsIn(t *testing.T) {
	a := startApp(t)
	stranger := a.stranger()
	for _, path := range []string{"/", "/?token=guess", "/events", "/files/F1", "/assets/page.js"} {
		stranger.expect(stranger.get(path), http.StatusForbidden, "token")
	}
	stranger.expect(stranger.post("/say", "text", "hi"), http.StatusForbidden)

	renamed := stranger.get(strings.TrimPrefix(a.address, a.origin))
	renamed.Host = "elsewhere.example"
	stranger.expect(renamed, http.StatusForbidden, "only on this machine")

	v := a.visitor()
	fromAnotherPort := v.post("/say", "text", "hi")
	fromAnotherPort.Header.Set("Sec-Fetch-Site", "same-site")
	v.expect(fromAnotherPort, http.StatusForbidden)
	if got := a.sim.Messages(); len(got) > 0 {
		t.Errorf("posted: %v", got)
	}
}

func TestACommandAndItsThread(t *testing.T) {
	v := startApp(t).visitor()
	v.expect(v.post("/say", "text", " /Deskforce\r\nassign <b>\r\nnow"), http.StatusNoContent)
	v.expect(v.get("/"), http.StatusOK, "Taken: assign &lt;b&gt;\nnow", "Only visible to you", "Jan 15, 2027 at 3:00 AM", "1 reply", "Mentions you")
	root := v.sim.General.Messages()[0].TS
	_, page := v.expect(v.get("/?t="+root), http.StatusOK, "<strong>Logo</strong>", `<span class="bold">*as typed*</span>`, "$0.04")
	if strings.Contains(page, "<script>") {
		t.Error("a script in a markdown block reached the page")
	}
	v.expect(v.post("/say", "text", "/giphy cat"), http.StatusUnprocessableEntity, "/deskforce help")
	v.expect(v.post("/say", "t", root, "text", suggestion), http.StatusUnprocessableEntity, "threads")
	v.expect(v.post("/press", "ts", root, "block", "gone", "element", "cancel"), http.StatusUnprocessableEntity, "no longer")
	v.expect(v.post("/submit", "view", "V1"), http.StatusUnprocessableEntity, "no longer")
}

func TestOnlyPicturesAreShownInPlace(t *testing.T) {
	v := startApp(t).visitor()
	for name, want := range map[string]string{"a.html": "attachment", "a.svg": "attachment", "a": "attachment", "a.png": "inline"} {
		m := v.sim.Member.Say(v.sim.General, "", slacksim.WithFile(name, []byte("<script>1</script>")))
		header, _ := v.expect(v.get("/files/"+m.Files[0].ID), http.StatusOK, "<script>1</script>")
		if got := header.Get("Content-Disposition"); !strings.HasPrefix(got, want) || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: %v", name, header)
		}
	}
}

func TestADeliveredSiteOpensOnlyInASandboxAndWithItsKey(t *testing.T) {
	v := startApp(t).visitor()
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	v.check(archive.AddFS(fstest.MapFS{"my site/index.html": {Data: []byte("<h1>Bakery</h1>")}, "my site/a.css": {Data: []byte("h1 {}")}}))
	v.check(archive.Close())
	v.sim.Member.Say(v.sim.General, "", slacksim.WithFile("site.zip", zipped.Bytes()), slacksim.WithFile("a.html", []byte("<h1>Alone</h1>")), slacksim.WithFile("a.txt", []byte("a")))
	_, page := v.expect(v.get("/"), http.StatusOK)
	links := regexp.MustCompile(`/site/[^"]+`).FindAllString(page, -1)
	if len(links) != 2 {
		t.Fatalf("links to sites: %q", links)
	}

	sandboxed := v.stranger()
	header, _ := sandboxed.expect(v.get(links[0]), http.StatusOK, "<h1>Bakery</h1>")
	if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "sandbox ") || strings.Contains(policy, "same-origin") {
		t.Errorf("policy: %s", policy)
	}
	sandboxed.expect(v.get(path.Dir(links[0])+"/a.css"), http.StatusOK, "h1 {}")
	sandboxed.expect(v.get(path.Dir(links[0])+"/b.css"), http.StatusNotFound)
	sandboxed.expect(v.get(links[1]), http.StatusOK, "<h1>Alone</h1>")
	key := strings.Split(links[0], "/")[2]
	sandboxed.expect(v.get(strings.Replace(links[0], key, "guess", 1)), http.StatusNotFound)
	sandboxed.expect(v.get("/?token="+key), http.StatusForbidden)
}
