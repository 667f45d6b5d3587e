package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"deskforce/office/connect/connecttest"
)

// A signer opens the address that the program prints, and may paste back where it ends.
type signer struct {
	strings.Builder
	t     *testing.T
	paste io.Writer // nil if it is on the program's machine
}

func (b *signer) Write(printed []byte) (int, error) {
	if address := regexp.MustCompile(`http://\S+/authorize\S+`).Find(printed); address != nil {
		client := &http.Client{}
		if b.paste != nil {
			client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		}
		page, err := client.Get(string(address))
		if err != nil {
			b.t.Fatal(err)
		}
		page.Body.Close()
		if b.paste != nil {
			fmt.Fprintf(b.paste, "not this\n%s\r\n", page.Header.Get("Location"))
		}
	}
	return b.Builder.Write(printed)
}

func TestConnectSignsInAndTheDoctorChecksEachConnection(t *testing.T) {
	for name, elsewhere := range map[string]bool{"a browser here": false, "a browser elsewhere": true} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(connecttest.Protect(connecttest.NewTracker().Handler(), 3600))
			defer server.Close()
			dir := t.TempDir()
			settings := map[string]string{"DESKFORCE_DATA": filepath.Join(dir, "data"), "DESKFORCE_MCP": filepath.Join(dir, "tools.json")}
			entries := fmt.Sprintf(`{"mcpServers": {"Tracker": {"url": "%s/mcp"}, "db": {"command": "db", "env": {"KEY": "${DB_KEY}"}}}}`, server.URL)
			if err := os.WriteFile(settings["DESKFORCE_MCP"], []byte(entries), 0o600); err != nil {
				t.Fatal(err)
			}
			run := func(args ...string) string {
				pasted, out := new(bytes.Buffer), &signer{t: t}
				if elsewhere {
					out.paste = pasted
				}
				p := program{getenv: func(name string) string { return settings[name] }, envFile: filepath.Join(dir, ".env"), out: out, in: pasted}
				return fmt.Sprint(p.command(t.Context(), args), "\n", out.String())
			}
			for _, step := range []struct {
				command []string
				want    []string
			}{
				{[]string{"doctor"}, []string{`FAIL  Connection tracker: it needs a sign-in: run "deskforce connect tracker"`, "FAIL  Connection db: DB_KEY is not set"}},
				{[]string{"connect", "trakcer"}, []string{"there are: db, tracker", "tools.json"}},
				{[]string{"connect", "tracker"}, []string{"<nil>", "tracker is connected, with 2 tools"}},
				{[]string{"doctor"}, []string{"ok    Connection tracker answers, with 2 tools"}},
			} {
				got := run(step.command...)
				for _, want := range step.want {
					if !strings.Contains(got, want) {
						t.Errorf("%v: %q is missing from:\n%s", step.command, want, got)
					}
				}
			}
		})
	}
}
