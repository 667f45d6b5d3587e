//go:build !linux

package sandbox

import "os/exec"

func freeSpace(string) (int64, bool) { return 0, false }

// killAsGroup has nothing to do where there is no bubblewrap.
func killAsGroup(*exec.Cmd) {}
