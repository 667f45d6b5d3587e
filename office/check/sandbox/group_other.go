//go:build !linux

package sandbox

import "os/exec"

// killAsGroup has nothing to do where there is no bubblewrap.
func killAsGroup(*exec.Cmd) {}
