//go:build !linux

package main

import "testing"

func limitFileSize(t *testing.T, _ int, _ bool) {
	t.Skip("only Linux can change the limits of a running process")
}
