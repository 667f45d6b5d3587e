package picture

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"

	"deskforce/office/work"
)

// A Month is what the office spent in one calendar month.
type Month struct {
	Start time.Time    // any moment in the month
	Days  []work.Money // from the 1st, up to today if the month is not over
	Cap   work.Money   // 0 if there is none
}

// The chart's measures, in pixels.
const (
	chartWidth  = 900
	chartHeight = 600
	plotLeft    = 104
	plotWidth   = chartWidth - plotLeft - 2*margin
)

// Costs draws a month as a PNG: the running total against the cap, and under it
// each day's spend on a scale of its own, since a day is small beside a cap.
func Costs(m Month) ([]byte, error) {
	length := time.Date(m.Start.Year(), m.Start.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
	if len(m.Days) > length {
		return nil, fmt.Errorf("%s has %d days, not %d", m.Start.Month(), length, len(m.Days))
	}
	c, err := newCanvas(chartWidth, chartHeight)
	if err != nil {
		return nil, err
	}
	var total, dearest work.Money
	var totals []work.Money
	for _, spent := range m.Days {
		total, dearest = total+spent, max(dearest, spent)
		totals = append(totals, total)
	}
	summary := total.String() + " spent"
	if m.Cap > 0 {
		summary += fmt.Sprintf(", %.0f%% of the %s cap", 100*float64(total)/float64(m.Cap), m.Cap)
	}
	c.write(c.title, margin, 46, ink, m.Start.Format("Costs in January 2006"))
	c.write(c.name, margin, 76, muted, summary)
	c.runningTotal(c.plot("Running total", header, 250, length, max(total, m.Cap)), totals, m.Cap)
	c.dailyBars(c.plot("Each day", header+262, 218, length, dearest), m.Days)
	return c.encode()
}

// A plot maps days and amounts to pixels.
type plot struct {
	bottom, height, days int
	top                  work.Money
}

func (p plot) x(day int) int { return plotLeft + plotWidth*(2*day+1)/(2*p.days) }

func (p plot) y(amount work.Money) int {
	return p.bottom - int(float64(p.height)*float64(max(amount, 0))/float64(p.top))
}

// plot draws a card with axes that reach to most.
func (c *canvas) plot(title string, y, height, days int, most work.Money) plot {
	step := gridStep(most)
	p := plot{y + height - 36, height - 90, days, max((most+step-1)/step, 1) * step}
	c.box(margin, y, chartWidth-2*margin, height, 10, white)
	c.write(c.label, margin+16, y+27, steel, title)
	for amount := work.Money(0); amount <= p.top; amount += step {
		label := amount.String()
		if step >= work.Dollar {
			label = strings.TrimSuffix(label, ".00")
		}
		c.rect(plotLeft, p.y(amount), plotWidth, 1, faint)
		c.write(c.body, plotLeft-10-widthOf(c.body, label), p.y(amount)+5, muted, label)
	}
	for day := 0; day < days; day += 2 {
		c.centre(c.body, p.x(day), p.bottom+23, muted, strconv.Itoa(day+1))
	}
	return p
}

// gridStep returns a round amount, five of which at most reach to most.
func gridStep(most work.Money) work.Money {
	for power := work.Cent; ; power *= 10 {
		for _, step := range [...]work.Money{power, 2 * power, 5 * power} {
			if step >= (most+4)/5 {
				return step
			}
		}
	}
}

func (c *canvas) runningTotal(p plot, totals []work.Money, limit work.Money) {
	if limit > 0 {
		for x := plotLeft; x+8 <= plotLeft+plotWidth; x += 14 {
			c.rect(x, p.y(limit)-1, 8, 2, red)
		}
		c.write(c.label, plotLeft+64, p.y(limit)-8, red, "Cap "+limit.String())
	}
	if len(totals) == 0 {
		return
	}
	last := image.Pt(p.x(0), p.y(totals[0]))
	for day, total := range totals {
		next := image.Pt(p.x(day), p.y(total))
		c.stroke(last, next, blue)
		last = next
	}
	c.dot(last.X, last.Y, 6, blue)
	c.amount(last.X, last.Y-13, totals[len(totals)-1])
}

func (c *canvas) dailyBars(p plot, days []work.Money) {
	for day, spent := range days {
		if spent > 0 {
			height := max(p.bottom-p.y(spent), 2)
			c.box(p.x(day)-8, p.bottom-height, 16, height, 2, blue)
		}
	}
	if len(days) > 0 && slices.Max(days) > 0 {
		dearest := slices.Max(days)
		c.amount(p.x(slices.Index(days, dearest)), p.y(dearest)-8, dearest)
	}
}

// amount labels a point, staying on the card.
func (c *canvas) amount(x, y int, m work.Money) {
	width := widthOf(c.label, m.String())
	left := min(x-width/2, chartWidth-margin-8-width)
	c.rect(left-3, y-13, width+6, 16, white)
	c.write(c.label, left, y, blue, m.String())
}
