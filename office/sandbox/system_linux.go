package sandbox

import (
	"os/exec"
	"syscall"
)

// freeSpace returns the bytes that can still be written where dir is, or false if that cannot be told.
func freeSpace(dir string) (int64, bool) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	return int64(stat.Bavail * uint64(stat.Bsize)), err == nil && stat.Blocks > 0
}

// killAsGroup makes cancelling cmd kill its whole process group. If bubblewrap alone were killed in its
// first moments, the child that it had just made would wait for it for ever.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
