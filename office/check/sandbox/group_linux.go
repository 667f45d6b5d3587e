package sandbox

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes cancelling cmd kill its whole process group. If bubblewrap alone were killed in its
// first moments, the child that it had just made would wait for it for ever.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
