package work

import "strconv"

// A Notice is something that people should see. It is a whole snapshot, so it
// reads the same however late it is sent. One of its pointers is set.
type Notice struct {
	// Where it goes: one of these.
	Request RequestID `json:"request,omitzero"` // that request's thread
	Room    string    `json:"room,omitzero"`    // that channel
	Person  string    `json:"person,omitzero"`  // that person's DM
	Admins  bool      `json:"admins,omitzero"`  // each admin's DM
	// Thread is in Room. A notice of a [Talk] has Request too, and goes to Room.
	Thread string `json:"thread,omitzero"`

	// Subject names, within its request, a message that may later be edited.
	Subject string `json:"subject,omitzero"`
	// Edit says that it replaces the message with the same subject.
	Edit bool `json:"edit,omitzero"`
	// Outcome says what came of it, in place of its buttons.
	Outcome string `json:"outcome,omitzero"`

	Text       *TextNotice       `json:"text,omitzero"`
	Plan       *PlanNotice       `json:"plan,omitzero"`
	Question   *QuestionNotice   `json:"question,omitzero"`
	Speech     *SpeechNotice     `json:"speech,omitzero"`
	Held       *HeldNotice       `json:"held,omitzero"`
	Calls      *CallsNotice      `json:"calls,omitzero"`
	Failure    *FailureNotice    `json:"failure,omitzero"`
	Vacancy    *VacancyNotice    `json:"vacancy,omitzero"`
	Money      *MoneyNotice      `json:"money,omitzero"`
	Which      *WhichNotice      `json:"which,omitzero"`
	Offer      *OfferNotice      `json:"offer,omitzero"`
	Confirm    *ConfirmNotice    `json:"confirm,omitzero"`
	Report     *Report           `json:"report,omitzero"`
	Pull       *PullNotice       `json:"pull,omitzero"`
	Feedback   *FeedbackNotice   `json:"feedback,omitzero"`
	Comparison *ComparisonNotice `json:"comparison,omitzero"`
	Digest     *Digest           `json:"digest,omitzero"`
	Reminder   *Reminder         `json:"reminder,omitzero"`
	Answer     *AnswerNotice     `json:"answer,omitzero"`
}

// A TextNotice is a sentence or two from the office, in plain text.
type TextNotice struct {
	By      string `json:"by,omitzero"` // the name of the person who is the sentence's subject
	Text    string `json:"text"`
	Mention bool   `json:"mention,omitzero"` // the request's client is to be mentioned
	Quote   string `json:"quote,omitzero"`   // that person's own words, which follow it
}

// A PlanState says what has become of a version of the plan.
type PlanState string

// What can become of a version of the plan.
const (
	PlanOpen      PlanState = "open"
	PlanApproved  PlanState = "approved"
	PlanAmended   PlanState = "amended" // edited by the client, and so approved
	PlanStarted   PlanState = "started" // with plan first off, so that nobody was asked
	PlanReplaced  PlanState = "replaced"
	PlanWithdrawn PlanState = "withdrawn" // the request was cancelled
)

// A PlanNotice shows a version of the plan.
type PlanNotice struct {
	Plan   Plan      `json:"plan"`
	State  PlanState `json:"state"`
	Owner  Badge     `json:"owner"`
	People []Badge   `json:"people"` // of each step
	Budget Money     `json:"budget"`
}

// A QuestionNotice is an employee's question to the client.
type QuestionNotice struct {
	ID   int    `json:"id"`
	From Badge  `json:"from"`
	Text string `json:"text"`
}

// A SpeechNotice is a direct answer, or what one employee says in a meeting.
type SpeechNotice struct {
	From       Badge    `json:"from"`
	Text       string   `json:"text"` // Markdown
	Answer     bool     `json:"answer,omitzero"`
	About      []string `json:"about,omitzero"`       // the files, for a meeting's first speaker
	PlanStands bool     `json:"plan_stands,omitzero"` // it answers a question about the plan, which still waits
}

// A HeldNotice shows the hand-offs of one round that broke a rule.
type HeldNotice struct {
	Giver Badge      `json:"giver"`
	Tasks []HeldTask `json:"tasks"`
}

// A HeldTask is one hand-off of a [HeldNotice].
type HeldTask struct {
	ID        TaskID    `json:"id"`
	To        Badge     `json:"to"`
	Title     string    `json:"title"`
	Brief     string    `json:"brief"`
	Breach    string    `json:"breach"`
	State     TaskState `json:"state"`
	DecidedBy string    `json:"decided_by,omitzero"` // a person's id
}

