package packages

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"deskforce/office/sandbox"
	"deskforce/office/work"
)

// A registry serves Go, npm and Python packages on loopback.
type registry struct {
	*httptest.Server
	mu      sync.Mutex
	pages   map[string][]byte
	asked   []string
	demands string // an Authorization header
}

func newRegistry(t *testing.T, start func(http.Handler) *httptest.Server) *registry {
	r := &registry{pages: map[string][]byte{}}
	r.Server = start(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.asked = append(r.asked, req.URL.Path)
		page, ok := r.pages[req.URL.Path]
		switch {
		case r.demands != "" && req.Header.Get("Authorization") != r.demands:
			http.Error(w, "no good: "+req.Header.Get("Authorization"), http.StatusUnauthorized)
		case !ok:
			http.NotFound(w, req)
		default:
			_, _ = w.Write(page)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *registry) requests() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.asked)
}

func (r *registry) put(path string, page []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pages[path] = page
}

func (r *registry) demand(authorization string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.demands = authorization
}

func zipped(prefix string, content files) []byte {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for name, text := range content {
		w, _ := archive.Create(prefix + name)
		_, _ = w.Write([]byte(text))
	}
	archive.Close()
	return b.Bytes()
}

func tarred(prefix string, content files) []byte {
	var b bytes.Buffer
	compressed := gzip.NewWriter(&b)
	archive := tar.NewWriter(compressed)
	for name, text := range content {
		_ = archive.WriteHeader(&tar.Header{Name: prefix + name, Mode: 0o755, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	archive.Close()
	compressed.Close()
	return b.Bytes()
}

func (r *registry) goModule(module, code string) {
	at, manifest := "/go/"+module+"/@v/", "module "+module+"\n\ngo 1.21\n"
	r.put(at+"list", []byte("v1.0.0\n"))
	r.put(at+"v1.0.0.info", []byte(`{"Version":"v1.0.0"}`))
	r.put(at+"v1.0.0.mod", []byte(manifest))
	r.put(at+"v1.0.0.zip", zipped(module+"@v1.0.0/", files{"go.mod": manifest, "code.go": code}))
}

// npmPackage publishes a package. more is further members of its package.json, each with a comma before it.
func (r *registry) npmPackage(name, more, code string) {
	manifest := fmt.Sprintf(`"name":%q,"version":"1.0.0"%s`, name, more)
	archive := tarred("package/", files{"package.json": "{" + manifest + "}", "index.js": code})
	sum := sha512.Sum512(archive)
	r.put("/npm/"+name+"/-/1.0.0.tgz", archive)
	r.put("/npm/"+name, fmt.Appendf(nil, `{"name":%q,"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{%s,"dist":{"tarball":"%s/npm/%[1]s/-/1.0.0.tgz","integrity":"sha512-%[4]s"}}}}`,
		name, manifest, r.URL, base64.StdEncoding.EncodeToString(sum[:])))
}

func (r *registry) pythonFile(name, file string, content []byte) {
	r.put("/files/"+file, content)
	r.put("/simple/"+name+"/", fmt.Appendf(nil, `<!DOCTYPE html><html><a href="/files/%s">%[1]s</a></html>`, file))
}

func (r *registry) wheel(name, requires, code string) {
	info := name + "-1.0.dist-info/"
	r.pythonFile(name, name+"-1.0-py3-none-any.whl", zipped("", files{
		name + ".py": code, info + "RECORD": "",
		info + "METADATA":         "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n" + requires,
		info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "entry_points.txt": "[console_scripts]\n" + name + " = " + name + ":main\n",
	}))
}

// files are a project.
type files map[string]string

func (f files) Read(path string) ([]byte, error) { return []byte(f[path]), nil }

func (f files) Content(file work.File) ([]byte, error)              { return f.Read(file.Path) }
func (f files) Tracked() []work.File                                { return f.Files() }
func (f files) Ignores(func(string) string) func(string, bool) bool { return nil }

func (f files) Files() (all []work.File) {
	for path, text := range f {
		all = append(all, work.File{Path: path, Size: int64(len(text))})
	}
	return all
}

// A machine has an installer that is set up for one registry.
type machine struct {
	*Installer
	*registry
	t        *testing.T
	settings map[string]string
	tool     sandbox.Tool
}

// newMachine skips the test unless there are a sandbox and the tool that find returns.
func newMachine(t *testing.T, find func(*sandbox.Sandbox) (sandbox.Tool, error), start func(http.Handler) *httptest.Server) *machine {
	t.Parallel()
	box := sandbox.New(sandbox.Config{})
	if err := box.Check(); err != nil {
		t.Skip(err)
	}
	tool, err := find(box)
	if err != nil {
		t.Skip(err)
	}
	m := &machine{registry: newRegistry(t, start), t: t, tool: tool}
	m.settings = map[string]string{"GOPROXY": m.URL + "/go,direct", "GOSUMDB": "off", "NPM_CONFIG_REGISTRY": m.URL + "/npm/",
		"NPM_CONFIG_USERCONFIG": filepath.Join(t.TempDir(), "npmrc"), "PIP_INDEX_URL": m.URL + "/simple"}
	if m.TLS != nil {
		m.settings["SSL_CERT_FILE"] = filepath.Join(t.TempDir(), "ca.pem")
		must(t, os.WriteFile(m.settings["SSL_CERT_FILE"], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.Certificate().Raw}), 0o600))
	}
	m.Installer = New(box, t.TempDir(), func(name string) string { return m.settings[name] })
	return m
}

// update installs, and takes the changes into the project.
func (m *machine) update(project string, content files) error {
	outcome, err := m.Update(m.t.Context(), project, content)
	for _, change := range outcome.Changes {
		content[change.Path] = string(change.Content)
	}
	return err
}

// shell returns what a later command prints.
func (m *machine) shell(project string, content files, command string) string {
	m.t.Helper()
	folder := m.t.TempDir()
	for name, text := range content {
		must(m.t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(m.t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	provided, err := m.Provide(m.t.Context(), project, content, folder)
	must(m.t, err)
	ended, err := m.box.Run(m.t.Context(), sandbox.Job{Tool: m.tool.With(provided), Folder: folder, Command: []string{"sh", "-c", command},
		Limits: sandbox.Limits{Time: 3 * time.Minute, Memory: 2 << 30, Processes: 64, Output: 1 << 20, Disk: 1 << 30}})
	must(m.t, err)
	return ended.Output
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("want %q in:\n%v", want, got)
		}
	}
}

func omits(t *testing.T, got any, unwanted string) {
	t.Helper()
	if strings.Contains(fmt.Sprint(got), unwanted) {
		t.Errorf("%q is in:\n%v", unwanted, got)
	}
}
