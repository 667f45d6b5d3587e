package check

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"deskforce/office/check/fit"
	"deskforce/office/work"
)

// A fault breaks a sound project in one place, and says what finding must follow.
type fault struct {
	name       string
	apply      func(files)
	kind, file string
}

// A generator writes a sound project in a mixture of styles, with the faults that could befall it.
type generator struct {
	*rand.Rand
	project files
	faults  []fault
}

const (
	prose      = "<section class=\"card\">\n  <h2>Fresh bread</h2>\n  <p>We bake <em>every</em> morning, from five, with flour from the mill upriver.</p>\n</section>\n"
	scriptBody = "function sum%d(items) {\n  return items.filter((item) => item.price > 0).reduce((total, item) => total + item.price, 0);\n}\n"
	pythonBody = "def sum%d(items):\n    return sum(item.price * item.count for item in items if item.price > 0)\n\n"
)

// generate makes five files for each unit, and five more. Each unit refers to an earlier one.
func generate(seed uint64, units, filler int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), project: files{
		"index.html": `<!doctype html><link rel="stylesheet" href="css/site.css">` + "\n", "css/site.css": "",
		"js/m0.js": "export const f0 = 0;\n", "shop/__init__.py": "", "shop/m0.py": "f0 = 0\n",
	}}
	for i := 1; i <= units; i++ {
		g.page(i, filler)
		g.script(i, g.IntN(i), filler)
		g.python(i, g.IntN(i), filler)
	}
	return g
}

func (g *generator) pick(formats ...string) string { return formats[g.IntN(len(formats))] }

func (g *generator) rename(file, kind, noticedIn string) {
	g.faults = append(g.faults, fault{"rename " + file, func(p files) {
		p[strings.Replace(file, ".", "_old.", 1)] = p[file]
		delete(p, file)
	}, kind, noticedIn})
}

func (g *generator) replace(file, old, new, kind, noticedIn string) {
	g.faults = append(g.faults, fault{fmt.Sprintf("replace %q in %s", old, file), func(p files) {
		p[file] = strings.Replace(p[file], old, new, 1)
	}, kind, noticedIn})
}

func (g *generator) page(i, filler int) {
	page, image, sheet := fmt.Sprintf("pages/p%d.html", i), fmt.Sprintf("img/i%d.png", i), fmt.Sprintf("css/s%d.css", i)
	link := fmt.Sprintf(g.pick(`<a href="%s">Go</a>`, `<A HREF=./%s?a=1>Go</A>`, `<a class=x href='/%s#top'>Go</a>`), page)
	style := g.pick(`<link rel="stylesheet" href="../css/site.css">`, `<link href=/css/site.css?v=2 rel=stylesheet>`)
	picture := fmt.Sprintf(g.pick(`<img src="../%s">`, `<img srcset="/%s 2x">`, `<p style="background: url('../%s')">`), image)
	g.project["index.html"] += link + "\n"
	g.project["css/site.css"] += fmt.Sprintf(g.pick(`@import "s%d.css";`, `@import url(./s%d.css) screen;`), i) + "\n"
	g.project[page] = fmt.Sprintf("<!doctype html>\n%s\n%s\n<script type=module src=../js/m%d.js></script>\n%s", style, picture, i, strings.Repeat(prose, filler))
	g.project[image] = fmt.Sprint("\x00", i)
	g.project[sheet] = strings.Repeat(fmt.Sprintf(".card%d { margin: 0 auto; padding: 1rem 2rem; color: #333 }\n", i), filler)
	g.rename(page, fit.MissingFile, "index.html")
	g.rename(image, fit.MissingFile, page)
	g.rename(sheet, fit.MissingFile, "css/site.css")
	g.rename(fmt.Sprintf("js/m%d.js", i), fit.MissingFile, page)
	g.replace("index.html", link, "", fit.UnlinkedPage, page)
	g.replace(page, style, "", fit.UnstyledPage, page)
}

func (g *generator) script(i, from, filler int) {
	file, source := fmt.Sprintf("js/m%d.js", i), fmt.Sprintf("js/m%d.js", from)
	g.project[file] = fmt.Sprintf(g.pick("import { f%[1]d } from './m%[1]d.js';\n", "export { f%[1]d as g } from \"./m%[1]d\";\n",
		"const { f%[1]d } = await import('../js/m%[1]d.js');\n"), from) +
		fmt.Sprintf(g.pick("export function f%d() {}\n", "export const f%d = () => 1;\n", "export class f%d {}\n", "const a = 1;\nexport { a as f%d };\n"), i)
	for n := range filler {
		g.project[file] += fmt.Sprintf(scriptBody, n)
	}
	g.rename(source, fit.MissingFile, file)
	g.replace(source, fmt.Sprintf(" f%d", from), " dropped", fit.MissingName, file)
}

