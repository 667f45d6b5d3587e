package model

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"math"
	"math/bits"
	"strings"
	"sync"

	"deskforce/office/work"
)

// A Spec is what a model costs and what it can take.
type Spec struct {
	Input, Cached, CacheWrite, Output work.Money // per million tokens

	Long      Tier
	Context   int  // tokens
	MaxOutput int  // tokens
	Assumed   bool // its price is not known, so a high one stands in

	// UnboundedReasoning says that the output limit does not bound its reasoning.
	UnboundedReasoning bool

	imageTokens int // the most that one image counts for
}

// A Tier reprices the whole of a call whose prompt is long. The zero Tier never applies.
type Tier struct {
	Above         int `json:"above"` // tokens of prompt
	InputPercent  int `json:"input_percent"`
	OutputPercent int `json:"output_percent"`
}

// DefaultMaxOutput is the output limit, in tokens, of a call that sets none.
const DefaultMaxOutput = 32_000

// What is taken for granted of a model that the table does not list. The prices
// are above every listed one, so that a budget still binds.
const (
	assumedInput     = 10 * work.Dollar
	assumedOutput    = 50 * work.Dollar
	assumedContext   = 128_000
	assumedMaxOutput = 64_000
	mostImageTokens  = 6_500
)

//go:embed prices.json
var pricesJSON []byte

// priceTable returns the listed models by name.
var priceTable = sync.OnceValue(func() map[string]Spec {
	var file struct {
		Models []struct {
			Names                 []string
			Input, Cached, Output float64
			CacheWrite            float64 `json:"cache_write"`
			Context               int
			MaxOutput             int `json:"max_output"`
			ImageTokens           int `json:"image_tokens"`
			Long                  Tier
		}
	}
	if err := json.Unmarshal(pricesJSON, &file); err != nil {
		panic("model: embedded prices.json: " + err.Error())
	}
	table := map[string]Spec{}
	for _, row := range file.Models {
		for _, name := range row.Names {
			table[name] = Spec{
				Input: dollars(row.Input), Cached: dollars(row.Cached), Output: dollars(row.Output),
				CacheWrite: dollars(cmp.Or(row.CacheWrite, row.Input)),
				Long:       row.Long, Context: row.Context, MaxOutput: row.MaxOutput,
				imageTokens: cmp.Or(row.ImageTokens, mostImageTokens),
			}
		}
	}
	return table
})

func dollars(amount float64) work.Money {
	return work.Money(math.Round(amount * float64(work.Dollar)))
}

// Lookup returns the facts about a resolved model. Ollama's models are free,
// OpenRouter's cost what their vendors charge, and any other that the table
// does not list has an assumed price.
func Lookup(model string) Spec {
	spec, ok := listed(model)
	if !ok {
		spec = unlisted(model)
	}
	spec.UnboundedReasoning = Provider(native(model)) == XAI
	return spec
}

func unlisted(model string) Spec {
	spec := Spec{Context: assumedContext, MaxOutput: assumedMaxOutput, imageTokens: mostImageTokens}
	if Provider(model) == Ollama {
		return spec
	}
	spec.Input, spec.Cached, spec.CacheWrite, spec.Output = assumedInput, assumedInput, assumedInput, assumedOutput
	if maker := Provider(native(model)); maker == OpenAI || maker == Anthropic {
		spec.CacheWrite += assumedInput / 4
	}
	spec.Assumed = true
	return spec
}

func listed(model string) (Spec, bool) {
	spec, ok := priceTable()[native(model)]
	return spec, ok
}

// native returns the name that an OpenRouter model has at its own vendor, and
// any other name unchanged.
func native(model string) string {
	if routed, ok := strings.CutPrefix(model, OpenRouter+"/"); ok {
		vendor, id, _ := strings.Cut(routed, "/")
		if p, ok := providerNamed(vendor); ok && p.vendor == vendor {
			return p.name + "/" + p.spell(id)
		}
	}
	return model
}

// WithPrice returns the spec with an admin's prices. The cache prices keep
// their proportion to the input price, and the long-prompt tier stays.
func (s Spec) WithPrice(input, output work.Money) Spec {
	if s.Input == 0 {
		s.Cached, s.CacheWrite = input, input
	} else {
		s.Cached = scale(input, int64(s.Cached), int64(s.Input))
		s.CacheWrite = scale(input, int64(s.CacheWrite), int64(s.Input))
	}
	s.Input, s.Output, s.Assumed = input, output, false
	return s
}

// Cost prices the usage of one call, each kind of token rounded up.
func (s Spec) Cost(u work.Usage) work.Money {
	in, out := 100, 100
	if s.Long.Above > 0 && u.Prompt() > s.Long.Above {
		in, out = s.Long.InputPercent, s.Long.OutputPercent
	}
	charge := func(price work.Money, tokens, percent int) work.Money {
		return scale(price, int64(tokens)*int64(percent), 100*1_000_000)
	}
	return charge(s.Input, u.Input, in) + charge(s.Cached, u.Cached, in) +
		charge(s.CacheWrite, u.CacheWrite, in) + charge(s.Output, u.Output, out)
}

// Worst returns the most that a call can cost if it reads and writes at most
// these numbers of tokens.
func (s Spec) Worst(input, output int) work.Money {
	s.Input = max(s.Input, s.Cached, s.CacheWrite)
	worst := s.Cost(work.Usage{Input: input, Output: output})
	if s.Input%1_000_000 != 0 || s.Cached%1_000_000 != 0 || s.CacheWrite%1_000_000 != 0 {
		worst += 2 // a prompt of three kinds of token is rounded up three times
	}
	return worst
}

// scale returns m×n/d, rounded up. It saturates far above any budget, with room
// left to add results together.
func scale(m work.Money, n, d int64) work.Money {
	const most = 1 << 56
	if m <= 0 || n <= 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(m), uint64(n))
	if high >= uint64(d) {
		return most
	}
	quotient, remainder := bits.Div64(high, low, uint64(d))
	return work.Money(min(quotient, most) + min(remainder, 1))
}
