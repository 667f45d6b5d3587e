package frontdesk

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"deskforce/bot/inbox"
	"deskforce/bot/jobs"
	"deskforce/bot/slackapi"
	"deskforce/bot/view"
	"deskforce/office"
	"deskforce/office/backoff"
	"deskforce/office/work"
	"deskforce/storage"
)

const (
	// watchedFor is how long after someone opens Home they may still be looking.
	watchedFor = 30 * time.Minute
	// pictureTries is how often Home is offered a file that Slack says is not ready.
	pictureTries = 5
)

// homes keeps the Home tab fresh for those who have opened it.
//
// A tab is drawn at once when it is opened, and soon after one of its owner's
// requests changes. Every other change reaches it in a pass over all the tabs,
// which goes slowly: the look-ups behind a tab count against the same limits as
// those behind a click or a plan.
type homes struct {
	*Desk
	gap                 time.Duration // the pace of boards, which is a second in Slack
	opening, changedOwn *jobs.Keyed[string]
	all                 *jobs.Single

	mu         sync.Mutex
	tabs       map[string]*homeTab
	lastOpened time.Time
}

// A homeTab is what one person was last shown.
type homeTab struct {
	mu       sync.Mutex // held while it is refreshed, so that views arrive in order
	actor    office.Actor
	shown    string // the view's fingerprint
	refused  string // a picture that Slack would not show
	refusals int
}

func newHomes(d *Desk, gap time.Duration) *homes {
	h := &homes{Desk: d, gap: gap, tabs: map[string]*homeTab{}}
	h.opening = jobs.NewKeyed(d.jobs, "home", 0, func(ctx context.Context, person string) error { return h.refresh(ctx, person, true) })
	h.changedOwn = jobs.NewKeyed(d.jobs, "home", h.gap, func(ctx context.Context, person string) error { return h.refresh(ctx, person, false) })
	h.all = jobs.NewSingle(d.jobs, "homes", h.gap, h.refreshAll)
	return h
}

// load takes up the tabs that were opened before the restart.
func (h *homes) load() error {
	people, err := h.db.Homes()
	for _, person := range people {
		h.tab(person)
	}
	h.changed(storage.Changes{Office: true})
	return err
}

func (h *homes) tab(person string) *homeTab {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tabs[person] == nil {
		h.tabs[person] = &homeTab{}
	}
	return h.tabs[person]
}

func (h *homes) opened(person string) error {
	h.tab(person)
	h.mu.Lock()
	h.lastOpened = h.slack.Now()
	h.mu.Unlock()
	h.opening.Wake(person)
	err := h.db.Write(func(tx *storage.Tx) error { return tx.OpenedHome(person, h.slack.Now()) })
	h.floor.updating.Wake()
	return err
}

// watched reports whether anyone is likely to be looking at Home.
func (h *homes) watched() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.slack.Now().Sub(h.lastOpened) < watchedFor
}

func (h *homes) changed(changes storage.Changes) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.tabs) == 0 || !changes.Office && !slices.ContainsFunc(changes.Requests, func(r *work.Request) bool { return r.Talk == nil }) {
		return
	}
	for _, r := range changes.Requests {
		if h.tabs[r.Client] != nil {
			h.changedOwn.Wake(r.Client)
		}
	}
	h.all.Wake()
}

// refreshAll refreshes every tab, the latest opened first.
func (h *homes) refreshAll(ctx context.Context) error {
	h.floor.updating.Wake()
	people, err := h.db.Homes()
	if err != nil {
		return err
	}
	for _, person := range people {
		if h.fresh(ctx, person) {
			continue
		}
		if err := h.refresh(ctx, person, false); errors.Is(err, jobs.ErrNotYet) {
			h.changedOwn.Wake(person)
		} else if err != nil {
			return err
		}
		if err := backoff.Sleep(ctx, 2*h.gap); err != nil {
			return err
		}
	}
	return nil
}

// fresh reports whether a tab would look the same to its owner as they were
// last seen, so that Slack need not be asked about them.
func (h *homes) fresh(ctx context.Context, person string) bool {
	tab := h.tab(person)
	tab.mu.Lock()
	defer tab.mu.Unlock()
	if tab.actor.ID == "" {
		return false
	}
	home, _, err := h.home(ctx, tab.actor, tab.picture)
	return err == nil && fingerprint(home) == tab.shown
}

// picture returns the file, unless Slack has refused it too often.
func (t *homeTab) picture(file string) string {
	if file == t.refused && t.refusals >= pictureTries {
		return ""
	}
	return file
}

// refresh publishes a tab, if it has changed or always is set. Slack may refuse
// a picture that was only just uploaded: the tab then goes without, and refresh
// asks to be called again.
func (h *homes) refresh(ctx context.Context, person string, always bool) error {
	tab := h.tab(person)
	tab.mu.Lock()
	defer tab.mu.Unlock()
	actor, err := inbox.ActorOf(ctx, h.slack, person)
	if err != nil {
		return h.unlessRefused(person, err)
	}
	tab.actor = actor
	if always {
		tab.shown = ""
	}
	file, err := h.publish(ctx, tab, tab.picture)
	if file == "" || !slackapi.Refused(err) {
		return h.unlessRefused(person, err)
	}
	tab.refusals++
	if tab.refused != file {
		tab.refused, tab.refusals = file, 1
	}
	if _, err := h.publish(ctx, tab, func(string) string { return "" }); err != nil {
		return h.unlessRefused(person, err)
	}
	return jobs.ErrNotYet
}

// unlessRefused drops an error that trying again would not mend.
func (h *homes) unlessRefused(person string, err error) error {
	if slackapi.Refused(err) {
		h.log.Warn("Slack refused a Home tab", "person", person, "error", err)
		return nil
	}
	return err
}

func (h *homes) publish(ctx context.Context, tab *homeTab, admit func(file string) string) (file string, err error) {
	home, file, err := h.home(ctx, tab.actor, admit)
	shows := fingerprint(home)
	if err != nil || shows == tab.shown {
		return file, err
	}
	err = h.slack.PublishHome(ctx, tab.actor.ID, home)
	if err == nil {
		tab.shown = shows
	}
	return file, err
}

// home draws an actor's Home tab, with whatever admit makes of the picture that
// shows just what its words say.
func (d *Desk) home(ctx context.Context, a office.Actor, admit func(file string) string) (_ slack.HomeTabViewRequest, file string, _ error) {
	agenda, err := d.agenda(a, view.Ref{})
	if refusal, ok := errors.AsType[*work.Refusal](err); ok {
		admins, err := d.slack.Admins(ctx, d.office)
		return view.ClosedHome(refusal.Text, admins), "", err
	} else if err != nil {
		return slack.HomeTabViewRequest{}, "", err
	}
	presences, err := d.office.Presences(a.Sight())
	file = admit(d.floor.fileOf(floorOf(agenda.Company, presences)))
	return view.Home(agenda, presences, file), file, err
}

// homeOpened shows someone their Home tab. The actor's rooms are loaded.
func (d *Desk) homeOpened(_ context.Context, in *inbox.Input) error { return d.homes.opened(in.User) }
