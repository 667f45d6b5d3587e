package work

import "io"

// A Delivery is what the office found in the project at the end of a pass.
type Delivery struct {
	Project   string   `json:"project,omitzero"` // empty if no file was ever written
	Commit    string   `json:"commit,omitzero"`
	Files     []string `json:"files,omitzero"` // of the project; the first hundred
	FileCount int      `json:"file_count,omitzero"`
	Changed   []string `json:"changed,omitzero"` // since the last report
	Commits   []string `json:"-"`                // likewise, oldest first

	// What comes with the report: the files that the team chose, or else one file
	// as itself, the project as a zip, or neither.
	Chosen []Deliverable `json:"chosen,omitzero"`
	Single string        `json:"single,omitzero"`
	Zip    bool          `json:"zip,omitzero"`
	// Unchanged names what does not come, because an earlier report brought it.
	Unchanged []string `json:"unchanged,omitzero"`
	// Sent has a hash of the content of each thing that comes, by its name.
	Sent map[string]string `json:"-"`
	// Extras come with it too: previews, and drafts that were cut short.
	Extras []Upload `json:"extras,omitzero"`

	Content  string     `json:"content,omitzero"` // a text deliverable to show in the message, in Markdown
	Findings []Finding  `json:"findings,omitzero"`
	Older    int        `json:"older,omitzero"`    // findings that the project had before this request
	Branch   string     `json:"branch,omitzero"`   // that Push would push
	Pull     int        `json:"pull,omitzero"`     // the number of its open pull request
	MayOpen  bool       `json:"may_open,omitzero"` // it has none, and its host may take one
	Pushes   bool       `json:"pushes,omitzero"`   // it is pushed with no click
	Diff     string     `json:"diff,omitzero"`     // of that branch, unified
	Added    int        `json:"added,omitzero"`    // lines on that branch
	Removed  int        `json:"removed,omitzero"`  // likewise
	Patch    []byte     `json:"patch,omitzero"`    // the diff in the files' own encodings, if that is not the same
	Outside  []ToolCall `json:"outside,omitzero"`  // the calls that act outside, without their results
	Problems []string   `json:"problems,omitzero"`
}

// HasFiles reports whether anything is to be uploaded.
func (d *Delivery) HasFiles() bool {
	return d.Zip || d.Single != "" || d.Diff != "" || len(d.Chosen)+len(d.Extras) > 0
}

// A Deliverable is one thing that the client is sent: a file, or an archive of several.
type Deliverable struct {
	Name  string   `json:"name"`
	Paths []string `json:"paths"`
	Zip   bool     `json:"zip,omitzero"`
}

// An Upload is a file on its way to or from Slack.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
	// Unreadable says why the team cannot read one that a client sent.
	Unreadable string `json:"unreadable,omitzero"`
	// Write, if set, produces the content in place of Data, so that it need not be held in memory.
	Write func(io.Writer) error `json:"-"`
}
