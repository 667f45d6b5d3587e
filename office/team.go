package office

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// A Profile describes an employee as an admin typed it.
type Profile struct {
	Name   string
	Role   string // its name
	Model  string // empty means the office's default
	Avatar string // an emoji's name, with or without colons; empty picks one
}

var (
	errNoEmployee = work.Refuse("That employee no longer works here. /deskforce team lists who does.")
	emojiName     = regexp.MustCompile(`^[\p{L}\d_+'-]+(::skin-tone-[2-6])?$`)
)

// SaveEmployee changes an employee from their next round on, or with the id 0
// hires one.
func (o *Office) SaveEmployee(a Actor, id work.EmployeeID, p Profile) (e work.Employee, err error) {
	err = o.manage(a, func(c *work.Company) (err error) {
		e, err = saveEmployee(c, id, p, o.config.Models.Resolve)
		return err
	}, nil)
	return e, err
}

// A resolver returns a typed model as provider/model.
type resolver func(typed string) (string, error)

func saveEmployee(c *work.Company, id work.EmployeeID, p Profile, resolve resolver) (e work.Employee, err error) {
	if id == 0 {
		id = work.EmployeeID(len(c.Employees) + 1)
		c.Employees = append(c.Employees, work.Employee{ID: id})
	} else if c.Employee(id).Gone {
		return e, errNoEmployee
	}
	if e, err = readProfile(c, c.Employee(id), p, resolve); err != nil {
		return e, err
	}
	c.Employees[id-1] = e
	if addressed := c.Addressee(e.Name + ": hello"); addressed != id || strings.ContainsAny(e.Name, ":,：") || work.Fold(e.Name) == "aside" {
		return e, work.RefuseField("name", "A reply could not start with “%s:” to reach them. Choose a name without colons, commas or formatting.", e.Name)
	}
	return e, nil
}

func readProfile(c *work.Company, e work.Employee, p Profile, resolve resolver) (_ work.Employee, err error) {
	if e.Name, err = readName(strings.TrimPrefix(strings.TrimSpace(p.Name), "@"), work.MaxNameLength); err != nil {
		return e, err
	}
	if other, taken := c.Named(e.Name); taken && other.ID != e.ID {
		return e, work.RefuseField("name", "%s already works here. Choose another name.", other.Name)
	}
	role, ok := c.RoleNamed(p.Role)
	if !ok {
		return e, work.RefuseField("role", "There is no role “%s”. The roles are %s.", work.Headline(p.Role, 60), roleNames(c))
	}
	if p.Model != e.Model { // one whose key has gone need not stop a change of name
		if e.Model, err = readModel(p.Model, resolve); err != nil {
			return e, err
		}
	}
	avatar := strings.ToLower(strings.Trim(p.Avatar, ": "))
	if avatar != "" && (len(avatar) > 80 || !emojiName.MatchString(avatar)) {
		return e, work.RefuseField("avatar", "An avatar is one emoji, such as :fox_face:.")
	}
	e.Role, e.Avatar = role.ID, ":"+cmp.Or(avatar, spareAvatar(c, e.ID))+":"
	return e, nil
}

// readModel returns a typed model as provider/model, or "" for the default.
func readModel(typed string, resolve resolver) (string, error) {
	if key := work.Fold(typed); key == "" || key == "default" {
		return "", nil
	}
	name, err := resolve(typed)
	if err != nil {
		return "", work.RefuseField("model", "That model cannot be used: %v.", err)
	}
	return name, nil
}

// spareAvatar picks an emoji that nobody has, while there is one.
func spareAvatar(c *work.Company, id work.EmployeeID) string {
	spares := strings.Fields(`fox_face owl panda_face penguin koala tiger octopus bee turtle whale hedgehog
		otter parrot butterfly dolphin frog rabbit bear lion_face unicorn_face sunflower cactus rocket bulb`)
	for _, name := range spares {
		if !slices.ContainsFunc(c.Employees, func(e work.Employee) bool { return !e.Gone && e.Avatar == ":"+name+":" }) {
			return name
		}
	}
	return spares[int(id)%len(spares)]
}

// LetGo ends an employee's employment. Their history and spending stay, and
// their open tasks wait to be reassigned.
func (o *Office) LetGo(a Actor, id work.EmployeeID) (e work.Employee, err error) {
	err = o.manage(a, func(c *work.Company) error {
		e = c.Employee(id)
		if e.Gone {
			return errNoEmployee
		}
		c.Employees[id-1].Gone = true
		return nil
	}, func(tx *storage.Tx) error { return progress.Restaff(tx, o.config.Now()) })
	return e, err
}

// GiveDesk moves a desk from one role to another, where 0 stands for the free desks.
func (o *Office) GiveDesk(a Actor, from, to work.RoleID) error {
	return o.manage(a, func(c *work.Company) error {
		switch {
		case to != 0 && c.Role(to).Removed:
			return errNoRole
		case from == to:
			return work.RefuseField("to", "The desk is there already. Choose another role.")
		case !c.GiveDesk(from, to):
			return work.RefuseField("from", "That role has no desk to give. Choose a free desk.")
		}
		return nil
	}, nil)
}

// floorRequests bounds the running requests, and the waiting ones, that the
// floorplan looks at.
const floorRequests = 60

// Presences returns what each employee who has work in hand is doing. It holds
// no title from a private room, nor any that is out of sight.
func (o *Office) Presences(sight work.Sight) (map[work.EmployeeID]work.Presence, error) {
	active, err := o.db.OnTheFloor(floorRequests)
	return work.Presences(active, sight), err
}
