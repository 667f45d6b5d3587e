package slacksim

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"time"
)

// A View is a snapshot of a modal or a Home tab.
type View struct {
	ID              string
	Hash            string // changes with each update
	Type            Surface
	Title           *Text
	Submit          *Text
	Close           *Text
	CallbackID      string `json:"callback_id"`
	PrivateMetadata string `json:"private_metadata"`
	ExternalID      string `json:"external_id"`
	NotifyOnClose   bool   `json:"notify_on_close"`
	ClearOnClose    bool   `json:"clear_on_close"`

	Blocks []Block           `json:"-"`
	Errors map[string]string `json:"-"` // from the last submission, by block id

	sim       *Sim
	rawBlocks json.RawMessage
	entered   map[inputKey][]string // replaced, never written to
}

type inputKey struct{ block, action string }

// Values returns what an element of the view holds: what was entered, or else its initial values.
func (v View) Values(blockID string, e Element) []string {
	if values, ok := v.entered[inputKey{blockID, e.ActionID}]; ok {
		return values
	}
	return e.Initial()
}

// Modals returns p's open modals, the visible one last.
func (p *Person) Modals() []View { return read(p.sim, func() []View { return snapshots(p.modals) }) }

// Modal returns the modal that p is looking at.
func (p *Person) Modal() (View, bool) {
	modals := p.Modals()
	if len(modals) == 0 {
		return View{}, false
	}
	return modals[len(modals)-1], true
}

// Home returns p's Home tab, once the app has published one.
func (p *Person) Home() (View, bool) {
	v := read(p.sim, func() View { return *cmp.Or(p.home, &View{}) })
	return v, v.ID != ""
}

// ParseView decodes a modal or a Home tab and holds it to Slack's limits, like [ParseBlocks].
func ParseView(data []byte) (View, error) {
	var in struct {
		View
		Blocks json.RawMessage `json:"blocks"`
	}
	if len(data) > 250_000 {
		return View{}, misuse("view_too_large")
	}
	err := json.Unmarshal(data, &in)
	v := in.View
	if err = cmp.Or(err, json.Unmarshal(in.Blocks, &v.Blocks)); err != nil {
		return View{}, misuse("invalid_arguments", err.Error())
	}
	v.rawBlocks = in.Blocks
	c := checker{surface: v.Type}
	c.blocks(v.Blocks)
	c.between("/view/private_metadata", len(v.PrivateMetadata), 0, 3000)
	c.between("/view/callback_id", len(v.CallbackID), 0, 255)
	if v.Type != InHome {
		c.require(v.Type == InModal, "/view/type", "must be modal or home")
		c.text("/view/title", v.Title, 24)
		c.optionalText("/view/submit", v.Submit, 24)
		c.optionalText("/view/close", v.Close, 24)
		hasInput := slices.ContainsFunc(v.Blocks, func(b Block) bool { return b.Type == "input" })
		c.require(v.Submit != nil || !hasInput, "/view/submit", "a modal with inputs needs a submit button")
	}
	if len(c.problems) > 0 {
		return View{}, misuse("invalid_arguments", c.problems...)
	}
	return v, nil
}

func (s *Sim) newView(data string, want Surface) (*View, error) {
	v, err := ParseView([]byte(data))
	if err = cmp.Or(err, s.checkImages(v.Blocks)); err != nil {
		return nil, err
	}
	if v.Type != want {
		return nil, misuse("invalid_arguments", "the view's type must be "+string(want))
	}
	v.ID, v.Hash, v.sim = s.newID("V"), s.newTS(), s
	return &v, nil
}

// revise gives v new content. What was entered stays, for inputs that keep their ids.
func (s *Sim) revise(v *View, data string) error {
	next, err := s.newView(data, v.Type)
	if err != nil {
		return err
	}
	next.ID, next.entered = v.ID, map[inputKey][]string{}
	for _, b := range next.Blocks {
		for _, e := range b.interactive() {
			key := inputKey{b.ID, e.ActionID}
			if values, ok := v.entered[key]; ok {
				next.entered[key] = values
			}
		}
	}
	*v = *next
	return nil
}

// A trigger lets the app open one modal, soon after a person acted.
type trigger struct {
	person  *Person
	issued  time.Time
	used    bool
	inModal bool // it came from a click inside a modal
}

func (p *Person) newTrigger(inModal bool) string {
	id := p.sim.newID("trigger.")
	p.sim.triggers[id] = &trigger{person: p, issued: time.Now(), inModal: inModal}
	return id
}

