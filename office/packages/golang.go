package packages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"net"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"deskforce/office/sandbox"
)

// goInstall fetches what a module's packages and tests import, and changes go.mod and go.sum only if they lack
// something. Then it fetches the rest of go.mod, for code behind build tags, as far as it can.
const goInstall = `go list -deps -test ./... >/dev/null 2>&1 ||
	go list "$1" -e -deps -test -f '{{with .Error}}missing {{$.ImportPath}} {{printf "%q" .Err}}{{end}}' ./... || exit
cp go.mod /tmp/all.mod; cp go.sum /tmp/all.sum 2>/dev/null
GOWORK=off go mod download -modfile=/tmp/all.mod >/dev/null 2>&1
exit 0`

// goSets returns a set for each module that needs others. Go is shown each source file as far as its imports.
func (i *Installer) goSets(src *source) (sets []set) {
	manifests := src.named(func(name string) bool { return name == "go.mod" })
	if len(manifests) == 0 {
		return nil
	}
	inputs := map[string][]byte{}
	for _, file := range src.named(func(name string) bool {
		return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, name)
	}) {
		inputs[file] = src.read(file)
	}
	imports := map[string][]string{} // by the module's folder
	for _, file := range src.named(func(name string) bool { return strings.HasSuffix(name, ".go") }) {
		header, paths := goHeader(src.read(file))
		if header != nil {
			module := nearest(src, path.Dir(file), "go.mod")
			inputs[file], imports[module] = header, append(imports[module], paths...)
		}
	}
	for _, file := range manifests {
		dir := path.Dir(file)
		own := modfile.ModulePath(inputs[file])
		if src.has(path.Join(dir, "vendor/modules.txt")) || !slices.ContainsFunc(imports[dir], func(p string) bool { return isOthers(p, own) }) {
			continue
		}
		workspace := inWorkspace(src, dir)
		sets = append(sets, set{language: Go, dir: dir, inputs: inputs, locks: []string{file, path.Join(dir, "go.sum")},
			install: func(ctx context.Context, a *attempt) error { return a.installGo(ctx, own, workspace) }})
	}
	return sets
}

// goHeader returns a file up to the end of its imports, and those. It returns nil for one that does not parse.
func goHeader(content []byte) (header []byte, imports []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", content, parser.ImportsOnly)
	if err != nil {
		return nil, nil
	}
	end := file.Name.End()
	for _, declaration := range file.Decls {
		end = declaration.End()
	}
	for _, spec := range file.Imports {
		imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
	}
	return slices.Clone(content[:end-file.FileStart]), imports
}

// isOthers reports whether an import is from neither the standard library nor the module itself.
func isOthers(importPath, module string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return strings.Contains(first, ".") && !strings.HasPrefix(importPath+"/", module+"/")
}

// nearest returns the folder at or above dir that holds a file, or else the top.
func nearest(src *source, dir, name string) string {
	for dir != "." && !src.has(path.Join(dir, name)) {
		dir = path.Dir(dir)
	}
	return dir
}

func inWorkspace(src *source, dir string) bool {
	top := nearest(src, dir, "go.work")
	workspace, err := modfile.ParseWork("go.work", src.read(path.Join(top, "go.work")), nil)
	return err == nil && slices.ContainsFunc(workspace.Use, func(use *modfile.Use) bool { return path.Join(top, use.Path) == dir })
}

func (a *attempt) installGo(ctx context.Context, module string, workspace bool) error {
	tool, err := a.box.Go()
	if err != nil {
		return err
	}
	r, err := a.goRegistries(ctx, tool.Commands["go"])
	if err != nil {
		return err
	}
	r.env = append(r.env, "GOMODCACHE="+downloadsDir, "GOFLAGS=-modcacherw -buildvcs=false", "GOTOOLCHAIN=local", "GOVCS=*:off", "CGO_ENABLED=1")
	mode := "-mod=readonly" // the only one that a workspace allows
	if !workspace {
		mode, r.env = "-mod=mod", append(r.env, "GOWORK=off")
	}
	output, err := a.run(ctx, tool, r, "sh", "-c", goInstall, "go", mode)
	if err != nil {
		return err
	}
	var missing []string
	for line := range strings.Lines(output) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(words) == 3 && words[0] == "missing" && isOthers(words[1], module) && !strings.HasPrefix(words[1], module+".") {
			missing = append(missing, words[1]+": "+strings.Trim(words[2], `"`))
		}
	}
	if len(missing) > 0 {
		a.receipt.Partial = true
		return errors.New(lastOf(strings.Join(missing, "\n")))
	}
	return nil
}

func (a *attempt) goRegistries(ctx context.Context, program string) (*registries, error) {
	var machine struct{ GOPROXY, GOSUMDB, GONOSUMDB, GONOPROXY string }
	text, err := a.ask(ctx, "GOPROXY GOSUMDB GONOSUMDB GONOPROXY GOPRIVATE", program, "env", "-json", "GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY")
	if err = errors.Join(err, json.Unmarshal(text, &machine)); err != nil {
		return nil, fmt.Errorf("go env did not say which registries this machine uses: %w", err)
	}
	r := &registries{}
	var proxies []string
	for _, address := range strings.FieldsFunc(machine.GOPROXY, func(c rune) bool { return c == ',' || c == '|' || c == ' ' }) {
		if address == "off" {
			break
		}
		if address != "direct" && r.allowGo(address) {
			proxies = append(proxies, address)
		}
	}
	if len(proxies) == 0 {
		return nil, errors.New("this machine's GOPROXY names no module proxy, and modules are never fetched from version control")
	}
	if slices.Contains(r.hosts, "proxy.golang.org:443") {
		r.allow("https://storage.googleapis.com") // where it keeps large modules
	}
	if words := strings.Fields(machine.GOSUMDB); len(words) > 0 && words[0] != "off" {
		address, _, _ := strings.Cut(words[len(words)-1], "+")
		r.allowGo(address)
	}
	separator := ","
	if strings.Contains(machine.GOPROXY, "|") {
		separator = "|"
	}
	r.env = []string{"GOPROXY=" + strings.Join(proxies, separator), "GOSUMDB=" + machine.GOSUMDB, "GONOSUMDB=" + machine.GONOSUMDB, "GONOPROXY=" + machine.GONOPROXY}
	return r, nil
}

// allowGo admits an address as Go reads it: with no scheme it is HTTPS, and on loopback it takes no proxy.
func (r *registries) allowGo(address string) bool {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	if (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()) && !slices.Contains(r.loopback, hostPort(u)) {
		r.loopback = append(r.loopback, hostPort(u))
	}
	return r.allow(address)
}

// goModules shows a command the modules that were fetched for its project, and checked as they were.
func goModules(s store) sandbox.Tool {
	if _, err := os.Stat(s.downloads(Go)); err != nil {
		return sandbox.Tool{}
	}
	return sandbox.Tool{
		Mounts: []sandbox.Mount{{Source: s.downloads(Go), Target: "/packages/go"}},
		Env:    []string{"GOMODCACHE=/packages/go", "GOPROXY=off", "GOSUMDB=off"},
	}
}
