package fit

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"deskforce/office/check/source"
)

// webRefs follows the references of a page, a stylesheet or a script.
func (c *checker) webRefs(f *File) {
	for _, ref := range f.Refs {
		var target *File
		if ref.Kind == source.Import {
			target = c.scriptImport(f, ref)
		} else {
			target = c.address(f, ref)
		}
		if target != nil && target != f {
			c.uses[target] = append(c.uses[target], use{f, ref.Kind})
		}
	}
}

// local splits an address within the site. ok is false for one that leads elsewhere or is a placeholder.
func local(address string) (file, fragment string, ok bool) {
	address, fragment, _ = strings.Cut(strings.ReplaceAll(address, `\`, "/"), "#")
	file, _, _ = strings.Cut(address, "?")
	if strings.HasPrefix(file, "//") || strings.ContainsAny(file, ":{}[]<>$*\n") || strings.HasPrefix(file, "@") || strings.HasPrefix(file, "~") {
		return "", "", false
	}
	return unescape(file), unescape(fragment), true
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// address follows a URL, reports it if it leads nowhere, and returns the file that it leads to, if known.
func (c *checker) address(f *File, ref source.Ref) *File {
	file, fragment, ok := local(ref.Target)
	base, _, baseLocal := local(f.Page.Base)
	if !ok || !baseLocal || file == "" && base != "" {
		return nil
	}
	if file == "" {
		c.anchor(f, ref, f, fragment)
		return nil
	}
	if !path.IsAbs(file) && base != "" {
		file = path.Join(path.Dir(base+"x"), file)
	}
	target, found := c.locate(f, file)
	wanted := path.Join(path.Dir(f.Path), file)
	if path.IsAbs(file) {
		wanted = path.Clean(file)[1:]
	}
	switch {
	case found:
		c.anchor(f, ref, target, fragment)
	case c.generated(wanted):
	default:
		target, found = c.supplied(f, ref, file)
		if !found {
			c.missing(f, ref, wanted)
		}
	}
	return target
}

// Locate returns the file that a web server would send a page for a path, or "" if there is none.
func (p *Project) Locate(page, file string) string {
	if f, _ := p.locate(p.files[page], file); f != nil {
		return f.Path
	}
	return ""
}

// locate finds what a path in f leads to. That may be a folder with no page, for which it returns nil, true.
func (p *Project) locate(f *File, file string) (*File, bool) {
	if !path.IsAbs(file) {
		// A browser stops at the root, however many times it is told to go up.
		if target, found := p.served(path.Join("/", path.Dir(f.Path), file)[1:]); found || !isPartial(f) {
			return target, found
		}
	}
	// The site's root may be any folder above, and a partial may be shown by a page in any of them.
	folder := false
	for root := range upFrom(path.Dir(f.Path)) {
		for _, public := range []string{"", "public", "static"} {
			target, found := p.served(path.Join("/", root, public, file)[1:])
			if target != nil {
				return target, true
			}
			folder = folder || found
		}
	}
	return nil, folder
}

// served returns the file that the usual servers send for a path, and whether they send anything.
func (p *Project) served(file string) (*File, bool) {
	for _, suffix := range []string{"", "/index.html", "/index.htm", ".html"} {
		if f := p.files[strings.TrimPrefix(file+suffix, "/")]; f != nil {
			return f, true
		}
	}
	return nil, file == "" || p.dirs[file]
}

// supplied reports whether a server, a build or a template may make good an address that leads to no
// file, and returns the file that is probably meant, if there is one.
func (c *checker) supplied(f *File, ref source.Ref, file string) (*File, bool) {
	name, ext := path.Base(file), path.Ext(file)
	first, _, nested := strings.Cut(strings.TrimPrefix(file, "/"), "/")
	if f.Language == source.CSS && ref.Kind == source.Stylesheet && (ext != ".css" || c.declared[dependency(first)]) {
		return nil, true // a package
	}
	// The address of a template, or of a page with a <base>, is not where its file lies.
	adrift := isTemplate(f) || path.IsAbs(f.Page.Base)
	for _, other := range c.stems[stem(name)] {
		sameName := path.Base(other.Path) == name
		if sameName && (adrift || c.tooled && path.IsAbs(file)) || compilesTo(other.Path, ext) && (c.tooled || adrift) {
			return other, true
		}
	}
	switch {
	case ext == "" || ext == ".php": // a route of a server, or of a script that names it
		return nil, adrift || c.tooled && (path.IsAbs(file) || ref.Kind == source.Link) || f.Page.Scripted && len(c.mentioned[name]) > 0
	case !c.tooled:
		return nil, isTemplate(f) && ref.Kind == source.Link
	}
	mounted := path.IsAbs(file) && nested && !c.dirNames[first] && !isAssetFolder(first)
	return nil, mounted || adrift && ref.Kind == source.Link || slices.ContainsFunc(c.mentioned[name], isTool)
}

func isAssetFolder(name string) bool {
	return slices.Contains([]string{"static", "assets", "css", "js", "img", "images", "src"}, name)
}

// compilesTo reports whether a build would turn the file into one with the extension ext.
func compilesTo(file, ext string) bool {
	switch path.Ext(file) {
	case ".ts", ".tsx", ".jsx", ".coffee":
		return ext == ".js"
	case ".scss", ".sass", ".less":
		return ext == ".css"
	case ".md", ".mdx", ".rst", ".njk", ".pug", ".ejs", ".hbs", ".liquid", ".j2", ".astro":
		return ext == ".html"
	}
	return false
}

// anchor checks a link to a place in a page. Pages that can grow ids as they run are let be, and so are
// those with none, whose links are placeholders.
func (c *checker) anchor(f *File, ref source.Ref, page *File, id string) {
	if ref.Kind != source.Link || page == nil || page.Language != source.HTML || page.Facts == nil || page.Open ||
		len(page.Names) == 0 || isPartial(page) || page.Page.Redirect {
		return
	}
	if id == "" || strings.EqualFold(id, "top") || strings.ContainsAny(id[:1], "/!:") || page.Names.Has(id) ||
		page.Names.Has(url.PathEscape(id)) {
		return
	}
	c.report(MissingAnchor, f, ref.Line, "The link to %s leads to no element with that id.", ref.Target)
}

// markdownRefs checks links to other documents and pictures. The rest, and all of a document that a site
// generator reads, may mean something only once it is published.
func (c *checker) markdownRefs(f *File) {
	for _, ref := range f.Refs {
		file, _, ok := local(ref.Target)
		if !ok || file == "" {
			continue
		}
		target, found := c.locate(f, file)
		if target != nil {
			c.uses[target] = append(c.uses[target], use{f, ref.Kind})
		}
		wanted, ext := path.Join(path.Dir(f.Path), file), path.Ext(file)
		plain := (ext == ".md" || ref.Kind == source.Image && ext != "") && !path.IsAbs(file) && !strings.HasPrefix(wanted, "../")
		if plain && !found && !isTemplate(f) && !c.generated(wanted) && !slices.ContainsFunc(c.mentioned[path.Base(file)], isTool) {
			c.missing(f, ref, wanted)
		}
	}
}
