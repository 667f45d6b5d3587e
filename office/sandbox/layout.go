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
	toolDir    = "/tools"
)

// systemPaths is all that every job sees of the machine. It is not the whole of /usr, where applications
// and their data are often put, nor of /etc.
const systemPaths = `/usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share /usr/include
	/usr/local/bin /usr/local/lib /usr/local/include /bin /sbin /lib /lib32 /lib64 /etc/ld.so.cache /etc/alternatives /etc/fonts`

// maxInMemory bounds each folder that is kept in memory.
const maxInMemory = 512 << 20

// startMark is printed once the sandbox is ready, which tells its own failures from the job's. If the
// office died before bubblewrap could tie itself to it, printing this is also what ends the job.
const startMark = "deskforce: sandbox ready"

// prelude runs before each job. Its arguments are whether to unpack a project, a folder, the size
// of the largest file in blocks, and the command.
const prelude = `set -e
printf '127.0.0.1 localhost\n::1 localhost\n' >/run/hosts
echo 'nobody:x:65534:65534::/tmp/home:/bin/sh' >/run/passwd
mkdir /tmp/home 2>/dev/null || true
if $1; then tar -xf -; cat >/dev/null; fi
cd "./$2"
ulimit -f $3 2>/dev/null || true
shift 3
ulimit -c 0
{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null || true
echo '` + startMark + `'
exec "$@" </dev/null`

// arguments returns bubblewrap's command line for a job.
func (s *Sandbox) arguments(job Job) []string {
	args := strings.Fields(`--unshare-all --unshare-user --disable-userns --uid 65534 --gid 65534 --hostname sandbox
		--cap-drop ALL --die-with-parent --new-session --proc /proc --dev /dev
		--size 1048576 --tmpfs /run --symlink /run/hosts /etc/hosts --symlink /run/passwd /etc/passwd`)
	inMemory := func(dir string) []string {
		return []string{"--size", strconv.FormatInt(min(job.Limits.Disk, maxInMemory), 10), "--tmpfs", dir}
	}
	mount := func(m Mount) []string {
		switch {
		case m.Source == "":
			return inMemory(m.Target)
		case m.Writable:
			return []string{"--bind", m.Source, m.Target}
		}
		return []string{"--ro-bind", m.Source, m.Target}
	}
	// A tool may be installed under /tmp, so that comes before them.
	temporary, others := Mount{Target: "/tmp"}, job.mounts()
	if i := slices.IndexFunc(others, func(m Mount) bool { return m.Target == temporary.Target }); i >= 0 {
		temporary, others = others[i], slices.Concat(others[:i], others[i+1:])
	}
	args = slices.Concat(args, mount(temporary), inMemory("/dev/shm"), inMemory(ProjectDir))
	private, system := s.privatePaths(), strings.Fields(systemPaths)
	for _, shown := range system {
		args = append(args, show(shown, private)...)
	}
	for _, shown := range job.Tool.Paths {
		if !slices.ContainsFunc(system, inside(shown)) || slices.ContainsFunc(private, inside(shown)) {
			args = append(args, show(shown, private)...)
		}
	}
	for name, target := range job.Tool.Commands {
		args = append(args, "--symlink", target, path.Join(toolDir, name))
	}
	for _, m := range others {
		args = append(args, mount(m)...)
	}
	search := strings.Join(slices.Concat(job.Tool.Bin, []string{toolDir, "/usr/local/bin", "/usr/bin", "/bin"}), ":")
	env := []string{"PATH=" + search, "HOME=/tmp/home", "USER=nobody", "LANG=C.UTF-8", "CI=true", "NO_COLOR=1"}
	for _, setting := range slices.Concat(env, job.Tool.Env, job.Env) {
		name, value, _ := strings.Cut(setting, "=")
		args = append(args, "--setenv", name, value)
	}
	args = append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", ProjectDir, "--",
		"/bin/sh", "-c", prelude, "sandbox", strconv.FormatBool(job.Project != nil), job.Dir, strconv.FormatInt(job.Limits.Disk/512+1, 10))
	return append(args, job.Command...)
}

// mounts returns all that is shown to a job away from its own path.
func (job Job) mounts() []Mount {
	if job.Folder == "" {
		return job.Tool.Mounts
	}
	return append([]Mount{{Source: job.Folder, Target: ProjectDir, Writable: true}}, job.Tool.Mounts...)
}

// clearMountPoints removes the links and files that stand in the job's folders where something is to be mounted.
// An earlier job may have left a link there, which bubblewrap would follow out of the folder.
func (job Job) clearMountPoints() error {
	targets := slices.Clone(job.Tool.Paths)
	for _, m := range job.Tool.Mounts {
		targets = append(targets, m.Target)
	}
	for _, folder := range job.mounts() {
		for _, target := range targets {
			if within, ok := strings.CutPrefix(target, folder.Target+"/"); ok && folder.Writable {
				if err := clearPath(folder.Source, within); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// clearPath removes whatever is not a folder on the way to a path within here.
func clearPath(here, within string) error {
	for name := range strings.SplitSeq(within, "/") {
		here = filepath.Join(here, name)
		if info, err := os.Lstat(here); err == nil && !info.IsDir() {
			return os.Remove(here)
		}
	}
	return nil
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
	for _, p := range append([]string{os.Getenv("HOME"), ".", ".env"}, s.config.Private...) {
		absolute, _ := filepath.Abs(p) // which fails only if the working directory is gone
		if real, err := filepath.EvalSymlinks(absolute); err == nil {
			paths = append(paths, real)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
