package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"deskforce/office/document/documenttest"
)

// What follows makes the attachments that are too large to keep, the same each time, with their true answers.

// salesExport returns 8,000 orders, some cancelled and some listed twice, and the revenue of each region.
func salesExport() (export []byte, revenue []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	regions := []string{"North", "South", "East", "West"}
	cents := make([]int, len(regions))
	export = []byte("order,date,region,units,unit_price,status\n")
	for n := range 8_000 {
		region, units, price, status := random.IntN(7)%4, 1+random.IntN(9), 250+random.IntN(4_000), "shipped"
		if random.IntN(12) == 0 {
			status = []string{"cancelled", "Cancelled"}[random.IntN(2)]
		} else {
			cents[region] += units * price
		}
		day := time.Date(2026, 1, 1+n*365/8_000, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		row := fmt.Sprintf("%d,%s,%s,%d,%d.%02d,%s\n", 100_000+n, day, regions[region], units, price/100, price%100, status)
		export = append(export, row...)
		if random.IntN(40) == 0 {
			export = append(export, row...)
		}
	}
	for _, sum := range cents {
		revenue = append(revenue, float64(sum)/100)
	}
	return export, revenue
}

// An outage is the worst hour of a log.
type outage struct {
	hour, errors int
	path         string
}

// serverLog returns a day of requests. Its busiest hour for errors is one of 404s, and
// some responses are 500 to 599 bytes long, so that a loose search finds the wrong thing.
func serverLog() (log []byte, worst outage) {
	random := rand.New(rand.NewPCG(3, 4))
	paths := []string{"/", "/menu", "/api/cart", "/api/checkout", "/api/search"}
	worst = outage{hour: 17, path: "/api/checkout"}
	for n := range 12_000 {
		at, path, status := time.Date(2026, 11, 30, 0, 0, n*86_400/12_000, 0, time.UTC), paths[random.IntN(len(paths))], 200
		switch {
		case at.Hour() == 9 && random.IntN(2) == 0:
			status = 404
		case at.Hour() == worst.hour && path == worst.path && random.IntN(4) > 0, random.IntN(60) == 0:
			status = []int{500, 502, 503}[random.IntN(3)]
		}
		if at.Hour() == worst.hour && status >= 500 {
			worst.errors++
		}
		log = fmt.Appendf(log, "192.0.2.%d - - [%s] \"GET %s HTTP/1.1\" %d %d\n", 1+random.IntN(250), at.Format("02/Jan/2006:15:04:05 -0700"), path, status, 300+random.IntN(900))
	}
	return log, worst
}

func (o outage) grade(ctx context.Context, r Result) error {
	text := r.read(ctx)
	if !regexp.MustCompile(fmt.Sprintf(`(?i)\b(%d(:00|h)|hour %[1]d|%d(:00)?\s*(p\.?m|(–|-|to|and)\s*%d(:00)?\s*p\.?m))`, o.hour, o.hour-12, o.hour-11)).MatchString(text) {
		return errors.New("the worst hour is not named")
	}
	return cmp.Or(states(text, float64(o.errors)), mentions(text, o.path))
}

// printPDF returns pages of ASCII text as a PDF.
func printPDF(pages []string) []byte {
	streams := make([]string, len(pages))
	for i, page := range pages {
		for n, line := range strings.Split(page, "\n") {
			streams[i] += documenttest.Text(11, 56, 780-16*n, line)
		}
	}
	return documenttest.PDF("", streams...)
}
