package work

import (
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
}

// For reports whether an employee is to be given the remark in a kind of round.
// Whoever plans has them all, since the plan is everyone's.
func (m *Remark) For(id EmployeeID, kind RoundKind) bool {
	return m.To == 0 || m.To == id || kind.Has(Plans)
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
		return !m.For(round.Employee, round.Kind) || m.Answers != 0 && r.Question(m.Answers).Round == round.ID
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
// waiting plan, or a change to what was delivered.
func (r *Request) Reply(m *Remark, sent time.Time, c *Company) error {
	if r.Stage == Cancelled {
		return errCancelled
	}
	if len(r.Remarks)+len(r.Unsorted)+len(r.Gathered) >= MaxRemarks {
		return Refuse("This thread has reached its limit of %d replies. Start a new request to carry on.", MaxRemarks)
	}
	m.To = c.Addressee(m.Text)
	open := slices.DeleteFunc(r.OpenQuestions(), func(q *Question) bool {
		return q.Shown.IsZero() || sent.Before(q.Shown) || m.To != 0 && m.To != q.Employee
	})
	switch {
	case len(open) == 1:
		r.answer(open[0], m)
	case len(open) > 1:
		r.askWhich(m, open, c)
	case r.Stage == Reported:
		r.gather(m)
	case r.Stage == Answered:
		m.To, r.Stage = 0, Planning
		r.addRemark(m)
	case r.Stage == Proposed:
		r.addRemark(m)
		r.notify(Notice{Offer: &OfferNotice{Plan: r.Plan.Version}})
	default:
		r.addRemark(m)
	}
	return nil
}

func (r *Request) addRemark(m *Remark) { r.Remarks = append(r.Remarks, m) }

func (r *Request) answer(q *Question, m *Remark) {
	m.To, m.Answers = 0, q.ID
	r.addRemark(m)
	r.Round(q.Round).State = Ready
}

// Answer answers one open question, as from a form.
func (r *Request) Answer(question int, m *Remark) error {
	q, err := r.OpenQuestion(question)
	if err == nil {
		r.answer(q, m)
	}
	return err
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
	r.notify(Notice{Subject: subject("which", m.ID), Which: which})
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
	} else if err := r.Answer(question, m); err != nil {
		return Refuse("That question is no longer open. Choose another, or pass your reply on to the team.")
	} else {
		outcome = "Given to " + c.Employee(r.Question(question).Employee).Name + " as the answer."
	}
	r.Unsorted = slices.Delete(r.Unsorted, i, i+1)
	r.notify(Notice{Subject: subject("which", m.ID), Edit: true, Which: &WhichNotice{Remark: m.ID, Text: m.Text, Outcome: outcome}})
	return nil
}

// gather puts replies under the one offer to apply them as changes.
func (r *Request) gather(remarks ...*Remark) {
	first := len(r.Gathered) == 0
	r.Gathered = append(r.Gathered, remarks...)
	r.notify(Notice{Subject: subject("offer", r.Reports), Edit: !first, Offer: &OfferNotice{Replies: len(r.Gathered)}})
}

// gatherUnheard offers as changes the replies that came too late for any round
// to act on, so that none is lost.
func (r *Request) gatherUnheard() {
	unheard := r.Unsorted
	for _, m := range r.Unsorted {
		r.notify(Notice{Subject: subject("which", m.ID), Edit: true, Which: &WhichNotice{Remark: m.ID, Text: m.Text, Outcome: "Kept, and offered below as a change."}})
	}
	r.Unsorted = nil
	for i, m := range r.Remarks {
		heard := func(round *Round) bool {
			return round.State == Finished && round.Kind.Has(Lands) && round.Seen > i && m.For(round.Employee, round.Kind)
		}
		if !m.Heard && m.Answers == 0 && !slices.ContainsFunc(r.Rounds, heard) {
			unheard = append(unheard, new(*m))
		}
		m.Heard = true
	}
	if len(unheard) > 0 {
		r.gather(unheard...)
	}
}

// takeGathered closes the offer, and returns its replies followed by more.
func (r *Request) takeGathered(more string) string {
	if len(r.Gathered) == 0 {
		return more
	}
	r.notify(Notice{Subject: subject("offer", r.Reports), Edit: true, Offer: &OfferNotice{Replies: len(r.Gathered), Applied: true}})
	var parts []string
	for _, m := range r.Gathered {
		parts = append(parts, m.Text)
		for _, file := range m.Files {
			parts = append(parts, "Attached: "+file)
		}
	}
	r.Gathered = nil
	return strings.TrimSpace(strings.Join(append(parts, more), "\n\n"))
}
