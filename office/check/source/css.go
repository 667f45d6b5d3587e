package source

import (
	"bytes"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// readCSS records the @import rules and url() values of a stylesheet that begins on the given line.
func (f *Facts) readCSS(content []byte, line int) {
	lexer := css.NewLexer(parse.NewInputBytes(bytes.Clone(content))) // the lexer writes past the end
	rule := ""                                                       // the at-rule whose prelude is being read
	for {
		token, text := lexer.Next()
		switch token {
		case css.ErrorToken:
			return
		case css.AtKeywordToken:
			rule = strings.ToLower(string(text))
		case css.SemicolonToken, css.LeftBraceToken:
			rule = ""
		case css.URLToken, css.StringToken:
			url := cssURL(token, string(text))
			switch {
			case url == "" || url[0] == '#' || strings.HasPrefix(url, "data:"):
			case rule == "@import":
				f.Refs = append(f.Refs, Ref{Kind: Stylesheet, Target: url, Line: line})
				rule = "@import conditions"
			case rule == "" && token == css.URLToken:
				f.Refs = append(f.Refs, Ref{Kind: Asset, Target: url, Line: line})
			}
		}
		line += newlines(text)
	}
}

func cssURL(token css.TokenType, text string) string {
	if token == css.URLToken {
		_, text, _ = strings.Cut(strings.TrimSuffix(text, ")"), "(")
	}
	return strings.ReplaceAll(strings.Trim(text, "\"' \t\r\n"), `\`, "")
}
