package sandbox

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Where a job finds things.
const (
	ProjectDir = "/project"
	CacheDir   = "/cache"
	toolDir    = "/tools"
)

// systemPaths is all that every job sees of the machine. It is not the whole of /usr, where applications
// and their data are often put, nor of /etc.
const systemPaths = `/usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share /usr/local/lib
	/bin /sbin /lib /lib32 /lib64 /etc/ld.so.cache /etc/alternatives /etc/fonts`

// startMark is printed once the sandbox is ready, which tells its own failures from the job's. If the
// office died before bubblewrap could tie itself to it, printing this is also what ends the job.
const startMark = "deskforce: sandbox ready"

// prelude runs before each job. Its arguments are whether to unpack a project, a folder, and the command.
const prelude = `set -e
printf '127.0.0.1 localhost\n::1 localhost\n' >/tmp/.hosts
echo 'nobody:x:65534:65534::/tmp/home:/bin/sh' >/tmp/.passwd
mkdir /tmp/home
if $1; then tar -xf -; cat >/dev/null; fi
cd "./$2"
shift 2
ulimit -c 0
{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null || true
echo '` + startMark + `'
exec "$@" </dev/null`

// arguments returns bubblewrap's command line for a job.
func (s *Sandbox) arguments(job Job) []string {
	args := strings.Fields(`--unshare-all --unshare-user --disable-userns --uid 65534 --gid 65534 --hostname sandbox
		--cap-drop ALL --die-with-parent --new-session --proc /proc --dev /dev
		--symlink /tmp/.hosts /etc/hosts --symlink /tmp/.passwd /etc/passwd`)
	for _, dir := range []string{"/tmp", "/dev/shm", ProjectDir} {
		args = append(args, "--size", strconv.FormatInt(job.Limits.Disk, 10), "--tmpfs", dir)
	}
	private, system := s.privatePaths(), strings.Fields(systemPaths)
	for _, shown := range system {
		args = append(args, show(shown, private)...)
	}
	for _, shown := range job.Tool.paths {
		if !slices.ContainsFunc(system, inside(shown)) || slices.ContainsFunc(private, inside(shown)) {
			args = append(args, show(shown, private)...)
		}
	}
	for name, target := range job.Tool.commands {
		args = append(args, "--symlink", target, path.Join(toolDir, name))
	}
	switch {
	case job.Cache != "" && job.Trusted:
		args = append(args, "--bind", job.Cache, CacheDir)
	case job.Cache != "":
		args = append(args, "--ro-bind", job.Cache, CacheDir)
	}
	env := []string{"PATH=" + toolDir + ":/usr/bin:/bin", "HOME=/tmp/home", "USER=nobody", "LANG=C.UTF-8", "CI=true", "NO_COLOR=1"}
	for _, setting := range slices.Concat(env, job.Tool.env, job.Env) {
		name, value, _ := strings.Cut(setting, "=")
		args = append(args, "--setenv", name, value)
	}
	args = append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", ProjectDir, "--",
		"/bin/sh", "-c", prelude, "sandbox", strconv.FormatBool(job.Project != nil), job.Dir)
	return append(args, job.Command...)
}

// inside returns a test for whether a folder is above p.
func inside(p string) func(dir string) bool {
	return func(dir string) bool { return strings.HasPrefix(p, dir+"/") }
}

// show returns the arguments that show a path read-only, if it exists, with what is private in it covered.
func show(shown string, private []string) []string {
	real, err := filepath.EvalSymlinks(shown)
	if err != nil {
		return nil
	}
	args := []string{"--ro-bind", real, shown}
	for _, p := range private {
		if !inside(p)(real) {
			continue
		}
		covered := shown + strings.TrimPrefix(p, real)
		if info, err := os.Stat(p); err == nil && info.IsDir() {
			args = append(args, "--size", "4096", "--tmpfs", covered)
		} else {
			args = append(args, "--ro-bind", os.DevNull, covered)
		}
	}
	return args
}

// privatePaths returns the real paths of those that exist, each folder before its contents.
func (s *Sandbox) privatePaths() (paths []string) {
	for _, p := range append([]string{os.Getenv("HOME"), ".", ".env"}, s.private...) {
		absolute, _ := filepath.Abs(p) // which fails only if the working directory is gone
		if real, err := filepath.EvalSymlinks(absolute); err == nil {
			paths = append(paths, real)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
