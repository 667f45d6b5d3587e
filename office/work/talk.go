package work

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Talk makes a [Request] one answer in a [Chat]. Such a request has no board and
// no project, and is in no list. It has one round, and is over once that is, unless
// the round proposes a plan: then it loses its Talk, and is like any other.
type Talk struct {
	Chat   ChatID `json:"chat"`
	Thread string `json:"thread,omitzero"` // where the answer goes, in the request's room
	// Own is a thread of a DM whose replies can be for nobody else, and so go to the request that it may become.
	Own    string   `json:"own,omitzero"`
	Files  []string `json:"files,omitzero"`  // that came with the message
	People []Named  `json:"people,omitzero"` // whom the chat has mentioned

	// About is the request under whose report it is. Project at Base has its files.
	About   RequestID `json:"about,omitzero"`
	Project string    `json:"project,omitzero"`
	Base    string    `json:"base,omitzero"`

	Commands []Command     `json:"commands,omitzero"` // to be shown with the answer
	Said     *AnswerNotice `json:"said,omitzero"`     // the answer, while it has a command to confirm
}

// MaxCommands is how many commands one answer may offer.
const MaxCommands = 5

// A Command is a line of /deskforce that changes something, and waits for Confirm.
type Command struct {
	Line      string   `json:"line"`           // as the parser takes it
	Shown     string   `json:"shown"`          // the same in plain text
	Note      string   `json:"note,omitzero"`  // what will come of it
	Files     []string `json:"files,omitzero"` // of the chat's, which go with it
	Confirmed bool     `json:"confirmed,omitzero"`
}

// An AnswerNotice is an employee's message in a chat.
type AnswerNotice struct {
	From     Badge        `json:"from"`
	Text     string       `json:"text,omitzero"` // Markdown
	Commands []Command    `json:"commands,omitzero"`
	Expired  bool         `json:"expired,omitzero"` // they can no longer be confirmed
	Files    []AnswerFile `json:"files,omitzero"`
}

// An AnswerFile is a picture or other file that is posted with an answer.
type AnswerFile struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

const answerSubject = "answer"

// StartTalk is [Request.Start] for an answer.
func (r *Request) StartTalk(t *Talk, employee EmployeeID, now time.Time) {
	r.Start(employee, now)
	r.Talk, r.Stage = t, Talking
	r.addRound(ChatRound, r.Root())
}

// advanceTalk runs an answer's round, or ends the answer once that is over. Its
// words are then the chat's to remember and to forget.
func (r *Request) advanceTalk() {
	if r.LiveRound(r.Root().ID) != nil {
		r.start()
		return
	}
	r.Stage, r.Root().State, r.Root().Title = Talked, Done, ""
	if r.Talk.Said != nil {
		r.Stage = Offering
	}
	r.Text, r.Earlier, r.Remarks, r.Channels, r.Sources, r.Attachments = "", nil, nil, nil, nil, nil
	r.Talk = &Talk{Chat: r.Talk.Chat, Thread: r.Talk.Thread, Said: r.Talk.Said}
}

// Joins reports whether an answer that is still to come can cover another message
// of the same person's, in the same place and for the same employee.
func (r *Request) Joins(person, thread string, employee EmployeeID) bool {
	return r.Stage == Talking && r.Client == person && r.Talk.Thread == thread && r.Owner() == employee &&
		len(r.Remarks) < MaxChatLines && (r.Busy() || r.Stalled())
}

// Join gives an answer that is still to come one more message to cover.
func (r *Request) Join(m *Remark, c *Chat) {
	r.addRemark(m)
	r.Channels, r.Talk.People = c.Channels, c.People
}

// Brought returns the files that came with the messages that an answer covers.
func (r *Request) Brought() []string {
	files := slices.Clone(r.Talk.Files)
	for _, m := range r.Remarks {
		files = append(files, m.Files...)
	}
	return files
}

