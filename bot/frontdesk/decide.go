package frontdesk

import (
	"context"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// routeDecisions routes the buttons that act at once.
func (d *Desk) routeDecisions() {
	o := d.office
	on := func(action view.Action, done string, decide func(a office.Actor, id work.RequestID, ref view.Ref) error) {
		d.onClick(action, func(ctx context.Context, in *inbox.Input) error {
			onHome := in.Modal == "" && in.Channel == ""
			if err := decide(in.Actor, in.Ref.Request, in.Ref); err != nil || !in.Listed || onHome {
				return err // the thread, or Home, shows what came of it
			}
			return in.Say(ctx, done)
		})
	}
	on(view.Approve, "Approved. The work has started.", func(a office.Actor, id work.RequestID, ref view.Ref) error {
		return o.Approve(a, id, ref.Number)
	})
	on(view.ReplanNow, "A new plan is on its way.", func(a office.Actor, id work.RequestID, ref view.Ref) error {
		return o.Replan(a, id, ref.Number, "")
	})
	on(view.AllowHeld, "Approved.", func(a office.Actor, id work.RequestID, ref view.Ref) error {
		return o.DecideHeld(a, id, work.TaskID(ref.Number), true)
	})
	on(view.Decline, "Declined.", func(a office.Actor, id work.RequestID, ref view.Ref) error {
		return o.DecideHeld(a, id, work.TaskID(ref.Number), false)
	})
	on(view.Retry, "Trying again.", func(a office.Actor, id work.RequestID, ref view.Ref) error {
		return o.Retry(a, id, work.RoundID(ref.Number))
	})
	on(view.Skip, "Skipped.", func(a office.Actor, id work.RequestID, ref view.Ref) error {
		return o.Skip(a, id, work.RoundID(ref.Number))
	})
	on(view.Sort, "Passed on.", func(a office.Actor, id work.RequestID, ref view.Ref) error {
		return o.Sort(a, id, ref.Number, ref.Other)
	})
	on(view.Apply, "The team is on it.", func(a office.Actor, id work.RequestID, _ view.Ref) error {
		return o.RequestChanges(a, id, 0, office.Message{})
	})
	on(view.Discard, "Discarded.", func(a office.Actor, id work.RequestID, _ view.Ref) error { return o.DiscardChanges(a, id) })
	on(view.ConfirmProject, "Confirmed. The work has started.", func(a office.Actor, id work.RequestID, _ view.Ref) error { return o.Confirm(a, id) })
	on(view.WrapUp, "Wrapped up. The report is on its way.", func(a office.Actor, id work.RequestID, _ view.Ref) error { return o.WrapUp(a, id) })
	on(view.Cancel, "Cancelled.", func(a office.Actor, id work.RequestID, _ view.Ref) error { return o.Cancel(a, id) })
	d.onClick(view.SendToTeam, d.sendToTeam)
}

// A drawing returns a request's form, or refuses if it no longer has a use.
type drawing func(*work.Request, view.Ref, *work.Company) (slack.ModalViewRequest, error)

// routeForms routes the buttons that ask for more first, and their forms.
func (d *Desk) routeForms() {
	on := func(action view.Action, need office.Right, draw drawing, submit inbox.Handler) {
		d.onClick(action, d.showForm(need, draw, (*inbox.Input).Open))
		d.onForm(action, submit)
	}
	on(view.EditPlan, office.Decide, view.EditPlanForm, d.editPlan)
	d.onClick(view.AddStep, d.showForm(office.Decide, view.EditPlanForm, (*inbox.Input).Update))
	on(view.Replan, office.Decide, view.ReplanForm, func(_ context.Context, in *inbox.Input) error {
		return d.office.Replan(in.Actor, in.Ref.Request, in.Ref.Number, in.Values.Text("text"))
	})
	on(view.Answer, office.Use, view.AnswerForm, d.answer)
	on(view.Reassign, office.Decide, view.ReassignForm, d.reassign)
	on(view.AddBudget, office.Decide, view.BudgetForm, d.addBudget)
	on(view.HandOver, office.Decide, view.HandOverForm, d.handOver)
	on(view.TryModel, office.Decide, view.TryModelForm, d.tryModel)
	on(view.Changes, office.Decide, view.ChangesForm, d.requestChanges)
}

func (d *Desk) showForm(need office.Right, draw drawing, show func(*inbox.Input, context.Context, slack.ModalViewRequest) error) inbox.Handler {
	return func(ctx context.Context, in *inbox.Input) error {
		r, err := d.office.Request(in.Actor, need, in.Ref.Request)
		if err != nil {
			return err
		}
		form, err := draw(r, in.Ref, d.db.Company())
		if err != nil {
			return err
		}
		return show(in, ctx, form)
	}
}

func (d *Desk) editPlan(_ context.Context, in *inbox.Input) error {
	r, err := d.office.Request(in.Actor, office.Decide, in.Ref.Request)
	if err != nil {
		return err
	}
	if err := r.Awaits(in.Ref.Number); err != nil {
		return err
	}
	edit, err := view.EditedPlan(in.Values, r.Plan, d.db.Company())
	if err != nil {
		return err
	}
	budget, err := budgetField(in)
	if err != nil {
		return err
	}
	return d.office.EditPlan(in.Actor, r.ID, in.Ref.Number, edit, budget)
}

func (d *Desk) answer(ctx context.Context, in *inbox.Input) error {
	m, err := d.written(ctx, in, "text")
	if err != nil {
		return err
	}
	return d.office.Answer(in.Actor, in.Ref.Request, in.Ref.Number, m)
}

func (d *Desk) reassign(_ context.Context, in *inbox.Input) error {
	to, err := in.Values.Employee("employee", d.db.Company())
	if err != nil {
		return err
	}
	return d.office.Reassign(in.Actor, in.Ref.Request, work.TaskID(in.Ref.Number), to.ID)
}

func (d *Desk) addBudget(_ context.Context, in *inbox.Input) error {
	amount, err := budgetField(in)
	if err != nil {
		return err
	}
	return d.office.AddBudget(in.Actor, in.Ref.Request, amount)
}

func (d *Desk) handOver(ctx context.Context, in *inbox.Input) error {
	person := in.Values.Text("person")
	if person == "" {
		return work.RefuseField("person", "Choose who takes it over.")
	}
	to, err := inbox.ActorOf(ctx, d.slack, person)
	if err != nil {
		return err
	}
	return d.office.HandOver(in.Actor, in.Ref.Request, to)
}

func (d *Desk) requestChanges(ctx context.Context, in *inbox.Input) error {
	if _, err := d.office.Request(in.Actor, office.Decide, in.Ref.Request); err != nil {
		return err
	}
	m, err := d.written(ctx, in, "text")
	if err != nil {
		return err
	}
	if err := d.attach(ctx, &m, formFiles(in)); err != nil {
		return err
	}
	return d.office.RequestChanges(in.Actor, in.Ref.Request, work.TaskID(in.Values.Number("task")), m)
}
