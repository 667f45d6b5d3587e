package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The providers' names, as they appear before the slash in a model's name.
const (
	OpenAI     = "openai"
	Anthropic  = "anthropic"
	Gemini     = "gemini"
	XAI        = "xai"
	OpenRouter = "openrouter"
	Ollama     = "ollama"
	Custom     = "custom"
)

// A provider is a service that runs models, and how to reach it.
type provider struct {
	name      string
	title     string // as a sentence names it
	baseURL   string
	send      func(*exchange, Request) (*received, error) // its wire format
	preferred string                                      // its default model; none where people run their own
	families  []string                                    // how the names of its own models begin
	vendor    string                                      // its name on OpenRouter
	searches  bool                                        // it can search the web, and be held to one search
}

// providers lists the providers in the order in which [Client.Default] tries them.
func providers() []provider {
	return []provider{
		{
			name: OpenAI, title: "OpenAI", baseURL: "https://api.openai.com/v1", send: sendResponses,
			preferred: "gpt-6.1-sol", families: []string{"gpt-", "o1", "o3", "o4"}, vendor: "openai", searches: true,
		},
		{
			name: Anthropic, title: "Anthropic", baseURL: "https://api.anthropic.com/v1", send: sendClaude,
			preferred: "claude-sonnet-5-5", families: []string{"claude-"}, vendor: "anthropic", searches: true,
		},
		{
			name: Gemini, title: "Gemini", baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", send: sendChat,
			preferred: "gemini-3.8-flash", families: []string{"gemini-"}, vendor: "google",
		},
		{
			name: XAI, title: "xAI", baseURL: "https://api.x.ai/v1", send: sendResponses,
			preferred: "grok-4.7", families: []string{"grok-"}, vendor: "x-ai",
		},
		{
			name: OpenRouter, title: "OpenRouter", baseURL: "https://openrouter.ai/api/v1", send: sendChat,
			preferred: "anthropic/claude-sonnet-5.5", searches: true,
		},
		{name: Ollama, title: "Ollama", baseURL: "http://localhost:11434/v1", send: sendChat},
		{name: Custom, title: "The model server", send: sendChat},
	}
}

// Providers returns the name of every provider.
func Providers() []string {
	var names []string
	for _, p := range providers() {
		names = append(names, p.name)
	}
	return names
}

// Provider returns the provider's name in a resolved model name.
func Provider(model string) string {
	name, _, _ := strings.Cut(model, "/")
	return name
}

// KeyVariable returns the name of the setting that holds a provider's key.
func KeyVariable(provider string) string { return strings.ToUpper(provider) + "_API_KEY" }

// Preferred returns a provider's default model, without the provider's name. It is
// empty where people run their own.
func Preferred(provider string) string {
	p, _ := providerNamed(provider)
	return p.preferred
}

// CallsAtOnce returns how many calls a provider should have in flight, unless
// an admin says otherwise. Ollama serves one at a time, and queues the rest.
func CallsAtOnce(provider string) int {
	if provider == Ollama {
		return 1
	}
	return 16
}

// patience returns how long the provider may stay silent. Several send nothing
// of a tool call until it is whole, so it is the time that the whole output may take.
func (p provider) patience(maxOutput int) time.Duration {
	slowest := 25 // tokens a second
	if p.name == Ollama {
		slowest = 3
	}
	return 10*time.Minute + time.Duration(maxOutput/slowest)*time.Second
}

// providerNamed finds a provider by its name here or on OpenRouter.
func providerNamed(name string) (provider, bool) {
	for _, p := range providers() {
		if name != "" && (name == p.name || name == p.vendor) {
			return p, true
		}
	}
	return provider{}, false
}

// hosted reports whether the provider is a paid service that needs a key.
func (p provider) hosted() bool { return p.preferred != "" }

func (p provider) urlVariable() string { return strings.ToUpper(p.name) + "_BASE_URL" }

// spell writes a model's id as the provider does. Ids on people's own servers
// are theirs to spell.
func (p provider) spell(id string) string {
	if !p.hosted() {
		return id
	}
	id = strings.Join(strings.Fields(strings.ToLower(id)), "-")
	if p.name == Anthropic {
		return strings.ReplaceAll(id, ".", "-")
	}
	return id
}

// owns reports whether a bare model name belongs to one of the provider's families.
func (p provider) owns(name string) bool {
	return slices.ContainsFunc(p.families, func(f string) bool { return strings.HasPrefix(p.spell(name), f) })
}

