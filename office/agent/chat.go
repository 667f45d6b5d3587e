package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"deskforce/office/material"
	"deskforce/office/model"
	"deskforce/office/progress"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	chatFileBudget = 16_000 // bytes of file contents in a chat's briefing
	chatListed     = 60     // files
	mostPosted     = 5      // files with one answer
	mostPostedSize = 25 << 20
)

// A chatBriefing is what the prompts of a chat's round are rendered from.
type chatBriefing struct {
	*briefing
	About *briefing // of the request under whose report it is, or nil
}

// openChat returns a chat as a conversation with the model. What was said before is
// there as turns of its own, so that each answer finds the last one's in the cache.
func (s *runner) openChat(ctx context.Context, recap []string) (talk conversation, err error) {
	b, err := s.briefChat(ctx)
	if err != nil {
		return talk, err
	}
	b.Recap = recap
	var texts [3]string
	for i, name := range []string{b.Kind.Row().Prompt, "chat-report.md", "chat-now.md"} {
		if texts[i], err = s.prompts.render(name, b); err != nil {
			return talk, err
		}
	}
	say := func(role model.Role, parts ...model.Part) {
		if len(talk.messages) == 0 || talk.messages[len(talk.messages)-1].Role != role {
			talk.add(message{Message: model.Message{Role: role}})
		}
		last := &talk.messages[len(talk.messages)-1]
		last.Parts = append(last.Parts, parts...)
	}
	if texts[1] != "" {
		say(model.User, model.Part{Text: texts[1], Shared: true})
	}
	for _, line := range work.NewestLines(s.r.Earlier, s.contextLimit()>>s.round.Restarts) {
		if line.Employee == s.round.Employee && len(talk.messages) > 0 { // a conversation cannot start with the model
			say(model.Assistant, model.Part{Text: line.Text})
		} else {
			say(model.User, model.Part{Text: b.Line(line)})
		}
	}
	say(model.User, append(b.Images, model.Part{Text: texts[2]})...)
	talk.messages[0].System, talk.messages[len(talk.messages)-1].Opens = texts[0], true
	return talk, nil
}

func (s *runner) briefChat(ctx context.Context) (b chatBriefing, err error) {
	if b.briefing, err = s.briefOffice(ctx, s.round.Employee, s.task(), s.round.Kind); err != nil {
		return b, err
	}
	budget := min(chatFileBudget, s.contextLimit()) >> (2 * s.round.Restarts)
	fresh := s.r.Brought()
	if s.round.Restarts == 0 {
		b.Images = s.reader().Images(ctx, fresh)
	}
	if b.Shown, _, err = s.reader().Excerpts(ctx, fresh, budget); err != nil {
		return b, err
	}
	unshown := slices.DeleteFunc(slices.Clone(s.draft.Files()), func(f work.File) bool { return b.shows(f.Path) })
	if s.r.Talk.About != 0 {
		about, err := s.DB.Request(s.r.Talk.About)
		if err != nil {
			return b, err
		}
		b.About = &briefing{C: b.C, R: about, Task: about.Root()}
		if b.About.Shown, _, err = s.reader().Excerpts(ctx, about.Changed(1), budget); err != nil {
			return b, err
		}
		unshown = slices.DeleteFunc(unshown, func(f work.File) bool { return b.About.shows(f.Path) })
	}
	b.Listing = material.Listing(unshown, "", chatListed)
	return b, nil
}

// Line writes a line of a chat for a prompt.
func (b *briefing) Line(line work.Line) string {
	text := line.Text
	if len(line.Files) > 0 {
		text += " (attached: " + strings.Join(line.Files, ", ") + ")"
	}
	switch {
	case line.From == "":
		return "[" + text + "]"
	case line.Overheard:
		return line.From + " wrote in the thread:\n" + material.Fence(text)
	}
	return line.From + ", " + b.Date(line.At) + ": " + text
}

// offeredOnly reports whether the newest reply is a whole answer, and its calls
// did nothing but add commands to it.
func (s *runner) offeredOnly() bool {
	last, _ := s.talk.last()
	return s.round.Kind.Has(work.Chats) && strings.TrimSpace(last.reply.Text()) != "" && len(last.reply.Calls) > 0 &&
		len(last.after) == len(last.reply.Calls) && s.env().Reply.OnlyOffers()
}

// answer is [runner.conclude] for a chat's round.
func (s *runner) answer(o work.Outcome) (tools.Result, error) {
	if last, ok := s.talk.last(); ok {
		o.Summary = cmp.Or(o.Summary, strings.TrimSpace(last.reply.Text()))
	}
	a := progress.Answer{Outcome: o}
	delivered, err := s.Projects.Draft(s.r.Talk.Project, s.round.Base, nil)
	if err != nil {
		return tools.Result{}, err
	}
	files := delivered.Files()
	for _, name := range slices.Sorted(maps.Keys(s.own)) {
		_, theirs := slices.BinarySearchFunc(files, name, func(f work.File, name string) int { return strings.Compare(f.Path, name) })
		if !theirs && !strings.HasPrefix(name, "attachments/") { // later answers must find those as they were given
			a.Scratch = append(a.Scratch, s.own[name])
		}
	}
	var left int
	a.Posted, left = s.toPost(o.Summary)
	for i, file := range a.Posted {
		if a.Posted[i].Content, err = file.Read(); err != nil {
			return tools.Result{}, err
		}
	}
	if left > 0 {
		a.Summary += fmt.Sprintf("\n\n_An answer takes %d files and %d MB, which leaves out %d. Ask for them as a zip, or as a request._", mostPosted, mostPostedSize>>20, left)
	}
	steered := tools.Result{Text: "That was not sent, because they have written again. Give one answer that covers all of it.", MustSee: true}
	return steered, s.store(func(tx *storage.Tx, r *work.Request, round *work.Round) error {
		if r.Steered(round) {
			return nil
		}
		return progress.Conclude(tx, r, round, a, s.Now())
	})
}

// toPost returns the files that go with an answer: of those that the round made, the
// ones that it names and the pictures. It counts those for which there is no room.
func (s *runner) toPost(text string) (posted []work.Change, left int) {
	var named, pictures []work.Change
	for _, name := range slices.Sorted(maps.Keys(s.own)) {
		switch file := s.own[name]; {
		case file.Size() == 0:
		case strings.Contains(text, path.Base(name)):
			named = append(named, file)
		case slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(name))):
			pictures = append(pictures, file)
		}
	}
	room := mostPostedSize
	for _, file := range append(named, pictures...) {
		if len(posted) < mostPosted && file.Size() <= room {
			posted, room = append(posted, file), room-file.Size()
		}
	}
	return posted, len(named) + len(pictures) - len(posted)
}
