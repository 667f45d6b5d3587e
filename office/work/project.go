package work

import "time"

// A Project is a folder of files under git that requests work in.
type Project struct {
	Name    string    `json:"name"`            // of the folder; unique whatever its letter case
	Room    Room      `json:"room"`            // where it was started
	Remote  string    `json:"remote,omitzero"` // the repository that it was added from
	Made    bool      `json:"made,omitzero"`   // its folder has existed, so a missing one is a fault
	Created time.Time `json:"created"`

	// SharedBy is the person who opened it to the office, although its room is private.
	SharedBy string `json:"shared_by,omitzero"`
}

// A Note is a lesson that an employee left for later projects.
type Note struct {
	ID       int64
	Text     string
	Employee EmployeeID
	Request  RequestID
	Room     Room
	Created  time.Time
}
