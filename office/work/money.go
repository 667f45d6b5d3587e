package work

import (
	"fmt"
	"strings"
)

// Money is an amount in billionths of a US dollar, fine enough to price one
// token of the cheapest model exactly.
type Money int64

// Units of [Money].
const (
	Cent   Money = 10_000_000
	Dollar Money = 100 * Cent
)

// String writes the amount to the nearest cent, as "$0.12". An amount that
// would round to nothing, but is something, is "<$0.01".
func (m Money) String() string {
	if m < 0 {
		return "-" + (-m).String()
	}
	cents := (m + Cent/2) / Cent
	if cents == 0 && m > 0 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%d.%02d", cents/100, cents%100)
}

// Decimal writes the exact number of dollars with at least two decimals and no
// symbol, as "0.125", for prices, forms and spreadsheets.
func (m Money) Decimal() string {
	if m < 0 {
		return "-" + (-m).Decimal()
	}
	fraction := fmt.Sprintf("%09d", m%Dollar)
	return fmt.Sprintf("%d.%s%s", m/Dollar, fraction[:2], strings.TrimRight(fraction[2:], "0"))
}

// Usage counts the tokens of model calls. The four counts do not overlap,
// whichever way the provider reported them.
type Usage struct {
	Input      int `json:"input,omitempty"`       // read at the plain price
	Cached     int `json:"cached,omitempty"`      // read from the provider's cache
	CacheWrite int `json:"cache_write,omitempty"` // read and written to that cache
	Output     int `json:"output,omitempty"`      // reasoning included
}

// Prompt is the number of input tokens of every kind.
func (u Usage) Prompt() int { return u.Input + u.Cached + u.CacheWrite }

// Total is the number of tokens in and out.
func (u Usage) Total() int { return u.Prompt() + u.Output }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Cached + v.Cached, u.CacheWrite + v.CacheWrite, u.Output + v.Output}
}
