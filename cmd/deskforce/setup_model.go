package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"deskforce/office/model"
)

func (s *setup) chooseModel(ctx context.Context) error {
	s.say("\n3. Model")
	if name, err := defaultModel(s.setting); err == nil && s.works(ctx, s.setting, name) {
		return nil
	}
	providers := model.Providers()
	for i, provider := range providers {
		s.say("  %d  %s", i+1, provider)
	}
	s.say("Ollama runs models on your own machine, and custom is any Chat Completions server.")
	for {
		// Hidden, since this is where a key gets pasted too early.
		provider, err := s.read(ctx, "Which provider? Type its number or name (hidden): ", true)
		if err != nil {
			return err
		}
		if n, err := strconv.Atoi(provider); err == nil && n >= 1 && n <= len(providers) {
			provider = providers[n-1]
		}
		provider = strings.ToLower(provider)
		if !slices.Contains(providers, provider) {
			s.say("  ✗ Type a number from 1 to %d. The key comes next.", len(providers))
		} else if done, err := s.connectProvider(ctx, provider); done || err != nil {
			return err
		}
	}
}

// connectProvider asks for a provider's settings, and keeps them if a call works.
func (s *setup) connectProvider(ctx context.Context, provider string) (done bool, err error) {
	given, err := s.askProvider(ctx, provider)
	if err != nil {
		return false, err
	}
	settings := overlay(s.setting, given)
	name, err := defaultModel(settings)
	if key := given[model.KeyVariable(provider)]; strings.HasPrefix(key, "xox") || strings.HasPrefix(key, "xapp-") {
		err = errors.New("that is a Slack token, so it was not sent")
	}
	if err != nil {
		s.say("  ✗ %v", err)
	}
	if err != nil || !s.works(ctx, settings, name) {
		return false, ctx.Err()
	}
	for _, variable := range slices.Sorted(maps.Keys(given)) {
		if err := s.keep(variable, given[variable]); err != nil {
			return false, err
		}
	}
	return true, nil
}

// askProvider returns the settings that make one of a provider's models the default.
func (s *setup) askProvider(ctx context.Context, provider string) (given map[string]string, err error) {
	given = map[string]string{}
	ask := func(variable, prompt string, secret bool) {
		var answer string
		if err == nil {
			answer, err = s.read(ctx, prompt, secret)
		}
		if answer != "" {
			given[variable] = answer
		}
	}
	switch provider {
	case model.Ollama:
		ask("DESKFORCE_MODEL", "Which Ollama model, as \"ollama list\" names it: ", false)
	case model.Custom:
		ask("CUSTOM_BASE_URL", "The server's address, such as http://localhost:8080/v1: ", false)
		ask("CUSTOM_API_KEY", "Paste its key (Enter for none): ", true)
		ask("DESKFORCE_MODEL", "Which model: ", false)
	default:
		ask(model.KeyVariable(provider), "Paste your "+provider+" API key: ", true)
		given["DESKFORCE_MODEL"] = model.Preferred(provider)
	}
	given["DESKFORCE_MODEL"] = provider + "/" + strings.TrimPrefix(given["DESKFORCE_MODEL"], provider+"/")
	return given, err
}

// works tries a model, and says how it went.
func (s *setup) works(ctx context.Context, settings func(string) string, name string) bool {
	s.say("  Making one tiny call to %s…", name)
	if err := probe(ctx, model.ConfigFromEnv(settings), name); err != nil {
		s.say("  ✗ %s", strings.ReplaceAll(err.Error(), " and restart Deskforce", ""))
		return false
	}
	s.say("  ✓ It answers. Its price is %s.", priceOf(model.Lookup(name)))
	return true
}

func defaultModel(settings func(string) string) (string, error) {
	return config{model: settings("DESKFORCE_MODEL")}.defaultModel(model.New(model.ConfigFromEnv(settings)))
}
