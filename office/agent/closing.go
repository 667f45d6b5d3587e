package agent

import "context"

// Final reports whether the round is a follow-up that stands in for the review.
func (b *briefing) Final() bool {
	round := b.R.LiveRound(b.Task.ID)
	return round != nil && round.Final
}

// showChecks gives a round that judges the results of the checks on the files that it sees.
func (s *runner) showChecks(ctx context.Context, b *briefing) (err error) {
	if s.round.Judges() && s.DB.Company().Settings.Checks && len(s.r.Changed(s.r.Pass.Number)) > 0 {
		b.Results, err = s.services.Inspector.Checks(ctx, s.r, s.draft)
	}
	return err
}
