package office

import "deskforce/office/work"

// Agenda returns what waits on the actor and what else is running, each at the given page.
func (o *Office) Agenda(a Actor, waitingPage, runningPage int) (agenda work.Agenda, err error) {
	c, err := o.Company(a, Use)
	if err != nil {
		return agenda, err
	}
	agenda = work.Agenda{Person: a.ID, Admin: o.IsAdmin(a.Person), Paused: c.Settings.Paused, Cap: c.Settings.MonthlyCap}
	if agenda.Spent, _, err = o.db.Spending(work.Month(o.config.Now())); err != nil {
		return agenda, err
	}
	err = o.db.Agenda(&agenda, a.Sight(), waitingPage, runningPage)
	return agenda, err
}
