package packages

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/sandbox"
)

func goProject() files {
	return files{"go.mod": "module bakery\n\ngo 1.21\n",
		"bake.go":      "package bakery\n\nimport \"mill.test/flour\"\n\nconst Recipe = flour.Kind + \" and a secret\"\n",
		"bake_test.go": "package bakery\n\nimport _ \"mill.test/scales\"\n"}
}

func TestGoModulesAreFetchedOnceAndUsedOffline(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Go, httptest.NewTLSServer)
	m.goModule("mill.test/flour", "package flour\n\nconst Kind = \"rye\"\n")
	project := goProject()
	says(t, m.update("bakery", project), "Go packages could not all be installed", "mill.test/scales")

	m.goModule("mill.test/scales", "package scales\n")
	must(t, m.update("bakery", project))
	says(t, project["go.mod"], "mill.test/flour v1.0.0\n", "mill.test/scales v1.0.0\n")
	says(t, project["go.sum"], "mill.test/flour v1.0.0 h1:")
	sound := maps.Clone(project)
	m.Close()
	must(t, m.update("bakery", project))
	if diff := cmp.Diff(sound, project); diff != "" {
		t.Errorf("a sound project was changed:\n%s", diff)
	}
	says(t, m.shell("bakery", project, "go build . && echo built; touch $GOMODCACHE/x"), "built", "Read-only file system")
	omits(t, m.shell("another", project, "GOPROXY=off go build . && echo built"), "built")
}

func TestAManagerIsShownNoCode(t *testing.T) {
	project := goProject()
	maps.Copy(project, files{"notes.md": "a secret", "requirements.txt": "yeast # a secret\n", ".npmrc": "git=secret\nlegacy-peer-deps=true\n",
		"package.json": `{"scripts": {"prepare": "a secret"}, "dependencies": {"salt": "1"}}`})
	sets, err := New(sandbox.New(sandbox.Config{}), "", nil).sets(project, Go, Npm, Python)
	must(t, err)
	var shown []string
	for _, s := range sets {
		for name, content := range s.inputs {
			shown = append(shown, name)
			omits(t, string(content), "secret")
		}
	}
	slices.Sort(shown)
	says(t, shown, "[.npmrc bake.go bake_test.go go.mod interpreter package.json requirements.txt]")
}

func TestARegistrysPasswordIsUsedAndNotShown(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Go, httptest.NewTLSServer)
	m.goModule("mill.test/flour", "package flour\n")
	m.goModule("mill.test/scales", "package scales\n")
	m.settings["GOPROXY"] = strings.Replace(m.URL, "//", "//ana:open-sesame@", 1) + "/go"
	m.demand("another")
	err := m.update("bakery", goProject())
	says(t, err, "401")
	omits(t, err, "open-sesame")
	omits(t, err, base64.StdEncoding.EncodeToString([]byte("ana:open-sesame")))
	m.demand("Basic " + base64.StdEncoding.EncodeToString([]byte("ana:open-sesame")))
	must(t, m.update("bakery", goProject()))
}

func TestNpmInstallsAWorkspaceWithoutScripts(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Node, httptest.NewServer)
	const script = `,"scripts":{"postinstall":"touch ran","prepare":"touch ran"}`
	m.npmPackage("salt", script+`,"bin":{"salt":"index.js"}`, "#!/usr/bin/env node\nconsole.log('salted')")
	m.npmPackage("yeast", "", "console.log('risen')")
	m.demand("Bearer open-sesame")
	m.settings["TOKEN"] = "open-sesame"
	must(t, os.WriteFile(m.settings["NPM_CONFIG_USERCONFIG"], []byte(strings.TrimPrefix(m.URL, "http:")+"/npm/:_authToken=${TOKEN}\n"), 0o600))
	project := files{"package.json": "\ufeff" + `{"workspaces":["parts/*"],"devDependencies":{"salt":"^1"}` + script + `}`,
		"parts/dough/package.json": `{"name":"dough","dependencies":{"yeast":"1"}` + script + `}`, "parts/dough/index.js": "require('yeast')"}
	must(t, m.update("bakery", project))
	asked := m.requests()
	must(t, m.update("bakery", project))
	if m.requests() != asked || len(project) != 3 {
		t.Errorf("%d more requests, and the files %v", m.requests()-asked, slices.Collect(maps.Keys(project)))
	}
	output := m.shell("bakery", project, `node -e 'require("dough")'; node_modules/.bin/salt; find . -name ran; env
		touch node_modules/.vite-temp/x && echo scratch; touch node_modules/salt/x`)
	says(t, output, "risen", "salted", "scratch", "Read-only file system")
	omits(t, output, "/ran")
	omits(t, output, "open-sesame")
}

