package git

import (
	"path"
	"slices"
	"strings"
)

// An Ignore applies .gitignore rules, which it reads when it first needs them.
//
// go-git's matcher differs from git: it lets "!build/keep" bring a file back from
// an ignored "build/", misses a/a/b with "**/a/b", and reads "[!a]" as "!" or "a".
type Ignore struct {
	excludes func() string
	read     func(path string) string
	rules    map[string][]rule // by folder, with those of its parents first
}

type rule struct {
	segments        []string // a pattern for each name of the path
	negated, folder bool
}

// NewIgnore takes the rules that are kept outside the tree, and a function
// that returns the text of a .gitignore file, or "" if there is none.
func NewIgnore(excludes func() string, read func(path string) string) *Ignore {
	return &Ignore{excludes, read, map[string][]rule{}}
}

// Match reports whether path, or a folder above it, is ignored.
func (ig *Ignore) Match(path string, isDir bool) bool {
	names := strings.Split(path, "/")
	for i := range names {
		for _, r := range slices.Backward(ig.rulesIn(names[:i])) {
			if (isDir || i < len(names)-1 || !r.folder) && matchSegments(r.segments, names[:i+1]) {
				if !r.negated {
					return true
				}
				break
			}
		}
	}
	return false
}

func (ig *Ignore) rulesIn(folder []string) []rule {
	file := path.Join(path.Join(folder...), ".gitignore")
	rules, ok := ig.rules[file]
	if ok {
		return rules
	}
	if len(folder) == 0 {
		rules = parseRules(ig.excludes(), nil)
	} else {
		rules = ig.rulesIn(folder[:len(folder)-1])
	}
	rules = append(slices.Clip(rules), parseRules(ig.read(file), folder)...)
	ig.rules[file] = rules
	return rules
}

func parseRules(text string, folder []string) []rule {
	var rules []rule
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if strings.HasSuffix(line, `\`) {
			line += " "
		}
		var r rule
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.folder = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		line = strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^")
		// Only paths inside the folder meet its rules, so any name will do.
		r.segments = append(slices.Repeat([]string{"*"}, len(folder)), strings.Split(line, "/")...)
		rules = append(rules, r)
	}
	return rules
}

// matchSegments backtracks only to the last "**", so it takes at most
// len(patterns) × len(names) steps.
func matchSegments(patterns, names []string) bool {
	star, resume := -1, 0
	p := 0
	for n := 0; n < len(names); {
		switch {
		case p < len(patterns) && patterns[p] == "**":
			p++
			if p == len(patterns) {
				return true
			}
			star, resume = p, n
		case p < len(patterns) && matchName(patterns[p], names[n]):
			p, n = p+1, n+1
		case star >= 0:
			resume++
			p, n = star, resume
		default:
			return false
		}
	}
	return p == len(patterns)
}

func matchName(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // as in git, a malformed pattern matches nothing
	return ok
}

const (
	excludeFile   = "info/exclude"
	withheldStart = "# Deskforce never commits these, and rewrites this list.\n"
	withheldEnd   = "# End of Deskforce's list.\n"
)

// Excludes returns the ignore rules that are kept outside the tree, with one
// for each path that the last Sync left out.
func (r *Repo) Excludes() string {
	own, withheld := r.readExcludes()
	return r.options.User().Excludes + "\n" + own + "\n" + withheld
}

// ownExcludes returns only the rules that a person wrote.
func (r *Repo) ownExcludes() string {
	own, _ := r.readExcludes()
	return r.options.User().Excludes + "\n" + own
}

// readExcludes splits info/exclude into the person's rules and ours.
func (r *Repo) readExcludes() (own, withheld string) {
	raw, _ := readFile(r.gitPath(excludeFile)) // the file is optional
	before, rest, _ := strings.Cut(string(raw), withheldStart)
	withheld, after, _ := strings.Cut(rest, withheldEnd)
	return before + after, withheld
}

func (r *Repo) readRuleFile(path string) string {
	raw, _ := readFile(r.workPath(path)) // as in git, an unreadable file has no rules
	return string(raw)
}

// exclude lists withheld paths in info/exclude, so that git status is clean
// and git add leaves them out too.
func (r *Repo) exclude(paths []string) error {
	var list string
	for _, path := range paths {
		list += "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace(path) + "\n"
	}
	if r.withheld != nil && *r.withheld == list {
		return nil
	}
	if own, listed := r.readExcludes(); listed != list {
		if err := r.replaceFile(r.gitPath(excludeFile), withheldStart+list+withheldEnd+own); err != nil {
			return err
		}
	}
	r.withheld = &list
	return nil
}