// A FailureNotice shows a failed round.
type FailureNotice struct {
	Round   RoundID `json:"round"`
	Who     Badge   `json:"who,omitzero"` // nobody, for the office's own rounds
	Title   string  `json:"title"`
	Problem string  `json:"problem"`
	Outcome string  `json:"outcome,omitzero"` // what was done about it, in place of the buttons
}

// A VacancyNotice says that a task's employee was let go.
type VacancyNotice struct {
	Task  TaskID `json:"task"`
	Title string `json:"title"`
	Was   Badge  `json:"was"`
}

// A MoneyNotice says that work has paused for want of money.
type MoneyNotice struct {
	Cap    bool  `json:"cap,omitzero"`    // the office's monthly cap, not the request's budget
	Review bool  `json:"review,omitzero"` // some of the budget is kept back for the review
	Spent  Money `json:"spent"`
	Budget Money `json:"budget"`
}

// A WhichNotice asks which of several questions a reply answers.
type WhichNotice struct {
	Remark    int              `json:"remark"`
	Text      string           `json:"text"`
	Questions []QuestionNotice `json:"questions,omitzero"`
	Outcome   string           `json:"outcome,omitzero"` // what became of the reply, in place of the buttons
}

// An OfferNotice offers to act on replies that were kept: by replanning if Plan
// is set, and otherwise by applying them as changes.
type OfferNotice struct {
	Plan      int             `json:"plan,omitzero"` // the version that is waiting
	Replies   int             `json:"replies,omitzero"`
	Applied   bool            `json:"applied,omitzero"`
	Discarded bool            `json:"discarded,omitzero"`
	Changes   []OfferedChange `json:"changes,omitzero"`
}

// An OfferedChange is what one employee would be asked to change.
type OfferedChange struct {
	To   Badge  `json:"to"`
	Text string `json:"text"`
}

// A ConfirmNotice asks whether a private request may work in an open project.
type ConfirmNotice struct {
	Project string `json:"project"`
}

// Tell queues a sentence from the office for the request's thread.
func (r *Request) Tell(text string) { r.notify(Notice{Text: &TextNotice{Text: text}}) }

func (r *Request) notify(n Notice) { r.notices = append(r.notices, n) }

// HasNotices reports whether any notice is queued.
func (r *Request) HasNotices() bool { return len(r.notices) > 0 }

// TakeNotices returns the notices queued since it was last called.
func (r *Request) TakeNotices() []Notice {
	notices := r.notices
	r.notices = nil
	for i := range notices {
		notices[i].Request = r.ID
		if r.Talk != nil {
			notices[i].Room, notices[i].Thread = r.Room.ID, r.Talk.Thread
		}
	}
	return notices
}

func (n Notice) edit() Notice {
	n.Edit = true
	return n
}

func subject(kind string, numbers ...int) string {
	for _, n := range numbers {
		kind += "-" + strconv.Itoa(n)
	}
	return kind
}

func (r *Request) planSubject() string { return subject("plan", r.Plan.Version) }

func (r *Request) planNotice(state PlanState, c *Company) Notice {
	plan := &PlanNotice{Plan: *r.Plan, State: state, Owner: c.Badge(r.Owner()), Budget: r.Budget}
	for _, s := range r.Plan.Steps {
		plan.People = append(plan.People, c.Badge(s.Employee))
	}
	return Notice{Subject: r.planSubject(), Edit: state != PlanOpen, Plan: plan}
}

func (r *Request) heldNotice(origin RoundID, c *Company) Notice {
	held := &HeldNotice{Giver: c.Badge(r.Round(origin).Employee)}
	for _, t := range r.Tasks {
		if t.Origin == origin && t.Breach != "" {
			held.Tasks = append(held.Tasks, HeldTask{t.ID, c.Badge(t.Employee), t.Title, t.Brief, t.Breach, t.State, t.DecidedBy})
		}
	}
	return Notice{Subject: subject("held", int(origin)), Held: held}
}

func (r *Request) failureNotice(round *Round, outcome string, c *Company) Notice {
	return Notice{
		Subject: subject("failure", int(round.ID), round.Failures),
		Edit:    outcome != "",
		Failure: &FailureNotice{round.ID, c.Badge(round.Employee), r.RoundTitle(round), round.Problem, outcome},
	}
}
