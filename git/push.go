package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/revlist"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Push sends one branch to the origin, and never forces it.
func (r *Repo) Push(ctx context.Context, branch string, c Credentials) error {
	ref, err := branchRef(branch)
	if err != nil {
		return err
	}
	commit, err := r.readRef(ref)
	if err != nil {
		return err
	}
	if commit.IsZero() {
		return fmt.Errorf("there is no branch %s with commits to push", branch)
	}
	url := r.Origin()
	if url == "" {
		return errNoRemote
	}
	err = withRemote(ctx, url, c, func(rm *remote) error {
		// Without the remote's newest commit, the whole history would be sent.
		// That still works, so a failure is left for the push to report.
		_, _, _ = r.fetch(ctx, rm)
		return r.push(ctx, rm, &packp.Command{Name: plumbing.ReferenceName(ref), New: commit})
	})
	if err != nil {
		return err
	}
	return r.setRefs(commit, remotePrefix+branch)
}

func (r *Repo) push(ctx context.Context, rm *remote, update *packp.Command) error {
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
	if update.Old = offer.References[update.Name.String()]; update.Old == update.New {
		return nil
	}
	if rm.local != nil && !rm.bare {
		if head, err := rm.local.Reference(plumbing.HEAD); err == nil && head.Target() == update.Name {
			return fmt.Errorf("%s is checked out in %s: switch to another branch there, then push again", update.Name.Short(), rm.url)
		}
	}
	storage := openStorage(r.gitDir)
	if !update.Old.IsZero() && !isAncestor(storage, update.Old, update.New) {
		return fmt.Errorf("the remote's %s has commits that are not here: pull them with git, then push again", update.Name.Short())
	}
	pack, err := packFor(storage, update.New, offer)
	if err != nil {
		return err
	}
	request := packp.NewReferenceUpdateRequestFromCapabilities(offer.Capabilities)
	request.Commands, request.Packfile = []*packp.Command{update}, io.NopCloser(pack)
	report, err := session.ReceivePack(ctx, request)
	if err != nil || report == nil {
		return err
	}
	return report.Error()
}

func isAncestor(storage *filesystem.Storage, older, newer Hash) bool {
	a, olderErr := object.GetCommit(storage, older)
	b, newerErr := object.GetCommit(storage, newer)
	if errors.Join(olderErr, newerErr) != nil {
		return false
	}
	ok, err := a.IsAncestor(b)
	return ok && err == nil
}

// packFor packs what commit needs, less what the remote is known to have.
func packFor(storage *filesystem.Storage, commit Hash, offer *packp.AdvRefs) (*bytes.Buffer, error) {
	theirs := slices.Collect(maps.Values(offer.References))
	theirs = slices.DeleteFunc(theirs, func(h Hash) bool { return storage.HasEncodedObject(h) != nil })
	missing, err := revlist.Objects(storage, []Hash{commit}, theirs)
	if err != nil {
		return nil, err
	}
	var pack bytes.Buffer
	_, err = packfile.NewEncoder(&pack, storage, true).Encode(missing, 0)
	return &pack, err
}
