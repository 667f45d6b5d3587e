package fit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"deskforce/office/check/source"
)

// asideFolder reports whether a folder holds pages that are no part of the site around them.
func asideFolder(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") && name != "." || slices.Contains([]string{
		"test", "tests", "fixtures", "testdata", "example", "examples", "demo", "demos", "dist", "build", "out", "coverage",
		"htmlcov", "email", "emails", "attachments", "drafts", "admin"}, name)
}

func isTemplate(f *File) bool {
	return f.Page.Template || within(f.Path, "templates", "views", "layouts", "_layouts", "_includes")
}

// isPartial reports whether a file is a piece of HTML to be shown inside other pages.
func isPartial(f *File) bool {
	name := stem(path.Base(f.Path))
	return f.Language == source.HTML && f.Facts != nil && !f.Page.Document && (strings.HasPrefix(name, "_") ||
		strings.Contains(f.Path, ".component.") ||
		within(f.Path, "partials", "includes", "components", "fragments", "snippets", "sections") ||
		slices.Contains([]string{"head", "header", "footer", "nav", "navbar", "navigation", "sidebar"}, name))
}

// isPage reports whether a file is one that a visitor is meant to see as it stands.
func isPage(f *File) bool {
	name := strings.ToLower(stem(path.Base(f.Path)))
	verification := !f.Page.Document && (strings.HasPrefix(name, "google") || strings.HasPrefix(name, "yandex"))
	return f.Language == source.HTML && !isTemplate(f) && !isPartial(f) && !f.Page.Redirect && !isTest(f.Path) &&
		!verification && !strings.Contains(name, "email") && !strings.Contains(name, "template")
}

// shownByServer reports whether a page is of the sort that visitors are sent to rather than linked to.
func shownByServer(f *File) bool {
	name := strings.ToLower(stem(path.Base(f.Path)))
	status := len(name) == 3 && strings.ContainsAny(name[:1], "245") && strings.Trim(name, "0123456789x") == ""
	return status || slices.Contains([]string{"offline", "error", "maintenance", "not-found"}, name)
}

// index returns a folder's index page, if it has one.
func (p *Project) index(dir string) *File {
	return cmp.Or(p.files[path.Join(dir, "index.html")], p.files[path.Join(dir, "index.htm")], p.files[path.Join(dir, "home.html")])
}

// site returns the root folder of the site that a file belongs to: the highest one with an index page.
func (p *Project) site(file string) string {
	root := path.Dir(file)
	for dir := range upFrom(root) {
		if p.index(dir) != nil {
			root = dir
		}
		if asideFolder(path.Base(dir)) || p.files[path.Join(dir, "package.json")] != nil {
			break
		}
	}
	return root
}

// FrontPage returns the page with which the project opens, or "" if it has none that a browser can show
// without a build or a server.
func (p *Project) FrontPage() string {
	front, best := "", 0
	for _, f := range p.read {
		if f.Language != source.HTML || isTemplate(f) || isPartial(f) || isTest(f.Path) || p.needsBuild(f) {
			continue
		}
		rank := strings.Count(f.Path, "/")
		if stem(path.Base(f.Path)) != "index" {
			rank += 100
		}
		if shownByServer(f) {
			rank += 100
		}
		if front == "" || rank < best {
			front, best = f.Path, rank
		}
	}
	return front
}

// needsBuild reports whether a page loads a script that only a bundler can make sense of.
func (p *Project) needsBuild(page *File) bool {
	bundled := p.declared["vite"] || p.declared["parcel"] || p.declared["webpack"]
	return slices.ContainsFunc(page.Refs, func(ref source.Ref) bool {
		file, _, ok := local(ref.Target)
		return ok && ref.Kind == source.Script && (strings.HasPrefix(path.Ext(file), ".ts") || bundled && within(file, "src"))
	})
}

// manyPages is how many pages of a site must carry their own styles for that to count as its way.
const manyPages = 12

