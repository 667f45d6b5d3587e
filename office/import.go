package office

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"deskforce/office/model"
	"deskforce/office/officefile"
	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// An Import is what a file changes in an office.
type Import struct {
	Changes  []string // a line each, or for a long text several
	Warnings []string // of what will not work until someone sees to it
}

var errOnlyShown = errors.New("the import was only to be shown")

// Import makes the office's roles, staff and handbook those of a file, and adds its prices and
// templates, all or nothing. Without apply it only says what that would change. It is for whoever
// has the data directory, and so has no actor.
func (o *Office) Import(f *officefile.File, apply bool) (Import, error) {
	var result Import
	err := o.db.Write(func(tx *storage.Tx) error {
		in := &importer{Office: o, tx: tx, was: tx.Company(), c: tx.Company().Clone()}
		err := in.all(f)
		result = in.result
		if err == nil && !apply {
			return errOnlyShown
		}
		return err
	})
	if errors.Is(err, errOnlyShown) {
		err = nil
	}
	return result, err
}

// An importer changes a copy of the company, within one transaction.
type importer struct {
	*Office
	tx     *storage.Tx
	was, c *work.Company
	result Import
}

func (in *importer) note(format string, args ...any) {
	in.result.Changes = append(in.result.Changes, fmt.Sprintf(format, args...))
}

func (in *importer) warn(format string, args ...any) {
	in.result.Warnings = append(in.result.Warnings, fmt.Sprintf(format, args...))
}

// differ notes that one setting of a thing changes, if it does.
func (in *importer) differ(thing, setting string, was, now any) {
	if before, after := fmt.Sprint(was), fmt.Sprint(now); before != after {
		in.note("Change %s: %s from %s to %s", thing, setting, cmp.Or(before, "none"), cmp.Or(after, "none"))
	}
}

// rewrite notes the lines of a text that change, if any do.
func (in *importer) rewrite(lead, was, now string) {
	if was == now {
		return
	}
	diff := udiff.Unified("", "", strings.TrimLeft(was+"\n", "\n"), strings.TrimLeft(now+"\n", "\n"))
	_, hunks, _ := strings.Cut(diff, "\n@@")
	for line := range strings.Lines(hunks) {
		if line[0] == '+' || line[0] == '-' {
			lead += "\n    " + line[:1] + " " + strings.TrimSuffix(line[1:], "\n")
		}
	}
	in.note("%s", lead)
}

func (in *importer) all(f *officefile.File) error {
	for _, step := range []func(*officefile.File) error{in.roles, in.staff, in.checkStaffing, in.handbook, in.prices, in.templates} {
		if err := step(f); err != nil {
			return err
		}
	}
	if err := in.tx.SaveCompany(in.c); err != nil {
		return err
	}
	return errors.Join(progress.Restaff(in.tx, in.config.Now()), progress.Wake(in.tx, in.config.Now(), len(f.Prices) > 0))
}

// each imports the entries of a section. Its error names the entry at fault.
func each[T any](kind string, entries []T, name func(T) string, take func(T) error) error {
	seen := map[string]bool{}
	for _, entry := range entries {
		key := work.Fold(name(entry))
		err := errors.New("it is listed twice")
		if !seen[key] {
			err = take(entry)
		}
		if seen[key] = true; err != nil {
			return fmt.Errorf("%s “%s”: %w", kind, work.Headline(name(entry), 60), err)
		}
	}
	return nil
}

func (in *importer) roles(f *officefile.File) error {
	for _, role := range in.was.CurrentRoles() {
		if f.Roles != nil && !slices.ContainsFunc(f.Roles, func(r officefile.Role) bool { return work.Fold(r.Name) == work.Fold(role.Name) }) {
			removeRole(in.c, role.ID)
			in.note("Remove the role %s", role.Name)
		}
	}
	return each("the role", f.Roles, func(r officefile.Role) string { return r.Name }, func(r officefile.Role) error {
		if r.Rank == nil {
			return errors.New("it needs a rank, where 0 is the most senior")
		}
		was, exists := in.c.RoleNamed(r.Name)
		role, err := saveRole(in.c, work.Role{ID: was.ID, Name: r.Name, Rank: *r.Rank, Instructions: r.Instructions})
		if !exists {
			in.rewrite(fmt.Sprintf("Add the role %s, of rank %d", role.Name, role.Rank), "", role.Instructions)
			return err
		}
		in.differ("the role "+was.Name, "name", was.Name, role.Name)
		in.differ("the role "+was.Name, "rank", was.Rank, role.Rank)
		in.rewrite("Change the instructions of the role "+role.Name, was.Instructions, role.Instructions)
		return err
	})
}

