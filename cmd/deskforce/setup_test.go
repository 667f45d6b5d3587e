package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deskforce/bot/slacksim"
	"deskforce/office/model/modeltest"
)

// A newcomer has both simulators and no settings but their addresses.
type newcomer struct {
	*slacksim.Sim
	models *modeltest.Server
	program
	screen strings.Builder
}

func arrive(t *testing.T) *newcomer {
	sim, settings := workingSettings(t, slacksim.Options{})
	models, err := modeltest.Start(modeltest.Sequence(modeltest.Say("OK")))
	must(t, err)
	t.Cleanup(models.Close)
	addresses := map[string]string{"SLACK_API_URL": sim.APIURL(), "DESKFORCE_DATA": settings["DESKFORCE_DATA"]}
	for provider, endpoint := range models.Config().Endpoints {
		addresses[strings.ToUpper(provider)+"_BASE_URL"] = endpoint.BaseURL
	}
	n := &newcomer{Sim: sim, models: models}
	n.program = program{getenv: lookUp(addresses), envFile: filepath.Join(t.TempDir(), ".env"), out: &n.screen, logs: io.Discard}
	return n
}

// types gives the answers in turn, and then Ctrl-D.
func (n *newcomer) types(answers ...string) {
	n.ask = func(_ context.Context, prompt string, secret bool) (answer string, err error) {
		if len(answers) == 0 {
			return "", io.EOF
		}
		answer, answers = answers[0], answers[1:]
		if n.screen.WriteString(prompt); !secret {
			n.screen.WriteString(answer)
		}
		n.screen.WriteString("\n")
		return answer, nil
	}
}

// opens runs a command until the office has greeted its admin.
func (n *newcomer) opens(t *testing.T, admin *slacksim.Person, args ...string) {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	ended := make(chan error, 1)
	go func() {
		defer stop()
		ended <- n.command(ctx, args)
	}()
	_, unseen := admin.WaitFor(ctx, "Deskforce is open")
	stop()
	if err := <-ended; err != nil || unseen != nil {
		t.Fatalf("%v; %v, after:\n%s", err, unseen, &n.screen)
	}
}

func TestSetupSeesAClumsyNewcomerThrough(t *testing.T) {
	n := arrive(t)
	must(t, os.WriteFile(n.envFile, []byte("# mine\r\nexport SLACK_BOT_TOKEN=\r\nOTHER='kept'"), 0o644))
	n.types("", "xoxp-wrong", "xoxb-wrong", " “"+slacksim.AppToken+"” ", "export SLACK_BOT_TOKEN='"+slacksim.BotToken+"'",
		"Gus", "@ben",
		modeltest.Key, "2", slacksim.BotToken, "2", "sk-wrong", "Anthropic", "ANTHROPIC_API_KEY = "+modeltest.Key)
	n.opens(t, n.Member)

	screen := n.screen.String()
	has(t, screen, "manifest_json=", "starts with xoxb-", "refused (invalid_auth)", "That is the app token", "works in Acme",
		"0 full members", "Ben (U0BEN) is an admin", "The key comes next", "Slack token, so it was not sent", "did not accept the key", "$2.00 in")
	if strings.Contains(screen, "-wrong") || strings.Contains(screen, "simulated") || strings.Contains(screen, modeltest.Key) {
		t.Errorf("a secret was shown:\n%s", screen)
	}
	saved, err := os.ReadFile(n.envFile)
	must(t, err)
	has(t, string(saved), "# mine\r\nSLACK_BOT_TOKEN="+slacksim.BotToken+"\r\nOTHER='kept'\nSLACK_APP_TOKEN="+slacksim.AppToken+"\n",
		"DESKFORCE_ADMINS=U0BEN\n", "ANTHROPIC_API_KEY="+modeltest.Key+"\n", "DESKFORCE_MODEL=anthropic/claude-")
	files, _ := os.ReadDir(filepath.Dir(n.envFile))
	if info, _ := os.Stat(n.envFile); info.Mode().Perm() != 0o600 || len(files) != 1 || len(n.models.Calls()) != 1 {
		t.Errorf("mode %v, files %v, calls %v", info.Mode(), files, n.models.Calls())
	}
}

func TestSetupCarriesOnWhereItWasStopped(t *testing.T) {
	n := arrive(t)
	must(t, os.WriteFile(n.envFile, []byte("SLACK_APP_TOKEN="+slacksim.BotToken+"\nSLACK_BOT_TOKEN="+slacksim.AppToken), 0o600))
	n.types()
	has(t, fmt.Sprint(n.command(t.Context(), []string{"setup"})), "setup was stopped")
	n.types("", "ollama", "toolless", "6", "qwen3:8b")
	n.opens(t, n.Admin, "setup")
	has(t, n.screen.String(), "cannot call tools", "ollama/qwen3:8b")
}

func TestEveryProviderTakesTheProbe(t *testing.T) {
	models := arrive(t).models
	for _, name := range modeltest.Models() {
		if err := probe(t.Context(), models.Config(), name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