// An Endpoint is one provider's key and address. An empty BaseURL means the
// provider's usual one.
type Endpoint struct{ Key, BaseURL string }

// Config says how to reach the providers.
type Config struct {
	Endpoints map[string]Endpoint // by provider name
	Stall     time.Duration       // how long a provider may stay silent; 0 leaves it to the call's output limit

	AnthropicWorkspace string // for a key that is not bound to one
}

const workspaceVariable = "ANTHROPIC_WORKSPACE_ID"

// ConfigFromEnv reads <PROVIDER>_API_KEY, <PROVIDER>_BASE_URL and ANTHROPIC_WORKSPACE_ID.
func ConfigFromEnv(getenv func(string) string) Config {
	config := Config{Endpoints: map[string]Endpoint{}, AnthropicWorkspace: strings.TrimSpace(getenv(workspaceVariable))}
	for _, p := range providers() {
		key := strings.TrimSpace(getenv(KeyVariable(p.name)))
		if p.name == Gemini {
			key = cmp.Or(key, strings.TrimSpace(getenv("GOOGLE_API_KEY")))
		}
		if e := (Endpoint{key, strings.TrimSpace(getenv(p.urlVariable()))}); e != (Endpoint{}) {
			config.Endpoints[p.name] = e
		}
	}
	return config
}

// Resolve spells a model's name as a person typed it, such as "GPT-4o", as
// "provider/model". It fails if that provider is not set up.
func (c *Client) Resolve(name string) (string, error) {
	p, id, err := parseName(name)
	if err != nil {
		return "", err
	}
	if _, err := c.endpoint(p); err != nil {
		return "", err
	}
	return p.name + "/" + id, nil
}

// Default returns a good model of the first provider that has a key.
func (c *Client) Default() (string, error) {
	var variables []string
	for _, p := range providers() {
		if !p.hosted() {
			continue
		}
		if c.config.Endpoints[p.name].Key != "" {
			return c.Resolve(p.name + "/" + p.preferred)
		}
		variables = append(variables, KeyVariable(p.name))
	}
	return "", fmt.Errorf("no model is set up: set one of %s; or, for a server of your own, "+
		"set DESKFORCE_MODEL to ollama/NAME, or to custom/NAME with CUSTOM_BASE_URL", strings.Join(variables, ", "))
}

// Canonical is [Client.Resolve] without the need for the provider to be set
// up, for uses such as setting a price.
func Canonical(name string) (string, error) {
	p, id, err := parseName(name)
	if err != nil {
		return "", err
	}
	return p.name + "/" + id, nil
}

const maxNameLength = 200

// parseName splits a name into its provider and that provider's id for the model.
func parseName(name string) (provider, string, error) {
	name = strings.Trim(name, " \t\r\n\"'`“”‘’")
	if len(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return provider{}, "", fmt.Errorf("a model's name is one line of at most %d characters", maxNameLength)
	}
	if strings.Contains(name, ",") {
		return provider{}, "", fmt.Errorf("%q has a comma: name one model, as provider/model", name)
	}
	prefix, id, qualified := strings.Cut(name, "/")
	id = strings.TrimSpace(id)
	if p, ok := providerNamed(strings.ToLower(strings.TrimSpace(prefix))); ok && id != "" {
		return p, p.spell(id), nil
	}
	for _, p := range providers() {
		if !qualified && p.owns(name) {
			return p, p.spell(name), nil
		}
	}
	return provider{}, "", fmt.Errorf("%q names no known provider and model: write provider/model, where the provider is one of %s",
		name, strings.Join(Providers(), ", "))
}

// endpoint returns the provider's key and full address, or says which setting is wrong.
func (c *Client) endpoint(p provider) (Endpoint, error) {
	e := c.config.Endpoints[p.name]
	e.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(e.BaseURL, p.baseURL), "/"), "/chat/completions")
	address, err := url.Parse(e.BaseURL)
	switch {
	case p.hosted() && e.Key == "":
		return e, fmt.Errorf("there is no key for %s: set %s and restart Deskforce", p.title, KeyVariable(p.name))
	case strings.ContainsFunc(e.Key, unicode.IsControl):
		return e, errors.New(KeyVariable(p.name) + " must be a single line: copy the key again and restart Deskforce")
	case err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return e, fmt.Errorf("set %s to the server's address, such as %s, and restart Deskforce",
			p.urlVariable(), cmp.Or(p.baseURL, "http://localhost:8080/v1"))
	case p.name == Ollama && address.Path == "":
		e.BaseURL += "/v1"
	}
	return e, nil
}
