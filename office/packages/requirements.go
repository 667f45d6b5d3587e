package packages

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxRequirements = 2000

// Requirements are the Python packages that a project names. Only names, extras, versions and markers are
// taken, since a path, an address or an option could run code or choose another registry.
type requirements struct {
	lines []string
	left  []string // each with the reason
	own   []string // the project's own packages, which come from no registry
	seen  map[string]bool
}

var (
	requirement   = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(\[[\w\s,.-]*\])?\s*\(?(\s*(===?|~=|!=|<=?|>=?)\s*[\w.*+!-]+\s*,?)*\)?\s*(;[\w\s.,'"<>=!~()*-]*)?$`)
	packageName   = regexp.MustCompile(`^[\w.-]*`)
	nameBreaks    = regexp.MustCompile(`[-_.]+`)
	archiveName   = regexp.MustCompile(`\.(whl|zip|tar|tgz|gz|bz2|xz|tbz|txz|tlz|lz|lzma)$`)
	commentOrHash = regexp.MustCompile(`(^|\s)#.*|\s--hash[= ]\S+`)
	inclusion     = regexp.MustCompile(`^(?:-r|--requirement)[ =]*(\S+)$`)
	itself        = regexp.MustCompile(`^((-e|--editable)[ =]*)?(file:)?\.{1,2}/?(\[.*\])?$`)
	forTests      = regexp.MustCompile(`(?i)^(requirements[-_.]?)?(base|common|main|prod|production|dev|develop|development|tests?|testing)?([-_.]?requirements)?$`)
	configList    = regexp.MustCompile(`(?m)^(?:install_requires|tests_require|tests?|testing)\s*=(.*(?:\n[ \t]+.*)*)`)
	setupList     = regexp.MustCompile(`(?s)(?:install_requires|tests_require)\s*=\s*\[((?:[^\[\]]|\[[^\]]*\])*)\]`)
	quoted        = regexp.MustCompile(`"([^"\n]+)"|'([^'\n]+)'`)
)

// nameOf returns the name in a requirement, as registries compare them.
func nameOf(line string) string {
	return nameBreaks.ReplaceAllString(strings.ToLower(packageName.FindString(line)), "-")
}

// readRequirements gathers what the project needs to run and to be tested, from its top two levels.
func readRequirements(src *source) *requirements {
	r := &requirements{seen: map[string]bool{}}
	for _, file := range src.named(func(name string) bool {
		return slices.Contains([]string{".txt", ".toml", ".cfg", ".py"}, path.Ext(name))
	}) {
		name := path.Base(file)
		switch {
		case strings.Count(file, "/") > 2 || isAside(file):
		case name == "pyproject.toml":
			r.readPyproject(src, file)
		case name == "setup.cfg":
			r.readSetupConfig(src, file)
		case name == "setup.py":
			r.readSetupScript(src, file)
		case path.Ext(name) == ".txt" && strings.Contains(file, "requirements") && forTests.MatchString(strings.TrimSuffix(name, ".txt")):
			r.readList(src, file)
		}
	}
	r.lines = slices.DeleteFunc(r.lines, func(line string) bool { return slices.Contains(r.own, nameOf(line)) })
	if len(r.lines) > maxRequirements {
		r.lines, r.left = nil, []string{fmt.Sprintf("all, as there are more than %d", maxRequirements)}
	}
	return r
}

func (r *requirements) add(line, file string) {
	line = strings.TrimSpace(line)
	if line == "" || r.seen[line] || itself.MatchString(line) {
		return
	}
	r.seen[line] = true
	switch {
	case requirement.MatchString(line) && !archiveName.MatchString(packageName.FindString(line)):
		r.lines = append(r.lines, line)
	case len(r.left) < 5:
		r.left = append(r.left, fmt.Sprintf("%.80q in %s, as only names and versions are installed", line, file))
	}
}

// text reads a file that PowerShell may have saved as UTF-16, as it does the output of pip freeze.
func text(src *source, file string) string {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), src.read(file))
	src.fail(file, err)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func (r *requirements) readList(src *source, file string) {
	if r.seen["-r "+file] {
		return
	}
	r.seen["-r "+file] = true
	for line := range strings.Lines(strings.ReplaceAll(text(src, file), "\\\n", " ")) {
		line = strings.TrimSpace(commentOrHash.ReplaceAllString(line, ""))
		included := inclusion.FindStringSubmatch(line)
		if included != nil && src.has(path.Join(path.Dir(file), included[1])) {
			r.readList(src, path.Join(path.Dir(file), included[1]))
		} else {
			r.add(line, file)
		}
	}
}

// A groupItem is a requirement in a dependency group, or the inclusion of another group.
type groupItem struct{ requirement, group string }

func (g *groupItem) UnmarshalTOML(value any) error {
	g.requirement, _ = value.(string)
	if table, ok := value.(map[string]any); ok {
		g.group, _ = table["include-group"].(string)
	}
	return nil
}

// A poetryVersion is a constraint in Poetry's own notation, alone or in a table.
type poetryVersion struct {
	constraint string
	skip       bool // it is optional, or not from a registry
}

func (v *poetryVersion) UnmarshalTOML(value any) error {
	if table, ok := value.(map[string]any); ok {
		value, v.skip = table["version"], table["version"] == nil || table["optional"] == true
	}
	v.constraint, _ = value.(string)
	return nil
}

// standard returns the constraint as pip reads it.
func (v poetryVersion) standard() string {
	version := strings.TrimLeft(v.constraint, "^~ ")
	parts := strings.Split(version, ".")
	switch {
	case version == "" || version == "*":
		return ""
	case v.constraint[0] == '^': // what leads, up to the first part that is not zero, is fixed
		fixed := slices.IndexFunc(parts, func(part string) bool { return part != "0" })
		return ">=" + version + ",==" + strings.Join(parts[:max(fixed, 0)+1], ".") + ".*"
	case v.constraint[0] == '~' && version[0] != '=':
		return ">=" + version + ",==" + strings.Join(parts[:min(len(parts), 2)], ".") + ".*"
	case v.constraint[0] >= '0' && v.constraint[0] <= '9':
		return "==" + version
	}
	return v.constraint
}

func (r *requirements) readPyproject(src *source, file string) {
	type poetryGroup struct{ Dependencies map[string]poetryVersion }
	var manifest struct {
		Project struct {
			Name         string
			Dependencies []string
			Extras       map[string][]string `toml:"optional-dependencies"`
		}
		Groups map[string][]groupItem `toml:"dependency-groups"`
		Tool   struct {
			Poetry struct {
				Dependencies map[string]poetryVersion
				Dev          map[string]poetryVersion `toml:"dev-dependencies"`
				Group        map[string]poetryGroup
			}
		}
	}
	if _, err := toml.Decode(text(src, file), &manifest); err != nil {
		src.fail(file, err)
		return
	}
	project, poetry := manifest.Project, manifest.Tool.Poetry
	r.own = append(r.own, nameOf(project.Name))
	lines := project.Dependencies
	// A group for development holds linters and more, so it is taken only where there is none for tests.
	groups := slices.DeleteFunc([]string{"test", "tests", "testing"}, func(name string) bool { return project.Extras[name] == nil && manifest.Groups[name] == nil })
	if len(groups) == 0 {
		groups = []string{"dev"}
	}
	for n := 0; n < len(groups); n++ {
		lines = append(lines, project.Extras[groups[n]]...)
		for _, item := range manifest.Groups[groups[n]] {
			lines = append(lines, item.requirement)
			if item.group != "" && !slices.Contains(groups, item.group) {
				groups = append(groups, item.group)
			}
		}
	}
	for n := 0; n < len(lines) && n < maxRequirements; n++ {
		if nameOf(lines[n]) == nameOf(project.Name) && !r.seen[lines[n]] { // as in "bakery[ovens]", which means those extras
			_, extras, _ := strings.Cut(lines[n], "[")
			for extra := range strings.FieldsFuncSeq(extras, func(c rune) bool { return strings.ContainsRune(", ]", c) }) {
				lines = append(lines, project.Extras[extra]...)
			}
		}
		r.add(lines[n], file)
	}
	for _, group := range []map[string]poetryVersion{poetry.Dependencies, poetry.Dev, poetry.Group["dev"].Dependencies, poetry.Group["test"].Dependencies} {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			if name != "python" && !group[name].skip {
				r.add(name+group[name].standard(), file)
			}
		}
	}
}

func (r *requirements) readSetupConfig(src *source, file string) {
	for section := range strings.SplitSeq("\n"+text(src, file), "\n[") {
		if !strings.HasPrefix(section, "options") {
			continue
		}
		for _, list := range configList.FindAllStringSubmatch(section, -1) {
			for line := range strings.Lines(list[1]) {
				r.add(commentOrHash.ReplaceAllString(line, ""), file)
			}
		}
	}
}

// readSetupScript takes the lists that are written out, since the script is never run.
func (r *requirements) readSetupScript(src *source, file string) {
	for _, list := range setupList.FindAllStringSubmatch(commentOrHash.ReplaceAllString(text(src, file), ""), -1) {
		for _, item := range quoted.FindAllStringSubmatch(list[1], -1) {
			r.add(item[1]+item[2], file)
		}
	}
}