func (g *generator) python(i, from, filler int) {
	file, source := fmt.Sprintf("shop/m%d.py", i), fmt.Sprintf("shop/m%d.py", from)
	guard := "if __name__ == '__main__':\n    main()\n"
	definition := fmt.Sprintf(g.pick("def f%d(): pass\n", "class f%d: pass\n", "async def f%d(): pass\n"), i)
	g.project[file] = fmt.Sprintf(g.pick("from .m%[1]d import f%[1]d\n", "from shop.m%[1]d import (\n    f%[1]d as g,\n)\n"), from)
	for n := range filler {
		g.project[file] += fmt.Sprintf(pythonBody, n)
	}
	g.project[file] += fmt.Sprintf("def main():\n    f%d()\n", i) + definition + guard
	g.rename(source, fit.MissingFile, file)
	g.replace(file, definition+guard, guard+definition, fit.EarlyCall, file)
	if from > 0 {
		g.replace(source, fmt.Sprintf(" f%d():", from), " dropped():", fit.MissingName, file)
		g.replace(source, fmt.Sprintf("class f%d", from), "class dropped", fit.MissingName, file)
	}
}

// TestRecall breaks sound projects at random, one fault at a time, and expects every fault to be found.
func TestRecall(t *testing.T) {
	c, tried := New(Config{}), map[string]int{}
	for seed := range uint64(40) {
		g := generate(seed, 6, 1)
		if found := findings(t, c, g.project.tree()); len(found) > 0 {
			t.Fatalf("seed %d: the sound project has %v", seed, found)
		}
		for _, i := range g.Perm(len(g.faults))[:25] {
			f, broken := g.faults[i], maps.Clone(g.project)
			if f.apply(broken); maps.Equal(broken, g.project) {
				continue // the fault is for a style that this file is not written in
			}
			tried[f.kind]++
			found := findings(t, c, broken.tree())
			if !slices.ContainsFunc(found, func(got work.Finding) bool { return got.Kind == f.kind && got.File == f.file }) {
				t.Errorf("seed %d: %s: want %s in %s, got %v", seed, f.name, f.kind, f.file, found)
			}
		}
	}
	if t.Logf("faults by kind: %v", tried); len(tried) != 5 {
		t.Error("a kind of fault was never tried")
	}
}

func BenchmarkFit(b *testing.B) {
	site := files{
		"index.html": `<!doctype html><link rel="stylesheet" href="styles.css"><script src="app.js"></script>` + strings.Repeat(prose, 5),
		"styles.css": "body { color: #333 }", "app.js": fmt.Sprintf(scriptBody, 1), "copy.md": "# Fresh bread\n",
	}
	large := generate(1, 399, 15).project
	for _, project := range []files{site, large} {
		tree := project.tree()
		b.Run(fmt.Sprintf("%d files, first time", len(project)), func(b *testing.B) {
			b.SetBytes(int64(len(strings.Join(slices.Collect(maps.Values(project)), ""))))
			for b.Loop() {
				findings(b, New(Config{}), tree)
			}
		})
		b.Run(fmt.Sprintf("%d files, one changed", len(project)), func(b *testing.B) {
			c := New(Config{})
			findings(b, c, tree)
			for i := 0; b.Loop(); i++ {
				tree.list[1].Hash = fmt.Sprint(i)
				findings(b, c, tree)
			}
		})
		b.Run(fmt.Sprintf("%d files, unchanged", len(project)), func(b *testing.B) {
			c := New(Config{})
			findings(b, c, tree)
			for b.Loop() {
				findings(b, c, tree)
			}
		})
	}
}

// BenchmarkOddMarkdown reads the largest files of the kinds on which a Markdown parser slows down most.
func BenchmarkOddMarkdown(b *testing.B) {
	for _, unit := range []string{"[a](", "[a](<b", "*a_ ", "> ", "- ", "[a]: b\n", "a <!--\n", "[a](b \"\n", "[a]\n", "a [\n"} {
		for _, width := range []int{4000, 250_000} {
			line := strings.Repeat(unit, width/len(unit)) + "[a](b)\n"
			tree := files{"a.md": strings.Repeat(line, 250_100/len(line))}.tree()
			b.Run(fmt.Sprintf("%q/%d", unit, width), func(b *testing.B) {
				for b.Loop() {
					findings(b, New(Config{}), tree)
				}
			})
		}
	}
}
