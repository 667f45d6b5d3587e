package work

// A Digest is the office's report on itself.
type Digest struct{}
