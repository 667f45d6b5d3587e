package ledger

import (
	"slices"
	"strconv"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

// memory is roughly how many recent samples an average stands for.
const memory = 20

// guess is what work of a class, a size or a kind of round, is taken to need
// until the office has done some.
func guess(class string) work.Usage {
	switch class {
	case string(work.Small):
		return work.Usage{Input: 3_000, Cached: 3_000, Output: 2_000}
	case string(work.Large):
		return work.Usage{Input: 25_000, Cached: 50_000, Output: 20_000}
	case string(work.MeetingRound):
		return work.Usage{Input: 3_000, Output: 500}
	case string(work.FollowUpRound):
		return work.Usage{Input: 10_000, Cached: 5_000, Output: 2_000}
	case string(work.ReviewRound):
		return work.Usage{Input: 4_000, Cached: 15_000, Output: 2_000}
	}
	return work.Usage{Input: 8_000, Cached: 12_000, Output: 7_000}
}

func expected(q storage.Queries, model, class string) (work.Usage, error) {
	known, err := q.Experience(model, class)
	if known.Samples == 0 {
		return guess(class), err
	}
	return known.Usage, err
}

// keptForReview is what the review needs in order to run: its estimate, and no
// less than the smallest call that it could reserve.
func keptForReview(q storage.Queries, c *work.Company, model string) (work.Money, error) {
	usage, err := expected(q, model, string(work.ReviewRound))
	spec := Spec(c, model)
	return max(spec.Cost(usage), spec.Worst(usage.Prompt(), LeastOutput)), err
}

// Price sets the estimate of each step of a plan and of the whole request: what
// it has spent, the steps, their meetings, and the follow-up that is also the review.
func Price(q storage.Queries, c *work.Company, defaultModel string, r *work.Request, plan *work.Plan) (err error) {
	plan.Estimate, plan.Assumed = r.Spent, nil
	add := func(who work.EmployeeID, class string) work.Money {
		model := r.ModelOf(c, who, defaultModel)
		usage, failed := expected(q, model, class)
		if failed != nil {
			err = failed
		}
		spec := Spec(c, model)
		if spec.Assumed && !slices.Contains(plan.Assumed, model) {
			plan.Assumed = append(plan.Assumed, model)
		}
		cost := spec.Cost(usage)
		plan.Estimate += cost
		return cost
	}
	for i, s := range plan.Steps {
		plan.Steps[i].Estimate = add(s.Employee, string(s.Size))
	}
	for _, who := range plan.Meeters() {
		add(who, string(work.MeetingRound))
	}
	if slices.ContainsFunc(plan.Steps, func(s work.Step) bool { return s.Employee != r.Owner() }) {
		add(r.Owner(), string(work.FollowUpRound))
	}
	return err
}

// Learn takes what there is to learn from the pass that is being reported: what
// its work took, for estimates, and who finished or had to redo a task. A step
// is measured with all that was handed on beneath it, since a plan does not
// show that.
func Learn(tx *storage.Tx, r *work.Request, now time.Time) error {
	var totals []work.Total
	for _, round := range r.Rounds {
		if round.Pass != r.Pass.Number || round.State != work.Finished || round.Task == 0 {
			continue
		}
		t := r.Task(round.Task)
		totals = append(totals, tally(r, round, t)...)
		class, usage := string(round.Kind), round.Usage
		switch {
		case round.Kind == work.WorkRound && t.Size != "" && t.Origin == 0 && t.State == work.Done:
			class, usage = string(t.Size), usageWithin(r, t.ID)
		case round.Kind == work.ReviewRound, round.Kind == work.MeetingRound, round.Kind == work.FollowUpRound && t == r.Root():
		default:
			continue
		}
		if err := remember(tx, round.Model, class, usage); err != nil {
			return err
		}
	}
	return tx.AddTotals(work.Month(now), totals...)
}

func usageWithin(r *work.Request, top work.TaskID) (usage work.Usage) {
	for _, round := range r.Rounds {
		if round.Kind != work.MeetingRound && r.Within(r.Task(round.Task), top) {
			usage = usage.Plus(round.Usage)
		}
	}
	return usage
}

// remember moves an average towards a sample. The guess counts as the first.
func remember(tx *storage.Tx, model, class string, sample work.Usage) error {
	known, err := tx.Experience(model, class)
	if err != nil {
		return err
	}
	if known.Samples == 0 {
		known = work.Experience{Samples: 1, Usage: guess(class)}
	}
	known.Samples = min(known.Samples+1, memory)
	toward := func(mean *int, sample int) { *mean += (sample - *mean) / known.Samples }
	toward(&known.Usage.Input, sample.Input)
	toward(&known.Usage.Cached, sample.Cached)
	toward(&known.Usage.CacheWrite, sample.CacheWrite)
	toward(&known.Usage.Output, sample.Output)
	return tx.SaveExperience(model, class, known)
}

// tally counts a finished round: as a task done if it did one, and as rework of
// each earlier task whose files it was the first to correct.
func tally(r *work.Request, round *work.Round, t *work.Task) []work.Total {
	var totals []work.Total
	count := func(of *work.Round, tasks, rework int) {
		totals = append(totals,
			work.Total{Dimension: work.ByEmployee, Key: strconv.Itoa(int(of.Employee)), Tasks: tasks, Rework: rework},
			work.Total{Dimension: work.ByModel, Key: of.Model, Tasks: tasks, Rework: rework})
	}
	if round.Kind == t.Kind {
		count(round, 1, 0)
	}
	for _, earlier := range r.Rounds[:round.ID-1] {
		corrects := func(later *work.Round) bool {
			return later.Kind != work.WorkRound && slices.ContainsFunc(later.Paths, func(p string) bool { return slices.Contains(earlier.Paths, p) })
		}
		if earlier.Kind == work.WorkRound && corrects(round) && !slices.ContainsFunc(r.Rounds[earlier.ID:round.ID-1], corrects) {
			count(earlier, 0, 1)
		}
	}
	return totals
}
