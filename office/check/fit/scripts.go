package fit

import (
	"cmp"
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
	pages, sites := map[string]*File{}, map[*File][]*File{} // a page by its folder, and scripts by that page
	for _, f := range c.read {
		if isPage(f) {
			pages[path.Dir(f.Path)] = f
		}
	}
	for _, f := range c.read {
		if f.Language != source.JavaScript {
			continue
		}
		page := c.index(c.site(f.Path))
		if dir := path.Dir(f.Path); page == nil && f.Script.Browser && !asideFolder(path.Base(dir)) {
			page = cmp.Or(pages[dir], pages[path.Dir(dir)])
		}
		if c.unloaded(f, page) {
			sites[page] = append(sites[page], f)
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

// unloaded reports whether a script seems meant for the site of a page, and is not used.
func (c *checker) unloaded(f, page *File) bool {
	name := path.Base(f.Path)
	if page == nil || page.Facts == nil || isTemplate(page) || c.needsBuild(page) || isTest(f.Path) || isTool(f) ||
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
