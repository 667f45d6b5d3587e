package packages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/sandbox"
)

// An npmManifest is all of a package.json that npm is shown.
type npmManifest struct {
	Name                 json.RawMessage   `json:"name,omitempty"`
	Version              json.RawMessage   `json:"version,omitempty"`
	License              json.RawMessage   `json:"license,omitempty"`
	Bin                  json.RawMessage   `json:"bin,omitempty"`
	Engines              json.RawMessage   `json:"engines,omitempty"`
	Workspaces           json.RawMessage   `json:"workspaces,omitempty"`
	Overrides            json.RawMessage   `json:"overrides,omitempty"`
	PeerDependenciesMeta json.RawMessage   `json:"peerDependenciesMeta,omitempty"`
	Dependencies         map[string]string `json:"dependencies,omitempty"`
	DevDependencies      map[string]string `json:"devDependencies,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
	PeerDependencies     map[string]string `json:"peerDependencies,omitempty"`
}

// members returns the patterns of a workspace's folders, which are written in one of two ways.
func (m npmManifest) members() []string {
	var nested struct{ Packages []string }
	if json.Unmarshal(m.Workspaces, &nested) != nil {
		_ = json.Unmarshal(m.Workspaces, &nested.Packages) // or it is no workspace
	}
	return nested.Packages
}

// npmSettings keep npm from running anything. Some versions run a folder's or a repository's prepare script
// in spite of ignore-scripts, so the shell for scripts and git are also programs that do nothing.
const npmSettings = `ignore_scripts=true script_shell=/bin/true git=/bin/false allow_git=none audit=false fund=false
	update_notifier=false fetch_retries=1 fetch_retry_mintimeout=1000 fetch_timeout=120000 loglevel=error logs_max=0 cache=` + downloadsDir

// scratchFolders are where build tools write inside node_modules.
const scratchFolders = ".cache .vite .vite-temp .vitest .tmp"

var legacyPeers = regexp.MustCompile(`(?m)^\s*legacy-peer-deps\s*=\s*true`)

// npmSets returns a set for each package.json that has dependencies, and is not part of another's workspace.
func (i *Installer) npmSets(src *source) (sets []set) {
	files := src.named(func(name string) bool { return name == "package.json" })
	manifests, shown, tested := map[string]npmManifest{}, map[string][]byte{}, map[string]bool{}
	for _, file := range files {
		var m struct {
			npmManifest
			Scripts struct{ Test string }
		}
		if err := json.Unmarshal(src.read(file), &m); err != nil {
			if !isAside(file) {
				src.fail(file, err)
			}
			continue
		}
		manifests[file], tested[file] = m.npmManifest, m.Scripts.Test != ""
		shown[file], _ = json.MarshalIndent(m.npmManifest, "", "  ") // it has just been read as JSON
	}
	var members []string
	for _, file := range files {
		m, dir := manifests[file], path.Dir(file)
		needs := len(m.Dependencies) + len(m.DevDependencies) + len(m.OptionalDependencies) + len(m.PeerDependencies) + len(m.members())
		if needs == 0 || isAside(file) && !tested[file] || slices.ContainsFunc(members, func(pattern string) bool { return isMember(pattern, dir) }) {
			continue
		}
		for _, pattern := range m.members() {
			members = append(members, path.Join(dir, pattern))
		}
		s := set{language: Npm, dir: dir, install: func(ctx context.Context, a *attempt) error { return a.installNpm(ctx) }}
		s.inputs = maps.Clone(shown) // the others may be its members, or its file: dependencies
		for _, name := range []string{"package-lock.json", "npm-shrinkwrap.json", "yarn.lock"} {
			if lock := path.Join(dir, name); src.has(lock) {
				s.inputs[lock] = src.read(lock)
				if name != "yarn.lock" {
					s.locks = append(s.locks, lock)
				}
			}
		}
		// The rest of a project's .npmrc could name other registries, and programs to run.
		if npmrc := path.Join(dir, ".npmrc"); legacyPeers.Match(src.read(npmrc)) {
			s.inputs[npmrc] = []byte("legacy-peer-deps=true\n")
		}
		sets = append(sets, s)
	}
	return sets
}

func isMember(pattern, dir string) bool {
	if above, _, deep := strings.Cut(pattern, "**"); deep {
		return strings.HasPrefix(dir, above)
	}
	matched, _ := path.Match(pattern, dir) // a broken pattern has no members
	return matched
}

func (a *attempt) installNpm(ctx context.Context) error {
	tool, err := a.box.Node()
	if err != nil {
		return err
	}
	if tool.Commands["npm"] == "" {
		return errors.New("npm is not installed where the office runs: install it beside node")
	}
	r, err := a.npmRegistries(ctx, tool)
	if err != nil {
		return err
	}
	for setting := range strings.FieldsSeq(npmSettings) {
		r.env = append(r.env, "npm_config_"+setting)
	}
	output := ""
	if len(a.locks) > 0 {
		output, err = a.run(ctx, tool, r, "npm", "ci")
	}
	if len(a.locks) == 0 || err != nil && strings.Contains(output, "EUSAGE") { // the lock is behind package.json
		_, err = a.run(ctx, tool, r, "npm", "install")
	}
	if err != nil {
		return err
	}
	return a.noteNodeModules()
}

// noteNodeModules finds the folders that npm made, and gives each a place for every scratch folder.
func (a *attempt) noteNodeModules() error {
	root, err := os.OpenRoot(a.files)
	if err != nil {
		return err
	}
	defer root.Close()
	for file := range a.inputs {
		modules := path.Join(path.Dir(file), "node_modules")
		info, err := root.Lstat(modules)
		if path.Base(file) != "package.json" || err != nil || !info.IsDir() {
			continue
		}
		a.receipt.Modules = append(a.receipt.Modules, modules)
		for scratch := range strings.FieldsSeq(scratchFolders) {
			if err := errors.Join(root.RemoveAll(path.Join(modules, scratch)), root.Mkdir(path.Join(modules, scratch), 0o700)); err != nil {
				return err
			}
		}
	}
	return nil
}

var npmCredential = regexp.MustCompile(`(?m)^\s*(//\S+?:(?:_authToken|_auth|_password|username))\s*=\s*"?(.*?)"?\s*$`)

func (a *attempt) npmRegistries(ctx context.Context, tool sandbox.Tool) (*registries, error) {
	var machine map[string]json.RawMessage
	text, err := a.ask(ctx, "NPM_CONFIG_REGISTRY NPM_CONFIG_USERCONFIG", tool.Commands["node"], tool.Commands["npm"], "config", "list", "--json")
	if err = errors.Join(err, json.Unmarshal(text, &machine)); err != nil {
		return nil, fmt.Errorf("npm config did not say which registries this machine uses: %w", err)
	}
	setting := func(name string) (value string) {
		_ = json.Unmarshal(machine[name], &value) // one that is unset is null
		return value
	}
	r := &registries{certificates: cmp.Or(setting("cafile"), a.getenv("NODE_EXTRA_CA_CERTS"))}
	if string(machine["omit-lockfile-registry-resolved"]) == "true" {
		r.env = append(r.env, "npm_config_omit_lockfile_registry_resolved=true")
	}
	for name := range machine {
		if (name == "registry" || strings.HasSuffix(name, ":registry")) && r.allow(setting(name)) {
			r.env = append(r.env, "npm_config_"+name+"="+setting(name))
		}
	}
	if slices.Contains(r.hosts, "registry.npmjs.org:443") {
		r.allow("https://registry.yarnpkg.com") // its other name, in lock files that Yarn wrote
	}
	// npm prints no credentials, so they are read from its files.
	credentials := map[string]string{}
	for _, file := range []string{setting("globalconfig"), setting("userconfig")} {
		text, _ := os.ReadFile(file) // there need be none
		for _, match := range npmCredential.FindAllStringSubmatch(string(text), -1) {
			credentials[match[1]] = os.Expand(match[2], a.getenv)
		}
	}
	for name, value := range credentials {
		r.env = append(r.env, "npm_config_"+name+"="+value)
		if !strings.HasSuffix(name, ":username") {
			r.secrets = append(r.secrets, value)
		}
	}
	return r, nil
}

// nodeModules shows a command in folder an entry's node_modules, read-only but for the scratch folders.
func nodeModules(entry, folder string) (tool sandbox.Tool) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return tool
	}
	defer root.Close()
	for _, modules := range readReceipt(entry).Modules {
		if !prepareMountPoint(root, modules) {
			continue
		}
		target := path.Join(sandbox.ProjectDir, modules)
		tool.Mounts = append(tool.Mounts, sandbox.Mount{Source: filepath.Join(entry, filesDir, modules), Target: target})
		for scratch := range strings.FieldsSeq(scratchFolders) {
			tool.Mounts = append(tool.Mounts, sandbox.Mount{Target: path.Join(target, scratch)})
		}
	}
	return tool
}

// prepareMountPoint makes a folder in one that exists, and reports whether it is reached through no link: an
// earlier command may have left one, and bubblewrap would follow it.
func prepareMountPoint(root *os.Root, dir string) bool {
	_ = root.Mkdir(dir, 0o700) // it may be there from the last command
	for ; dir != "."; dir = path.Dir(dir) {
		info, err := root.Lstat(dir)
		if err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}
