package work

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// A Question is one that an employee put to the client.
type Question struct {
	ID       int        `json:"id"`
	Round    RoundID    `json:"round"`
	Employee EmployeeID `json:"employee"`
	Text     string     `json:"text"`
	Shown    time.Time  `json:"shown,omitzero"` // when it was posted; zero until then
}

// A Remark is something that a client said while the request was under way.
type Remark struct {
	ID      int        `json:"id,omitzero"` // while it is unsorted
	From    string     `json:"from"`        // the person's name
	Text    string     `json:"text"`
	Files   []string   `json:"files,omitzero"`   // the paths of its attachments
	To      EmployeeID `json:"to,omitzero"`      // the one employee that it steers; 0 for all
	Answers int        `json:"answers,omitzero"` // the question that it answers; 0 if it steers
	Heard   bool       `json:"heard,omitzero"`   // a report has since accounted for it
	// Discarded says that the client took it back when it was offered as a change.
	Discarded bool `json:"discarded,omitzero"`
	// Before says what the client has done since that overrides it, if anything.
	Before string `json:"before,omitzero"`
}

// Concerns reports whether an employee is to be given a remark in a round of a
// task. One that names somebody also goes to whoever plans or checks their work,
// who would otherwise undo it, and after a report to all.
func (r *Request) Concerns(m *Remark, t *Task, id EmployeeID, kind RoundKind) bool {
	if m.To == 0 || m.To == id || m.Heard || kind.Has(Plans) {
		return !m.Discarded
	}
	manages := func(other *Task) bool { return other.Employee == m.To && r.Within(other, t.ID) }
	return kind.Has(Oversees) && (t.Parent == 0 || slices.ContainsFunc(r.Tasks, manages))
}

// outdate marks the remarks so far as said before something that the client did.
func (r *Request) outdate(deed string) {
	for _, m := range r.Remarks {
		if m.Before == "" {
			m.Before = deed
		}
	}
}

// Question returns the question with this number, or nil.
func (r *Request) Question(id int) *Question { return numbered(r.Questions, id) }

// OpenQuestions returns the questions that a round is waiting on.
func (r *Request) OpenQuestions() []*Question {
	var open []*Question
	for _, q := range r.Questions {
		if round := r.Round(q.Round); round.State == Asking && round.Question == q.ID {
			open = append(open, q)
		}
	}
	return open
}

// AnswerTo returns the remark that answered a question, or nil.
func (r *Request) AnswerTo(question int) *Remark {
	if i := slices.IndexFunc(r.Remarks, func(m *Remark) bool { return m.Answers == question }); i >= 0 {
		return r.Remarks[i]
	}
	return nil
}

// News returns the remarks that a round has yet to be given: steering, and the
// answers to colleagues' questions.
func (r *Request) News(round *Round) []*Remark {
	return slices.DeleteFunc(slices.Clone(r.Remarks[round.Seen:]), func(m *Remark) bool {
		return !r.Concerns(m, r.Task(round.Task), round.Employee, round.Kind) || m.Answers != 0 && r.Question(m.Answers).Round == round.ID
	})
}

// Steered reports whether a round has steering to see before it may finish.
func (r *Request) Steered(round *Round) bool {
	return slices.ContainsFunc(r.News(round), func(m *Remark) bool { return m.Answers == 0 })
}

// IsAside reports whether a reply starts with the word "aside", other than in "aside from".
func IsAside(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(words) > 0 && strings.EqualFold(words[0], "aside") && !strings.HasPrefix(Fold(text), "aside from ")
}

// Addressee returns the employee whose name a reply starts with, as in "Leo: …",
// "leo, …", "Leo — …" or "@Leo …", or 0.
func (c *Company) Addressee(text string) EmployeeID {
	const longestName = 100
	text = strings.TrimSpace(text)
	for i, r := range text {
		if i > longestName {
			break
		}
		ends := strings.ContainsRune(":,：—–", r) || strings.HasPrefix(text[i:], " - ") || text[0] == '@' && unicode.IsSpace(r)
		if !ends {
			continue
		}
		if e, ok := c.Named(strings.Trim(text[:i], "*_ ")); ok {
			return e.ID
		}
	}
	return 0
}

// Reply takes a reply that was sent in the request's thread at the given time,
// and gives it the first meaning that fits: an answer, steering, a wish for the
// waiting plan, or a change to what was delivered. If a name at its start may
// have been meant otherwise than it was taken, the thread is told where it went.
func (r *Request) Reply(m *Remark, sent time.Time, c *Company) error {
	if err := r.takesRemarks(); err != nil {
		return err
	}
	named := c.Addressee(m.Text)
	m.To = 0
	if r.canHear(named) {
		m.To = named
	}
	redirected := func(string) {}
	if m.To != named {
		redirected = func(where string) {
			r.Tell(fmt.Sprintf("%s has no work in hand here, so your reply went to %s.", c.Employee(named).Name, where))
		}
	}
	asked := slices.DeleteFunc(r.OpenQuestions(), func(q *Question) bool { return q.Shown.IsZero() || sent.Before(q.Shown) })
	open := slices.DeleteFunc(slices.Clone(asked), func(q *Question) bool { return m.To != 0 && m.To != q.Employee })
	switch {
	case len(open) == 1:
		r.answer(open[0], m)
		redirected(c.Employee(open[0].Employee).Name + ", as the answer")
	case len(open) > 1:
		r.askWhich(m, open, c)
	case r.Stage == Reported:
		r.OfferChanges(c, m)
	case r.Stage == Answered:
		m.To, r.Stage = 0, Planning
		r.addRemark(m)
		redirected(c.Employee(r.Owner()).Name)
	case r.Stage == Proposed:
		r.addRemark(m)
		r.notifyWithButtons(Notice{Offer: &OfferNotice{Plan: r.Plan.Version}})
	case len(asked) > 0:
		r.addRemark(m)
		asker := c.Employee(asked[0].Employee).Name
		r.Tell(fmt.Sprintf("That went to %s. %s's question is still open: to answer it, start with “%s:”.", c.Employee(m.To).Name, asker, asker))
	default:
		r.addRemark(m)
		redirected("the whole team")
		r.remindOfHeldCalls(m, c)
	}
	return nil
}

