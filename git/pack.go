package git

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// incomingName is where a pack stays until it is whole and flushed.
	incomingName = "deskforce-incoming"

	looseFolders = 64 // of the 256, which about 75 loose objects fill
	mostPacks    = 12
	deltaWindow  = 4
	// The encoder holds a pack's objects in memory. These sizes are on disk.
	largestPacked = 1 << 20
	packBytes     = 16 << 20
)

// Pack gathers loose objects, and small packs, into one pack once there are many.
// It drops no object, whether or not a ref leads to it.
func (r *Repo) Pack() error {
	var g gathering
	if err := errors.Join(g.addLoose(r.gitPath("objects")), g.addPacks(r.gitPath("objects/pack"))); err != nil || len(g.files) == 0 {
		return err
	}
	source, pack := io.Pipe()
	go func() {
		_, err := packfile.NewEncoder(pack, openStorage(r.gitDir), false).Encode(g.objects, deltaWindow)
		pack.CloseWithError(err)
	}()
	defer source.Close()
	return r.addPack(source, g.files)
}

// A gathering is the objects of a new pack, and the files that it replaces.
type gathering struct {
	objects []Hash
	files   []string
	size    int64
}

// take adds a file to those that are replaced, if there is room for it.
func (g *gathering) take(path string) bool {
	size := stampAt(path).size
	if size > largestPacked || g.size+size > packBytes {
		return false
	}
	g.files, g.size = append(g.files, path), g.size+size
	return true
}

func (g *gathering) addLoose(dir string) error {
	folders, err := os.ReadDir(dir)
	if len(folders) < looseFolders {
		return err
	}
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(dir, folder.Name())) // what cannot be read stays loose
		for _, f := range files {
			if id := folder.Name() + f.Name(); plumbing.IsHash(id) && g.take(filepath.Join(dir, folder.Name(), f.Name())) {
				g.objects = append(g.objects, plumbing.NewHash(id))
			}
		}
	}
	return nil
}

// addPacks leaves alone the packs that real git has written files about.
func (g *gathering) addPacks(dir string) error {
	entries, _ := os.ReadDir(dir) // there is none before the first pack
	files := map[string]int{}
	for _, e := range entries {
		name, _, _ := strings.Cut(e.Name(), ".")
		files[name]++
	}
	if len(files) <= mostPacks || files["multi-pack-index"] > 0 {
		return nil
	}
	for name, count := range files {
		stem := filepath.Join(dir, name)
		if count != 2 || !g.take(stem+".pack") {
			continue
		}
		g.files = append(g.files, stem+".idx") // after its pack, so that no reader meets a pack without one
		if err := g.addIndexed(stem + ".idx"); err != nil {
			return err
		}
	}
	return nil
}

func (g *gathering) addIndexed(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	index := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(f).Decode(index); err != nil {
		return err
	}
	entries, err := index.Entries()
	for err == nil {
		var e *idxfile.Entry
		e, err = entries.Next()
		if err == nil {
			g.objects = append(g.objects, e.Hash)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// addPack puts a pack in the repository, flushed, and only then removes the files that it replaces.
func (r *Repo) addPack(pack io.Reader, replaced []string) error {
	incoming := r.gitPath(incomingName)
	if err := os.RemoveAll(incoming); err != nil {
		return err
	}
	defer os.RemoveAll(incoming)
	if err := packfile.UpdateObjectStorage(openStorage(incoming), pack); err != nil {
		return err
	}
	journal, err := r.lockJournal() // a backup must find each object in one place or the other
	if err != nil {
		return err
	}
	defer journal.Close()
	added, err := r.adoptPacks(filepath.Join(incoming, "objects", "pack"))
	if err != nil {
		return err
	}
	for _, path := range replaced {
		if added[path] { // the same pack was made before a crash
			continue
		}
		if err := os.Remove(path); err != nil && !absent(err) {
			return err
		}
		_ = syscall.Rmdir(filepath.Dir(path)) // refused if anything is left
	}
	return nil
}

// adoptPacks moves packs into the repository. By name, an index comes before
// its pack, so no reader meets a pack without one.
func (r *Repo) adoptPacks(dir string) (added map[string]bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	b, added := r.newBatch(), map[string]bool{}
	for _, e := range entries {
		from, to := filepath.Join(dir, e.Name()), filepath.Join(r.gitPath("objects/pack"), e.Name())
		if err := flushPath(from); err != nil {
			return nil, err
		}
		if err := b.rename(from, to); err != nil {
			return nil, err
		}
		added[to] = true
	}
	return added, b.flush()
}
