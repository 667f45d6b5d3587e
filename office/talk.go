package office

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"deskforce/office/backoff"
	"deskforce/office/progress"
	"deskforce/office/tools"
	"deskforce/office/web"
	"deskforce/office/work"
	"deskforce/storage"
)

// Said is a message to the office that is neither a command nor part of running work.
type Said struct {
	Message
	People []work.Named // whom it mentions
	Edited bool         // it is an earlier message in new words

	Room   work.Room
	Thread string         // where the answer goes
	Own    string         // as in a [work.Talk]
	Chat   string         // the thread whose chat it belongs to, or "" for the whole of a DM
	About  work.RequestID // under whose report it was said

	Overheard []work.Line // what the thread has had since the chat last looked
	Heard     string      // how far that goes
}

// SetCommands lets employees try commands in a chat. It comes before [Office.Run].
func (o *Office) SetCommands(commands tools.Commands) { o.config.Commands = commands }

// Talk has a message answered where it was said. If its author's last message is
// still being answered, one answer covers both.
func (o *Office) Talk(a Actor, said Said) error {
	said.Text = strings.TrimSpace(said.Text)
	return o.write(a, func(tx *storage.Tx) error {
		c, now := tx.Company(), o.config.Now()
		if err := cmp.Or(o.authorise(c, a, Use, nil), checkOptional(said.Text)); err != nil {
			return err
		}
		chat, err := tx.Chat(said.Room.ID, said.Chat)
		if err != nil {
			return err
		}
		about := &work.Request{}
		employee := c.Senior().ID
		if said.About != 0 {
			if about, err = o.request(tx.Queries, c, a, Use, said.About); err != nil {
				return err
			}
			employee = about.Owner()
		}
		employee = chat.Answerer(said.Text, employee, c, now)
		if employee == 0 {
			return errNobody
		}
		if err := tx.SaveChat(chat, now); err != nil { // for its id
			return err
		}
		files, err := o.keepFiles(tx, chat, about, &said.Message)
		if err != nil {
			return err
		}
		chat.Name(said.Channels, said.People)
		r, err := o.answerFor(tx, a, chat, about, employee, said, files)
		if err != nil {
			return err
		}
		for _, file := range said.Unread {
			r.NoteSource(file.Name, file.Problem)
			r.Tell(fmt.Sprintf("The team did not get %s: %s", file.Name, file.Problem))
		}
		for _, file := range said.Files {
			tellUnreadable(r, file)
		}
		chat.Answer, chat.Heard = r.ID, cmp.Or(said.Heard, chat.Heard)
		chat.Pass(files)
		chat.Remember(append(said.Overheard, work.Line{From: a.Name, At: now, Text: said.Text, Files: files})...)
		return errors.Join(tx.SaveChat(chat, now), progress.Save(tx, r, now))
	})
}

// answerFor returns the answer that is to cover a message: the chat's last, if that can, or a new one.
func (o *Office) answerFor(tx *storage.Tx, a Actor, chat *work.Chat, about *work.Request, employee work.EmployeeID, said Said, files []string) (*work.Request, error) {
	c, now := tx.Company(), o.config.Now()
	if chat.Answer != 0 {
		last, err := tx.Request(chat.Answer)
		switch {
		case err != nil:
			return nil, err
		case last.Joins(a.ID, said.Thread, employee) && len(said.Overheard) == 0:
			if said.Edited {
				said.Text += "\n\n(This is my earlier message, edited. It replaces that one.)"
			}
			last.Join(&work.Remark{From: a.Name, Text: said.Text, Files: files}, chat)
			return last, nil
		case last.Stage == work.Talking && last.Client == a.ID && !said.Edited:
			last.Supersede(c)
			if err := progress.Save(tx, last, now); err != nil {
				return nil, err
			}
		}
	}
	if said.Edited {
		return nil, work.Refuse("That message has had its answer, so editing it changes nothing. Send a new one.")
	}
	if err := o.checkRate(tx, a.Person); err != nil {
		return nil, err
	}
	r := &work.Request{
		Text: said.Text, Client: a.ID, ClientName: a.Name, Zone: a.Zone, Guest: a.Guest, Room: said.Room,
		Channels: slices.Concat(about.Channels, chat.Channels), PlanFirst: c.Settings.PlanFirst, Budget: c.Settings.Budget,
	}
	thread := slices.Concat(chat.Lines, said.Overheard)
	r.Earlier = work.NewestLines(thread, work.MaxContextLength)
	if len(r.Earlier) < len(thread) {
		r.Tell("This thread is too long to read whole, so the answer goes by its end.")
	}
	talk := &work.Talk{Chat: chat.ID, Thread: said.Thread, Own: said.Own, Files: files, People: chat.People, About: about.ID, Project: about.Project, Base: about.LastCommit()}
	if err := checkReach(tx.Queries, a, about); errors.As(err, new(*work.Refusal)) {
		talk.Project, talk.Base = "", "" // the answer goes by what the thread has shown
	} else if err != nil {
		return nil, err
	}
	r.StartTalk(talk, employee, now)
	if c.Settings.Paused {
		r.Tell("The office is paused. This will be answered once an admin types /deskforce resume.")
	}
	if err := tx.AddRequest(r); err != nil {
		return nil, err
	}
	return r, tx.AddLinks(r, append(web.Addresses(strings.Join(about.ClientsWords(), "\n")), chat.Links...))
}

