package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// Clone makes the folder, which must not exist, a repository that holds the default
// branch at url, and checks nothing out. On failure it leaves nothing.
func (r *Repo) Clone(ctx context.Context, url string, c Credentials) error {
	return withRemote(ctx, url, c, func(ctx context.Context, rm *remote) error {
		return r.build(r.dir, func(clone *Repo) error { return clone.fill(ctx, rm) })
	})
}

func (r *Repo) fill(ctx context.Context, rm *remote) error {
	if err := r.create(rm.url, "no-checkout"); err != nil { // a branch that never exists, so git status is clean
		return err
	}
	fetched, err := r.fetch(ctx, rm, "")
	if err != nil {
		return err
	}
	tree, err := r.Tree(fetched.Default)
	if files, size := tree.Total(); files > r.options.MaxFiles || size > r.options.MaxSize {
		return fmt.Errorf("the repository has %d files and %d MB, and the limits are %d and %d MB: choose a smaller one",
			files, size>>20, r.options.MaxFiles, r.options.MaxSize>>20)
	}
	return err
}

// Fetched is where the origin's branches stand. A commit is zero if there is no such branch.
type Fetched struct {
	Default Hash
	Branch  Hash // the one that was asked for
	Before  Hash // the same, as of the last fetch or push
}

// Fetch downloads the origin's default branch, and the given one if it is there.
func (r *Repo) Fetch(ctx context.Context, branch string, c Credentials) (fetched Fetched, err error) {
	if _, err := branchRef(branch); err != nil {
		return Fetched{}, err
	}
	err = r.withOrigin(ctx, c, func(ctx context.Context, rm *remote) (err error) {
		fetched, err = r.fetch(ctx, rm, branch)
		return err
	})
	return fetched, err
}

func (r *Repo) fetch(ctx context.Context, rm *remote, branch string) (f Fetched, err error) {
	rm.expect()
	session, err := connect(ctx, func() (transport.UploadPackSession, error) {
		return rm.transport.NewUploadPackSession(rm.endpoint, rm.auth)
	})
	if err != nil {
		return f, err
	}
	defer closeWith(ctx, session)()
	offer, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) || err == nil && len(offer.References) == 0 {
		return f, nil
	}
	if err != nil {
		return f, err
	}
	main, err := r.checkOffer(offer)
	if err != nil {
		return f, err
	}
	f.Default, f.Branch = offer.References[branchPrefix+main], offer.References[branchPrefix+branch]
	tips := map[string]Hash{remotePrefix + main: f.Default}
	if branch != "" {
		if f.Before, err = r.Remote(branch); err != nil {
			return f, err
		}
		tips[remotePrefix+branch] = f.Branch
	}
	request, err := r.request(rm, offer, tips)
	if err == nil && len(request.Wants) > 0 {
		err = r.download(ctx, rm, session, request)
	}
	rm.quiet.Stop()
	if err != nil {
		return f, err
	}
	return f, r.setRemoteRefs(tips, main)
}

// checkOffer returns the default branch of a remote that can be used.
func (r *Repo) checkOffer(offer *packp.AdvRefs) (branch string, err error) {
	if len(offer.Shallows) > 0 {
		return "", errShallow
	}
	known, err := r.DefaultBranch()
	if err != nil {
		return "", err
	}
	branch = defaultBranch(offer, known)
	if branch == "" {
		return "", errors.New("the remote has no default branch: set its HEAD to one")
	}
	_, err = branchRef(branch)
	return branch, err
}

// request asks for what is new at the tips of remote refs since they were last fetched.
func (r *Repo) request(rm *remote, offer *packp.AdvRefs, tips map[string]Hash) (*packp.UploadPackRequest, error) {
	transport.FilterUnsupportedCapabilities(offer.Capabilities)
	request := packp.NewUploadPackRequestFromCapabilities(offer.Capabilities)
	for ref, tip := range tips {
		if !tip.IsZero() && r.objects.check(tip) != nil {
			request.Wants = append(request.Wants, tip)
		}
		have, err := r.readRef(ref)
		if err != nil {
			return nil, err
		}
		// The server in this process fails on a commit that it does not know.
		if !have.IsZero() && (rm.local == nil || rm.local.HasEncodedObject(have) == nil) {
			request.Haves = append(request.Haves, have)
		}
	}
	// Azure DevOps refuses a client without this. go-git leaves it out since it cannot
	// negotiate in rounds, but it reads the answer to one round, which is all that is sent.
	if strings.Contains(rm.endpoint.Path, "/_git/") || strings.HasSuffix(rm.endpoint.Host, ".azure.com") || strings.HasSuffix(rm.endpoint.Host, ".visualstudio.com") {
		return request, request.Capabilities.Set(capability.MultiACKDetailed)
	}
	return request, nil
}

// defaultBranch is the one that the remote's HEAD names, or else a usual one, the last known or the only one.
func defaultBranch(offer *packp.AdvRefs, known string) string {
	candidates := []plumbing.ReferenceName{plumbing.Main, plumbing.Master, plumbing.NewBranchReferenceName(known)}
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

func (r *Repo) download(ctx context.Context, rm *remote, session transport.UploadPackSession, request *packp.UploadPackRequest) error {
	rm.expect()
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return err
	}
	defer response.Close()
	var pack io.Reader = readerFunc(func(p []byte) (int, error) {
		rm.expect()
		defer rm.quiet.Stop() // indexing is no silence of the remote's
		return response.Read(p)
	})
	if request.Capabilities.Supports(capability.Sideband64k) {
		pack = sideband.NewDemuxer(sideband.Sideband64k, pack)
	} else if request.Capabilities.Supports(capability.Sideband) {
		pack = sideband.NewDemuxer(sideband.Sideband, pack)
	}
	return r.addPack(pack, nil)
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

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
