package office

import (
	"time"

	"deskforce/office/officefile"
	"deskforce/office/schedule"
	"deskforce/office/work"
	"deskforce/storage"
)

// Export returns an office as a file, and how many of its templates that leaves out: private
// ones, and digests and reminders, which belong to their channel and its people.
func Export(setup storage.Setup, now time.Time) (f *officefile.File, leftOut int) {
	c := setup.Company
	f = &officefile.File{Format: officefile.Format, Handbook: &c.Handbook, Prices: map[string]officefile.Price{}}
	for _, role := range c.CurrentRoles() {
		f.Roles = append(f.Roles, officefile.Role{Name: role.Name, Rank: &role.Rank, Instructions: role.Instructions})
	}
	for _, e := range c.Staff() {
		f.Staff = append(f.Staff, officefile.Employee{Name: e.Name, Role: c.Role(e.Role).Name, Avatar: e.Avatar, Model: e.Model})
	}
	for name, price := range c.Prices {
		f.Prices[name] = officefile.Price{Input: new(officefile.Dollars(price.Input)), Output: new(officefile.Dollars(price.Output))}
	}
	taken := map[string]bool{} // a shared channel's template may have the name of another
	for _, t := range setup.Templates {
		if name := work.Fold(t.Name); !t.Free() && !taken[name] {
			f.Templates, taken[name] = append(f.Templates, exportTemplate(c, t, now)), true
		}
	}
	return f, setup.Private + len(setup.Templates) - len(f.Templates)
}

func exportTemplate(c *work.Company, t *work.Template, now time.Time) officefile.Template {
	exported := officefile.Template{Name: t.Name, Request: t.Text, PlanFirst: t.PlanFirst, Budget: officefile.Dollars(t.Budget), Project: t.Project}
	if owner := c.Employee(t.Owner); !owner.Gone {
		exported.Owner = owner.Name
	}
	for _, channel := range t.Channels {
		exported.Reads = append(exported.Reads, officefile.Channel(channel))
	}
	if s := t.Schedule; s.Line != "" && !schedule.Once(s.Line) {
		if _, over := schedule.Next(s.Line, s.Zone, now); over == nil {
			exported.Schedule, exported.Zone = schedule.Describe(s.Line), s.Zone
		}
	}
	return exported
}