func TestALockIsObeyedOrBroughtUpToDate(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Node, httptest.NewServer)
	m.npmPackage("salt", "", "console.log('salted')")
	project := files{"web/package.json": `{"dependencies":{"salt":"1"}}`, "web/package-lock.json": `{"lockfileVersion":3,"packages":{"":{}}}`}
	must(t, m.update("bakery", project))
	says(t, project["web/package-lock.json"], "node_modules/salt", "sha512-")

	m.npmPackage("salt", "", "console.log('swapped')")
	says(t, m.update("cafe", project), "npm packages in web", "EINTEGRITY")
	says(t, m.shell("bakery", project, `cd web; node -e 'require("salt")'`), "salted")
}

func TestOnlyTheMachinesRegistriesAreReached(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Node, httptest.NewServer)
	plain, secure := newRegistry(t, httptest.NewServer), newRegistry(t, httptest.NewTLSServer)
	plain.npmPackage("salt", "", "")
	plain.put("/salt.tgz", tarred("package/", files{"package.json": `{"name":"salt","version":"1.0.0"}`}))
	for _, other := range []*registry{plain, secure} {
		says(t, m.update("bakery", files{"package.json": `{"dependencies":{"salt":"` + other.URL + `/salt.tgz"}}`}),
			other.Listener.Addr().String()+" is not one of this machine's registries")
	}
	says(t, m.update("bakery", files{".npmrc": "registry=" + plain.URL + "/npm/", "package.json": `{"dependencies":{"salt":"1"}}`}), "404")
	if n := plain.requests() + secure.requests(); n > 0 {
		t.Errorf("other hosts had %d requests", n)
	}
	m.settings["DESKFORCE_REGISTRY_HOSTS"] = plain.URL
	must(t, m.update("bakery", files{"package.json": `{"dependencies":{"salt":"` + plain.URL + `/salt.tgz"}}`}))
}

func TestALinkInTheFolderIsNoMountPoint(t *testing.T) {
	folder := t.TempDir()
	must(t, os.Mkdir(filepath.Join(folder, "real"), 0o700))
	must(t, os.Symlink("real", filepath.Join(folder, "linked")))
	must(t, os.Symlink(t.TempDir(), filepath.Join(folder, "node_modules")))
	root, err := os.OpenRoot(folder)
	must(t, err)
	defer root.Close()
	for dir, want := range map[string]bool{"real/node_modules": true, "linked/node_modules": false, "node_modules": false, "gone/node_modules": false} {
		if got := prepareMountPoint(root, dir); got != want {
			t.Errorf("%s: %v", dir, got)
		}
	}
}

func TestPythonGetsWheelsAndBuildsNothing(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Python, httptest.NewServer)
	m.wheel("yeast", "Requires-Dist: sugar\n", "import sugar\ndef main(): print('risen')\n")
	m.wheel("sugar", "", "")
	source := tarred("starter-1.0/", files{"setup.py": "raise SystemExit('setup.py ' + 'has run')"})
	m.pythonFile("starter", "starter-1.0.tar.gz", source)
	project := files{"requirements.txt": "yeast>=1\nstarter\n./folder\n--index-url " + m.URL + "/other\n"}
	err := m.update("bakery", project)
	says(t, err, "no wheel of starter", `"./folder" in requirements.txt`, `"--index-url`)
	failure, _ := errors.AsType[*Failure](err)
	says(t, failure.Language(), Python)
	says(t, m.shell("bakery", project, "yeast; python3 -c 'import yeast; print(yeast.__file__)'"), "risen", "/packages/python/")

	m.wheel("levain", "Requires-Dist: starter @ "+m.URL+"/files/starter-1.0.tar.gz\n", "")
	err = m.update("bakery", files{"requirements.txt": "levain"})
	says(t, err, "only wheels are installed")
	omits(t, err, "has run")
}

func TestEachDraftGetsThePackagesThatItNames(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Python, httptest.NewServer)
	for _, name := range []string{"rye", "spelt"} {
		m.wheel(name, "", "")
		must(t, m.update("bakery", files{"requirements.txt": name}))
	}
	const list = "ls $PYTHONUSERBASE/bin"
	says(t, m.shell("bakery", files{"requirements.txt": "rye"}, list), "rye")
	says(t, m.shell("bakery", files{"requirements.txt": "spelt"}, list), "spelt")
	says(t, m.shell("bakery", files{"requirements.txt": "spelt\noats"}, list), "spelt")

	m.Close()
	says(t, m.update("bakery", files{"requirements.txt": "oats"}), "the registry cannot be reached at 127.0.0.1")
}

