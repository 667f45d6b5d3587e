package office

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"deskforce/office/ledger"
	"deskforce/office/work"
	"deskforce/storage"
)

// The lines in costs that are no one project or schedule.
const (
	privateWork = "(private work)" // the sum of those that the reader may not see
	noProject   = "(no project)"   // such as answers, and plans that were never approved
)

// Costs returns this month's spending, or last month's, as the actor may see it.
func (o *Office) Costs(a Actor, lastMonth bool) (work.Costs, error) {
	c, err := o.Company(a, Use)
	if err != nil {
		return work.Costs{}, err
	}
	today := o.config.Now().UTC()
	if lastMonth {
		today = today.AddDate(0, 0, -today.Day())
	}
	costs := work.Costs{
		Month: time.Date(today.Year(), today.Month(), 1, 0, 0, 0, 0, time.UTC), Cap: c.Settings.MonthlyCap,
		Days: make([]work.Money, today.Day()), By: map[work.Dimension][]work.CostLine{},
	}
	lines, err := o.costLines(a, c, work.Month(today))
	for _, line := range lines {
		costs.By[line.Dimension] = append(costs.By[line.Dimension], line)
	}
	slices.SortFunc(costs.By[work.ByDay], func(a, b work.CostLine) int { return cmp.Compare(a.Key, b.Key) })
	for _, line := range costs.By[work.ByDay] {
		costs.Spent += line.Cost
		if day, err := time.Parse(time.DateOnly, line.Key); err == nil && day.Day() <= len(costs.Days) {
			costs.Days[day.Day()-1] = line.Cost
		}
	}
	return costs, err
}

// costLines names a month's totals, the dearest first, and adds together those
// that the actor may not see.
func (o *Office) costLines(a Actor, c *work.Company, month string) ([]work.CostLine, error) {
	totals, err := o.db.Totals(month)
	if err != nil {
		return nil, err
	}
	projects, err := o.db.HiddenProjects(a.Sight())
	if err != nil {
		return nil, err
	}
	hidden := map[string]bool{}
	for _, p := range projects {
		hidden[p.Name] = true
	}
	var lines []work.CostLine
	sums := map[work.Dimension]int{} // where in lines each dimension's private work is
	for _, total := range withUnassigned(totals) {
		line := work.CostLine{Total: total, Assumed: total.Dimension == work.ByModel && ledger.Spec(c, total.Key).Assumed}
		if line.Name, err = o.costName(a, c, total, hidden); err != nil {
			return nil, err
		}
		if line.Name == "" {
			if at, ok := sums[total.Dimension]; ok {
				lines[at].Cost, lines[at].Tokens = lines[at].Cost+total.Cost, lines[at].Tokens+total.Tokens
				continue
			}
			line.Name, line.Key, sums[total.Dimension] = privateWork, "", len(lines)
		}
		lines = append(lines, line)
	}
	slices.SortStableFunc(lines, func(a, b work.CostLine) int { return cmp.Compare(b.Cost, a.Cost) })
	return lines, nil
}

// withUnassigned adds what was spent outside any project, so that the projects add up to the whole.
func withUnassigned(totals []work.Total) []work.Total {
	rest := work.Total{Dimension: work.ByProject, Key: noProject}
	for _, t := range totals {
		switch t.Dimension {
		case work.ByOffice:
			rest.Cost, rest.Tokens = rest.Cost+t.Cost, rest.Tokens+t.Tokens
		case work.ByProject:
			rest.Cost, rest.Tokens = rest.Cost-t.Cost, rest.Tokens-t.Tokens
		}
	}
	if rest.Cost <= 0 {
		return totals
	}
	return append(totals, rest)
}

// costName returns what a total is called, or "" if the actor may not know.
func (o *Office) costName(a Actor, c *work.Company, total work.Total, hiddenProjects map[string]bool) (string, error) {
	id, _ := strconv.Atoi(total.Key) // 0 for the keys that are no numbers
	switch total.Dimension {
	case work.ByOffice:
		return "Total", nil
	case work.ByPerson:
		name, err := o.db.ClientName(total.Key)
		return cmp.Or(name, total.Key), err
	case work.ByEmployee:
		e := c.Employee(work.EmployeeID(id))
		if e.Gone {
			return e.Name + " (let go)", nil
		}
		return e.Name, nil
	case work.ByProject:
		if hiddenProjects[total.Key] {
			return "", nil
		}
	case work.ByTemplate:
		t, err := o.db.Template(work.TemplateID(id))
		if errors.Is(err, storage.ErrNotFound) {
			return "(deleted schedule " + total.Key + ")", nil
		} else if err != nil || !a.Sees(t.Room) {
			return "", err
		}
		return t.Name, nil
	}
	return total.Key, nil
}

// CostsCSV returns a month's spending as a spreadsheet, one total to a row.
func CostsCSV(costs work.Costs) (work.Upload, error) {
	rows := [][]string{{"by", "name", "cost_usd", "tokens", "tasks_done", "rework", "average_usd", "price"}}
	for _, d := range []work.Dimension{work.ByOffice, work.ByDay, work.ByPerson, work.ByProject, work.ByTemplate, work.ByEmployee, work.ByModel} {
		for _, l := range costs.By[d] {
			row := []string{string(d), inertCell(l.Name), l.Cost.Decimal(), strconv.Itoa(l.Tokens), "", "", "", ""}
			switch d {
			case work.ByTemplate:
				row[0] = "schedule"
			case work.ByEmployee, work.ByModel:
				row[4], row[5], row[6] = strconv.Itoa(l.Tasks), strconv.Itoa(l.Rework), l.Average().Decimal()
			}
			if l.Assumed {
				row[7] = "assumed"
			}
			rows = append(rows, row)
		}
	}
	data := bytes.NewBufferString("\ufeff") // without it, Excel does not read the names as UTF-8
	err := csv.NewWriter(data).WriteAll(rows)
	return work.Upload{Name: "costs-" + work.Month(costs.Month) + ".csv", Data: data.Bytes()}, err
}

// inertCell keeps a spreadsheet from taking text for a formula, even one that
// splits cells at semicolons.
func inertCell(text string) string {
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, " \t\""), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
