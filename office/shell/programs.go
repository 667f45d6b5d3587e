package shell

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"deskforce/office/sandbox"
)

// interpreters returns those that the machine has, set not to look for a network.
func (r *Runner) interpreters() sandbox.Tool {
	all := sandbox.Tool{Env: []string{
		"GOPROXY=off", "GOTOOLCHAIN=local", "npm_config_offline=true", "npm_config_update_notifier=false", "PIP_NO_INDEX=1",
	}}
	for _, find := range []func() (sandbox.Tool, error){r.Sandbox.Go, r.Sandbox.Node, r.Sandbox.Python} {
		tool, err := find()
		if err == nil { // the shell itself says that a program is missing
			all = all.With(tool)
		}
	}
	return all
}

// survey prints a line for each program that work often turns on, if it is there.
const survey = `python3 -c '
import importlib.util, sys
known = "pandas numpy duckdb matplotlib openpyxl formulas docx pptx PIL yaml pytest".split()
found = " ".join(name for name in known if importlib.util.find_spec(name))
print("python3 %d.%d" % sys.version_info[:2], "(%s)" % ("with " + found if found else "standard library"))' 2>/dev/null
version=$(node --version 2>/dev/null) && echo "node $version"
version=$(go env GOVERSION 2>/dev/null) && echo "go ${version#go}"
for p in npm bash awk make gcc g++ ruby perl jq sqlite3 zip unzip pandoc typst pdftotext convert ffmpeg; do
	command -v $p >/dev/null && echo $p
done`

// programs remembers the survey, so that prompts stay the same from call to call.
type programs struct {
	mu            sync.Mutex
	toolkit, list string
}

// Programs lists what commands can use on this machine, for a prompt. Its error says why no command can run,
// and what to do about it.
func (r *Runner) Programs(ctx context.Context) (string, error) {
	p := &r.programs
	p.mu.Lock()
	defer p.mu.Unlock()
	toolkit := r.Sandbox.Toolkit()
	if p.list != "" && p.toolkit == toolkit {
		return p.list, nil
	}
	if err := r.Sandbox.Check(); err != nil {
		return "", err
	}
	ended, err := r.Sandbox.Run(ctx, sandbox.Job{Tool: r.interpreters(), Command: []string{"sh", "-c", survey}, Limits: limits(0)})
	if err != nil {
		return "", err
	}
	if ended.Stopped != "" {
		return "", fmt.Errorf("the sandbox could not list its programs: %s", ended.Stopped)
	}
	p.toolkit, p.list = toolkit, strings.ReplaceAll(strings.TrimSpace(ended.Output), "\n", ", ")
	return p.list, nil
}