// remindOfHeldCalls says that a reply, which may well be "yes" or "never mind", has decided no held call.
func (r *Request) remindOfHeldCalls(m *Remark, c *Company) {
	for _, round := range r.Rounds {
		if round.State == Awaiting && (m.To == 0 || m.To == round.Employee) {
			r.Tell(fmt.Sprintf("%s still waits for Approve or Decline on %s, and reads your reply after that. Press one of them above.", c.Employee(round.Employee).Name, round.Doing))
		}
	}
}

func (r *Request) takesRemarks() error {
	if r.Stage == Cancelled {
		return errCancelled
	}
	if len(r.Remarks)+len(r.Unsorted)+len(r.Gathered) >= MaxRemarks {
		return Refuse("This thread has reached its limit of %d replies. Start a new request to carry on.", MaxRemarks)
	}
	return nil
}

// canHear reports whether an employee has work in the request that a reply can
// still reach. The owner always has.
func (r *Request) canHear(id EmployeeID) bool {
	if id == r.Owner() {
		return true
	}
	if r.Plan != nil && r.Plan.ApprovedBy == "" && slices.ContainsFunc(r.Plan.Steps, func(s Step) bool { return s.Employee == id }) {
		return true
	}
	return slices.ContainsFunc(r.Tasks, func(t *Task) bool {
		if t.Employee != id || t.Over() {
			return false
		}
		if round := r.LiveRound(t.ID); round != nil {
			return !round.Landing
		}
		return !t.FollowedUp
	})
}

func (r *Request) addRemark(m *Remark) { r.Remarks = append(r.Remarks, m) }

func (r *Request) answer(q *Question, m *Remark) {
	m.To, m.Answers = 0, q.ID
	r.addRemark(m)
	r.Round(q.Round).State = Ready
}

// Answer answers one open question from a form, and shows the answer in the thread.
func (r *Request) Answer(question int, m *Remark, c *Company) error {
	q, err := r.OpenQuestion(question)
	if err != nil {
		return err
	}
	r.answer(q, m)
	r.echo(m, "answered "+c.Employee(q.Employee).Name)
	return nil
}

// echo shows the thread what was typed in a form, which nobody else would see.
func (r *Request) echo(m *Remark, deed string) {
	r.notify(Notice{Text: &TextNotice{By: m.From, Text: deed + ":", Quote: m.words()}})
}

// words returns a remark's text, and a line for each of its files.
func (m *Remark) words() string {
	parts := []string{m.Text}
	for _, file := range m.Files {
		parts = append(parts, "Attached: "+file)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// OpenQuestion returns a question that can still be answered, or refuses.
func (r *Request) OpenQuestion(id int) (*Question, error) {
	if q := r.Question(id); slices.Contains(r.OpenQuestions(), q) {
		return q, nil
	}
	return nil, Refuse("That question is no longer open. Reply in the thread to tell the team anyway.")
}

func (r *Request) askWhich(m *Remark, open []*Question, c *Company) {
	m.ID = r.Serial()
	r.Unsorted = append(r.Unsorted, m)
	which := &WhichNotice{Remark: m.ID, Text: m.Text}
	for _, q := range open {
		which.Questions = append(which.Questions, QuestionNotice{ID: q.ID, From: c.Badge(q.Employee), Text: q.Text})
	}
	r.notifyWithButtons(Notice{Subject: subject("which", m.ID), Which: which})
}

// Sort says which question an unsorted reply answers, or with 0 that it is
// steering.
func (r *Request) Sort(remark, question int, c *Company) error {
	i := slices.IndexFunc(r.Unsorted, func(m *Remark) bool { return m.ID == remark })
	if i < 0 || !r.Open() {
		return Refuse("That reply has already been dealt with.")
	}
	m, outcome := r.Unsorted[i], "Passed on to the team."
	if question == 0 {
		r.addRemark(m)
	} else {
		q, err := r.OpenQuestion(question)
		if err != nil {
			return Refuse("That question is no longer open. Choose another, or pass your reply on to the team.")
		}
		r.answer(q, m)
		outcome = "Given to " + c.Employee(q.Employee).Name + " as the answer."
	}
	r.Unsorted = slices.Delete(r.Unsorted, i, i+1)
	r.notify(Notice{Subject: subject("which", m.ID), Edit: true, Which: &WhichNotice{Remark: m.ID, Text: m.Text, Outcome: outcome}})
	return nil
}
