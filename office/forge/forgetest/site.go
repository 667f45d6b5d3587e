// Package forgetest gives tests a forge with one repository: a strict simulator
// of GitHub or GitLab, or a real Gitea. Each is a [Site] on the loopback address.
package forgetest

import "net/url"

// The accounts of every site.
const (
	Office   = "office" // whose token a site gives; it has write access
	Writer   = "writer"
	Stranger = "stranger" // can read and comment
)

// A Site is a forge as the people on it act. Its methods fail the test on an error.
type Site interface {
	// Page is the repository's web page.
	Page() url.URL
	Token() string
	// Comment has an account comment on a line of a file, or with no path on the pull request itself.
	Comment(number int, login, path string, line int, text string)
	// Fail reports a failed CI job on the pull request's head.
	Fail(number int, name, log string)
	Merge(number int)
	Close(number int)
}
