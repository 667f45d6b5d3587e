package git

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// A User is what a person has told git about themselves on this machine.
type User struct {
	Author
	Excludes string // ignore rules for all their repositories
}

// ReadUser reads the global git configuration. What is not set is left empty.
func ReadUser(getenv func(string) string) User {
	home := getenv("HOME")
	if home == "" {
		return User{}
	}
	dir := filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	c := readConfig(filepath.Join(dir, "config"), filepath.Join(home, ".gitconfig"))
	file := cmp.Or(c.Section("core").Option("excludesfile"), filepath.Join(dir, "ignore"))
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		file = filepath.Join(home, rest)
	}
	excludes, _ := os.ReadFile(file) // the file is optional
	return User{authorIn(c), string(excludes)}
}

// readConfig reads what it can of the files; later ones take precedence.
func readConfig(paths ...string) *config.Config {
	c := config.New()
	for _, path := range paths {
		if raw, err := os.ReadFile(path); err == nil {
			_ = config.NewDecoder(bytes.NewReader(raw)).Decode(c) // keeps the lines before a bad one
		}
	}
	return c
}

func authorIn(c *config.Config) Author {
	return Author{c.Section("user").Option("name"), c.Section("user").Option("email")}
}

// person is the author of changes made by hand.
func (r *Repo) person() Author {
	local, global := authorIn(readConfig(r.gitPath("config"))), r.options.User()
	return Author{cmp.Or(local.Name, global.Name, "Edited by hand"), cmp.Or(local.Email, global.Email, "by-hand@deskforce.invalid")}
}

// Origin returns the address that the repository was cloned from, or "".
func (r *Repo) Origin() string {
	return readConfig(r.gitPath("config")).Section("remote").Subsection("origin").Option("url")
}

// newConfig returns the configuration file of a repository. Its origin may be "".
func newConfig(origin string) []byte {
	c := config.New()
	c.SetOption("core", "", "repositoryformatversion", "0")
	c.SetOption("core", "", "bare", "false")
	if origin != "" {
		c.SetOption("remote", "origin", "url", origin)
		c.SetOption("remote", "origin", "fetch", "+"+branchPrefix+"*:"+remotePrefix+"*")
	}
	var out bytes.Buffer
	_ = config.NewEncoder(&out).Encode(c) // to memory
	return out.Bytes()
}
