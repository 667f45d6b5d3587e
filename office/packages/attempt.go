package packages

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deskforce/office/sandbox"
)

const (
	installTime  = 10 * time.Minute // for a set
	downloadsDir = "/downloads"
	certificates = "/certificates.pem"
	maxComplaint = 1500 // bytes of a manager's output
)

// An attempt is one install of a set.
type attempt struct {
	*Installer
	set
	files     string // the folder that the manager works in
	downloads string
	room      int64 // bytes
	deadline  time.Time
	full      bool    // the manager was stopped for want of room
	receipt   receipt // to be filled in by the install
}

// ensure installs a set unless it is there. An entry appears whole or not at all.
func (i *Installer) ensure(ctx context.Context, s store, of set) error {
	entry, partial := s.entry(of), s.path("partial")
	i.cache.use(string(s))
	if r := readReceipt(entry); r.Language != "" && !r.Partial {
		i.cache.use(entry)
		return nil
	}
	if err := errors.Join(i.box.Check(), os.RemoveAll(partial)); err != nil {
		return err
	}
	a := &attempt{Installer: i, set: of, files: filepath.Join(partial, filesDir), downloads: s.downloads(of.language), deadline: time.Now().Add(installTime)}
	a.receipt.Language = of.language
	var err error
	if a.room, err = i.cache.makeRoom(s); err != nil {
		return err
	}
	a.room += sandbox.DiskUse(a.downloads) // which the sandbox counts too
	defer s.measure()
	defer func() { _ = os.RemoveAll(partial) }() // or the next install removes it
	if err := errors.Join(os.MkdirAll(a.downloads, 0o700), os.MkdirAll(s.path("sets"), 0o700), a.writeInputs()); err != nil {
		return err
	}
	failure := of.install(ctx, a)
	if a.full { // all of it goes, so that a project which now needs less can start again
		return errors.Join(failure, os.RemoveAll(string(s)))
	}
	if failure != nil && !a.receipt.Partial {
		return failure
	}
	text, err := json.Marshal(a.receipt)
	if err = errors.Join(err, os.WriteFile(filepath.Join(partial, receiptName), text, 0o600), os.RemoveAll(entry)); err != nil {
		return err
	}
	return errors.Join(failure, os.Rename(partial, entry))
}

func (a *attempt) writeInputs() error {
	for name, content := range a.inputs {
		file := filepath.Join(a.files, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// run runs a package manager with a way to its registries, and returns what it printed.
func (a *attempt) run(ctx context.Context, tool sandbox.Tool, r *registries, command ...string) (string, error) {
	for _, extra := range strings.Fields(strings.ReplaceAll(a.getenv("DESKFORCE_REGISTRY_HOSTS"), ",", " ")) {
		if !strings.Contains(extra, "://") {
			extra = "https://" + extra
		}
		r.allow(extra)
	}
	shown := sandbox.Tool{Paths: r.folders, Mounts: []sandbox.Mount{{Source: a.downloads, Target: downloadsDir, Writable: true}}}
	if bundle := firstFile(r.certificates, a.getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"); bundle != "" {
		shown.Mounts = append(shown.Mounts, sandbox.Mount{Source: bundle, Target: certificates})
		shown.Env = []string{"SSL_CERT_FILE=" + certificates, "NODE_EXTRA_CA_CERTS=" + certificates, "PIP_CERT=" + certificates}
	}
	job := sandbox.Job{Tool: tool.With(shown), Command: command, Folder: a.files, Dir: a.dir, Keep: 32 << 10, Limits: sandbox.Limits{
		Time: time.Until(a.deadline).Round(time.Second), Memory: 3 << 30, Processes: 64, Output: 16 << 20, Disk: max(a.room, 1)}}
	p := newProxy(r.hosts)
	ended, err := p.run(ctx, a.box, job, r)
	output := r.blot(strings.ReplaceAll(ended.Output, sandbox.ProjectDir+"/", ""))
	a.full = ended.Full
	switch {
	case err != nil:
		return "", err
	case ended.Stopped != "":
		return "", errors.New("the install was stopped because " + ended.Stopped)
	case ended.Exit != 0:
		return output, errors.Join(p.trouble(), errors.New(lastOf(output)))
	}
	return output, nil
}

// lastOf returns the end of a manager's output, which is where it says what went wrong.
func lastOf(output string) string {
	output = strings.TrimSpace(output)
	if len(output) > maxComplaint {
		output = "…" + output[len(output)-maxComplaint:]
	}
	return strings.ToValidUTF8(output, "")
}

func firstFile(paths ...string) string {
	at := slices.IndexFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular()
	})
	if at < 0 {
		return ""
	}
	return paths[at]
}

// ask runs a package manager outside the sandbox, away from any project, to learn how the machine has set it
// up. The variables that are named may also come from the office's .env file.
func (a *attempt) ask(ctx context.Context, variables string, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay, cmd.Env = "/", time.Second, os.Environ()
	for name := range strings.FieldsSeq(variables) {
		if value := a.getenv(name); value != "" {
			cmd.Env = slices.DeleteFunc(cmd.Env, func(set string) bool { return strings.HasPrefix(strings.ToUpper(set), name+"=") })
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd.Output()
}
