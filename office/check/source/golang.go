package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

func (f *Facts) readGo(content []byte) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", content, parser.SkipObjectResolution) // what precedes an error is kept
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec:
			f.Refs = append(f.Refs, Ref{Kind: Import, Target: strings.Trim(n.Path.Value, "\"`"), Line: files.PositionFor(n.Pos(), false).Line})
			return false
		case *ast.BasicLit:
			f.mention(n.Value)
		}
		return true
	})
}

// goDefinitions returns a file's functions, types and methods, and whether all of it could be parsed.
func goDefinitions(content []byte) (names []string, whole bool) {
	file, err := parser.ParseFile(token.NewFileSet(), "", content, parser.SkipObjectResolution)
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.TypeSpec:
			names = append(names, n.Name.Name)
		case *ast.FuncDecl:
			names = append(names, receiver(n)+n.Name.Name)
			return false
		}
		return true
	})
	return names, err == nil
}

// receiver returns "T." for a method of T or *T, and "" for a function.
func receiver(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() > 0 {
		for n := range ast.Preorder(fn.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				return name.Name + "."
			}
		}
	}
	return ""
}
