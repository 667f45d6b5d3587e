package fit

import (
	"path"
	"slices"
	"strings"

	"deskforce/office/check/source"
)

// scriptImport checks one import of JavaScript or TypeScript and returns the file imported, if known.
func (c *checker) scriptImport(f *File, ref source.Ref) *File {
	wanted, ok := specified(f, ref.Target)
	if !ok {
		return nil
	}
	target, found := c.module(f, wanted)
	switch {
	case found || ref.Optional:
	case path.IsAbs(ref.Target) || f.Language == source.HTML:
		target = c.address(f, ref) // which knows of site roots, <base> and servers
	case !c.generated(wanted) && !madeByFramework(wanted):
		c.missing(f, ref, wanted)
	}
	if target == nil || ref.Optional || strings.Contains(ref.Target, "?") {
		return target
	}
	for _, name := range ref.Names {
		switch {
		case c.exports(target, name.Text, nil):
		case name.Text == "default":
			c.report(MissingName, f, name.Line, "%s has no default export.", ref.Target)
		default:
			c.report(MissingName, f, name.Line, "%s does not export %s.", ref.Target, name.Text)
		}
	}
	return target
}

// specified returns the path that a specifier in f names. ok is false for a package or an alias.
func specified(f *File, specifier string) (wanted string, ok bool) {
	file, _, ok := local(specifier)
	first, _, _ := strings.Cut(file, "/")
	switch {
	case ok && path.IsAbs(file):
		return path.Clean("." + file), true
	case ok && (first == "." || first == ".."):
		return path.Join(path.Dir(f.Path), file), true
	}
	return "", false
}

func madeByFramework(file string) bool {
	return path.Ext(file) == ".node" || within(file, "+types", ".next", ".nuxt", ".astro", ".svelte-kit")
}

// module finds a module the way Node, TypeScript or a bundler would. It returns nil, true if there is
// one but which file it is depends on the tool.
func (p *Project) module(importer *File, wanted string) (*File, bool) {
	extensions := []string{"", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".d.ts", ".json"}
	ext := path.Ext(wanted)
	var candidates []string
	if typed := strings.Replace(ext, "js", "ts", 1); slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs"}, ext) {
		bare := strings.TrimSuffix(wanted, ext)
		candidates = []string{bare + typed, bare + ".tsx", bare + ".d" + typed}
	}
	if importer.Language == source.TypeScript || importer.Language == source.TSX {
		extensions = append([]string{".ts", ".tsx", ".d.ts"}, extensions...)
	} else {
		candidates = slices.Insert(candidates, 0, wanted)
	}
	for _, file := range candidates {
		if f := p.files[file]; f != nil {
			return f, true
		}
	}
	for _, file := range []string{wanted, path.Join(wanted, "index")} {
		for _, ext := range extensions {
			if f := p.files[file+ext]; f != nil {
				return f, true
			}
		}
		variant := func(f *File) bool { return isVariant(f.Path, file) }
		if p.files[path.Join(file, "package.json")] != nil || slices.ContainsFunc(p.stems[stem(path.Base(file))], variant) {
			return nil, true
		}
	}
	return nil, false
}

// isVariant reports whether a bundler may take file for a module of that name, as it does Button.vue and
// Button.ios.js for Button.
func isVariant(file, module string) bool {
	rest, ok := strings.CutPrefix(file, module+".")
	return ok && slices.Contains([]string{"vue", "svelte", "mts", "cts", "coffee", "ios", "android", "native", "web", "d"}, stem(rest))
}

// exports reports whether a module may export a name. Files already on the way to it are in seen.
func (p *Project) exports(f *File, name string, seen map[*File]bool) bool {
	script := f.Language == source.JavaScript || f.Language == source.TypeScript || f.Language == source.TSX
	// A declaration file exports what it declares, with or without saying so.
	if !script || f.Facts == nil || f.Open || f.Names.Has(name) || strings.Contains(path.Base(f.Path), ".d.") {
		return true
	}
	if name == "default" || seen[f] {
		return false
	}
	if seen == nil {
		seen = map[*File]bool{}
	}
	seen[f] = true
	return slices.ContainsFunc(f.Refs, func(ref source.Ref) bool {
		if !ref.Star {
			return false
		}
		wanted, ok := specified(f, ref.Target)
		if !ok {
			return true
		}
		next, _ := p.module(f, wanted)
		return next == nil || p.exports(next, name, seen)
	})
}
