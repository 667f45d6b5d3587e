//go:build !linux

package git

// spread has a hint to give only on Linux.
func spread(string) {}
