package office

import (
	"crypto/rand"
	"embed"
	"strings"

	"deskforce/office/work"
)

//go:embed roles/*.md
var roleFiles embed.FS

// newCompany returns a new office, staffed so that the first request works.
func newCompany() *work.Company {
	c := &work.Company{
		ID:       strings.ToLower(rand.Text()[:10]),
		Settings: work.Settings{PlanFirst: true, Checks: true, Budget: 2 * work.Dollar, MonthlyCap: 100 * work.Dollar},
	}
	role := func(name string, rank int) work.RoleID {
		text, err := roleFiles.ReadFile("roles/" + strings.ToLower(strings.ReplaceAll(name, " ", "-")) + ".md")
		if err != nil {
			panic(err) // the files are embedded
		}
		id := work.RoleID(len(c.Roles) + 1)
		c.Roles = append(c.Roles, work.Role{ID: id, Name: name, Rank: rank, Instructions: strings.TrimSpace(string(text))})
		return id
	}
	hire := func(name, avatar string, role work.RoleID) {
		c.Employees = append(c.Employees, work.Employee{ID: work.EmployeeID(len(c.Employees) + 1), Name: name, Avatar: avatar, Role: role})
		c.Desks = append(c.Desks, role)
	}
	hire("Maya", ":compass:", role("CEO", 0))
	hire("Leo", ":hammer_and_wrench:", role("Tech Lead", 1))
	hire("Iris", ":art:", role("Designer", 2))
	role("HR", 2)
	hire("Quinn", ":mag:", role("QA", 2))
	role("DevOps", 2)
	hire("Cora", ":memo:", role("Copywriter", work.JuniorRank))
	junior := role("Junior Dev", work.JuniorRank)
	hire("Sam", ":computer:", junior)
	hire("Kit", ":gear:", junior)
	c.Desks = append(c.Desks, 0)
	return c
}
