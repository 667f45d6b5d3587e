package suite

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"go.yaml.in/yaml/v3"

	"deskforce/office/work"
)

// These parsers run in the office itself, so they are kept from input that could exhaust its memory.
const (
	maxChecked = 16 << 20
	maxScript  = 128 << 10 // esbuild can take a few KiB of stack for each byte
	maxNesting = 1000
)

var errTooLarge = errors.New("too large or too deeply nested to check")

// A grammar checks the files with certain extensions. Its error starts with the file's path.
type grammar struct {
	language, extensions string
	check                func(file string, content []byte) error
}

// syntax checks the languages that have a parser in Go. It runs nothing, so it needs no sandbox.
func (r *Run) syntax() (results []work.CheckResult) {
	for _, g := range []grammar{
		{"JSON", ".json .webmanifest", checkJSON},
		{"YAML", ".yml .yaml", checkYAML},
		{"JavaScript", ".js .mjs .cjs .jsx", checkScript},
		{"TypeScript", ".ts .mts .cts .tsx", checkScript},
		{"Go", ".go", checkGo},
	} {
		extensions := strings.Fields(g.extensions)
		files := r.paths(func(name string) bool { return slices.Contains(extensions, strings.ToLower(path.Ext(name))) })
		if len(files) > 0 {
			results = append(results, r.parseAll(g, files))
		}
	}
	return results
}

func (r *Run) parseAll(g grammar, files []string) work.CheckResult {
	result := work.CheckResult{Name: g.language + " syntax", Verdict: work.Passed}
	var skipped []string
	for _, file := range files {
		content, err := r.Read(file)
		if err != nil {
			return notRun(result.Name, fmt.Sprintf("%s could not be read: %v", file, err))
		}
		if err = errTooLarge; len(content) <= maxChecked {
			err = g.check(file, bytes.TrimPrefix(content, []byte("\ufeff")))
		}
		if errors.Is(err, errTooLarge) {
			skipped = append(skipped, file)
		} else if err != nil {
			result.Verdict, result.Failing = work.Broken, append(result.Failing, file)
			result.Output += err.Error() + "\n"
		}
	}
	if len(skipped) > 0 {
		result.Reason = fmt.Sprintf("%v: %s", errTooLarge, strings.Join(skipped[:min(len(skipped), 5)], ", "))
	}
	if len(skipped) == len(files) {
		result.Verdict = work.NotRun
	}
	return tidy(result)
}

func checkJSON(file string, content []byte) error {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(content, new(json.RawMessage)), &syntax) {
		return nil
	}
	if allowsComments(file) {
		return checkScript(file, slices.Concat([]byte("["), content, []byte("\n]")))
	}
	return fmt.Errorf("%s:%d: %w", file, 1+bytes.Count(content[:max(syntax.Offset-1, 0)], []byte("\n")), syntax)
}

// allowsComments reports whether the tool that reads a JSON file accepts comments and trailing commas.
func allowsComments(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(file, ".") || strings.Contains(file, "/.") ||
		strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig")
}

func checkYAML(file string, content []byte) error {
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		err := decoder.Decode(new(yaml.Node)) // a node, so that aliases are not expanded and any tag will do
		switch {
		case err == nil:
		case errors.Is(err, io.EOF), strings.Contains("/"+file, "/templates/") && bytes.Contains(content, []byte("{{")):
			return nil
		default:
			return fmt.Errorf("%s: %w", file, err)
		}
	}
}

func checkScript(file string, content []byte) error {
	if len(content) > maxScript || nesting(content) > maxNesting {
		return errTooLarge
	}
	loader := api.LoaderJSX
	switch strings.ToLower(path.Ext(file)) {
	case ".ts", ".mts", ".cts":
		loader = api.LoaderTS
	case ".tsx":
		loader = api.LoaderTSX
	}
	declarations := strings.Contains(path.Base(file), ".d.")
	var problems []error
	for _, m := range api.Transform(string(content), api.TransformOptions{Loader: loader, Sourcefile: file}).Errors {
		// esbuild reads a declaration file as if it were code, where a constant needs a value.
		if m.Location != nil && (!declarations || !strings.HasSuffix(m.Text, "must be initialized")) {
			problems = append(problems, fmt.Errorf("%s:%d: %s", file, m.Location.Line, m.Text))
		}
	}
	return errors.Join(problems[:min(len(problems), 10)]...)
}

// nesting returns the greatest number of brackets open at once, those in strings included.
func nesting(content []byte) (deepest int) {
	depth := 0
	for _, b := range content {
		switch b {
		case '(', '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', ']', '}':
			depth--
		}
	}
	return deepest
}

func checkGo(file string, content []byte) error {
	_, err := parser.ParseFile(token.NewFileSet(), file, content, parser.SkipObjectResolution)
	return err
}
