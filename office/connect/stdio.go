package connect

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	stderrKept = 4 << 10
	// grace is how long a server has to exit once its input is closed.
	grace = time.Second
)

// A process is a server on standard input and output.
type process struct {
	transport mcp.Transport
	exited    chan struct{}
	fault     error // why it ended; set before exited is closed

	mu     sync.Mutex
	stderr []byte // its end
}

// startProcess runs the server until life ends, and then ends it with all that it has started. The SDK's own
// transport would leave the children of npx running, and fail on a line that is not a message.
func (s *server) startProcess(life context.Context) (*process, error) {
	program, err := s.findProgram()
	if err != nil {
		return nil, err
	}
	p := &process{exited: make(chan struct{})}
	cmd := exec.CommandContext(life, program, s.args...)
	cmd.Env, cmd.Dir, cmd.Stderr, cmd.WaitDelay = s.env, s.dir, p, grace
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	cmd.Cancel = input.Close
	output, printed := io.Pipe()
	messages, passed := io.Pipe()
	cmd.Stdout = printed
	p.transport = &mcp.IOTransport{Reader: messages, Writer: input}
	started := make(chan error, 1)
	run := func() {
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		filtered := make(chan error, 1)
		go func() {
			filtered <- passMessages(output, passed)
			output.Close()
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // nobody hears it any more
		}()
		context.AfterFunc(life, func() { messages.Close() })
		_ = cmd.Wait() // the state says how it ended
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		printed.Close()
		p.fault = cmp.Or(<-filtered, fmt.Errorf("it stopped (%v)", cmd.ProcessState))
		close(p.exited)
		passed.Close()
	}
	if !s.hub.spawn(run) {
		return nil, errors.Join(context.Canceled, input.Close())
	}
	return p, <-started
}

// findProgram looks for the command on the PATH that the server itself gets.
func (s *server) findProgram() (string, error) {
	if strings.Contains(s.command, "/") {
		return s.command, nil
	}
	var path string
	for _, setting := range s.env {
		if value, ok := strings.CutPrefix(setting, "PATH="); ok {
			path = value
		}
	}
	for _, dir := range filepath.SplitList(path + string(os.PathListSeparator) + os.Getenv("PATH")) {
		program, err := exec.LookPath(filepath.Join(dir, s.command))
		if err == nil && filepath.IsAbs(program) {
			return program, nil
		}
	}
	return "", fmt.Errorf("its command, %s, is not on the office's PATH: install it, or give its whole path", s.command)
}

// passMessages copies the lines that are messages, since servers also print banners and logs there.
func passMessages(from io.Reader, to io.Writer) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if !bytes.HasPrefix(line, []byte("{")) || !bytes.Contains(line, []byte(`"jsonrpc"`)) {
			continue
		}
		_, _ = fmt.Fprintf(to, "%s\n", line) // it fails once the session is closed, and the rest is dropped
	}
	if lines.Err() != nil {
		return errTooLarge
	}
	return nil
}

var errTooLarge = fmt.Errorf("it sent more than %d MB at once", maxMessage>>20)

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stderr = append(p.stderr, text...)
	if extra := len(p.stderr) - stderrKept; extra > 0 {
		_, p.stderr, _ = bytes.Cut(p.stderr[extra:], []byte("\n")) // whole lines, so that no secret is cut in two
	}
	return len(text), nil
}

// blame returns how the process ended, if that is what caused err. A nil process returns err.
func (p *process) blame(err error) error {
	if p == nil || answered(err) != nil || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return err
	}
	select {
	case <-p.exited:
	case <-time.After(grace / 4):
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(p.stderr)), "\n")
	telling := lines[len(lines)-1]
	for _, line := range lines {
		if strings.Contains(strings.ToLower(line), "error") && !strings.HasPrefix(line, " ") {
			telling = line
		}
	}
	return errors.New(strings.TrimSuffix(p.fault.Error()+": "+telling, ": "))
}