func (in *importer) staff(f *officefile.File) error {
	listed := map[work.EmployeeID]bool{}
	for _, e := range f.Staff {
		named, _ := in.was.Named(e.Name)
		listed[named.ID] = true
	}
	for _, e := range in.was.Staff() {
		if f.Staff != nil && !listed[e.ID] {
			in.c.Employees[e.ID-1].Gone = true
			in.note("Let %s go (%s)", e.Name, in.was.Role(e.Role).Name)
		}
	}
	return each("the employee", f.Staff, func(e officefile.Employee) string { return e.Name }, in.employee)
}

func (in *importer) employee(listed officefile.Employee) error {
	was, exists := in.c.Named(listed.Name)
	e, err := saveEmployee(in.c, was.ID, Profile{Name: listed.Name, Role: listed.Role, Model: listed.Model, Avatar: cmp.Or(listed.Avatar, was.Avatar)}, model.Canonical)
	if err != nil {
		return err
	}
	if _, err := in.config.Models.Resolve(e.Model); e.Model != "" && err != nil {
		in.warn("%s cannot work until their model is set up: %v", e.Name, err)
	}
	if !exists {
		in.note("Hire %s (%s)", e.Name, strings.TrimSuffix(in.c.Role(e.Role).Name+", "+e.Model, ", "))
		return nil
	}
	in.differ(was.Name, "name", was.Name, e.Name)
	in.differ(was.Name, "role", in.c.Role(was.Role).Name, in.c.Role(e.Role).Name)
	in.differ(was.Name, "model", cmp.Or(was.Model, "the default"), cmp.Or(e.Model, "the default"))
	in.differ(was.Name, "avatar", was.Avatar, e.Avatar)
	return nil
}

// checkStaffing refuses an office in which nobody works, or someone holds a role that is gone.
func (in *importer) checkStaffing(f *officefile.File) error {
	staff := in.c.Staff()
	if f.Staff != nil && len(staff) == 0 {
		return errors.New("its staff is empty, so nobody would work here; leave the section out to keep the staff as it is")
	}
	for _, e := range staff {
		if role := in.c.Role(e.Role); role.Removed {
			return fmt.Errorf("its roles lack %s, which %s holds; list that role, or give a staff too", role.Name, e.Name)
		}
	}
	return nil
}

func (in *importer) handbook(f *officefile.File) error {
	if f.Handbook == nil || tidy(*f.Handbook) == in.was.Handbook {
		return nil
	}
	in.c.Handbook = tidy(*f.Handbook)
	if err := checkLength("handbook", in.c.Handbook, work.MaxHandbookLength); err != nil {
		return fmt.Errorf("the handbook: %w", err)
	}
	in.rewrite("Change the handbook", in.was.Handbook, in.c.Handbook)
	return nil
}

func (in *importer) prices(f *officefile.File) error {
	words := func(p work.Price) string {
		return fmt.Sprintf("$%s in and $%s out", p.Input.Decimal(), p.Output.Decimal())
	}
	return each("the price of", slices.Sorted(maps.Keys(f.Prices)), strings.TrimSpace, func(name string) error {
		listed := f.Prices[name]
		if listed.Input == nil || listed.Output == nil {
			return errors.New("it needs both an input and an output")
		}
		price := work.Price{Input: work.Money(*listed.Input), Output: work.Money(*listed.Output)}
		canonical, err := setPrice(in.c, name, price)
		if was, priced := in.was.Prices[strings.ToLower(canonical)]; priced {
			in.differ(canonical, "price", words(was), words(price))
		} else {
			in.note("Price %s at %s", canonical, words(price))
		}
		return err
	})
}
