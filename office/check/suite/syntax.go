package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"go.yaml.in/yaml/v3"
)

// These parsers run in the office itself, so they are kept from input that could exhaust its memory.
const (
	maxJSON    = 25 << 20
	maxYAML    = 512 << 10 // its parser takes up to 200 bytes for each
	maxGo      = 2 << 20
	maxScript  = 128 << 10 // esbuild can take a few KiB of stack for each byte
	maxNesting = 1000
)

var errTooLarge = errors.New("too large or too deeply nested to check")

// A grammar checks the files with certain extensions. Its error starts with the file's path.
type grammar struct {
	language, extensions string
	maxSize              int
	check                func(file string, content []byte) error
}

// syntax checks the languages that have a parser in Go. It runs nothing, so it needs no sandbox.
func (r *Run) syntax() (checks []Check) {
	for _, g := range []grammar{
		{"JSON", ".json .webmanifest", maxJSON, r.checkJSON},
		{"YAML", ".yml .yaml", maxYAML, checkYAML},
		{"JavaScript", ".js .mjs .cjs .jsx", maxScript, checkScript},
		{"TypeScript", ".ts .mts .cts .tsx", maxScript, checkScript},
		{"Go", ".go", maxGo, checkGo},
	} {
		if files := r.touched(strings.Fields(g.extensions)...); len(files) > 0 {
			checks = append(checks, Check{Name: g.language + " syntax", Run: func(context.Context) Tally { return r.parseAll(g, files) }})
		}
	}
	return checks
}

func (r *Run) parseAll(g grammar, files []string) (t Tally) {
	var skipped []string
	for _, file := range files {
		content, err := r.Tree.Read(file)
		if err != nil {
			return Tally{obstacle: fmt.Sprintf("%s could not be read: %v", file, err)}
		}
		err = errTooLarge
		if len(content) <= g.maxSize {
			err = g.check(file, withoutBOM(content))
		}
		switch {
		case errors.Is(err, errTooLarge):
			skipped = append(skipped, file)
		case err != nil:
			t.fail(file, err.Error())
		default:
			t.parsed++
		}
	}
	if note := fmt.Sprintf("%v: %s", errTooLarge, someOf(skipped)); len(skipped) == len(files) {
		t.obstacle = note
	} else if len(skipped) > 0 {
		t.notes = []string{note}
	}
	return t
}

func withoutBOM(content []byte) []byte { return bytes.TrimPrefix(content, []byte("\ufeff")) }

// checkJSON allows comments and trailing commas where the file's reader does, or the file had them already.
func (r *Run) checkJSON(file string, content []byte) error {
	var syntax *json.SyntaxError
	if json.Valid(content) || !errors.As(json.Unmarshal(content, new(json.RawMessage)), &syntax) {
		return nil
	}
	if original := r.Original(file); allowsComments(file) || len(original) > 0 && !json.Valid(withoutBOM(original)) {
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

// templateLine is one that only a template engine makes sense of.
var templateLine = regexp.MustCompile(`(?m)^\s*(\{\{|\{%|<%)`)

func checkYAML(file string, content []byte) error {
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		err := decoder.Decode(new(yaml.Node)) // a node, so that aliases are not expanded and any tag will do
		switch {
		case err == nil:
		case errors.Is(err, io.EOF), templateLine.Match(content), strings.Contains("/"+file, "/templates/") && bytes.Contains(content, []byte("{{")):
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