// Say ends an answer's round with its message, which may be empty.
func (r *Request) Say(round *Round, text string, files []AnswerFile, c *Company) {
	round.State, round.Problem = Finished, ""
	said := AnswerNotice{From: c.Badge(round.Employee), Text: text, Commands: r.Talk.Commands}
	notice := Notice{Answer: new(said)}
	notice.Answer.Files = files
	if len(said.Commands) > 0 {
		r.Talk.Said, notice.Subject = &said, answerSubject
	}
	if text != "" || len(said.Commands) > 0 {
		r.notify(notice)
	}
}

// Promote ends an answer's round with a plan, which makes it an ordinary request.
// Unless it is to plan first, the work starts, and steps that break a rule are held.
func (r *Request) Promote(round *Round, p Plan, inThread bool, c *Company) {
	r.Talk.Commands = nil
	if inThread {
		r.Say(round, fmt.Sprintf("That is work for the team, so I have made it request %d. It has a board of its own.", r.ID), nil, c)
		said := &r.notices[len(r.notices)-1]
		said.Room, said.Thread = r.Room.ID, r.Talk.Thread
	}
	for _, m := range r.Remarks {
		r.Text = strings.TrimSpace(r.Text + "\n\n" + m.Text)
	}
	if len(r.Earlier) > 0 || r.Text == "" { // its own words may be only "yes, please"
		r.Topic = Headline(p.Summary, 80)
	}
	r.Talk, r.Remarks, r.Root().Title = nil, nil, r.Title()
	round.Kind, round.State, round.Seen, round.Summary, round.Problem = PlanRound, Finished, 0, p.Summary, ""
	if r.PlanFirst {
		r.Propose(p, nil, c)
		return
	}
	p.ApprovedBy = r.Client
	r.adopt(p, nil, c)
	started := r.planNotice(PlanStarted, c)
	started.Edit = false
	r.notify(started)
	r.startPlan()
	held := false
	for _, t := range r.Tasks {
		if t.Breach != "" {
			t.State, t.Origin, held = Held, round.ID, true
		}
	}
	if held {
		r.notify(r.heldNotice(round.ID, c))
	}
}

// Awaiting returns a command of the answer's, counting from 0, if it is there for
// this person to confirm.
func (r *Request) Awaiting(n int, person string) (Command, error) {
	switch {
	case r.Client != person:
		return Command{}, Refuse("That is for %s to confirm. To have it done in your name, ask for it yourself.", r.ClientName)
	case r.Talk == nil || r.Talk.Said == nil || n < 0 || n >= len(r.Talk.Said.Commands) || r.Talk.Said.Commands[n].Confirmed:
		return Command{}, Refuse("That has already been confirmed, or has expired.")
	}
	return r.Talk.Said.Commands[n], nil
}

// ConfirmCommand records that a command which was [Request.Awaiting] has acted.
func (r *Request) ConfirmCommand(n int) {
	said := r.Talk.Said
	said.Commands[n].Confirmed = true
	r.notify(Notice{Subject: answerSubject, Edit: true, Answer: said})
	if !slices.ContainsFunc(said.Commands, func(c Command) bool { return !c.Confirmed }) {
		r.Talk.Said = nil
	}
}

// Expire gives up whatever an old answer still holds or waits for.
func (r *Request) Expire(c *Company) {
	if r.Talk == nil {
		for i := range r.Attachments {
			if file := &r.Attachments[i]; !file.Saved {
				file.Saved, file.Problem = true, "it has expired; ask for it again"
			}
		}
		return
	}
	r.stop(c)
	if said := r.Talk.Said; said != nil {
		said.Expired, r.Talk.Said = true, nil
		r.notify(Notice{Subject: answerSubject, Edit: true, Answer: said})
	}
}

// Supersede drops an answer that has failed or is out of money, since the next will cover it.
func (r *Request) Supersede(c *Company) {
	if r.Stage == Talking && (r.has(Failed) || r.has(Unfunded)) {
		r.stop(c)
	}
}

// LastCommit returns the commit at which the request left its project, or "".
func (r *Request) LastCommit() string {
	for _, round := range slices.Backward(r.Rounds) {
		if round.Commit != "" {
			return round.Commit
		}
	}
	return r.Base
}