func (s *Sim) pull(id string) (*trigger, error) {
	t := s.triggers[id]
	switch {
	case t == nil:
		return nil, misuse("invalid_trigger_id")
	case t.used:
		return nil, misuse("exchanged_trigger_id")
	case time.Since(t.issued) > s.opts.Deadline:
		s.fault(LateTrigger, "used after %v", time.Since(t.issued).Round(time.Millisecond))
		return nil, refuse("expired_trigger_id")
	}
	t.used = true
	return t, nil
}

type oneView struct {
	View *wireView `json:"view"`
}

func (s *Sim) openView(args url.Values) (any, error) {
	v, err := s.newView(args.Get("view"), InModal)
	if err != nil {
		return nil, err
	}
	t, err := s.pull(args.Get("trigger_id"))
	if err != nil {
		return nil, err
	}
	if t.inModal && len(t.person.modals) > 0 {
		return nil, misuse("invalid_trigger_id", "a click in a modal can push or update a view, not open one")
	}
	t.person.modals = []*View{v}
	return oneView{v.wire()}, nil
}

func (s *Sim) pushView(args url.Values) (any, error) {
	t, err := s.pull(args.Get("trigger_id"))
	if err != nil {
		return nil, err
	}
	v, err := t.person.push(args.Get("view"))
	if err != nil {
		return nil, err
	}
	return oneView{v.wire()}, nil
}

func (p *Person) push(data string) (*View, error) {
	v, err := p.sim.newView(data, InModal)
	switch {
	case err != nil:
		return nil, err
	case len(p.modals) == 0:
		return nil, refuse("not_found")
	case len(p.modals) == 3:
		return nil, misuse("push_limit_reached")
	}
	p.modals = append(p.modals, v)
	return v, nil
}

func (s *Sim) updateView(args url.Values) (any, error) {
	for _, p := range s.people {
		v := first(p.views(), func(v *View) bool {
			return v.ID == args.Get("view_id") || v.ExternalID != "" && v.ExternalID == args.Get("external_id")
		})
		if v != nil {
			return s.reviseIfCurrent(v, args)
		}
	}
	return nil, refuse("not_found")
}

func (s *Sim) reviseIfCurrent(v *View, args url.Values) (any, error) {
	if hash := args.Get("hash"); hash != "" && hash != v.Hash {
		return nil, refuse("hash_conflict")
	}
	err := s.revise(v, args.Get("view"))
	return oneView{v.wire()}, err
}

func (s *Sim) publishView(args url.Values) (any, error) {
	p := s.person(args.Get("user_id"))
	if p == nil {
		return nil, refuse("user_not_found")
	}
	if p.home != nil {
		return s.reviseIfCurrent(p.home, args)
	}
	v, err := s.newView(args.Get("view"), InHome)
	if err != nil {
		return nil, err
	}
	p.home = v
	return oneView{v.wire()}, nil
}

func (p *Person) views() []*View {
	if p.home == nil {
		return p.modals
	}
	return append([]*View{p.home}, p.modals...)
}

var errNoModal = errors.New("no modal is open")

func (p *Person) topModal() (*View, error) {
	if len(p.modals) == 0 {
		return nil, errNoModal
	}
	return p.modals[len(p.modals)-1], nil
}

type wireView struct {
	ID              string          `json:"id"`
	Hash            string          `json:"hash"`
	Type            Surface         `json:"type"`
	TeamID          string          `json:"team_id"`
	Title           *Text           `json:"title,omitempty"`
	Submit          *Text           `json:"submit,omitempty"`
	Close           *Text           `json:"close,omitempty"`
	CallbackID      string          `json:"callback_id"`
	PrivateMetadata string          `json:"private_metadata"`
	ExternalID      string          `json:"external_id"`
	Blocks          json.RawMessage `json:"blocks"`
	State           struct {
		Values map[string]map[string]wireAction `json:"values"`
	} `json:"state"`
}

func (v *View) wire() *wireView {
	w := &wireView{
		ID: v.ID, Hash: v.Hash, Type: v.Type, TeamID: TeamID, Title: v.Title, Submit: v.Submit, Close: v.Close,
		CallbackID: v.CallbackID, PrivateMetadata: v.PrivateMetadata, ExternalID: v.ExternalID, Blocks: v.rawBlocks,
	}
	w.State.Values = map[string]map[string]wireAction{}
	for _, b := range v.Blocks {
		state := map[string]wireAction{}
		for _, e := range b.interactive() {
			if e.Type != "button" && e.Type != "overflow" {
				state[e.ActionID] = v.sim.stateOf(*e, v.Values(b.ID, *e))
				w.State.Values[b.ID] = state
			}
		}
	}
	return w
}
