package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"deskforce/office/work"
)

// costLinesShown is how many lines of each kind [CostsScreen] shows.
const costLinesShown = 10

// CostsScreen shows the dearest lines of a month. The chart and the CSV, which
// has them all, are sent apart.
func CostsScreen(costs work.Costs, lastMonth bool) Screen {
	s := Screen{Title: "Costs in " + costs.Month.Format("January 2006")}
	s.add(Section(spentOf(costs.Spent, costs.Cap)))
	days := slices.Clone(costs.By[work.ByDay])
	slices.SortStableFunc(days, func(a, b work.CostLine) int { return cmp.Compare(b.Cost, a.Cost) })
	s.costs("By day", days, false)
	s.costs("By person", costs.By[work.ByPerson], false)
	s.costs("By project", costs.By[work.ByProject], false)
	s.costs("By schedule", costs.By[work.ByTemplate], false)
	s.costs("By employee", costs.By[work.ByEmployee], true)
	s.costs("By model", costs.By[work.ByModel], true)
	if len(costs.By) == 0 {
		s.add(Small("No model was called."))
	} else {
		s.add(Small("The chart, and a CSV with every line, are on their way to your DM with Deskforce. Days are in UTC."))
	}
	if lastMonth {
		s.row(Button("This month", ShowCosts, Ref{}))
	} else {
		s.row(Button("Last month", ShowCosts, Ref{Number: 1}))
	}
	return s
}

func (s *Screen) costs(title string, all []work.CostLine, withRework bool) {
	if len(all) == 0 {
		return
	}
	lines := []string{"*" + title + "*"}
	for _, l := range all[:min(len(all), costLinesShown)] {
		line := Money(l.Cost) + "  " + Line(l.Name, 120)
		if l.Assumed {
			line += " (assumed price)"
		}
		if l.Tasks > 0 {
			line = dotted(line, fmt.Sprintf("%s at %s", Count(l.Tasks, "task"), Money(l.Average())))
		}
		if withRework {
			line = dotted(line, fmt.Sprintf("%d reworked", l.Rework))
		}
		lines = append(lines, line)
	}
	if more := len(all) - costLinesShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	s.add(Section(strings.Join(lines, "\n")))
}
