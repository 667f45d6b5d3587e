package model_test

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"deskforce/office/model"
	"deskforce/office/work"

	"pgregory.net/rapid"
)

func listedModels(t *testing.T) []string {
	var file struct {
		Models []struct {
			Names []string
			AsOf  string `json:"as_of"`
		}
	}
	data, err := os.ReadFile("prices.json")
	if err != nil || json.Unmarshal(data, &file) != nil {
		t.Fatalf("prices.json is unreadable: %v", err)
	}
	var names []string
	for _, row := range file.Models {
		if row.AsOf == "" {
			t.Errorf("%v has no date", row.Names)
		}
		names = append(names, row.Names...)
	}
	return names
}

func TestPriceTableIsSound(t *testing.T) {
	for _, name := range listedModels(t) {
		s := model.Lookup(name)
		if s.Assumed || s.Cached <= 0 || s.Cached > s.Input || s.CacheWrite < s.Input || s.Output < s.Input || s.MaxOutput < 4096 || s.Context < s.MaxOutput {
			t.Errorf("%s: %+v", name, s)
		}
		bare, _ := model.Canonical(strings.TrimPrefix(name, model.Provider(name)+"/"))
		same(t, "the bare name's provider", bare, name)
	}
}

func TestUnlistedModelHasAHighPrice(t *testing.T) {
	for _, unknown := range []string{"openai/gpt-9", "custom/gpt-4o", "openrouter/acme/new", "openrouter/ollama/x", ""} {
		s := model.Lookup(unknown)
		for _, name := range listedModels(t) {
			if known := model.Lookup(name); !s.Assumed || s.Input < known.Input || s.Output < known.Output {
				t.Fatalf("%q is %+v, below %s", unknown, s, name)
			}
		}
	}
}

func TestCost(t *testing.T) {
	const mill = work.Dollar / 1000
	mixed := work.Usage{Input: 1000, Cached: 10_000, CacheWrite: 2000, Output: 500}
	for _, tt := range []struct {
		name  string
		spec  model.Spec
		usage work.Usage
		want  work.Money
	}{
		{"each kind of token", model.Lookup("anthropic/claude-sonnet-5-5"), mixed, (2 + 1 + 5 + 5) * mill},
		{"through OpenRouter", model.Lookup("openrouter/anthropic/claude-sonnet-5.5"), mixed, 13 * mill},
		{"a vendor's other name", model.Lookup("openrouter/x-ai/grok-4.7"), mixed, (2 + 5 + 4 + 3) * mill},
		{"Ollama", model.Lookup("ollama/qwen3:8b"), mixed, 0},
		{"at the tier", model.Lookup("anthropic/claude-haiku-5-5"), work.Usage{Input: 100_000, Output: 2000}, 11 * mill},
		{"past it", model.Lookup("anthropic/claude-haiku-5-5"), work.Usage{Input: 100_000, Cached: 100_000, Output: 2000}, 60 * mill},
		{"an override keeps cache ratios", model.Lookup("anthropic/claude-sonnet-5-5").WithPrice(4*work.Dollar, 20*work.Dollar), mixed, 26 * mill},
		{"an override of an unknown", model.Lookup("custom/x").WithPrice(work.Dollar, 2*work.Dollar), mixed, 14 * mill},
		{"an override of Ollama", model.Lookup("ollama/x").WithPrice(work.Dollar, 2*work.Dollar), mixed, 14 * mill},
		{"made free", model.Lookup("custom/x").WithPrice(0, 0), mixed, 0},
		{"rounded up", model.Spec{Input: 1}, work.Usage{Input: 1}, 1},
		{"no overflow", model.Spec{Output: math.MaxInt64}, work.Usage{Output: 1 << 30}, 1 << 56},
	} {
		same(t, tt.name, tt.spec.Cost(tt.usage), tt.want)
	}
	same(t, "assumed after an override", model.Lookup("custom/x").WithPrice(1, 1).Assumed, false)
}

func TestNoCallCostsMoreThanItsWorstCase(t *testing.T) {
	names := append(listedModels(t), "anthropic/new", "custom/new")
	rapid.Check(t, func(t *rapid.T) {
		spec := model.Lookup(rapid.SampledFrom(names).Draw(t, "model"))
		if rapid.Bool().Draw(t, "override") {
			price := rapid.Int64Range(0, int64(100*work.Dollar))
			spec = spec.WithPrice(work.Money(price.Draw(t, "input")), work.Money(price.Draw(t, "output")))
		}
		n := func() int { return rapid.IntRange(0, 150_000).Draw(t, "tokens") }
		u := work.Usage{Input: n(), Cached: n(), CacheWrite: n(), Output: n()}
		if cost, worst := spec.Cost(u), spec.Worst(u.Prompt()+n(), u.Output+n()); cost > worst {
			t.Fatalf("%+v costs %d, above %d", u, cost, worst)
		}
	})
}

func TestTokenEstimates(t *testing.T) {
	noise := make([]byte, 3000)
	for i := range noise {
		noise[i] = byte(i * i * 31 >> 3)
	}
	for _, tt := range []struct {
		name, text                string
		fairFrom, fairTo, atLeast int // atLeast is what a poor tokenizer might count
	}{
		{"prose", strings.Repeat("The bakery opens at six, and the rye sells out. ", 100), 1000, 1400, 1800},
		{"Chinese", strings.Repeat("面包店六点开门", 100), 600, 800, 2100},
		{"digits", strings.Repeat("1234567890", 100), 200, 300, 1000},
		{"base64", base64.StdEncoding.EncodeToString(noise), 900, 1100, 3200},
		{"control characters", strings.Repeat("\x00", 1000), 200, 300, 1500},
	} {
		r := model.Request{Messages: []model.Message{user(tt.text)}}
		if fair, most := r.Tokens(), r.MostTokens(); fair < tt.fairFrom || fair > tt.fairTo || most < tt.atLeast || most > 2*tt.atLeast {
			t.Errorf("%s: %d tokens, at most %d", tt.name, fair, most)
		}
	}
	photo := model.Request{Messages: []model.Message{{Parts: []model.Part{{Image: make([]byte, 1<<20)}}}}}
	if most := photo.MostTokens(); most < 5000 || most > 10_000 {
		t.Errorf("a photo counts for at most %d tokens", most)
	}
}
