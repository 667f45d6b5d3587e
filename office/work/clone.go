package work

import "slices"

// Clone returns a copy of the request that shares nothing with it, and has no
// notices queued.
func (r *Request) Clone() *Request {
	c := *r
	c.notices = nil
	own(&c.Channels)
	own(&c.Assumed)
	own(&c.Attachments)
	own(&c.Sources)
	own(&c.Pass.Checklist)
	for i := range own(&c.Pass.Checks) {
		own(&c.Pass.Checks[i].Failing)
	}
	if r.Plan != nil {
		c.Plan = new(*r.Plan)
		own(&c.Plan.Deliverables)
		own(&c.Plan.Assumed)
		ownSteps(&c.Plan.Steps)
	}
	for _, t := range ownEach(&c.Tasks) {
		own(&t.Files)
		own(&t.After)
		own(&t.Follows)
		own(&t.Notes)
	}
	for _, round := range ownEach(&c.Rounds) {
		own(&round.Replaced)
		own(&round.Paths)
		ownSteps(&round.HandOffs)
	}
	for _, m := range ownEach(&c.Meetings) {
		own(&m.Tasks)
		own(&m.Speakers)
		own(&m.Files)
	}
	ownEach(&c.Questions)
	for _, m := range slices.Concat(ownEach(&c.Remarks), ownEach(&c.Unsorted), ownEach(&c.Gathered)) {
		own(&m.Files)
	}
	return &c
}

// own replaces a slice by a copy, which it returns.
func own[T any](list *[]T) []T {
	*list = slices.Clone(*list)
	return *list
}

// ownEach is own for a slice of pointers, and copies what they point to.
func ownEach[T any](list *[]*T) []*T {
	for i, item := range own(list) {
		(*list)[i] = new(*item)
	}
	return *list
}

func ownSteps(steps *[]Step) {
	for i := range own(steps) {
		own(&(*steps)[i].Files)
		own(&(*steps)[i].After)
	}
}
