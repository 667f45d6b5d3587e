package modeltest

import (
	"hash/crc32"
	"slices"

	"deskforce/office/model"
	"deskforce/office/work"
)

const (
	bytesPerToken = 4
	imageTokens   = 1000
	lookBack      = 20                  // blocks before a breakpoint at which a prefix is still found
	cacheUnit     = 128 * bytesPerToken // automatic caches grow in units
)

// A prefix is the beginning of a prompt.
type prefix struct {
	hash   uint64
	tokens int
}

// A bill prices a prompt by its provider's rules of caching. Nothing expires.
type bill struct {
	usage   work.Usage
	reads   []prefix // those that it would find if they were cached
	writes  []prefix // those that it caches, shortest first
	charged bool     // writing costs extra
}

// cachesAtMarks reports whether the model caches only at breakpoints, as Claude
// and OpenAI's newer models do. The others cache any prefix.
func (c Call) cachesAtMarks() bool {
	spec := c.spec()
	return c.provider == model.Anthropic || (c.provider == model.OpenRouter && c.is("anthropic/")) ||
		(c.provider == model.OpenAI && !spec.Assumed && spec.CacheWrite > spec.Input)
}

// shortestPrefix returns the fewest tokens that the model caches.
func (c Call) shortestPrefix() int {
	switch {
	case c.is("gemini"), c.is("haiku"):
		return 4096
	case c.is("claude"):
		return 512
	}
	return 1024
}

func (c Call) price() bill {
	b := bill{usage: work.Usage{Input: promptTokens(c.blocks)}}
	scope := hash(hash(0, c.Model), c.CacheKey)
	switch {
	case c.provider == model.Ollama: // it reports no cache, and silently drops what does not fit
		b.usage.Input = min(b.usage.Input, c.context())
	case c.cachesAtMarks():
		b.reads, b.writes = c.markedPrefixes(scope)
		b.charged = true
	default:
		b.writes = c.automaticPrefixes(scope)
		b.reads = slices.Clone(b.writes)
	}
	short := func(p prefix) bool { return p.tokens < c.shortestPrefix() }
	b.reads, b.writes = slices.DeleteFunc(b.reads, short), slices.DeleteFunc(b.writes, short)
	return b
}

func (c Call) markedPrefixes(scope uint64) (reads, writes []prefix) {
	all, p := make([]prefix, len(c.blocks)), prefix{hash: scope}
	for i, b := range c.blocks {
		p = prefix{b.hash(p.hash), p.tokens + b.tokens()}
		all[i] = p
		if b.marked || (c.provider == model.OpenAI && i == len(c.blocks)-1) {
			reads, writes = append(reads, all[max(0, i-lookBack):i+1]...), append(writes, p)
		}
	}
	return reads, writes
}

func (c Call) automaticPrefixes(scope uint64) []prefix {
	var all []prefix
	p := prefix{hash: scope}
	for _, b := range c.blocks {
		h := p.hash
		for end := cacheUnit; end < len(b.content) && !b.image; end += cacheUnit {
			h = hash(h, b.content[end-cacheUnit:end])
			all = append(all, prefix{h, p.tokens + end/bytesPerToken})
		}
		p = prefix{b.hash(p.hash), p.tokens + b.tokens()}
		all = append(all, p)
	}
	return all
}

// read splits the prompt's tokens into cached, written and plain.
func (b *bill) read(cache map[uint64]bool) {
	for _, p := range b.reads {
		if cache[p.hash] {
			b.usage.Cached = max(b.usage.Cached, p.tokens)
		}
	}
	if b.charged && len(b.writes) > 0 {
		b.usage.CacheWrite = b.writes[len(b.writes)-1].tokens - b.usage.Cached
	}
	b.usage.Input -= b.usage.Cached + b.usage.CacheWrite
}

func promptTokens(blocks []block) int {
	n := 0
	for _, b := range blocks {
		n += b.tokens()
	}
	return n
}

func (b block) tokens() int {
	if b.image {
		return imageTokens
	}
	return tokens(b.content) + 1
}

func tokens(s string) int { return (len(s) + bytesPerToken - 1) / bytesPerToken }

func (b block) hash(before uint64) uint64 { return hash(hash(before, string(b.role)), b.content) }

// hash extends a hash with a string. It is the same in every process, so a
// conversation can outlive the server that signed it.
func hash(before uint64, s string) uint64 {
	const prime = 1099511628211
	return (before+uint64(len(s)))*prime ^ uint64(crc32.ChecksumIEEE([]byte(s)))
}
