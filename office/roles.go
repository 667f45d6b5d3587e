package office

import (
	"slices"
	"strings"

	"deskforce/office/work"
)

var errNoRole = work.Refuse("That role has been removed. /deskforce roles lists the others.")

// SaveRole changes a role from each holder's next round on, or with the id 0 adds one.
func (o *Office) SaveRole(a Actor, role work.Role) (work.Role, error) {
	err := o.manage(a, func(c *work.Company) (err error) {
		role, err = saveRole(c, role)
		return err
	}, nil)
	return role, err
}

func saveRole(c *work.Company, role work.Role) (_ work.Role, err error) {
	if role.ID != 0 && c.Role(role.ID).Removed {
		return role, errNoRole
	}
	if role.Name, err = readName(role.Name, work.MaxNameLength); err != nil {
		return role, err
	}
	role.Instructions = tidy(role.Instructions)
	if err := checkRole(c, role); err != nil {
		return role, err
	}
	if role.ID == 0 {
		role.ID = work.RoleID(len(c.Roles) + 1)
		c.Roles = append(c.Roles, role)
	}
	c.Roles[role.ID-1] = role
	return role, nil
}

func checkRole(c *work.Company, role work.Role) error {
	switch other, taken := c.RoleNamed(role.Name); {
	case taken && other.ID != role.ID:
		return work.RefuseField("name", "There is already a role called %s. Choose another name.", other.Name)
	case role.ID == 0 && len(c.CurrentRoles()) >= work.MaxRoles:
		return work.RefuseField("name", "The office has %d roles, which is the limit. Remove one first.", work.MaxRoles)
	case role.Rank < 0 || role.Rank > work.MaxRank:
		return work.RefuseField("rank", "A rank is a whole number from 0, the most senior, to %d.", work.MaxRank)
	case role.Instructions == "":
		return work.RefuseField("instructions", "Say how someone in this role should work.")
	}
	return checkLength("instructions", role.Instructions, work.MaxInstructionsLength)
}

// RemoveRole removes a role that nobody holds, and frees its desks.
func (o *Office) RemoveRole(a Actor, id work.RoleID) (role work.Role, err error) {
	err = o.manage(a, func(c *work.Company) error {
		role = c.Role(id)
		if role.Removed {
			return errNoRole
		}
		if holders := c.Holders(id); len(holders) > 0 {
			return work.Refuse("%s is held by %s. Give them another role, or let them go, before you remove it.",
				role.Name, work.Headline(strings.Join(holders, ", "), 400))
		}
		removeRole(c, id)
		return nil
	}, nil)
	return role, err
}

func removeRole(c *work.Company, id work.RoleID) {
	c.Roles[id-1].Removed = true
	for slices.Contains(c.Desks, id) {
		c.GiveDesk(id, 0)
	}
}

func roleNames(c *work.Company) string {
	var names []string
	for _, role := range c.CurrentRoles() {
		names = append(names, role.Name)
	}
	return work.Headline(strings.Join(names, ", "), 400)
}
