package work

import "errors"

// A Person is someone in the workspace, as Slack describes them.
type Person struct {
	ID       string
	Name     string
	Zone     string // an IANA time zone; empty means UTC
	Admin    bool   // an owner or admin of the workspace
	Guest    bool
	Outsider bool // of another organisation, deactivated, or a bot
}

// A Room is a conversation that work comes from: a channel or a DM.
type Room struct {
	ID      string `json:"id"`
	Private bool   `json:"private,omitzero"` // a private channel or a DM
	Shared  bool   `json:"shared,omitzero"`  // with another organisation
}

// ErrGone says that a room no longer exists for the app: it was deleted or
// archived, or the app was removed from it.
var ErrGone = errors.New("the conversation is gone")

// UsableIn reports whether a project, template or note from this room may be
// used for work in another. Private work stays where it is, and a room shared
// with another organisation gets nothing from elsewhere.
func (r Room) UsableIn(here Room) bool {
	return r.ID == here.ID || !r.Private && !here.Shared
}

// A Channel is one that the client named, and that employees may therefore read.
type Channel struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Post is one message of a channel that an employee reads.
type Post struct {
	Mark   string // its place in the channel; marks order as text
	Author string
	Text   string
	Link   string
	Time   string // in the client's time zone
	Reply  bool   // it is in the thread of the post before it
	Files  []PostedFile
}

// A PostedFile is a file of a [Post].
type PostedFile struct {
	ID, Name string
	Data     []byte // if it is a short text, or the one that was asked for
}

// A Transcript is one page of a channel, oldest post first.
type Transcript struct {
	Posts []Post
	Next  string      // the cursor of the page of older posts, if there is one
	File  *PostedFile // the one that was asked for, if it is on the page
}

// A Reading asks for one page of a channel on a client's behalf.
type Reading struct {
	Channel string
	Client  string   // who must be a member
	Others  []string // as must any guest among these, who have given the request instructions too
	For     Room     // where the result will be shown
	After   string   // only posts with a later mark
	Cursor  string
	Message string // only the thread of the post with this mark
	Thread  string // the mark of that thread's first post, if it is known
	File    string // the id or name of a file to fetch
}

// Check says why the channel may not be read, if it may not, given its room and
// whether the client is a member.
func (r Reading) Check(channel Room, member bool) error {
	switch usable := channel.UsableIn(r.For); {
	case !usable && channel.Private:
		return errors.New("it is private, so it can be read only for a request that is made in it")
	case !usable:
		return errors.New("this request is in a channel shared with another organisation, which gets nothing from elsewhere")
	case !member:
		return errors.New("the client is not a member of it")
	}
	return nil
}
