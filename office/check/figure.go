package check

import (
	"regexp"
	"slices"
	"strings"
)

// figureReach is how far on each side of a passage the rest of a figure is looked for.
const figureReach = 40

var (
	leadsFigure = regexp.MustCompile(`(?:\d\.?|(?:^|[ (=:,|])-)$`)
	fraction    = regexp.MustCompile(`^\.\d*[1-9]`)
	endsDecimal = regexp.MustCompile(`\.\d+$`)
	// These two meet at a comma between thousands. A further comma at either end makes them the fields of a row.
	highDigits = regexp.MustCompile(`(?:^|[^\d,.])\d{1,3}(?:,\d{3})*,$`)
	lowDigits  = regexp.MustCompile(`^\d{3}(?:,\d{3})*(?:\.\d+)?(?:$|[^\d,.]|\.(?:\D|$)|,(?: |$))`)
)

// standsWhole reports whether a passage that a text holds is somewhere in it with no figure running on past
// either end, so that 42 is not found in 420, 42.5, 42,000 or -42. Both have been through [unshaped].
func standsWhole(text, passage string) bool {
	if passage == "" || !isDigit(passage[0]) && !isDigit(passage[len(passage)-1]) {
		return true
	}
	var pattern strings.Builder
	for i, r := range passage {
		if r == ' ' {
			continue
		}
		if i > 0 && (!isDigit(passage[i-1]) || !isDigit(passage[i])) {
			pattern.WriteString(" *")
		}
		pattern.WriteString(regexp.QuoteMeta(string(r)))
	}
	return slices.ContainsFunc(regexp.MustCompile(pattern.String()).FindAllStringIndex(text, -1), func(at []int) bool {
		return !cutsStart(text, at[0]) && !cutsEnd(text, at[1])
	})
}

func cutsStart(text string, at int) bool {
	before, _ := around(text, at)
	return isDigit(text[at]) && (leadsFigure.MatchString(before) || amidThousands(text, at))
}

func cutsEnd(text string, at int) bool {
	before, after := around(text, at)
	if after == "" || !isDigit(text[at-1]) {
		return false
	}
	return isDigit(after[0]) || amidThousands(text, at+1) || fraction.MatchString(after) && !endsDecimal.MatchString(before) // as a version may
}

func amidThousands(text string, at int) bool {
	before, after := around(text, at)
	return highDigits.MatchString(before) && lowDigits.MatchString(after)
}

func around(text string, at int) (before, after string) {
	return text[max(at-figureReach, 0):at], text[at:min(at+figureReach, len(text))]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
