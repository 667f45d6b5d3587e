package office

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"deskforce/office/progress"
	"deskforce/office/work"
	"deskforce/storage"
)

// An Order is a new request as the client gave it. What it leaves out comes
// from the office's settings.
type Order struct {
	Message
	Room      work.Room
	Context   string // the conversation that it was made in
	Thread    string // one in Room, besides its board's, whose replies are for it
	To        string // the owner's name
	PlanFirst *bool
	Budget    work.Money
	Project   string         // the name of one to continue
	Continues work.RequestID // the request of that project whose branch it builds on, if any
	Template  work.TemplateID
	Confirmed bool // that private work may go into the project
}

// A Message is what a person wrote, with the markup already read.
type Message struct {
	Text     string
	Files    []work.Upload
	Unread   []work.Source  // attached files that could not be fetched, and why
	Channels []work.Channel // that it names
}

// Assign takes a new request. Nothing is spent on it until [Office.Opened] says
// that its board is posted.
func (o *Office) Assign(a Actor, order Order) (*work.Request, error) {
	var r *work.Request
	err := o.write(a, func(tx *storage.Tx) (err error) {
		r, err = o.assign(tx, a, order)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (o *Office) assign(tx *storage.Tx, a Actor, order Order) (*work.Request, error) {
	if err := o.authorise(tx.Company(), a, Use, nil); err != nil {
		return nil, err
	}
	if err := o.checkRate(tx, a.Person); err != nil {
		return nil, err
	}
	r, err := o.addRequest(tx, a, order)
	if err != nil {
		return nil, err
	}
	if order.Thread != "" {
		err = tx.AdoptThread(r.ID, r.Room.ID, order.Thread, o.config.Now())
	}
	return r, errors.Join(err, progress.Save(tx, r, o.config.Now()))
}

func (o *Office) checkRate(tx *storage.Tx, p work.Person) error {
	most := work.RequestsPerHour
	if o.IsAdmin(p) {
		most = work.AdminRequestsPerHour
	}
	made, err := tx.RequestsSince(p.ID, o.config.Now().Add(-time.Hour))
	if err == nil && made >= most {
		return work.Refuse("You have made %d requests in the last hour, which is the limit. Try again a little later.", made)
	}
	return err
}

// addRequest makes a request of an order. The caller saves it.
func (o *Office) addRequest(tx *storage.Tx, client Actor, order Order) (*work.Request, error) {
	r, owner, err := readOrder(tx, client, order)
	if err != nil {
		return nil, err
	}
	r.Client, r.ClientName, r.Zone, r.Guest = client.ID, client.Name, client.Zone, client.Guest
	r.Start(owner, o.config.Now())
	if err := tx.AddRequest(r); err != nil {
		return nil, err
	}
	r.AskToConfirm()
	if utf8.RuneCountInString(order.Context) > work.MaxContextLength {
		problem := fmt.Sprintf("it is over %d characters long, so they have only its end.", work.MaxContextLength)
		order.Unread = append(order.Unread, work.Source{Name: "the start of the conversation", Problem: problem})
	}
	_, err = take(tx, r, order.Message)
	return r, err
}

var errNobody = &work.Refusal{Text: "Nobody works here at the moment. Someone has to be hired first.", AskAdmin: true}

// readOrder checks an order, and returns its request and owner.
func readOrder(tx *storage.Tx, client Actor, order Order) (*work.Request, work.EmployeeID, error) {
	c := tx.Company()
	r := &work.Request{
		Text: strings.TrimSpace(order.Text), Context: newest(order.Context), Room: order.Room, Template: order.Template,
		PlanFirst: c.Settings.PlanFirst, Budget: cmp.Or(order.Budget, c.Settings.Budget),
	}
	if order.PlanFirst != nil {
		r.PlanFirst = *order.PlanFirst
	}
	if err := cmp.Or(work.CheckText("request", r.Text), work.CheckBudget(r.Budget)); err != nil {
		return nil, 0, err
	}
	if order.Project != "" {
		p, err := findProject(tx.Queries, order.Project)
		if errors.Is(err, storage.ErrNotFound) || err == nil && p.Room.ID != order.Room.ID && (!p.Room.UsableIn(order.Room) || !client.Sees(p.Room)) {
			return nil, 0, work.RefuseField("project", "There is no project “%s” that can be used here. /deskforce projects lists them.", order.Project)
		} else if err != nil {
			return nil, 0, err
		}
		r.Project = p.Name
		if r.Branch, err = continuedBranch(tx.Queries, client, p, order.Continues); err != nil {
			return nil, 0, err
		}
		if r.Discreet(p) && !order.Confirmed {
			r.Project, r.Unconfirmed = "", p.Name
		}
	}
	senior := c.Senior()
	if senior.Gone {
		return nil, 0, errNobody
	}
	if order.To == "" {
		return r, senior.ID, nil
	}
	owner, ok := c.Named(order.To)
	for name, rest := order.To, r.Text; !ok && len(name) < 100 && strings.Contains(rest, " "); {
		var word string // a name of several words need not be quoted
		word, rest, _ = strings.Cut(rest, " ")
		name += " " + word
		owner, ok = c.Named(name)
		if ok {
			r.Text = strings.TrimSpace(rest)
		}
	}
	if !ok {
		return nil, 0, work.RefuseField("employee", "Nobody called “%s” works here. The team is %s.", order.To, work.Headline(c.Names(), 400))
	}
	return r, owner.ID, nil
}

// continuedBranch returns the branch of an earlier request, if that worked in the project and the client may see it.
func continuedBranch(q storage.Queries, client Actor, p *work.Project, id work.RequestID) (string, error) {
	earlier, err := q.Request(id)
	if errors.Is(err, storage.ErrNotFound) {
		return "", nil
	}
	if err != nil || earlier.Project != p.Name || !client.Sees(earlier.Room) || len(earlier.Changed(1)) == 0 {
		return "", err
	}
	return earlier.Branch, nil
}

// newest keeps the end of a conversation that is over the limit, and says so.
func newest(context string) string {
	over := utf8.RuneCountInString(context) - work.MaxContextLength
	if over <= 0 {
		return context
	}
	return fmt.Sprintf("[The first %d characters of the conversation are left out.]\n%s", over, string([]rune(context)[over:]))
}
