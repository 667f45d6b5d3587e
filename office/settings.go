package office

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"deskforce/office/ledger"
	"deskforce/office/model"
	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// Configure changes the office's settings, and lets work carry on that a pause
// or the cap had stopped.
func (o *Office) Configure(a Actor, change func(*work.Settings)) error {
	var before work.Settings
	return o.manage(a, func(c *work.Company) (err error) {
		before = c.Settings
		s := &c.Settings
		change(s)
		if s.Model != before.Model {
			if s.Model, err = readModel(s.Model, o.config.Models.Resolve); err != nil {
				return err
			}
		}
		if s.SearchModel != before.SearchModel {
			if s.SearchModel, err = o.readSearchModel(s.SearchModel); err != nil {
				return err
			}
		}
		if s.MonthlyCap < work.Cent {
			return work.RefuseField("cap", "A monthly cap is at least %s. To stop all spending, pause the office.", work.Cent)
		}
		return work.CheckBudget(s.Budget)
	}, func(tx *storage.Tx) error {
		after := tx.Company().Settings
		raised := after.MonthlyCap > before.MonthlyCap
		if !raised && after.Paused == before.Paused {
			return nil
		}
		return progress.Wake(tx, o.config.Now(), raised)
	})
}

// CanSearch reports whether a model searches the web through its own provider.
func CanSearch(name string) bool { return model.CanSearch(name) }

func (o *Office) readSearchModel(typed string) (name string, err error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return "", nil
	}
	if name, err = o.config.Models.Resolve(typed); err != nil {
		return "", work.RefuseField("search", "That model cannot be used: %v.", err)
	} else if !model.CanSearch(name) {
		return "", work.RefuseField("search", "%s cannot be held to one search a call. Name a model of OpenAI, Anthropic or OpenRouter.", name)
	}
	return name, nil
}

// Admit makes people clients, or with allow false ends that, even while
// everyone is allowed.
func (o *Office) Admit(a Actor, allow bool, people []work.Person) error {
	return o.manage(a, func(c *work.Company) error {
		s := &c.Settings
		for _, p := range people {
			if err := o.checkAdmission(allow, p); err != nil {
				return err
			}
			same := func(id string) bool { return id == p.ID }
			s.Allowed, s.Denied = slices.DeleteFunc(s.Allowed, same), slices.DeleteFunc(s.Denied, same)
			if allow {
				s.Allowed = append(s.Allowed, p.ID)
			} else {
				s.Denied = append(s.Denied, p.ID)
			}
		}
		return nil
	}, nil)
}

// checkAdmission refuses to allow, or to deny, someone on whom that would have no effect.
func (o *Office) checkAdmission(allow bool, p work.Person) error {
	switch {
	case allow && p.Outsider:
		return work.RefuseField("people", "%s is not a member of this organisation, and so cannot be a client.", p.Name)
	case !allow && o.IsAdmin(p):
		return work.RefuseField("people", "%s is an admin, and admins are always clients. That changes in Slack, or in DESKFORCE_ADMINS.", p.Name)
	}
	return nil
}

// SetPrice sets what a million of a model's tokens cost, and returns the
// model's full name. Work that the cap had stopped tries again at the new price.
func (o *Office) SetPrice(a Actor, name string, price work.Price) (canonical string, err error) {
	err = o.manage(a, func(c *work.Company) (err error) {
		canonical, err = setPrice(c, name, price)
		return err
	}, func(tx *storage.Tx) error { return progress.Wake(tx, o.config.Now(), true) })
	return canonical, err
}

func setPrice(c *work.Company, name string, price work.Price) (canonical string, err error) {
	if canonical, err = model.Canonical(name); err != nil {
		return "", work.RefuseField("model", "That model cannot be priced: %v.", err)
	}
	if c.Prices == nil {
		c.Prices = map[string]work.Price{}
	}
	c.Prices[strings.ToLower(canonical)] = price
	return canonical, nil
}

// DefaultModel returns the model of those who have none of their own.
func (o *Office) DefaultModel() string { return o.db.Company().ModelOf(0, o.config.DefaultModel) }

// ModelNamed returns the full name of a typed model, or for "" of the default,
// whether or not its provider is set up.
func (o *Office) ModelNamed(typed string) (string, error) {
	return model.Canonical(cmp.Or(typed, o.DefaultModel()))
}

// Sandbox returns nil if the checks can run project code, and otherwise says
// why not and how to get a sandbox.
func (o *Office) Sandbox() error { return o.config.Checker.Sandbox() }

// PriceOf returns what a model is charged at, and whether that is only assumed.
func (o *Office) PriceOf(name string) (price work.Price, assumed bool) {
	spec := ledger.Spec(o.db.Company(), name)
	return work.Price{Input: spec.Input, Output: spec.Output}, spec.Assumed
}

// Greet says what to try first, once in the life of the office: to the admins
// that the configuration names, or else to the workspace's own.
func (o *Office) Greet(greeting string) error {
	if o.db.Company().Greeted {
		return nil
	}
	return o.db.Write(func(tx *storage.Tx) error {
		c := tx.Company().Clone()
		c.Greeted = true
		err, text := tx.SaveCompany(c), &work.TextNotice{Text: greeting}
		if len(o.config.Admins) == 0 {
			return errors.Join(err, tx.Notify(work.Notice{Admins: true, Text: text}))
		}
		for _, admin := range o.config.Admins {
			err = errors.Join(err, tx.Notify(work.Notice{Person: admin, Text: text}))
		}
		return err
	})
}
