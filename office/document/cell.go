package document

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A place is a cell's column and row, each from 1.
type place struct{ column, row int }

func columnName(column int) (name string) {
	for ; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

// columnOf returns the column of a reference such as "AB12", or 0.
func columnOf(reference string) (column int) {
	for i := 0; i < min(len(reference), 3) && reference[i] >= 'A' && reference[i] <= 'Z'; i++ {
		column = column*26 + int(reference[i]-'A') + 1
	}
	return column
}

// A formula is stored once for all the cells that it was filled into.
type formula struct {
	text string
	at   place
}

var (
	// formulaWord matches a text or a sheet's name in quotes, or else a name with what may follow a function's or sheet's.
	formulaWord   = regexp.MustCompile(`"[^"]*"|'[^']*'|[\w$.]+[(!]?`)
	cellReference = regexp.MustCompile(`^(\$?)([A-Z]{1,3})(\$?)(\d+)$`)
)

// copiedTo moves the formula's relative references, as filling does.
func (f formula) copiedTo(to place) string {
	return formulaWord.ReplaceAllStringFunc(f.text, func(word string) string {
		parts := cellReference.FindStringSubmatch(word)
		if parts == nil {
			return word
		}
		column := columnOf(parts[2])
		row, _ := strconv.Atoi(parts[4]) // it is all digits
		if parts[1] == "" {
			column += to.column - f.at.column
		}
		if parts[3] == "" {
			row += to.row - f.at.row
		}
		return parts[1] + columnName(column) + parts[3] + strconv.Itoa(row)
	})
}

// A numberFormat is what a cell's number stands for.
type numberFormat int

const (
	plainNumber numberFormat = iota
	percentage
	date
	duration
)

var formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|general`)

// numberFormats returns the format of each style.
func numberFormats(styles *node) (formats []numberFormat) {
	codes := map[int]string{}
	for format := range styles.at("numFmts").all("numFmt") {
		codes[format.number("numFmtId")] = formatLiteral.ReplaceAllString(strings.ToLower(format.attr("formatCode")), "")
	}
	for style := range styles.at("cellXfs").all("xf") {
		id, format := style.number("numFmtId"), plainNumber
		switch code, custom := codes[id]; {
		case strings.ContainsAny(code, "dy") || strings.Contains(code, "mmm"), !custom && (id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id >= 50 && id <= 58):
			format = date
		case strings.ContainsAny(code, "hs"), !custom && (id >= 18 && id <= 21 || id >= 45 && id <= 47):
			format = duration
		case strings.Contains(code, "%"), !custom && (id == 9 || id == 10):
			format = percentage
		}
		formats = append(formats, format)
	}
	return formats
}

// show writes a stored number as what it stands for, to the 15 digits that Excel keeps.
func (f numberFormat) show(stored string, from1904 bool) string {
	const day, lastDate = 24 * 60 * 60, 2958466
	value, err := strconv.ParseFloat(stored, 64)
	seconds := int64(math.Round(value * day))
	switch {
	case err != nil:
		return stored
	case f == percentage:
		return decimal(value*100) + "%"
	case f == plainNumber || value < 0 || value >= lastDate:
		return decimal(value)
	case f == duration:
		return strconv.FormatInt(seconds/3600, 10) + time.Unix(seconds, 0).UTC().Format(":04:05")
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if value < 60 { // Excel counts a 29 February 1900
		seconds += day
	}
	return strings.TrimSuffix(time.Unix(epoch.Unix()+seconds, 0).UTC().Format(time.DateTime), " 00:00:00")
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'g', 15, 64) }
