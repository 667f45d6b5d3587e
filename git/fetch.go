package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// incomingName is where a pack stays until it is whole and flushed.
const incomingName = "deskforce-incoming"

// Clone makes the folder, which must not exist, a copy of the default branch
// at url. On failure it leaves nothing.
func (r *Repo) Clone(ctx context.Context, url string, c Credentials) error {
	return withRemote(ctx, url, c, func(rm *remote) error {
		return r.build(r.dir, func(clone *Repo) error { return clone.fill(ctx, rm) })
	})
}

func (r *Repo) fill(ctx context.Context, rm *remote) error {
	if err := r.Init(); err != nil {
		return err
	}
	if err := r.setOrigin(rm.url); err != nil {
		return err
	}
	branch, commit, err := r.fetch(ctx, rm)
	if err != nil || commit.IsZero() {
		return err
	}
	tree, err := r.Tree(commit)
	if err != nil {
		return err
	}
	if files, size := tree.Total(); files > r.options.MaxFiles || size > r.options.MaxSize {
		return fmt.Errorf("the repository has %d files and %d MB, and the limits are %d and %d MB: choose a smaller one",
			files, size>>20, r.options.MaxFiles, r.options.MaxSize>>20)
	}
	// HEAD names an unborn branch that no real one can clash with.
	if err := r.replaceFile(r.gitPath("HEAD"), symbolic+branchPrefix+".unborn\n"); err != nil {
		return err
	}
	if err := r.refresh(); err != nil {
		return err
	}
	return r.Switch(branch, commit)
}

// Fetch downloads the origin's default branch and returns its commit, which is
// zero if the origin is empty.
func (r *Repo) Fetch(ctx context.Context, c Credentials) (commit Hash, err error) {
	url := r.Origin()
	if url == "" {
		return Hash{}, errNoRemote
	}
	err = withRemote(ctx, url, c, func(rm *remote) (err error) {
		_, commit, err = r.fetch(ctx, rm)
		return err
	})
	return commit, err
}

func (r *Repo) fetch(ctx context.Context, rm *remote) (branch string, commit Hash, err error) {
	session, err := connect(ctx, func() (transport.UploadPackSession, error) {
		return rm.transport.NewUploadPackSession(rm.endpoint, rm.auth)
	})
	if err != nil {
		return "", Hash{}, err
	}
	defer closeWith(ctx, session)()
	offer, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) || err == nil && len(offer.References) == 0 {
		return "", Hash{}, nil
	}
	if err != nil {
		return "", Hash{}, err
	}
	if branch = defaultBranch(offer); branch == "" {
		return "", Hash{}, errors.New("the remote has no default branch: set its HEAD to one")
	}
	if _, err := branchRef(branch); err != nil {
		return "", Hash{}, err
	}
	commit = offer.References[branchPrefix+branch]
	if r.objects.check(commit) != nil {
		request, err := r.request(rm, offer, branch)
		if err == nil {
			err = r.download(ctx, session, request)
		}
		if err != nil {
			return "", Hash{}, err
		}
	}
	return branch, commit, r.setRefs(commit, remotePrefix+branch)
}

// request asks for what is new on a branch since it was last fetched.
func (r *Repo) request(rm *remote, offer *packp.AdvRefs, branch string) (*packp.UploadPackRequest, error) {
	have, err := r.readRef(remotePrefix + branch)
	transport.FilterUnsupportedCapabilities(offer.Capabilities)
	request := packp.NewUploadPackRequestFromCapabilities(offer.Capabilities)
	request.Wants = []Hash{offer.References[branchPrefix+branch]}
	// The server in this process fails on a commit that it does not know.
	if !have.IsZero() && (rm.local == nil || rm.local.HasEncodedObject(have) == nil) {
		request.Haves = []Hash{have}
	}
	return request, err
}

// defaultBranch is the one that the remote's HEAD names, or else a usual or the only one.
func defaultBranch(offer *packp.AdvRefs) string {
	candidates := []plumbing.ReferenceName{plumbing.Main, plumbing.Master}
	if refs, err := offer.AllReferences(); err == nil && refs[plumbing.HEAD] != nil {
		candidates = slices.Insert(candidates, 0, refs[plumbing.HEAD].Target())
	}
	if len(offer.References) == 1 {
		for name := range offer.References {
			candidates = append(candidates, plumbing.ReferenceName(name))
		}
	}
	for _, name := range candidates {
		if _, ok := offer.References[name.String()]; ok && name.IsBranch() {
			return name.String()[len(branchPrefix):]
		}
	}
	return ""
}

func (r *Repo) download(ctx context.Context, session transport.UploadPackSession, request *packp.UploadPackRequest) error {
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return err
	}
	defer response.Close()
	var pack io.Reader = response
	if request.Capabilities.Supports(capability.Sideband64k) {
		pack = sideband.NewDemuxer(sideband.Sideband64k, response)
	} else if request.Capabilities.Supports(capability.Sideband) {
		pack = sideband.NewDemuxer(sideband.Sideband, response)
	}
	incoming := r.gitPath(incomingName)
	if err := os.RemoveAll(incoming); err != nil {
		return err
	}
	defer os.RemoveAll(incoming)
	if err := packfile.UpdateObjectStorage(openStorage(incoming), pack); err != nil {
		return err
	}
	return r.adoptPacks(filepath.Join(incoming, "objects", "pack"))
}

// adoptPacks moves packs into the repository. By name, an index comes before
// its pack, so no reader meets a pack without one.
func (r *Repo) adoptPacks(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	b := r.newBatch()
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if err := flushPath(path); err != nil {
			return err
		}
		if err := b.rename(path, r.gitPath("objects/pack/"+e.Name())); err != nil {
			return err
		}
	}
	return b.flush()
}

// connect gives up on dial when ctx ends, which go-git's SSH client does not.
func connect[S io.Closer](ctx context.Context, dial func() (S, error)) (none S, _ error) {
	type result struct {
		session S
		err     error
	}
	done := make(chan result)
	go func() {
		session, err := dial()
		select {
		case done <- result{session, err}:
		case <-ctx.Done():
			if err == nil {
				session.Close()
			}
		}
	}()
	select {
	case r := <-done:
		return r.session, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// closeWith closes session when ctx ends or its result is called.
func closeWith(ctx context.Context, session io.Closer) func() {
	stop := context.AfterFunc(ctx, func() { session.Close() })
	return func() {
		if stop() {
			session.Close()
		}
	}
}
