package check

import (
	"strings"
	"testing"
)

func TestVanished(t *testing.T) {
	for _, test := range []struct{ name, path, old, new, want string }{
		{"function", "app.js", "function greet() {}\nfunction stay() {}", "const stay = () => {}; // greet\ngreet();", "greet"},
		{"forms of JavaScript", "a.jsx",
			"export default async function a() { function inner() {} }\nconst b = function () {}, n = 1;\nfunction* c() {}\n" +
				"const api = { d() {}, e: () => <p/> };\nmodule.exports = { f() {} };\nexports.g = () => 1;\nA.prototype.h = function () {};\n" +
				"items.map(() => { const local = () => 1 }); use({ option() {} });",
			"", "a b c api.d api.e f g A.h"},
		{"wrapped script", "a.js", "(function () { function a() {} })();\ndocument.addEventListener('DOMContentLoaded', () => { function b() {} });", "", "a b"},
		{"class with its methods", "a.ts", "abstract class A { m() {} }\nclass B { m(): void {} n = () => 1; get p() { return 1 } }", "class B { m() {} }", "A B.n B.p"},
		{"TSX", "a.tsx", "export const Card: FC<P> = (p) => <div/>;", "", "Card"},
		{"Python", "a.py", "@cached\nasync def a():\n    def inner(): pass\nclass B:\n    def m(self): pass\n    def n(self): pass\nif x:\n    def c(): pass\nelse:\n    def c(): pass\n",
			"class B:\n    def m(self): pass\ntext = 'def a(): pass'\n", "a B.n c"},
		{"Go", "a.go", "package a\ntype T[K any] struct{}\ntype U int\nfunc (t *T[K]) M() {}\nfunc (U) M() {}\nfunc F() {}", "package a\ntype T[K any] struct{}\nfunc F() {}", "U T.M"},
		{"only moved", "a.py", "def a(): pass\ndef b(): pass\n", "\ufeffdef b(): pass\r\ndef a(): pass\r\n", ""},
		{"behind a syntax error", "a.go", "package a\nfunc First() {}\nfunc Second() {}\nfunc Third() {}", "package a\nfunc First() { \"\nfunc Second() {}", "Third"},
		{"new file", "a.js", "", "function a() {}", ""},
		{"prose", "a.md", "function a() {}", "", ""},
	} {
		if got := strings.Join(Vanished(test.path, []byte(test.old), []byte(test.new)), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
