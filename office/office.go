// Package office is what people can do with the company: assign, approve,
// reply, hire, schedule and the rest. It knows nothing of Slack.
//
// Each use case takes the [Actor] who asks, authorises them in access.go, and
// makes its change in one transaction. What should be shown as a result goes
// to the outbox in that same transaction. An error that is a [work.Refusal] is for the
// actor to read, and means that nothing changed.
package office

import (
	"context"
	"errors"
	"sync"

	"deskforce/office/agent"
	"deskforce/office/connect"
	"deskforce/office/engine"
	"deskforce/office/mount"
	"deskforce/office/outside"
	"deskforce/office/progress"
	"deskforce/office/pulls"
	"deskforce/office/tools"
	"deskforce/office/work"
	"deskforce/storage"
)

// A Workspace answers the office's questions about people and conversations
// when nobody is there to ask, as at a scheduled run.
type Workspace interface {
	tools.Channels
	// Person returns someone by id.
	Person(ctx context.Context, id string) (work.Person, error)
	// Room returns a conversation that the app can post in, or [work.ErrGone].
	Room(ctx context.Context, id string) (work.Room, error)
	// DM returns the app's conversation with a person.
	DM(ctx context.Context, person string) (work.Room, error)
	// RoomsOf returns the conversations whose work a person sees by being in them.
	RoomsOf(ctx context.Context, p work.Person) ([]string, error)
	// NoLongerPublic returns those of some channels that have become private, and those that the
	// app can no longer see at all.
	NoLongerPublic(ctx context.Context, channels []string) (private, unseen []string, err error)
}

// Config holds the office's parts. Its Channels and Outside are set from Workspace and Connections.
type Config struct {
	agent.Config
	Workspace   Workspace
	Connections *connect.Hub // nil for none
	Admins      []string     // besides the workspace's own
}

// An Office is the company at work.
type Office struct {
	config Config
	db     *storage.DB
}

// ErrRepeated says that the actor's input has acted before, and did nothing now.
var ErrRepeated = errors.New("this input has already acted")

// Open returns the office that the database holds, and staffs a new one.
func Open(config Config) (*Office, error) {
	config.Channels = config.Workspace
	config.Config = config.WithDefaults()
	o := &Office{config: config, db: config.DB}
	o.config.Outside = outside.Gate{Hub: config.Connections, Directory: directory{config.Workspace, o}, Drain: config.Drain}
	if o.db.Company() != nil {
		return o, nil
	}
	return o, o.db.Write(func(tx *storage.Tx) error { return tx.SaveCompany(newCompany()) })
}

// Run does the office's work until ctx ends, and returns once that has stopped.
func (o *Office) Run(ctx context.Context) {
	var parts sync.WaitGroup
	parts.Go(func() { engine.New(o.config.Config).Run(ctx) })
	parts.Go(func() { o.keepSchedules(ctx) })
	parts.Go(func() { o.expireDaily(ctx) })
	parts.Go(func() { (&pulls.Watcher{Mounter: o.mounter(), Backoff: o.config.Backoff, Log: o.config.Log}).Run(ctx) })
	parts.Wait()
}

func (o *Office) mounter() *mount.Mounter {
	return &mount.Mounter{DB: o.db, Projects: o.config.Projects, Now: o.config.Now}
}

// write runs a transaction for an actor, unless their input has acted before. They are
// waiting for it, so it goes ahead of the rounds' own.
func (o *Office) write(a Actor, change func(*storage.Tx) error) error {
	if a.Rehearsal {
		return o.rehearse(change)
	}
	return o.db.WriteFirst(func(tx *storage.Tx) error {
		if a.Input != "" {
			if first, err := tx.Claim(a.Input, o.config.Now()); err != nil {
				return err
			} else if !first {
				return ErrRepeated
			}
		}
		if err := change(tx); err != nil || a.Receipt == nil {
			return err
		}
		return a.Receipt(tx)
	})
}

// rehearse runs a transaction for its error alone, and undoes it.
func (o *Office) rehearse(change func(*storage.Tx) error) error {
	undo := errors.New("only a rehearsal")
	err := o.db.WriteFirst(func(tx *storage.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return undo
	})
	if errors.Is(err, undo) {
		return nil
	}
	return err
}

// change makes a change to a request, for an actor who has the given right to it.
func (o *Office) change(a Actor, need Right, id work.RequestID, change func(*storage.Tx, *work.Request) error) error {
	return o.write(a, func(tx *storage.Tx) error {
		r, err := o.request(tx.Queries, tx.Company(), a, need, id)
		if err != nil {
			return err
		}
		if err := change(tx, r); err != nil {
			return err
		}
		return progress.Save(tx, r, o.config.Now())
	})
}

// Request returns a request to an actor who has the given right to it.
func (o *Office) Request(a Actor, need Right, id work.RequestID) (*work.Request, error) {
	return o.request(o.db.Queries, o.db.Company(), a, need, id)
}

func (o *Office) request(q storage.Queries, c *work.Company, a Actor, need Right, id work.RequestID) (*work.Request, error) {
	r, err := q.Request(id)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, errNoRequest
	} else if err != nil {
		return nil, err
	}
	if err := o.authorise(c, a, need, r); err != nil {
		return nil, err
	}
	return r, nil
}

// Company returns the company to an actor who has the given right. The value is
// shared, and must not be changed.
func (o *Office) Company(a Actor, need Right) (*work.Company, error) {
	c := o.db.Company()
	if err := o.authorise(c, a, need, nil); err != nil {
		return nil, err
	}
	return c, nil
}

// manage makes an admin's change to the company. What follows from the change
// runs afterwards, in the same transaction, if it is not nil.
func (o *Office) manage(a Actor, change func(*work.Company) error, follow func(*storage.Tx) error) error {
	return o.write(a, func(tx *storage.Tx) error {
		if err := o.authorise(tx.Company(), a, Manage, nil); err != nil {
			return err
		}
		c := tx.Company().Clone()
		if err := change(c); err != nil {
			return err
		}
		if err := tx.SaveCompany(c); err != nil || follow == nil {
			return err
		}
		return follow(tx)
	})
}
