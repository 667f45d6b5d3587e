package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deskforce/cmd/deskforce/compare"
	"deskforce/office/model"
	mt "deskforce/office/model/modeltest"
)

func TestCompareAsksFirstAndGradesEachModel(t *testing.T) {
	const right = "name,email\n\"One, Customer\",one@example.org\nKundin Drei,drei@example.org\nClienté Cinq,cinq@example.org\n"
	var limited atomic.Bool
	provider, err := mt.Start(func(c mt.Call) mt.Reply {
		careful := c.Model == "custom/careful"
		switch {
		case c.Model == "custom/broke" && !limited.Swap(true):
			return mt.RateLimit(time.Second)
		case c.Model == "custom/broke":
			return mt.EmptyAccount()
		case strings.Contains(c.Text(), "invoice") && careful:
			return mt.Use(mt.Finish("12,000 net; transfer 13,923."))
		case strings.Contains(c.Text(), "invoice"):
			return mt.Use(mt.Finish("12,000 net; transfer 13,980."))
		case c.Round == "plan":
			return mt.Use(mt.Plan("list", mt.NewStep("Maya", "Clean the list", "contacts.csv")))
		case c.Turn == 0 && careful:
			return mt.Use(mt.Tool("ask_client", "question", "Anything else?"))
		}
		return mt.Use(mt.Write("contacts.csv", right), mt.Finish("Three are left."))
	})
	if err != nil {
		t.Fatal(err)
	}
	defer provider.Close()
	home := t.TempDir()
	env := map[string]string{"HOME": home, "CUSTOM_BASE_URL": provider.Config().Endpoints[model.Custom].BaseURL, "CUSTOM_API_KEY": provider.Config().Endpoints[model.Custom].Key}
	var out, notes strings.Builder
	run := func(answer string, more ...string) error {
		out.Reset()
		p := program{getenv: func(name string) string { return env[name] }, envFile: filepath.Join(home, ".env"), in: strings.NewReader(answer), out: &out, logs: &notes}
		return p.command(t.Context(), append([]string{"compare", "custom/careful", "--jobs", "Question,contacts", "custom/hasty,custom/broke,"}, more...))
	}

	if err := run(""); err == nil || len(provider.Calls()) > 0 {
		t.Fatalf("with no answer it gave %v, and made %d calls", err, len(provider.Calls()))
	}
	has(t, notes.String(), "$12.00 at the most")
	if err := run("Y\n", "--json"); err != nil {
		t.Fatal(err)
	}
	var totals []compare.Total
	if err := json.Unmarshal([]byte(out.String()), &totals); err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct{ passes, falseDone, calls int }{{2, 0, 4}, {1, 1, 3}} {
		if got := totals[i]; got.Passes != want.passes || got.FalseDone != want.falseDone || got.Calls != want.calls || got.Tokens == 0 || got.Cost == 0 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if broke := totals[2]; broke.Passes+broke.FalseDone > 0 || broke.Cost > 0 || broke.Problem == "" {
		t.Errorf("an empty account gave %+v", broke)
	}
	has(t, notes.String(), "[6/6]", "the figure 13923 is missing", "It is being tried again.")
	if err := run("", "--yes"); err != nil {
		t.Fatal(err)
	}
	has(t, out.String(), "Passes", "2 of 2", "1 of 2", "custom/broke answered no call, so it was not measured")
	if left, _ := os.ReadDir(home); len(left) > 0 {
		t.Errorf("it left %v in the home directory", left)
	}
}