func TestAProjectPastItsRoomKeepsNothing(t *testing.T) {
	m := newMachine(t, (*sandbox.Sandbox).Node, httptest.NewServer)
	m.cache.projectLimit = 1 << 20
	m.npmPackage("sack", "", strings.Repeat("flour ", 1<<20))
	if err := m.update("bakery", files{"package.json": `{"dependencies":{"sack":"1"}}`}); err == nil {
		t.Error("it was installed")
	}
	if used := sandbox.DiskUse(m.cache.dir); used > 1<<20 {
		t.Errorf("%d bytes are left", used)
	}
}

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c := newCache(t.TempDir())
	c.limit, c.projectLimit = 450<<10, 200<<10
	names := []string{"oldest but at work", "old", "recent", "latest"}
	for n, name := range names {
		s := c.project(name)
		must(t, os.MkdirAll(string(s), 0o700))
		must(t, os.WriteFile(s.path("package"), make([]byte, 100<<10), 0o600))
		s.measure()
		at := time.Now().Add(time.Duration(n-10) * time.Hour)
		must(t, os.Chtimes(string(s), at, at))
	}
	c.used[string(c.project(names[0]))] = time.Now()
	room, err := c.makeRoom(c.project("new"))
	must(t, err)
	kept := slices.DeleteFunc(names, func(name string) bool { return modified(string(c.project(name))).IsZero() })
	says(t, fmt.Sprintf("%q %d KiB", kept, room>>10), `["oldest but at work" "recent" "latest"] 138 KiB`)
}

func TestRequirementsAreReadWhereProjectsKeepThem(t *testing.T) {
	for name, c := range map[string]struct {
		files
		want []string
	}{
		"lists": {files{
			"requirements.txt":      "\ufeff# pinned\r\nRye[fine] == 1.0 \\\r\n  --hash=sha256:00\r\n-e .\r\n-r more/extra.txt\r\nsalt; python_version < '3.9' # old\r\n",
			"more/extra.txt":        "oats>=1,<2\n-r ../requirements.txt\n",
			"requirements/test.txt": "scales", "requirements-docs.txt": "sphinx", "docs/requirements.txt": "furo",
		}, []string{"Rye[fine] == 1.0", "oats>=1,<2", "salt; python_version < '3.9'", "scales"}},
		"UTF-16": {files{"requirements.txt": "\xff\xfer\x00y\x00e\x00"}, []string{"rye"}},
		"pyproject": {files{"pyproject.toml": `[project]
			name = "The_Bakery"
			dependencies = ["rye"]
			optional-dependencies = {ovens = ["coal"], test = ["the-bakery[ovens]"], dev = ["ruff"]}
			[dependency-groups]
			tests = ["scales", {include-group = "shared"}]
			shared = ["salt", {include-group = "tests"}]`}, []string{"rye", "scales", "salt", "coal"}},
		"Poetry": {files{"pyproject.toml": `[tool.poetry.dependencies]
			python = "^3.9"
			oats = "^0.2.1"
			rye = {version = "~1.4.2"}
			salt = "*"
			seeds = {version = "1", optional = true}
			[tool.poetry.group.dev.dependencies]
			scales = "2.0"`}, []string{"oats>=0.2.1,==0.2.*", "rye>=1.4.2,==1.4.*", "salt", "scales==2.0"}},
		"setuptools": {files{"setup.cfg": "[aliases]\ntest = nose\n[options]\ninstall_requires =\n  rye>=1\n  salt\nzip_safe = no\n",
			"setup.py": "setup(install_requires=['oats[cut]>1', # 'bran'\n \"malt\"], name='x')"}, []string{"rye>=1", "salt", "oats[cut]>1", "malt"}},
		"not names": {files{"requirements.txt": "rye @ https://mill.test/rye.zip\ngit+https://mill.test/x\n../up\nrye.whl\n--no-binary :all:\n"}, nil},
	} {
		src := &source{tree: c.files, paths: ownFiles(c.files)}
		if diff := cmp.Diff(c.want, readRequirements(src).lines); diff != "" || src.err != nil {
			t.Errorf("%s: %v\n%s", name, src.err, diff)
		}
	}
}

func TestPytestIsWantedOnlyForTestsThatNeedIt(t *testing.T) {
	for test, want := range map[string]bool{"import unittest\n": false, "def test_it(): pass\n": true, "import unittest, pytest\n": true} {
		project := files{"test_it.py": test}
		if got := needsPytest(&source{tree: project, paths: ownFiles(project)}); got != want {
			t.Errorf("%q: %v", test, got)
		}
	}
}