// pages checks that each page can be reached and looks like the rest of its site.
func (c *checker) pages() {
	sites := map[string][]*File{}
	for _, f := range c.read {
		if isPage(f) && !shownByServer(f) {
			site := c.site(f.Path)
			sites[site] = append(sites[site], f)
			if c.unlinked(f, site) {
				c.report(UnlinkedPage, f, 1, "No page links to this one.")
			}
		}
	}
	scriptsStyle := c.scriptsStyle()
	for site, sheet := range c.siteSheets() {
		unstyled := slices.DeleteFunc(sites[site], func(f *File) bool {
			return linksSheet(f) || c.embedded(f) || scriptsStyle && (f.Page.Scripted || c.nearest(f.Path, "package.json") != nil)
		})
		bare := slices.DeleteFunc(slices.Clone(unstyled), func(f *File) bool { return f.Page.Styled })
		// With no index, pages that carry their own styles are separate documents, not a site.
		if own := len(unstyled) - len(bare); own >= manyPages || own > 1 && c.index(site) == nil {
			unstyled = bare
		}
		for _, f := range unstyled {
			c.report(UnstyledPage, f, 1, "This page does not use the project's stylesheet, %s.", sheet.Path)
		}
	}
}

func (c *checker) unlinked(f *File, site string) bool {
	index := c.index(site)
	if index == nil || index == f || index.Facts == nil || f.Page.Unlisted || len(c.uses[f]) > 0 || len(c.mentioned[source.AnyPage]) > 0 {
		return false
	}
	name := path.Base(f.Path)
	if stem(name) == "index" {
		name = path.Base(path.Dir(f.Path))
	}
	other := func(by *File) bool { return by != f }
	return !slices.ContainsFunc(c.mentioned[name], other) && !slices.ContainsFunc(c.mentioned[stem(name)], other)
}

// embedded reports whether a page appears only inside others, in a frame or as a fragment that is fetched.
func (c *checker) embedded(f *File) bool {
	if slices.ContainsFunc(c.uses[f], func(u use) bool { return u.kind == source.Link }) {
		return false
	}
	return len(c.uses[f]) > 0 || !f.Page.Document && len(c.mentioned[path.Base(f.Path)]) > 0
}

// linksSheet reports whether a page asks for a stylesheet of the project's. Whether that one exists is
// another rule's business.
func linksSheet(f *File) bool {
	return slices.ContainsFunc(f.Refs, func(ref source.Ref) bool {
		_, _, ok := local(ref.Target)
		return ok && ref.Kind == source.Stylesheet
	})
}

// scriptsStyle reports whether any script imports or names a stylesheet.
func (c *checker) scriptsStyle() bool {
	isSheet := func(name string) bool { return path.Ext(name) == ".css" || compilesTo(name, ".css") }
	return slices.ContainsFunc(c.read, func(f *File) bool {
		if f.Language == source.Data || isTool(f) || isTest(f.Path) {
			return false
		}
		return slices.ContainsFunc(f.Mentions, func(name string) bool { return isSheet(name) && c.named[strings.ToLower(name)] != nil }) ||
			slices.ContainsFunc(f.Refs, func(ref source.Ref) bool { return ref.Kind == source.Import && isSheet(ref.Target) })
	})
}

// siteSheets returns each site's stylesheet: the one that most of its pages use, or else one that lies in
// it and that nothing uses.
func (c *checker) siteSheets() map[string]*File {
	sheets, most := map[string]*File{}, map[string]int{}
	for _, f := range c.read {
		if f.Language != source.CSS || strings.Contains(path.Base(f.Path), "print") {
			continue
		}
		users := map[string]int{}
		for _, u := range c.uses[f] {
			if isPage(u.by) && !ownSheet(u.by, f) {
				users[c.site(u.by.Path)] += 2
			}
		}
		if len(c.uses[f]) == 0 && len(c.mentioned[path.Base(f.Path)]) == 0 && !strings.HasSuffix(f.Path, ".module.css") {
			users[c.site(f.Path)] = 1
		}
		for site, n := range users {
			if n > most[site] {
				sheets[site], most[site] = f, n
			}
		}
	}
	return sheets
}

// ownSheet reports whether a stylesheet is named after one page, as game.css is for game.html.
func ownSheet(page, sheet *File) bool {
	name := stem(path.Base(page.Path))
	return name != "index" && name == stem(path.Base(sheet.Path))
}
