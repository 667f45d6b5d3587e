package agent

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/work"
)

// searchedBytes bounds the files that are read to find those which a task is about. In a larger
// project only their names count.
const searchedBytes = 4 << 20

const (
	mostRelevant   = 4
	tinyRepository = 2_000 // bytes, which cost less to show than one call to read them
)

// A short manifest is always shown, since it says what the code may use and how it is tested.
const shortManifest = 1_500

var manifests = []string{"go.mod", "package.json", "pyproject.toml", "requirements.txt"}

var (
	boilerplate = regexp.MustCompile(`(?i)(^|/)((un)?licen[cs]e|copying|notice|authors|contributors|change(s|log)|history|code.of.conduct|security)([-._][a-z0-9.-]*(md|txt|rst)|-[a-z0-9]+(-[0-9.]+)?)?$` +
		`|(^|/)(\.|vendor/|testdata/)|(\.lock|-lock\.(json|yaml)|\.sum|\.min\.(js|css)|\.map)$`)
	term = regexp.MustCompile(`[\pL_][\pL\pN_]{3,}`)
	// identifier matches a word that only code would spell so.
	identifier = regexp.MustCompile(`\p{Ll}\p{Lu}|_|\pL\pN`)
	// commonWords say nothing about which file is meant.
	commonWords = strings.Fields(`about added adds after also been before being both change could does each every file files from function have into
		just like make more most must need needs only other please should some such than that their them then there these they this those test tests
		using want were what when where which while will with without would write your`)
)

// relevant ranks files by how much they share of the rarer words of a text, and drops
// those that share much less than the best. So it never takes a file for no reason.
func relevant(text string, files []work.File, read func(string) ([]byte, error)) []string {
	var size int64
	for _, f := range files {
		size += f.Size
	}
	contents := make([]string, len(files))
	for i, f := range files {
		if size <= searchedBytes && f.Size <= extraBudget {
			content, _ := read(f.Path) // one that cannot be read is judged by its name
			contents[i] = strings.ToLower(string(content))
		}
	}
	const mostTerms = 100
	terms := term.FindAllString(text, mostTerms)
	scores, best := map[string]float64{}, 0.0
	for _, word := range slices.Compact(slices.Sorted(slices.Values(terms))) {
		lower, weight := strings.ToLower(word), 1.0
		if slices.Contains(commonWords, lower) {
			continue
		} else if identifier.MatchString(word) {
			weight = 3
		}
		hits := map[string]float64{}
		for i, f := range files {
			if strings.Contains(strings.ToLower(path.Base(f.Path)), lower) {
				hits[f.Path] = 3
			} else if strings.Contains(contents[i], lower) {
				hits[f.Path] = 1
			}
		}
		for name, hit := range hits {
			scores[name] += hit * weight * math.Log(float64(len(files)+1)/float64(len(hits)))
			best = max(best, scores[name])
		}
	}
	var names []string
	for _, f := range files {
		if scores[f.Path] > best*0.6 {
			names = append(names, f.Path)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(math.Round(scores[b]*1e6), math.Round(scores[a]*1e6)) })
	return names[:min(len(names), mostRelevant)]
}
