package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var roomy = Limits{Time: time.Minute, Memory: 200 << 20, Processes: 30, Output: 1 << 20, Disk: 4 << 20}

func working(t *testing.T, private ...string) *Sandbox {
	t.Helper()
	s := New(Config{Private: private})
	if err := s.Check(); err != nil {
		t.Skip(err)
	}
	return s
}

func shell(script string) Job { return Job{Command: []string{"sh", "-c", script}, Limits: roomy} }

func python(t *testing.T, s *Sandbox, script string) Job {
	t.Helper()
	tool, err := s.Python()
	if err != nil {
		t.Skip(err)
	}
	return Job{Tool: tool, Command: []string{"python3", "-c", script}, Limits: roomy}
}

func run(t *testing.T, s *Sandbox, job Job) Result {
	t.Helper()
	result, err := s.Run(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func write(t *testing.T, file, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func TestLimits(t *testing.T) {
	s := working(t)
	loop := shell("trap '' TERM; while :; do :; done")
	loop.Limits.Time = time.Second
	// Each of these processes is under the limit on memory, and none is the job's child any more.
	eaters := python(t, s, "import os, time\nfor _ in range(4):\n if not os.fork():\n  os.fork() and os._exit(0)\n  os.setsid(); x = b'x' * (80 << 20); break\ntime.sleep(60)")
	for want, job := range map[string]Job{
		"it ran for more than 1s":             loop,
		"it printed more than 1 MiB":          shell("yes"),
		"it used more than 200 MiB of memory": eaters,
		"it started more than 30 processes":   shell("for i in $(seq 50); do sleep 60 & done; wait"),
	} {
		if got := run(t, s, job); got.Stopped != want || got.Exit == 0 || len(got.Output) > roomy.Output {
			t.Errorf("want %q, got %q, exit code %d and %d bytes", want, got.Stopped, got.Exit, len(got.Output))
		}
	}
}

func TestWritesAreSmallAndThrownAway(t *testing.T) {
	s := working(t)
	script := `for d in /project /tmp /dev/shm; do ls $d/big; head -c 5000000 /dev/zero >$d/big || echo full; done 2>/dev/null
		for d in / /dev /etc /usr /usr/lib; do [ -w $d ] && echo $d; done; exit 3`
	for range 2 {
		if got := run(t, s, shell(script)); got.Output != "full\nfull\nfull\n" || got.Exit != 3 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestKeysAndDataAreOutOfSight(t *testing.T) {
	// The worst case: the data directory and the home directory lie within what an interpreter needs.
	shown := t.TempDir()
	data, home, elsewhere := filepath.Join(shown, "data"), filepath.Join(shown, "home"), t.TempDir()
	for _, file := range []string{data + "/office.db", home + "/.ssh/key", shown + "/.env", elsewhere + "/notes"} {
		write(t, file, "hush-hush")
	}
	write(t, home+"/.tools/lib/library", "a library")
	t.Setenv("HOME", home)
	t.Setenv("CUSTOM_API_KEY", "hush-hush")
	t.Chdir(shown)
	job := shell(fmt.Sprintf(`env; cat /proc/[0-9]*/environ; find %s %s -type f -exec cat {} +; grep CapEff /proc/self/status`, shown, elsewhere))
	job.Tool.Paths = []string{shown, home + "/.tools/lib"}
	got := run(t, working(t, data), job).Output
	if strings.Contains(got, "hush-hush") || !strings.Contains(got, "a library") || !strings.Contains(got, "CapEff:\t0000000000000000") {
		t.Errorf("the job saw:\n%s", got)
	}
}

func TestTheHostsLoopbackIsOutOfReach(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	s := working(t)
	script := fmt.Sprintf(`import socket
print(socket.socket().connect_ex(("127.0.0.1", %d)) != 0, [name for _, name in socket.if_nameindex() if name == "lo"])
own = socket.create_server(("localhost", 0))
print(socket.socket().connect_ex(own.getsockname()) == 0)`, listener.Addr().(*net.TCPAddr).Port)
	if got := run(t, s, python(t, s, script)); got.Output != "True ['lo']\nTrue\n" {
		t.Errorf("got %+v", got)
	}
}

func TestInterpretersAreFoundBehindShims(t *testing.T) {
	s := working(t)
	found, bin, dud := python(t, s, "").Tool.Commands["python3"], t.TempDir(), t.TempDir()
	write(t, dud+"/python3", "#!/bin/sh\nexit 127")
	write(t, bin+"/python3", "#!/bin/sh\nexec "+found+` "$@"`)
	write(t, bin+"/other", "")
	t.Setenv("PATH", dud+":"+bin)
	t.Setenv("HOME", t.TempDir())
	clear(s.tools)
	if got := run(t, s, python(t, s, fmt.Sprintf("import os, zlib; print(os.path.exists(%q))", bin))); got.Output != "False\n" {
		t.Errorf("got %+v", got)
	}
}

func TestASandboxThatCannotStartSaysWhy(t *testing.T) {
	bin := t.TempDir()
	write(t, bin+"/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1")
	t.Setenv("PATH", bin)
	if err := New(Config{}).Check(); err == nil || !strings.Contains(err.Error(), "bubblewrap") {
		t.Errorf("got %v", err)
	}
}

func TestUbuntuIsToldOfAppArmor(t *testing.T) {
	bin := t.TempDir()
	write(t, bin+"/bwrap", "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2\nexit 1")
	t.Setenv("PATH", bin)
	err := New(Config{}).Check()
	if err == nil || !strings.Contains(err.Error(), "apparmor_parser -r") {
		t.Errorf("got %v", err)
	}
}

func TestTheToolkitComesFirstAndCannotBeChanged(t *testing.T) {
	data := t.TempDir()
	write(t, data+"/office.db", "")
	write(t, data+"/toolkit/bin/python3", "#!/bin/sh\nls "+data+"; [ -w $0 ] || echo read-only")
	s := working(t, data)
	s.config.Toolkit = func() string { return data + "/toolkit" }
	if got := run(t, s, python(t, s, "")); got.Output != "toolkit\nread-only\n" {
		t.Errorf("got %+v", got)
	}
}

func TestAFolderOnDiskIsBounded(t *testing.T) {
	s := working(t)
	for name, script := range map[string]string{
		"large files":   "for i in 1 2 3; do head -c 3000000 /dev/zero >$i; done; sleep 60",
		"one huge file": "head -c 90000000 /dev/zero >big; sleep 60",
		"empty files":   "seq 2000 | xargs touch; sleep 60",
	} {
		job := shell(script)
		job.Folder = t.TempDir()
		if got := run(t, s, job); got.Stopped != "it used more than 4 MiB of disk" || !got.Full {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAMountTakesThePlaceOfALink(t *testing.T) {
	packages := t.TempDir()
	write(t, packages+"/.cache/old", "")
	job := shell("ls -A web/modules web/modules/.cache; touch web/modules/.cache/new; [ -L web ] || echo folder")
	job.Folder = t.TempDir()
	job.Tool.Mounts = []Mount{{Source: packages, Target: ProjectDir + "/web/modules"}, {Target: ProjectDir + "/web/modules/.cache"}}
	if err := os.Symlink("elsewhere", job.Folder+"/web"); err != nil {
		t.Fatal(err)
	}
	if got := run(t, working(t), job).Output; got != "web/modules:\n.cache\n\nweb/modules/.cache:\nfolder\n" {
		t.Errorf("got %q", got)
	}
}

func TestBothEndsOfTheOutputAreKept(t *testing.T) {
	s := working(t)
	for script, want := range map[string]string{
		"printf 123456789012": "123456789012",
		"seq 100000":          "1\n2\n3\n\n[588883 bytes left out]\n00000\n",
	} {
		job := shell(script)
		job.Keep = 6
		if got := run(t, s, job).Output; got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestAProjectThatCannotBeReadIsNotRun(t *testing.T) {
	job, lost := shell("echo ran"), errors.New("lost")
	job.Project = func(io.Writer) error { return lost }
	if result, err := working(t).Run(t.Context(), job); !errors.Is(err, lost) {
		t.Errorf("got %+v, %v", result, err)
	}
}

// lingering returns a job that writes a line to the pipe and holds it open from a process in the background.
func lingering(pipe *os.File) Job {
	job := shell("setsid sleep 600 & echo >&3; wait")
	job.Pipes, job.Limits.Time = []*os.File{pipe}, time.Hour
	return job
}

// awaitEnd calls end once the lingering job has started, and returns when none of its processes is left.
func awaitEnd(t *testing.T, pipe *os.File, end func()) {
	t.Helper()
	defer pipe.Close()
	if err := pipe.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	if _, err := pipe.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	end()
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("a process outlived the job: %v", err)
	}
}

func TestALongJobLetsOthersByAndEndsWhenCancelled(t *testing.T) {
	s := working(t)
	s.queue = newQueue(1, 2, time.Millisecond)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := s.Run(ctx, lingering(w))
		ended <- errors.Join(err, w.Close())
	}()
	awaitEnd(t, r, func() {
		if got := run(t, s, shell("echo short")); got.Output != "short\n" {
			t.Errorf("got %+v", got)
		}
		cancel()
	})
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestJobsWaitForTheirTurn(t *testing.T) {
	for name, q := range map[string]*queue{"to start": newQueue(1, 2, time.Hour), "among all that run": newQueue(2, 1, 0)} {
		leave, err := q.enter(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		brief, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err = q.enter(brief)
		stop()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: a second job got the only place: %v", name, err)
		}
		leave()
		if len(q.starting)+len(q.running) > 0 {
			t.Errorf("%s: a place was not given back", name)
		}
	}
}

func TestNothingOutlivesAKilledOffice(t *testing.T) {
	s := working(t)
	if os.Getenv("SANDBOX_TEST_OFFICE") != "" {
		run(t, s, lingering(os.NewFile(3, "pipe")))
		return
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	office := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	office.Env, office.ExtraFiles = append(os.Environ(), "SANDBOX_TEST_OFFICE=1"), []*os.File{w}
	if err := errors.Join(office.Start(), w.Close()); err != nil {
		t.Fatal(err)
	}
	awaitEnd(t, r, func() {
		if err := office.Process.Kill(); err != nil || office.Wait() == nil {
			t.Errorf("the office was not killed: %v", err)
		}
	})
}
