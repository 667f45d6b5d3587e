package fit

import (
	"path"
	"slices"
	"strings"

	"deskforce/office/check/source"
)

// manyScripts is how many scripts of a site must seem unused for some loader to be the likelier cause.
const manyScripts = 4

// scripts reports those that lie in a site and that nothing there loads.
func (c *checker) scripts() {
	if slices.ContainsFunc(c.read, func(f *File) bool { return f.Script.Loader }) {
		return
	}
	sites := map[string][]*File{}
	for _, f := range c.read {
		if site := c.site(f.Path); f.Language == source.JavaScript && c.unloaded(f, site) {
			sites[site] = append(sites[site], f)
		}
	}
	for _, unloaded := range sites {
		for _, f := range unloaded {
			if len(unloaded) < manyScripts {
				c.report(UnloadedScript, f, 1, "No page loads this script.")
			}
		}
	}
}

func (c *checker) unloaded(f *File, site string) bool {
	index, name := c.index(site), path.Base(f.Path)
	if index == nil || index.Facts == nil || isTemplate(index) || c.needsBuild(index) || isTest(f.Path) || isTool(f) ||
		f.Script.Node || strings.HasPrefix(name, ".") || path.Ext(name) == ".cjs" || path.Ext(name) == ".jsx" {
		return false
	}
	// Beside a server or a package, a script may be for something other than the pages.
	if manifest := c.nearest(f.Path, "package.json"); c.tooled && !f.Script.Browser || manifest != nil && len(manifest.Names) > 0 {
		return false
	}
	loads := func(u use) bool { return !f.Script.Browser || !isTest(u.by.Path) && u.by.Language != source.Markdown }
	other := func(by *File) bool { return by != f }
	return !slices.ContainsFunc(c.uses[f], loads) && !slices.ContainsFunc(c.mentioned[name], other) && !slices.ContainsFunc(c.mentioned[stem(name)], other)
}
