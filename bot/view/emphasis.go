package view

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// wordEmphasis reads emphasis only around words. Markdown also finds it inside
// them, which takes the stars out of =A1*B1+C1*D1 and src/**/*.js.
type wordEmphasis struct{ parser.InlineParser }

// dunder matches a name such as __init__ at the start of text.
var dunder = regexp.MustCompile(`^__[a-z]+(?:_[a-z]+)*__`)

func (p wordEmphasis) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, _ := block.PeekLine()
	node := p.InlineParser.Parse(parent, block, pc)
	mark, ok := node.(*parser.Delimiter)
	if !ok {
		return node
	}
	after, _ := utf8.DecodeRune(line[mark.OriginalLength:])
	mark.CanOpen = mark.CanOpen && opensWord(before, after) && !dunder.Match(line)
	mark.CanClose = mark.CanClose && (mark.OriginalLength > 1 || !spacedLetter(after) && !strings.ContainsRune("([$", after))
	return mark
}

// opensWord reports whether a mark between two characters is at the start of a word.
func opensWord(before, after rune) bool {
	switch {
	case strings.ContainsRune("./)],", after):
		return false
	case unicode.IsSpace(before), before > unicode.MaxLatin1 && !spacedLetter(before):
		return true
	}
	return strings.ContainsRune(`(["'«*_~>`, before) && after != before
}

// spacedLetter reports whether r is a digit, or a letter of a script that has
// spaces between words. In the others, emphasis starts right after a letter.
func spacedLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

var (
	// starPair matches literal stars that Slack would take for bold, and hide.
	starPair = regexp.MustCompile(`(?:^|[^\pL\pN*])\*[^\s*](?:[^\n]*?\S)?\*(?:$|[^\pL\pN])`)
	starWord = regexp.MustCompile("[^\\s`]*\\*[^\\s`]*")
)

// keepStars sets the words of literal text that hold a star as code, if Slack
// would otherwise hide the stars. Slack has no escape for them, and an invisible
// character would break a formula that is copied.
func keepStars(mrkdwn string) string {
	if !starPair.MatchString(mrkdwn) {
		return mrkdwn
	}
	return starWord.ReplaceAllStringFunc(mrkdwn, func(word string) string {
		bare := strings.TrimRight(word, ".,;:")
		return "`" + bare + "`" + word[len(bare):]
	})
}
