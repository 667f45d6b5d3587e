package model_test

import (
	"slices"
	"strings"
	"testing"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
)

func fromEnv(env ...string) *model.Client {
	return model.New(model.ConfigFromEnv(func(name string) string {
		for _, e := range env {
			if value, ok := strings.CutPrefix(e, name+"="); ok {
				return value
			}
		}
		return ""
	}))
}

func TestResolve(t *testing.T) {
	client := fromEnv("OPENAI_API_KEY=k", "ANTHROPIC_API_KEY=k", "GOOGLE_API_KEY=k", "OPENROUTER_API_KEY=k", "CUSTOM_BASE_URL=http://127.0.0.1:1")
	for typed, want := range map[string]string{
		"GPT-4o":                                 "openai/gpt-4o",
		" “OpenAI/gpt-4o” ":                      "openai/gpt-4o",
		"Claude Sonnet 5.5":                      "anthropic/claude-sonnet-5-5",
		"google/gemini-4-argon":                  "gemini/gemini-4-argon",
		"openrouter/Anthropic/claude-sonnet-5.5": "openrouter/anthropic/claude-sonnet-5.5",
		"Ollama/qwen3:8b":                        "ollama/qwen3:8b",
		"custom/Qwen/Qwen3-8B":                   "custom/Qwen/Qwen3-8B",
	} {
		if got, err := client.Resolve(typed); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestResolveNamesWhatIsWrong(t *testing.T) {
	client := fromEnv("OLLAMA_BASE_URL=localhost:11434", "OPENAI_API_KEY=two\nlines")
	for typed, want := range map[string]string{
		"grok-4.7":                           "XAI_API_KEY",
		"gpt-4o":                             "OPENAI_API_KEY must be a single line",
		"custom/x":                           "CUSTOM_BASE_URL",
		"ollama/x":                           "OLLAMA_BASE_URL",
		"llama3":                             "provider/model",
		"acme/gpt-4o":                        "provider/model",
		"openai/":                            "provider/model",
		"":                                   "provider/model",
		"custom/a, custom/b":                 "name one model",
		"custom/a\nb":                        "one line",
		"custom/" + strings.Repeat("x", 200): "at most 200",
	} {
		if _, err := client.Resolve(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want it to mention %s", typed, err, want)
		}
		_, err := client.Call(t.Context(), model.Request{Model: typed})
		wantError(t, err, model.Rejected, want)
	}
}

func TestDefault(t *testing.T) {
	for _, provider := range []string{model.OpenAI, model.Anthropic, model.Gemini, model.XAI, model.OpenRouter} {
		got, err := fromEnv(strings.ToUpper(provider)+"_API_KEY=k", "OPENROUTER_API_KEY=k").Default()
		if err != nil || model.Provider(got) != provider || model.Lookup(got).Assumed {
			t.Errorf("%s: got %q, %v; want one of its listed models", provider, got, err)
		}
	}
	_, err := fromEnv("CUSTOM_API_KEY=k", "OPENAI_API_KEY= ").Default()
	if err == nil || !strings.Contains(err.Error(), "OPENAI_API_KEY") || !strings.Contains(err.Error(), "DESKFORCE_MODEL") {
		t.Errorf("got %v, want the settings named", err)
	}
}

func TestAddressesAsPeopleWriteThem(t *testing.T) {
	c := newChat(t, "")
	for name, setting := range map[string]string{
		"anthropic/claude-opus-5-5": "ANTHROPIC_BASE_URL=" + c.server.URL + "/anthropic",
		"openai/gpt-4o":             "OPENAI_BASE_URL= " + c.server.URL + "/openai/v1/\r",
		"custom/x":                  "CUSTOM_BASE_URL=" + c.server.URL + "/custom/v1/chat/completions",
	} {
		client := fromEnv(append([]string{setting}, c.server.Env()...)...)
		defer client.Close()
		if _, err := client.Call(t.Context(), model.Request{Model: name}); err != nil {
			t.Errorf("%s: %v", setting, err)
		}
	}
}

func TestWrongKeyIsNeverQuoted(t *testing.T) {
	c := newChat(t, "openai/gpt-4o")
	c.connect(model.Config{Endpoints: map[string]model.Endpoint{model.OpenAI: {Key: "sk-wrong", BaseURL: c.server.URL + "/openai/v1"}}})
	if e := c.fails(modeltest.Reply{}, model.Rejected, "OPENAI_API_KEY"); strings.Contains(e.Message, "sk-") {
		t.Error(e.Message)
	}
}

func TestTheSharedSuiteCoversEveryProvider(t *testing.T) {
	for _, provider := range model.Providers() {
		if !slices.ContainsFunc(modeltest.Models(), func(name string) bool { return model.Provider(name) == provider }) {
			t.Errorf("modeltest.Models has no model of %s", provider)
		}
	}
}
