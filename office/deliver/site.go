package deliver

import (
	"html"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/work"
)

// IsPage reports whether a file is a web page, going by its name.
func IsPage(name string) bool { return hasExtension(name, ".html .htm") }

func hasExtension(name, list string) bool {
	return slices.Contains(strings.Fields(list), strings.ToLower(path.Ext(name)))
}

var (
	// nameOrFolder matches the end of a file's name, or a folder whose files a script picks as it runs.
	nameOrFolder = regexp.MustCompile("[\\pL\\pN_.-]+(?:/[\"'`$#?])?")
	percentCoded = regexp.MustCompile(`(?:%[0-9A-Fa-f]{2})+`)
)

// siteOf returns, sorted, the chosen pages and all that they use, or nothing if
// each page stands alone. A file counts as used if a page, a stylesheet or a script of
// the site spells its name, so that what a script fetches is there too. An upload
// of the client's is never taken for the sake of its folder.
func siteOf(t Tree, chosen []work.File, uploaded func(path string) bool) []string {
	next := slices.DeleteFunc(paths(chosen), func(name string) bool { return !IsPage(name) })
	if len(next) == 0 {
		return nil
	}
	byWord := map[string][]string{}
	for _, f := range t.Files() {
		if words := nameOrFolder.FindAllString(path.Base(f.Path), -1); len(words) > 0 {
			byWord[words[len(words)-1]] = append(byWord[words[len(words)-1]], f.Path)
		}
		if folder := path.Base(path.Dir(f.Path)); !uploaded(f.Path) {
			byWord[folder+"/"] = append(byWord[folder+"/"], f.Path)
		}
	}
	delete(byWord, "./")
	site, linked := map[string]bool{}, false
	for _, page := range next {
		site[page] = true
	}
	for ; len(next) > 0; next = next[1:] {
		for _, used := range usedBy(t, next[0], byWord) {
			linked = linked || used != next[0]
			if !site[used] {
				site[used], next = true, append(next, used)
			}
		}
	}
	if !linked {
		return nil
	}
	return slices.Sorted(maps.Keys(site))
}

// spells reports whether text has a file's name where an address may have one.
func spells(text, name string) bool {
	return regexp.MustCompile("(?:[/\"'`(=,]\\s*)" + regexp.QuoteMeta(strings.ToValidUTF8(name, ""))).MatchString(text)
}

func usedBy(t Tree, name string, byWord map[string][]string) (used []string) {
	if !hasExtension(name, ".html .htm .css .js .mjs .json .webmanifest .svg") {
		return nil
	}
	content, _ := t.Read(name) // the archive will say if it cannot be read
	text := percentCoded.ReplaceAllStringFunc(html.UnescapeString(string(content)), func(coded string) string {
		plain, _ := url.PathUnescape(coded) // the pattern admits nothing else
		return plain
	})
	for _, word := range slices.Compact(slices.Sorted(slices.Values(nameOrFolder.FindAllString(text, -1)))) {
		folder, _, isFolder := strings.Cut(word, "/")
		if isFolder {
			word = folder + "/"
		}
		for _, candidate := range byWord[word] {
			if isFolder || spells(text, path.Base(candidate)) {
				used = append(used, candidate)
			}
		}
	}
	return used
}
