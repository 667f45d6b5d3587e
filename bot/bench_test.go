package bot_test

import (
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"deskforce/bot/bottest"
	"deskforce/office"
	mt "deskforce/office/model/modeltest"
	"deskforce/office/work"
	"deskforce/storage"
)

// largeOffice has 100 employees, 1,000 projects, templates and notes, and 10,000
// copies of the standard request from 100 clients. A tenth of all that is
// private, 500 requests wait for approval, and 60 more are at work.
func largeOffice(b *testing.B) *bottest.Story {
	s := bottest.Start(b, nil, func(o *bottest.Options) { o.BoardGap = time.Second })
	s.Assign(s.Admin, s.General, bakery)
	s.Sees(s.Admin, "Estimate")
	proposed, err := s.DB.Request(1)
	s.OK(err)
	s.Click(s.Admin, "Approve", "Estimate")
	reported(s)
	s.Settle()
	delivered, err := s.DB.Request(1)
	s.OK(err)
	s.Alter(func(c *work.Company) {
		c.Settings.MonthlyCap = 100_000 * work.Dollar
		for n := 8; n <= 100; n++ {
			c.Employees = append(c.Employees, work.Employee{ID: work.EmployeeID(n), Name: fmt.Sprint("Dev", n), Avatar: ":bee:", Role: work.RoleID(n%7 + 2)})
		}
	})
	s.Stop()
	db, err := storage.Open(s.Dir)
	s.OK(err)
	s.OK(db.Write(func(tx *storage.Tx) (err error) {
		for n := 0; n < 10_000 && err == nil; n++ {
			if r := *delivered; n%20 == 1 {
				err = copyRequest(tx, s, *proposed, n)
			} else {
				r.Project = fmt.Sprint("project-", n%1000)
				err = copyRequest(tx, s, r, n)
			}
		}
		return err
	}))
	s.OK(db.Close())
	s.Models.SetScript(func(mt.Call) mt.Reply { return mt.Say("Never sent.").After(make(chan struct{})) })
	s.Resume()
	for n := range 60 {
		order := office.Order{Message: office.Message{Text: bakery}, Room: work.Room{ID: s.General.ID}, To: fmt.Sprint("Dev", n+8)}
		_, err := s.Office.Assign(adminOf(s), order)
		s.OK(err)
	}
	s.Board(s.General, 61)
	return s
}

func copyRequest(tx *storage.Tx, s *bottest.Story, r work.Request, n int) error {
	if n%10 == 0 {
		r.Room = work.Room{ID: "C0ELSEWHERE", Private: true}
	}
	if n%100 != 1 {
		r.Client = fmt.Sprint("U0CLIENT", n%100)
	}
	total := func(d work.Dimension, key string) work.Total {
		return work.Total{Dimension: d, Key: key, Cost: work.Cent, Tasks: 1}
	}
	err := errors.Join(tx.AddRequest(&r), tx.SaveRequest(&r, s.Now()), tx.Painted(r.ID, storage.Thread{}, 1), tx.AddTotals(work.Month(s.Now()),
		total(work.ByPerson, r.Client), total(work.ByProject, r.Project), total(work.ByEmployee, strconv.Itoa(n%100+1)), total(work.ByTemplate, strconv.Itoa(n%1000+1))))
	if n >= 1000 {
		return err
	}
	return errors.Join(err,
		tx.SaveProject(&work.Project{Name: fmt.Sprint("project-", n), Room: r.Room, Created: s.Now()}),
		tx.SaveTemplate(&work.Template{Name: fmt.Sprint("Template ", n), Text: bakery, Room: r.Room, Creator: r.Client}),
		tx.AddNote(work.Note{Text: "A lesson.", Employee: 1, Request: r.ID, Room: r.Room, Created: s.Now()}))
}

// BenchmarkALargeOffice times a person's act until its answer is in Slack. That
// includes the simulator's time and the wait for the disk, besides our own.
func BenchmarkALargeOffice(b *testing.B) {
	s := largeOffice(b)
	timed := func(name string, act func(), answers func() int, then func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				before := answers()
				act()
				s.Until(name, func() bool { return answers() > before })
				b.StopTimer()
				then()
				b.StartTimer()
			}
		})
	}
	calls := func(method string) func() int { return func() int { return len(s.Calls(method)) } }
	told := func() int { return len(s.Admin.Told()) }
	rest := func() {
		s.Await("the inbox to empty", func() bool {
			waiting, err := s.DB.Waiting("")
			s.OK(err)
			return len(waiting) == 0
		})
	}
	for _, command := range []string{"status", "team", "knowledge", "projects", "history project-7", "templates", "costs", "floor", "price custom/x 1 2", "schedule daily 9am Report"} {
		timed(command, func() { s.Command(s.Admin, s.General, command) }, told, rest)
	}
	timed("digest", func() { s.Command(s.Admin, s.General, "digest") }, calls("chat.postMessage"), rest)

	s.Admin.OpenHome()
	s.Until("the floorplan", func() bool { return pictureOn(s.Admin) != "" }) // after which nothing else publishes
	timed("Home", s.Admin.OpenHome, calls("views.publish"), rest)

	fromHome(s, "Team")
	modalWith(s, s.Admin, "Maya")
	press := func(label string, near ...string) func() {
		return func() {
			modal, _ := s.Admin.Modal()
			button, _ := modal.Find(label, near...)
			s.OK(s.Admin.Press(s.Ctx, button))
		}
	}
	timed("Let go", press("Let go", "*:bee: Dev"), calls("views.update"), rest)
}
