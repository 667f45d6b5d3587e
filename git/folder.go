package git

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/transport/server"
)

var errShallow = errors.New("it is a shallow clone, which lacks the history that a branch needs: run git fetch --unshallow there, or give the address that it came from")

// useFolder serves a local repository from this process.
func (rm *remote) useFolder() (err error) {
	if rm.url, err = filepath.Abs(rm.endpoint.Path); err != nil {
		return err
	}
	gitDir := filepath.Join(rm.url, ".git")
	rm.bare = !exists(gitDir)
	if rm.bare {
		gitDir = rm.url
	}
	if err := checkFolder(gitDir); err != nil {
		return err
	}
	rm.local = openStorage(gitDir)
	rm.transport = server.NewServer(server.MapLoader{rm.endpoint.String(): rm.local})
	return nil
}

// checkFolder names the kinds of repository that go-git cannot serve.
func checkFolder(gitDir string) error {
	has := func(name string) bool { return exists(filepath.Join(gitDir, name)) }
	if info, err := os.Stat(gitDir); err == nil && !info.IsDir() && filepath.Base(gitDir) == ".git" || has("commondir") {
		return errors.New("it is a linked work tree or a submodule, whose history is kept elsewhere: give the main folder, which git worktree list shows first, or the address that it came from")
	}
	config := readConfig(filepath.Join(gitDir, "config"))
	extensions := config.Section("extensions")
	switch {
	case !has("HEAD"):
		return errors.New("there is no git repository in that folder: check the path")
	case has("shallow"):
		return errShallow
	case has("objects/info/alternates"):
		return errors.New("it is linked to another repository, whose objects it borrows: give that one, or the address that it came from")
	case extensions.HasOption("partialclone") || config.Section("remote").Subsection("origin").Option("promisor") == "true":
		return errors.New("it is a partial clone, which lacks some of its files: give the address that it came from")
	case extensions.Option("objectformat") == "sha256" || extensions.Option("refstorage") == "reftable":
		return errors.New("it uses SHA-256 or reftables, which Deskforce cannot read")
	}
	return nil
}
