package work_test

import (
	"slices"
	"testing"

	"deskforce/office/work"
)

func TestStaffSitAtTheirRolesDesksThenAtFreeOnesThenAtNewOnes(t *testing.T) {
	c := &work.Company{
		Desks: []work.RoleID{0, 1, 2},
		Employees: []work.Employee{
			{ID: 1, Role: 1}, {ID: 2, Role: 1, Gone: true}, {ID: 3, Role: 1}, {ID: 4, Role: 3},
		},
	}
	check := func(want ...work.Seat) {
		t.Helper()
		if got := c.Seats(); !slices.Equal(got, want) {
			t.Errorf("seats %v, want %v", got, want)
		}
	}
	seat := func(role work.RoleID, who work.EmployeeID) work.Seat { return work.Seat{Role: role, Employee: who} }
	check(seat(0, 3), seat(1, 1), seat(2, 0), seat(3, 4))
	if !c.GiveDesk(2, 1) || c.GiveDesk(2, 1) {
		t.Error("role 2 had one desk to give")
	}
	check(seat(0, 0), seat(1, 1), seat(1, 3), seat(3, 4))
	c.GiveDesk(0, 2)
	c.GiveDesk(0, 2)
	check(seat(2, 0), seat(1, 1), seat(1, 3), seat(3, 4), seat(2, 0))
}

func TestAPageThatNoLongerExistsBecomesTheLast(t *testing.T) {
	for _, c := range []struct{ total, asked, number, items int }{{0, 3, 0, 0}, {10, 1, 0, 10}, {11, 1, 1, 1}, {25, 9, 2, 5}, {25, -1, 0, 10}} {
		if p := work.PageOf(make([]int, c.total), c.asked); p.Number != c.number || len(p.Items) != c.items {
			t.Errorf("%+v gave page %d with %d items", c, p.Number, len(p.Items))
		}
	}
}
