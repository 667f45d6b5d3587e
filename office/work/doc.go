// Package work holds the office's records and the rules that move them. It is
// pure: no database, model, clock or Slack, and it imports nothing of ours.
//
// The centre is the [Request], which holds its own plan, tasks, rounds,
// questions and remarks. Whatever happens to it (a click, a reply, the end of a
// round) is a method that changes it, followed by [Request.Advance], the one
// function that decides what comes next. Both queue the [Notice] values that
// people should see. The caller stores the request and its notices in one
// transaction, and then runs whichever rounds are [Running].
//
// A [Task] is a piece of work that belongs to one employee; a [Round] is one
// conversation about it, such as the work itself or the follow-up on its hand-offs.
//
//	        Approve              its turn            round and hand-offs over
//	Held ────────────▶ Pending ────────────▶ Active ─────────────────────────▶ Done
//	  │ Decline                                │ Skip, after a failed round
//	  ▼                                        ▼
//	Declined                                Skipped      Cancel, Wrap up: any ▶ Stopped
//
// The JSON names of the records are the stored format: add to them, and change
// one only with a migration.
package work
