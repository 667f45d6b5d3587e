package model

import (
	"net/url"
	"slices"

	"deskforce/office/work"
)

const (
	// SearchTokens bounds what one search adds to a call's input. Recorded ones added 2,000 to 16,000.
	SearchTokens = 50_000
	// SearchFee is the most that a provider charges for one search, besides its tokens.
	SearchFee = work.Cent

	maxSources = 20
)

// A Source is a page that a search found.
type Source struct{ URL, Title string }

// CanSearch reports whether a model's provider searches the web and can be held
// to one search a call. xAI's limit is soft, and Gemini has none.
func CanSearch(model string) bool {
	p, _ := providerNamed(Provider(model))
	return p.searches
}

// addSource keeps the first mention of each web page.
func (got *received) addSource(s Source) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return
	}
	if len(got.sources) < maxSources && !slices.ContainsFunc(got.sources, func(known Source) bool { return known.URL == s.URL }) {
		got.sources = append(got.sources, s)
	}
}
