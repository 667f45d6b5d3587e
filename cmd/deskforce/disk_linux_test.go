package main

import (
	"testing"

	"golang.org/x/sys/unix"
)

// limitFileSize has every write of a child process to a file fail, or work again.
// It stands in for a full disk, and needs no privilege.
func limitFileSize(t *testing.T, pid int, full bool) {
	t.Helper()
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if full {
		limit.Cur = 0
	}
	if err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil); err != nil {
		t.Fatal(err)
	}
}
