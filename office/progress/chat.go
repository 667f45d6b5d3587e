package progress

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"deskforce/office/work"
	"deskforce/storage"
)

// An Answer is what a chat's round came to.
type Answer struct {
	work.Outcome
	Scratch []work.Change // to the chat's files
	Posted  []work.Change // those of them that go with the message
}

// Conclude ends a chat's round with its answer: a message, a plan, or changes to
// the report that it is about. The caller saves r.
func Conclude(tx *storage.Tx, r *work.Request, round *work.Round, a Answer, now time.Time) error {
	chat, err := tx.ChatOf(r)
	if err != nil {
		return err
	}
	links, err := tx.Links(r.ID)
	if err := cmp.Or(err, tx.SaveScratch(chat.ID, now, a.Scratch...), tx.DropDraft(r.ID, round.Task), tx.DropUnusedParts(r.ID, round.Task)); err != nil {
		return err
	}
	chat.Link(links)
	c := tx.Company()
	line := work.Line{From: round.Speaker, Employee: round.Employee, At: now, Text: a.Summary}
	var files []work.AnswerFile
	for _, file := range a.Posted {
		files, line.Files = append(files, work.AnswerFile{Name: work.FileName(file.Path), Data: file.Content}), append(line.Files, file.Path)
	}
	var notes []string
	for _, command := range r.Talk.Commands {
		notes = append(notes, "Shown with Confirm: "+command.Shown)
	}
	switch {
	case a.Plan != nil:
		const note = "%s made that request %d. It is approved, steered and changed in its board's thread, so send them there, and do not plan it again. The plan: %s"
		line.Text, notes = "", append(notes, fmt.Sprintf(note, round.Speaker, r.ID, a.Plan.Summary))
		if err := offerApart(tx, r, now); err != nil {
			return err
		}
		if err := passNamed(tx, chat, a.Plan); err != nil {
			return err
		}
		_, err = passFiles(tx, chat, r)
		if err == nil && r.Talk.Own != "" {
			err = tx.AdoptThread(r.ID, r.Room.ID, r.Talk.Own, now)
		}
		r.Promote(round, *a.Plan, r.Talk.Thread != "", c)
	case a.Changes != "":
		notes = append(notes, "Shown with Apply as changes: "+a.Changes)
		var added bool
		added, err = offerChanges(tx, chat, r, a.Changes, now)
		if added {
			a.Summary = cmp.Or(a.Summary, "I have added that to the changes above.")
		}
		fallthrough
	default:
		r.Say(round, a.Summary, files, c)
		err = cmp.Or(err, tx.CloseReadings(r, false))
	}
	if line.Text != "" {
		chat.Pass(line.Files)
		chat.Remember(line)
	}
	for _, note := range notes {
		chat.Remember(work.Line{Text: note})
	}
	return cmp.Or(err, tx.SaveChat(chat, now))
}

// offerApart gives the commands of an answer that is becoming a request an answer of their own.
func offerApart(tx *storage.Tx, r *work.Request, now time.Time) error {
	if len(r.Talk.Commands) == 0 {
		return nil
	}
	apart := &work.Request{Client: r.Client, ClientName: r.ClientName, Guest: r.Guest, Room: r.Room}
	apart.StartTalk(new(*r.Talk), r.Owner(), now)
	if err := tx.AddRequest(apart); err != nil {
		return err
	}
	apart.Say(apart.Rounds[0], "", nil, tx.Company())
	return Save(tx, apart, now)
}

// offerChanges gives a brief, and the chat's files, to the request that an answer
// is about. It reports whether that went into an offer which was already open.
func offerChanges(tx *storage.Tx, chat *work.Chat, answer *work.Request, brief string, now time.Time) (added bool, err error) {
	err = Update(tx, answer.Talk.About, now, func(r *work.Request) error {
		if r.Stage != work.Reported && answer.Guest && answer.Talk.Project != r.Project { // it would steer without the client's click
			r.Tell(answer.ClientName + "'s wish was not passed on, since changes have begun in a project that they cannot see. The client can repeat it here.")
			return nil
		}
		files, err := passFiles(tx, chat, r)
		if err != nil {
			return err
		}
		for _, channel := range chat.Channels {
			if !slices.Contains(r.Channels, channel) {
				r.Channels = append(r.Channels, channel)
			}
		}
		r.InstructedBy(work.Person{ID: answer.Client, Guest: answer.Guest})
		added = len(r.Gathered) > 0
		remark := &work.Remark{From: answer.ClientName, Text: brief, Files: files}
		if r.Stage != work.Reported { // changes began meanwhile, and this steers them
			added = true
			return r.Reply(remark, time.Time{}, tx.Company())
		}
		remark.To = chat.With
		r.OfferChanges(tx.Company(), remark)
		return nil
	})
	return added, err
}

// passNamed passes the scratch files that a plan's briefs name, which the client may never have been shown.
func passNamed(tx *storage.Tx, chat *work.Chat, plan *work.Plan) error {
	paths, err := tx.ScratchPaths(chat.ID)
	chat.Pass(slices.DeleteFunc(paths, func(file string) bool {
		return !slices.ContainsFunc(plan.Steps, func(s work.Step) bool { return strings.Contains(s.Brief, file) })
	}))
	return err
}

// passFiles attaches to a request the files that have passed in a chat, and returns their paths.
func passFiles(tx *storage.Tx, chat *work.Chat, r *work.Request) (paths []string, err error) {
	if len(chat.Passed) == 0 {
		return nil, nil
	}
	files, err := tx.Scratch(chat.ID)
	for _, file := range files {
		if !slices.Contains(chat.Passed, file.Path) {
			continue
		}
		if r.Branch != "" { // no commit can hold an attachment's path, and the team may need this one
			file.Path = work.AttachmentFolder + strings.TrimPrefix(file.Path, work.AttachmentFolder)
		}
		if r.Attached(file.Path) {
			continue
		}
		if err := tx.AddToDraft(r.ID, storage.Attachments, file); err != nil {
			return nil, err
		}
		hash := fmt.Sprintf("%x", sha256.Sum256(file.Content))
		r.Attachments, paths = append(r.Attachments, work.Attachment{Path: file.Path, Size: len(file.Content), Hash: hash}), append(paths, file.Path)
	}
	chat.Passed = nil
	return paths, err
}
