package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"deskforce"
	"deskforce/bot/slackapi"
)

// A setup is one walk through the settings. Each is saved as soon as it is
// proven, so a walk that is broken off carries on from there.
type setup struct {
	program
	answers map[string]string
	setting func(string) string // the answers, and behind them what was set before
}

// setUp asks for what the office needs, and then runs it.
func (p program) setUp(ctx context.Context, getenv func(string) string) error {
	c, err := readConfig(getenv)
	if err != nil {
		return err
	}
	if p.ask == nil {
		return errors.Join(errors.New("setup needs a terminal; without one, put the settings in the environment or in .env"), c.missing())
	}
	s := &setup{program: p, answers: map[string]string{}}
	s.setting = overlay(getenv, s.answers)
	s.say("Deskforce needs a Slack app, an admin and a model. What you paste stays hidden, and is saved in %s.", p.envFile)
	for _, step := range []func(context.Context) error{s.connectSlack, s.chooseAdmin, s.chooseModel, s.offerToolkit} {
		if err := step(ctx); errors.Is(err, io.EOF) || ctx.Err() != nil {
			s.say("")
			return errors.New("setup was stopped; run it again to carry on from here")
		} else if err != nil {
			return err
		}
	}
	s.say("\nAll set. The office opens now, and a new one greets its admin in Slack.\nIt works for as long as it runs: Ctrl-C stops it, and \"deskforce\" in this folder starts it again.\n")
	return run(ctx, s.setting, p.logs)
}

func (s *setup) say(format string, args ...any) { fmt.Fprintf(s.out, format+"\n", args...) }

// read returns an answer without the NAME=, quotes and spaces that came with it.
func (s *setup) read(ctx context.Context, prompt string, secret bool) (string, error) {
	answer, err := s.ask(ctx, prompt, secret)
	return bare(regexp.MustCompile(`^(export\s+)?[A-Z]+_[A-Z_]+\s*[=:]`).ReplaceAllString(bare(answer), "")), err
}

func (s *setup) keep(name, value string) error {
	if set := bare(s.getenv(name)); set != "" && set != value {
		s.say("  ! %s is also set in your environment, which comes before %s. Unset it before the next start.", name, s.envFile)
	}
	s.answers[name] = value
	return saveSetting(s.envFile, name, value)
}

// A token is one of Slack's two.
type token struct {
	variable, title, prefix, where string
	check                          func(ctx context.Context, value string) (verdict string, err error)
	proven                         bool
}

func (s *setup) tokens() []*token {
	address := s.setting("SLACK_API_URL")
	return []*token{{
		variable: "SLACK_BOT_TOKEN", title: "bot token", prefix: "xoxb-",
		where: "In the app's settings, open Install App, install it to your workspace, and copy the Bot User OAuth Token.",
		check: func(ctx context.Context, value string) (string, error) {
			workspace, err := slackapi.CheckBotToken(ctx, slackapi.Config{BotToken: value, APIURL: address})
			return "works in " + workspace + ", with every scope", err
		},
	}, {
		variable: "SLACK_APP_TOKEN", title: "app token", prefix: "xapp-",
		where: "Open Basic Information, and under App-Level Tokens generate one with the scope connections:write.",
		check: func(ctx context.Context, value string) (string, error) {
			return "works", slackapi.CheckAppToken(ctx, slackapi.Config{AppToken: value, APIURL: address})
		},
	}}
}

func (s *setup) connectSlack(ctx context.Context) error {
	s.say("\n1. Slack")
	tokens := s.tokens()
	for _, value := range []string{s.setting(tokens[0].variable), s.setting(tokens[1].variable)} {
		if err := s.offer(ctx, tokens, value, nil); err != nil {
			return err
		}
	}
	if !tokens[0].proven && !tokens[1].proven {
		s.say("Open this link to create the app, choose your workspace, and press Create:\n\n%s", deskforce.CreateAppURL())
	}
	for _, t := range tokens {
		if !t.proven {
			s.say("\n%s", t.where)
		}
		for !t.proven {
			value, err := s.read(ctx, fmt.Sprintf("Paste the %s (%s…): ", t.title, t.prefix), true)
			if err == nil {
				err = s.offer(ctx, tokens, value, t)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// offer checks a value as the token that it looks like, whichever was asked for,
// and keeps it if it works. With none asked for, the value was set before.
func (s *setup) offer(ctx context.Context, tokens []*token, value string, asked *token) error {
	for _, t := range tokens {
		if !strings.HasPrefix(value, t.prefix) {
			continue
		}
		if asked != nil && t != asked {
			s.say("  That is the %s, not the %s.", t.title, asked.title)
		}
		verdict, err := t.check(ctx, value)
		if err != nil {
			s.say("  ✗ %v", err)
			return ctx.Err()
		}
		s.say("  ✓ The %s %s.", t.title, verdict)
		t.proven = true
		if value == s.setting(t.variable) {
			return nil
		}
		return s.keep(t.variable, value)
	}
	if asked != nil && value != "" {
		s.say("  ✗ The %s starts with %s, and that does not.", asked.title, asked.prefix)
	}
	return nil
}
