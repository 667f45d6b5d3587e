package typed

import "deskforce/office/work"

// A Command is one of the structs in this file. An argument that was left out
// is its field's zero value, so that the caller can open a form for it.
type Command interface{ command() }

// Options are what may be typed before a request.
type Options struct {
	To      string
	Plan    *bool // whether to plan first; nil leaves it to the office's settings
	Budget  work.Money
	Project string
}

type (
	// Assign is `assign [OPTIONS] REQUEST`.
	Assign struct {
		Options
		Request Text
	}
	// Schedule is `schedule WHEN [OPTIONS] REQUEST`. When is as it was typed.
	Schedule struct {
		When string
		Options
		Request Text
	}
	// Hire is `hire NAME --role ROLE [--model MODEL] [--avatar EMOJI]`.
	// Avatar is as typed: ":fox_face:", "fox_face" or the character itself.
	Hire struct{ Name, Role, Model, Avatar string }
	// Handbook is `handbook [set TEXT]` or `handbook add TEXT`.
	Handbook struct {
		Set, Add bool
		Text     string
	}
	// AddProject is `projects add NAME URL`. URL may be an SSH address or a path.
	AddProject struct{ Name, URL string }
	// History is `history PROJECT`.
	History struct{ Project string }
	// Run is `run TEMPLATE`.
	Run struct{ Template string }
	// Digest is `digest [WHEN|off]`. With neither When nor Off, it is wanted now.
	Digest struct {
		When string
		Off  bool
	}
	// Costs is `costs [last month]`.
	Costs struct{ LastMonth bool }
	// Price is `price MODEL INPUT OUTPUT`, per million tokens. Set says that both
	// amounts were given, since zero is a price.
	Price struct {
		Model         string
		Set           bool
		Input, Output work.Money
	}
	// Checks is `checks on|off`. Set says that one of the two was given.
	Checks struct{ Set, On bool }
	// Allow is `allow @person…|everyone`.
	Allow struct{ People }
	// Deny is `deny @person…|everyone`.
	Deny struct{ People }
	// Help is `help`, or nothing at all. Topic is whatever followed.
	Help struct{ Topic string }
)

// People are those whom [Allow] or [Deny] names.
type People struct {
	Everyone bool
	Users    []string // ids
}

// The commands that take no arguments.
type (
	Status    struct{}
	Team      struct{}
	Roles     struct{}
	Floor     struct{}
	Knowledge struct{}
	Projects  struct{}
	Templates struct{}
	Settings  struct{}
	Pause     struct{}
	Resume    struct{}
)

func (Assign) command()     {}
func (Schedule) command()   {}
func (Hire) command()       {}
func (Handbook) command()   {}
func (AddProject) command() {}
func (History) command()    {}
func (Run) command()        {}
func (Digest) command()     {}
func (Costs) command()      {}
func (Price) command()      {}
func (Checks) command()     {}
func (Allow) command()      {}
func (Deny) command()       {}
func (Help) command()       {}
func (Status) command()     {}
func (Team) command()       {}
func (Roles) command()      {}
func (Floor) command()      {}
func (Knowledge) command()  {}
func (Projects) command()   {}
func (Templates) command()  {}
func (Settings) command()   {}
func (Pause) command()      {}
func (Resume) command()     {}
