package work

import "time"

// A Digest is the office's report on itself, for one room. Its lists hold only
// what that room may see, and its counts hold everything.
type Digest struct {
	Since     time.Time  `json:"since"`
	Late      bool       `json:"late,omitzero"`
	Paused    bool       `json:"paused,omitzero"`
	Shared    bool       `json:"shared,omitzero"` // another organisation reads it, so it has no Spent, Month or Cap
	Delivered DigestList `json:"delivered"`
	Running   DigestList `json:"running"`
	Waiting   DigestList `json:"waiting"`
	Spent     Money      `json:"spent"` // since then
	Month     Money      `json:"month"`
	Cap       Money      `json:"cap"`
}

// A DigestList is the newest few of Count requests.
type DigestList struct {
	Count int          `json:"count"`
	Lines []DigestLine `json:"lines,omitzero"`
}

// A DigestLine is one request of a [Digest].
type DigestLine struct {
	Title  string   `json:"title"`
	Client string   `json:"client"` // their name
	Spent  Money    `json:"spent"`
	Wait   WaitKind `json:"wait,omitzero"`
}