// keepFiles adds a message's files to a chat's, and returns their paths. Those that
// cannot be kept join the message's unread.
func (o *Office) keepFiles(tx *storage.Tx, chat *work.Chat, about *work.Request, m *Message) (paths []string, err error) {
	if len(m.Files) == 0 {
		return nil, nil
	}
	taken, err := tx.ScratchPaths(chat.ID)
	if err != nil {
		return nil, err
	}
	if about.Project != "" {
		attached, err := tx.AttachedInProject(about.Project)
		if err != nil {
			return nil, err
		}
		for _, file := range attached {
			taken = append(taken, file.Path)
		}
	}
	var files []work.Change
	for _, file := range m.Files {
		path, err := attachmentPath(about, file, func(path string) bool {
			return about.Attached(path) || slices.ContainsFunc(taken, func(other string) bool { return work.Fold(other) == work.Fold(path) })
		})
		if err != nil {
			m.Unread = append(m.Unread, work.Source{Name: file.Name, Problem: err.Error()})
			continue
		}
		taken, paths, files = append(taken, path), append(paths, path), append(files, work.Change{Path: path, Content: file.Data})
	}
	return paths, tx.SaveScratch(chat.ID, o.config.Now(), files...)
}

// Confirming returns a command of an answer's, and the actor as whom to carry it
// out. The change that they then make is also the record that it was confirmed.
func (o *Office) Confirming(a Actor, id work.RequestID, n int) (work.Command, Actor, error) {
	r, err := o.Request(a, Use, id)
	if err != nil {
		return work.Command{}, a, err
	}
	command, err := r.Awaiting(n, a.ID)
	a.Input = fmt.Sprintf("confirm/%d/%d", id, n)
	a.Receipt = func(tx *storage.Tx) error {
		return progress.Update(tx, id, o.config.Now(), func(r *work.Request) error {
			if _, err := r.Awaiting(n, a.ID); err != nil {
				return err
			}
			r.ConfirmCommand(n)
			chat, err := tx.ChatOf(r)
			if err != nil {
				return err
			}
			chat.Remember(work.Line{Text: a.Name + " pressed Confirm, and this was done: " + command.Shown})
			return tx.SaveChat(chat, o.config.Now())
		})
	}
	return command, a, err
}

// expireDaily clears what answers and chats have left, now and once a day, until ctx ends.
func (o *Office) expireDaily(ctx context.Context) {
	for {
		if err := o.db.Write(o.expire); err != nil {
			o.config.Log.Warn("cannot clear old scratch data; trying again tomorrow", "error", err)
		}
		if backoff.Sleep(ctx, 24*time.Hour) != nil {
			return
		}
	}
}

func (o *Office) expire(tx *storage.Tx) error {
	now := o.config.Now()
	old, err := tx.Expiring(now.Add(-work.ScratchLife))
	if err != nil {
		return err
	}
	for _, id := range old {
		err := progress.Update(tx, id, now, func(r *work.Request) error {
			r.Expire(tx.Company())
			return tx.DropRounds(r)
		})
		if err != nil {
			return err
		}
	}
	return tx.ForgetChats(now.Add(-work.ScratchLife), now.Add(-work.ChatLife))
}
