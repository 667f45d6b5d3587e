package bot

import (
	"context"

	"github.com/slack-go/slack"

	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/work"
)

// routeDecisions routes the buttons that act at once.
func (b *Bot) routeDecisions() {
	o := b.office
	on := func(action view.Action, done string, decide func(a office.Actor, id work.RequestID, ref view.Ref) error) {
		b.onClick(action, func(ctx context.Context, in *input) error {
			onHome := in.modal == "" && in.Channel == ""
			if err := decide(in.actor, in.Ref.Request, in.Ref); err != nil || !in.Listed || onHome {
				return err // the thread, or Home, shows what came of it
			}
			return in.say(ctx, done)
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
	on(view.WrapUp, "Wrapped up. The report is on its way.", func(a office.Actor, id work.RequestID, _ view.Ref) error { return o.WrapUp(a, id) })
	on(view.Cancel, "Cancelled.", func(a office.Actor, id work.RequestID, _ view.Ref) error { return o.Cancel(a, id) })
	b.onClick(view.SendToTeam, b.sendToTeam)
}

// A drawing returns a request's form, or refuses if it no longer has a use.
type drawing func(*work.Request, view.Ref, *work.Company) (slack.ModalViewRequest, error)

// routeForms routes the buttons that ask for more first, and their forms.
func (b *Bot) routeForms() {
	on := func(action view.Action, need office.Right, draw drawing, submit handler) {
		b.onClick(action, b.showForm(need, draw, (*input).open))
		b.onForm(action, submit)
	}
	on(view.EditPlan, office.Decide, view.EditPlanForm, b.editPlan)
	b.onClick(view.AddStep, b.showForm(office.Decide, view.EditPlanForm, (*input).update))
	on(view.Replan, office.Decide, view.ReplanForm, func(_ context.Context, in *input) error {
		return b.office.Replan(in.actor, in.Ref.Request, in.Ref.Number, in.Values.Text("text"))
	})
	on(view.Answer, office.Use, view.AnswerForm, b.answer)
	on(view.Reassign, office.Decide, view.ReassignForm, b.reassign)
	on(view.AddBudget, office.Decide, view.BudgetForm, b.addBudget)
	on(view.HandOver, office.Decide, view.HandOverForm, b.handOver)
	on(view.Changes, office.Decide, view.ChangesForm, b.requestChanges)
}

func (b *Bot) showForm(need office.Right, draw drawing, show func(*input, context.Context, slack.ModalViewRequest) error) handler {
	return func(ctx context.Context, in *input) error {
		r, err := b.office.Request(in.actor, need, in.Ref.Request)
		if err != nil {
			return err
		}
		form, err := draw(r, in.Ref, b.db.Company())
		if err != nil {
			return err
		}
		return show(in, ctx, form)
	}
}

func (b *Bot) editPlan(_ context.Context, in *input) error {
	r, err := b.office.Request(in.actor, office.Decide, in.Ref.Request)
	if err != nil {
		return err
	}
	if err := r.Awaits(in.Ref.Number); err != nil {
		return err
	}
	steps, err := view.EditedSteps(in.Values, r.Plan, b.db.Company())
	if err != nil {
		return err
	}
	budget, err := in.budget()
	if err != nil {
		return err
	}
	return b.office.EditPlan(in.actor, r.ID, in.Ref.Number, steps, budget)
}

func (b *Bot) answer(ctx context.Context, in *input) error {
	m, err := in.written(ctx, "text")
	if err != nil {
		return err
	}
	return b.office.Answer(in.actor, in.Ref.Request, in.Ref.Number, m)
}

func (b *Bot) reassign(_ context.Context, in *input) error {
	to, err := in.Values.Employee("employee", b.db.Company())
	if err != nil {
		return err
	}
	return b.office.Reassign(in.actor, in.Ref.Request, work.TaskID(in.Ref.Number), to.ID)
}

func (b *Bot) addBudget(_ context.Context, in *input) error {
	amount, err := in.budget()
	if err != nil {
		return err
	}
	return b.office.AddBudget(in.actor, in.Ref.Request, amount)
}

func (b *Bot) handOver(ctx context.Context, in *input) error {
	to := &input{Kind: formInput, User: in.Values.Text("person"), bot: b}
	if to.User == "" {
		return work.RefuseField("person", "Choose who takes it over.")
	}
	if err := to.identify(ctx); err != nil {
		return err
	}
	return b.office.HandOver(in.actor, in.Ref.Request, to.actor)
}

func (b *Bot) requestChanges(ctx context.Context, in *input) error {
	if _, err := b.office.Request(in.actor, office.Decide, in.Ref.Request); err != nil {
		return err
	}
	m, err := in.written(ctx, "text")
	if err != nil {
		return err
	}
	if err := b.attach(ctx, &m, in.formFiles()); err != nil {
		return err
	}
	return b.office.RequestChanges(in.actor, in.Ref.Request, work.TaskID(in.Values.Number("task")), m)
}
