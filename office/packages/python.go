package packages

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/sandbox"
)

const (
	requirementsName = "requirements.txt"
	userBase         = "python" // among an entry's files
	maxGivenUp       = 5        // requirements that no wheel meets
)

// pipAlone runs pip, which may start no other program. Even with --only-binary it would otherwise build a
// source archive that a wheel names by its address.
const pipAlone = `import runpy, sys
def alone(event, _):
    if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"):
        raise PermissionError("only wheels are installed, since a build runs the package's code")
sys.addaudithook(alone)
runpy.run_module("pip", run_name="__main__", alter_sys=True)`

const pipFlags = `install --user --only-binary :all: --no-input --quiet --no-warn-script-location --no-warn-conflicts
	--disable-pip-version-check --retries 1 --timeout 60 --cache-dir ` + downloadsDir

// pythonSets returns one set for the whole project, as one Python runs all of its tests.
func (i *Installer) pythonSets(src *source) []set {
	wanted := readRequirements(src)
	if i.box.Toolkit() == "" && needsPytest(src) {
		wanted.add("pytest", "")
	}
	if len(wanted.lines)+len(wanted.left) == 0 {
		return nil
	}
	// What suits one Python does not suit another, so the entry depends on which it is.
	tool, _ := i.box.Python() // the install says so if there is none
	inputs := map[string][]byte{requirementsName: []byte(strings.Join(wanted.lines, "\n")), "interpreter": []byte(digest(tool.Paths...))}
	return []set{{language: Python, dir: ".", inputs: inputs, left: wanted.left,
		install: func(ctx context.Context, a *attempt) error { return a.installPython(ctx, wanted.lines) }}}
}

// needsPytest reports whether the project has tests that unittest would not run.
func needsPytest(src *source) bool {
	tests := src.named(func(name string) bool {
		return strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py") || strings.HasSuffix(name, "_test.py") || name == "conftest.py"
	})
	return slices.ContainsFunc(tests, func(file string) bool {
		content := src.read(file)
		return bytes.Contains(content, []byte("pytest")) || bytes.Contains(content, []byte("\ndef test")) || !bytes.Contains(content, []byte("unittest"))
	})
}

var unmet = regexp.MustCompile(`No matching distribution found for ([\w.-]+)`)

// installPython installs for the user, so that pip counts what the interpreter already has, and a version
// that the project asks for comes before it. One requirement without a wheel does not cost the others.
func (a *attempt) installPython(ctx context.Context, wanted []string) error {
	tool, err := a.box.Python()
	if err != nil || len(wanted) == 0 {
		return err
	}
	r, err := a.pythonRegistries(ctx, cmp.Or(tool.Commands["python3"], filepath.Join(a.box.Toolkit(), "bin", "python3")))
	if err != nil {
		return err
	}
	r.env = append(r.env, "PYTHONUSERBASE="+sandbox.ProjectDir+"/"+userBase, "PIP_BREAK_SYSTEM_PACKAGES=1", "PIP_ROOT_USER_ACTION=ignore")
	var givenUp error
	for range maxGivenUp {
		output, err := a.run(ctx, tool, r, slices.Concat([]string{"python3", "-c", pipAlone}, strings.Fields(pipFlags), wanted)...)
		if err == nil {
			a.receipt.Partial = givenUp != nil
			return givenUp
		}
		match := unmet.FindStringSubmatch(output)
		if match == nil || errors.Is(err, errUnreached) {
			return errors.Join(givenUp, err)
		}
		rest := slices.DeleteFunc(slices.Clone(wanted), func(line string) bool { return nameOf(line) == nameOf(match[1]) })
		if len(rest) == 0 || len(rest) == len(wanted) {
			return errors.Join(givenUp, fmt.Errorf("only wheels are installed: %w", err))
		}
		wanted, givenUp = rest, errors.Join(givenUp, fmt.Errorf("the registry has no wheel of %s that meets the requirement", match[1]))
	}
	return givenUp
}

var pipSetting = regexp.MustCompile(`(?m)^(global|install|:env:)\.([\w-]+)=['"](.*)['"]$`)

func (a *attempt) pythonRegistries(ctx context.Context, python string) (*registries, error) {
	text, err := a.ask(ctx, "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_NO_INDEX PIP_TRUSTED_HOST", python, "-m", "pip", "config", "list")
	if err != nil {
		return nil, fmt.Errorf("this machine's Python has no pip that works (%w): run deskforce toolkit, or install python3-pip", err)
	}
	found := map[string]string{}
	for _, match := range pipSetting.FindAllStringSubmatch(string(text), -1) {
		found[match[1]+"."+match[2]] = strings.ReplaceAll(match[3], `\n`, " ")
	}
	setting := func(name string) string {
		return cmp.Or(found[":env:."+name], found["install."+name], found["global."+name])
	}
	r := &registries{certificates: cmp.Or(setting("cert"), a.getenv("REQUESTS_CA_BUNDLE"))}
	pass := func(variable, addresses string) {
		present := slices.DeleteFunc(strings.Fields(addresses), func(address string) bool { return !r.allow(address) })
		r.env = append(r.env, variable+"="+strings.Join(present, " "))
	}
	pass("PIP_FIND_LINKS", setting("find-links"))
	pass("PIP_EXTRA_INDEX_URL", setting("extra-index-url"))
	index := cmp.Or(setting("index-url"), "https://pypi.org/simple")
	if !r.allow(index) {
		return nil, errors.New("this machine's index-url for pip is neither an address nor a folder")
	}
	if slices.Contains(r.hosts, "pypi.org:443") {
		r.allow("https://files.pythonhosted.org") // where it keeps the files
	}
	r.env = append(r.env, "PIP_INDEX_URL="+index, "PIP_NO_INDEX="+setting("no-index"), "PIP_TRUSTED_HOST="+setting("trusted-host"))
	return r, nil
}

// pythonLibraries shows a command an entry's libraries and programs.
func pythonLibraries(entry string) sandbox.Tool {
	const base = "/packages/python/" + userBase
	return sandbox.Tool{
		Mounts: []sandbox.Mount{{Source: filepath.Join(entry, filesDir), Target: "/packages/python"}},
		Bin:    []string{base + "/bin"},
		Env:    []string{"PYTHONUSERBASE=" + base},
	}
}
