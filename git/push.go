package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// ErrBehind says that a branch was not pushed because the origin's has commits that it lacks.
var ErrBehind = errors.New("someone has just pushed to the branch: try again")

// Push makes a commit the tip of one of the origin's branches, and never forces it.
// It leaves out what the origin's default branch had at the last fetch.
func (r *Repo) Push(ctx context.Context, branch string, commit Hash, c Credentials) error {
	ref, err := branchRef(branch)
	if err != nil {
		return err
	}
	err = r.withOrigin(ctx, c, func(ctx context.Context, rm *remote) error {
		return r.push(ctx, rm, &packp.Command{Name: plumbing.ReferenceName(ref), New: commit})
	})
	if err != nil {
		return err
	}
	return r.setRemoteRefs(map[string]Hash{remotePrefix + branch: commit}, "")
}

func (r *Repo) push(ctx context.Context, rm *remote, update *packp.Command) error {
	rm.expect()
	session, err := connect(ctx, func() (transport.ReceivePackSession, error) {
		return rm.transport.NewReceivePackSession(rm.endpoint, rm.auth)
	})
	if err != nil {
		return err
	}
	defer closeWith(ctx, session)()
	offer, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return err
	}
	update.Old = offer.References[update.Name.String()]
	if update.Old == update.New {
		return nil
	}
	if rm.local != nil && !rm.bare {
		if head, err := rm.local.Reference(plumbing.HEAD); err == nil && head.Target() == update.Name {
			return fmt.Errorf("%s is checked out in the folder that the repository was added from: switch to another branch there, then push again", update.Name.Short())
		}
	}
	rm.quiet.Stop()
	if r.objects.check(update.Old) != nil && !update.Old.IsZero() {
		return ErrBehind
	}
	if ahead, err := r.Contains(update.New, update.Old); err != nil || !ahead {
		return cmp.Or(err, ErrBehind)
	}
	main, err := r.DefaultBranch()
	if err != nil {
		return err
	}
	fetched, err := r.Remote(cmp.Or(main, update.Name.Short()))
	if err != nil {
		return err
	}
	pack, err := r.packFor(update.New, update.Old, fetched)
	if err != nil {
		return err
	}
	request := packp.NewReferenceUpdateRequestFromCapabilities(offer.Capabilities)
	request.Commands, request.Packfile = []*packp.Command{update}, io.NopCloser(readerFunc(func(p []byte) (int, error) {
		rm.expect()
		return pack.Read(p)
	}))
	rm.expect()
	report, err := session.ReceivePack(ctx, request)
	if err != nil || report == nil {
		return err
	}
	return report.Error()
}

// packFor packs what commit needs, less what a remote has that holds the commits theirs.
func (r *Repo) packFor(commit Hash, theirs ...Hash) (*bytes.Buffer, error) {
	sides, err := r.paint(commit, slices.DeleteFunc(theirs, func(h Hash) bool { return h.IsZero() || r.objects.check(h) != nil })...)
	if err != nil {
		return nil, err
	}
	missing := map[Hash]bool{}
	for h, side := range sides {
		if side != fromOurs {
			continue
		}
		if err := r.addCommit(missing, h); err != nil {
			return nil, err
		}
	}
	var pack bytes.Buffer
	_, err = packfile.NewEncoder(&pack, openStorage(r.gitDir), true).Encode(slices.Collect(maps.Keys(missing)), 0)
	return &pack, err
}

// addCommit adds a commit to objects, with what it has that its parents do not.
func (r *Repo) addCommit(objects map[Hash]bool, h Hash) error {
	c, err := r.Lookup(h)
	if err != nil {
		return err
	}
	var before []Hash
	for _, parent := range c.Parents {
		p, err := r.Lookup(parent)
		if err != nil {
			return err
		}
		before = append(before, p.tree)
	}
	objects[h] = true
	return r.addTree(objects, c.tree, before)
}

// addTree adds a folder to objects, with what is in it and in none of its earlier versions.
func (r *Repo) addTree(objects map[Hash]bool, h Hash, before []Hash) error {
	if slices.Contains(before, h) {
		return nil
	}
	objects[h] = true
	type place struct {
		name  string
		isDir bool
	}
	earlier := map[place][]Hash{}
	var tree object.Tree
	for _, old := range before {
		if err := r.objects.decode(old, &tree); err != nil {
			return err
		}
		for _, e := range tree.Entries {
			at := place{e.Name, e.Mode == Dir}
			earlier[at] = append(earlier[at], e.Hash)
		}
	}
	if err := r.objects.decode(h, &tree); err != nil {
		return err
	}
	for _, e := range tree.Entries {
		if old := earlier[place{e.Name, e.Mode == Dir}]; e.Mode == Dir {
			if err := r.addTree(objects, e.Hash, old); err != nil {
				return err
			}
		} else if e.Mode != filemode.Submodule && !slices.Contains(old, e.Hash) {
			objects[e.Hash] = true
		}
	}
	return nil
}
