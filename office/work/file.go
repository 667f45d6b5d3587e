package work

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A FileMode is what kind of file a path holds. Its numbers are stored.
type FileMode int

// The modes of a file.
const (
	KeepMode FileMode = iota // as the file was, and plain for a new one
	PlainFile
	ExecutableFile
	LinkFile // a symbolic link, whose content is its target
)

// A File is one entry of a project as it stands in a commit or a draft.
type File struct {
	Path string // relative, with forward slashes
	Size int64
	Hash string // git's blob id: equal hashes mean equal content
	Mode FileMode
}

// A Change is one file of a round's draft: its whole new content, or its removal.
type Change struct {
	Path    string
	Content []byte
	Stored  *StoredFile // in place of Content, where that would take too much memory
	Mode    FileMode
	Deleted bool
}

// A StoredFile is content that is read when it is needed, for as long as its draft has it.
type StoredFile struct {
	Hash string // git's blob id
	Size int
	Read func() ([]byte, error)
}

// HashOf returns the [File.Hash] of a file with this content.
func HashOf(content []byte) string {
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", len(content))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil))
}

// Size returns the length of the new content.
func (c Change) Size() int {
	if c.Stored != nil {
		return c.Stored.Size
	}
	return len(c.Content)
}

// Read returns the new content, in bytes that the caller must not change.
func (c Change) Read() ([]byte, error) {
	if c.Stored != nil {
		return c.Stored.Read()
	}
	return c.Content, nil
}

// A Finding is one way in which a project's files do not fit together.
type Finding struct {
	Kind    string `json:"kind"`
	File    string `json:"file"`
	Line    int    `json:"line"`    // from 1
	Message string `json:"message"` // a sentence without the file and line
}

// A Verdict is how a check came out.
type Verdict string

// A check that could not run is neither a pass nor a failure.
const (
	Passed Verdict = "passed"
	Broken Verdict = "failed"
	NotRun Verdict = "not run"
	// BrokenBefore says that all that fails did so before the request. It buys no round of fixing.
	BrokenBefore Verdict = "failed before"
)

// A CheckResult is the outcome of one syntax check or test suite.
type CheckResult struct {
	Name    string   `json:"name"` // such as "Python tests"
	Verdict Verdict  `json:"verdict"`
	Reason  string   `json:"reason,omitempty"`  // its counts, and why any of it did not run
	Failing []string `json:"failing,omitempty"` // the tests or files at fault
	Output  string   `json:"output,omitempty"`  // what a failure printed, bounded
}

// An Item is one line of a checklist.
type Item struct {
	Text       string `json:"item"`
	OK         bool   `json:"ok"`
	Unverified bool   `json:"unverified,omitempty"` // it is neither a ✓ nor a ✗
	File       string `json:"file,omitempty"`
	Command    string `json:"command,omitempty"`
	Quote      string `json:"quote,omitempty"`  // from the command's output if there is one, or else from the file
	Reason     string `json:"reason,omitempty"` // why the office did not let a ✓ stand
}

// IsProse reports whether a file is text for people to read, going by its name.
func IsProse(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(path.Ext(name)))
}
