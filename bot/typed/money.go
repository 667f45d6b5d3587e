package typed

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"deskforce/office/work"
)

// maxMoney is the most that [Money] accepts. More is surely a slip.
const maxMoney = 1_000_000 * work.Dollar

// The two ways to write a number. Each captures its whole part and its fraction.
var (
	pointNumber = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.(\d*))?$`)
	commaNumber = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+),(\d+)$`)
)

// Money reads an amount of US dollars exactly: "$5", "5,00", "5 USD", ".5" or
// "1,000.50". Zero is an amount. "1,000", which is one dollar in much of the
// world, is refused as ambiguous.
func Money(text string) (work.Money, error) {
	number := work.Fold(text)
	for _, unit := range [...]string{"usd", "us$", "dollars", "dollar", "$"} {
		number = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(number, unit), unit))
	}
	point, comma := pointNumber.FindStringSubmatch(number), commaNumber.FindStringSubmatch(number)
	switch {
	case strings.IndexAny(number, "-−–") == 0:
		return 0, fmt.Errorf("%s is negative; give an amount such as 5 or 0.50", quote(text))
	case point == nil && comma == nil, !strings.ContainsAny(number, "0123456789"):
		return 0, fmt.Errorf("%s is not an amount of US dollars; write it like 5 or 0.50", quote(text))
	case point != nil && comma != nil:
		return 0, fmt.Errorf("%s could mean two amounts; write %s or %s", quote(text),
			strings.ReplaceAll(number, ",", ""), strings.ReplaceAll(number, ",", "."))
	case point != nil:
		return exactMoney(text, point[1], point[2])
	}
	return exactMoney(text, comma[1], comma[2])
}

func exactMoney(text, whole, fraction string) (work.Money, error) {
	const places = 9 // Money counts billionths
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > places {
		return 0, fmt.Errorf("%s is too fine; use %d decimals at most", quote(text), places)
	}
	whole = strings.Join(strings.FieldsFunc(whole, func(r rune) bool { return r < '0' }), "")
	n, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", places-len(fraction)), 10, 64)
	if err != nil || work.Money(n) > maxMoney {
		return 0, fmt.Errorf("%s is too much; the most is %s", quote(text), maxMoney)
	}
	return work.Money(n), nil
}
