package frontdesk

import (
	"context"
	"encoding/json"
	"sync"

	"deskforce/bot/cache"
	"deskforce/bot/inbox"
	"deskforce/bot/jobs"
	"deskforce/bot/picture"
	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/backoff"
	"deskforce/office/work"
)

const (
	// pictureGaps is the least time between two uploads of the floorplan, as a multiple of Home's.
	pictureGaps = 30
	// picturesKept bounds the uploads that are remembered for use again.
	picturesKept = 64
)

// fingerprint stands for a value, so that an unchanged one is not drawn or sent again.
func fingerprint(value any) string {
	data, _ := json.Marshal(value) // it is plain data
	return cache.Digest(data)
}

// A floorplan keeps the picture on Home up to date, in the background. Pictures
// are known by what they show, so an office that comes back to rest uploads nothing.
type floorplan struct {
	*Desk
	updating *jobs.Single
	uploaded map[string]string // files by fingerprint, for [floorplan.update] alone; "" for one that Slack would not take

	mu      sync.Mutex
	current string // the id of the newest file, if there is one
	shows   string // the fingerprint of its plan

	drawing sync.Mutex
	drawn   string
	png     []byte
}

func newFloorplan(d *Desk) *floorplan {
	f := &floorplan{Desk: d, uploaded: map[string]string{}}
	f.updating = jobs.NewSingle(d.jobs, "floorplan", 0, f.update)
	return f
}

// floorOf returns what the picture shows.
func floorOf(c *work.Company, presences map[work.EmployeeID]work.Presence) (plan picture.Plan) {
	states := map[work.Pose]picture.State{work.AtWork: picture.Working, work.InLine: picture.InLine, work.OnHold: picture.Waiting, work.InMeeting: picture.Meeting}
	for _, seat := range c.Seats() {
		desk := picture.Desk{Role: c.Role(seat.Role).Name}
		if e, p := c.Employee(seat.Employee), presences[seat.Employee]; !e.Gone {
			desk.Person = &picture.Person{ID: int64(e.ID), Name: e.Name, Role: c.Role(e.Role).Name, State: states[p.Pose], Task: p.Task, More: max(p.Tasks-1, 0)}
		}
		plan.Desks = append(plan.Desks, desk)
	}
	return plan
}

// draw returns a plan as a file. The last one is kept.
func (f *floorplan) draw(plan picture.Plan) (work.Upload, error) {
	f.drawing.Lock()
	defer f.drawing.Unlock()
	if shows := fingerprint(plan); shows != f.drawn {
		png, err := picture.Floor(plan)
		if err != nil {
			return work.Upload{}, err
		}
		f.drawn, f.png = shows, png
	}
	return work.Upload{Name: "floorplan.png", Data: f.png}, nil
}

// fileOf returns the id of a plan's picture, or "" until there is one. An older
// picture would disagree with the words beside it.
func (f *floorplan) fileOf(plan picture.Plan) string {
	shows := fingerprint(plan)
	f.mu.Lock()
	defer f.mu.Unlock()
	if shows != f.shows {
		return ""
	}
	return f.current
}

// update finds or makes the picture of the office as it is. While nobody is
// likely to be looking it makes none, and Home goes without until it is opened.
func (f *floorplan) update(ctx context.Context) error {
	presences, err := f.office.Presences(work.Sight{Public: true})
	if err != nil {
		return err
	}
	plan := floorOf(f.db.Company(), presences)
	shows := fingerprint(plan)
	id, known := f.uploaded[shows]
	if known || !f.homes.watched() {
		f.setCurrent(id, shows)
		return nil
	}
	id, err = f.upload(ctx, plan)
	if slackapi.Refused(err) {
		f.log.Warn("Slack would not take the floorplan, so Home goes without", "error", err)
	} else if err != nil {
		return err
	}
	if len(f.uploaded) >= picturesKept {
		clear(f.uploaded)
	}
	f.uploaded[shows] = id
	f.setCurrent(id, shows)
	return backoff.Sleep(ctx, pictureGaps*f.homes.gap)
}

func (f *floorplan) upload(ctx context.Context, plan picture.Plan) (id string, err error) {
	file, err := f.draw(plan)
	if err != nil {
		return "", err
	}
	ids, err := f.slack.Stage(ctx, []work.Upload{file})
	if err != nil {
		return "", err
	}
	if err := f.slack.Share(ctx, slackapi.Place{}, "", ids); err != nil {
		return "", err
	}
	return ids[0], nil
}

// setCurrent makes a file the one that Home shows.
func (f *floorplan) setCurrent(id, shows string) {
	f.mu.Lock()
	changed := f.current != id
	f.current, f.shows = id, shows
	f.mu.Unlock()
	if changed {
		f.homes.all.Wake()
	}
}

// showFloor answers in words first, and then shares the picture. A channel that
// is shared with another organisation may not see the tasks on it.
func (d *Desk) showFloor(ctx context.Context, in *inbox.Input) error {
	c, err := d.office.Company(in.Actor, office.Use)
	if err != nil {
		return err
	}
	room, err := d.room(ctx, in, in.Channel)
	if err != nil || room.With(in.Actor.Guest).Shared {
		if room, err = d.room(ctx, in, ""); err != nil {
			return err
		}
	}
	if err := in.LoadRooms(ctx); err != nil {
		return err
	}
	presences, err := d.office.Presences(in.Actor.Sight())
	if err != nil {
		return err
	}
	if err := present(ctx, in, view.FloorScreen(c, presences, room, d.office.IsAdmin(in.Actor.Person))); err != nil {
		return err
	}
	file, err := d.floor.draw(floorOf(c, presences))
	if err != nil {
		return err
	}
	return d.sendTo(ctx, room, "The office, just now.", file)
}
