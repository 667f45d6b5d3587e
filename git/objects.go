package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	pool "github.com/go-git/go-git/v5/utils/sync"
)

// A compressor takes a megabyte to make, so all repositories share a few.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for an unknown level
	return w
}}

// objects is a repository's object database. Loose objects, which are all that
// most projects have, are handled here, and packs by go-git.
type objects struct {
	gitDir string

	mu    sync.Mutex
	packs *filesystem.Storage // nil until needed
}

func openStorage(gitDir string) *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(gitDir), cache.NewObjectLRU(cache.MiByte))
}

// HashBlob returns the id of a file with this content.
func HashBlob(content []byte) Hash { return hashObject(plumbing.BlobObject, content) }

func objectHeader(kind plumbing.ObjectType, size int64) []byte {
	return fmt.Appendf(nil, "%s %d\x00", kind, size)
}

func hashObject(kind plumbing.ObjectType, content []byte) Hash {
	h := sha1.New()
	h.Write(objectHeader(kind, int64(len(content))))
	h.Write(content)
	return Hash(h.Sum(nil))
}

func (o *objects) loosePath(h Hash) string {
	id := h.String()
	return o.gitDir + "/objects/" + id[:2] + "/" + id[2:]
}

func (o *objects) write(b *batch, kind plumbing.ObjectType, content []byte) (Hash, error) {
	var out bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	w.Reset(&out)
	_, headerErr := w.Write(objectHeader(kind, int64(len(content))))
	_, contentErr := w.Write(content)
	err := errors.Join(headerErr, contentErr, w.Close())
	w.Reset(nil)
	compressors.Put(w)
	if err != nil {
		return Hash{}, err
	}
	h := hashObject(kind, content)
	return h, b.replace(o.loosePath(h), out.Bytes(), 0o444, nil)
}

func (o *objects) read(kind plumbing.ObjectType, h Hash) ([]byte, error) {
	content, err := o.readLoose(kind, h)
	if absent(err) {
		err = o.inPacks(func(s *filesystem.Storage) error {
			content, err = readPacked(s, kind, h)
			return err
		})
	}
	if err != nil {
		return nil, damaged(o.gitDir, fmt.Sprintf("%s %s", kind, h), err)
	}
	return content, nil
}

func (o *objects) readLoose(kind plumbing.ObjectType, h Hash) ([]byte, error) {
	compressed, err := readFile(o.loosePath(h))
	if err != nil {
		return nil, err
	}
	z, err := pool.GetZlibReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	defer pool.PutZlibReader(z)
	raw, err := io.ReadAll(z.Reader)
	if err != nil {
		return nil, err
	}
	_, content, _ := bytes.Cut(raw, []byte{0})
	if !bytes.HasPrefix(raw, objectHeader(kind, int64(len(content)))) {
		return nil, plumbing.ErrInvalidType
	}
	return content, nil
}

func readPacked(s *filesystem.Storage, kind plumbing.ObjectType, h Hash) ([]byte, error) {
	object, err := s.EncodedObject(kind, h)
	if err != nil {
		return nil, err
	}
	r, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content := make([]byte, object.Size())
	_, err = io.ReadFull(r, content)
	return content, err
}

func (o *objects) size(h Hash) (size int64, err error) {
	err = o.inPacks(func(s *filesystem.Storage) error {
		size, err = s.EncodedObjectSize(h)
		return err
	})
	if err != nil {
		return 0, damaged(o.gitDir, "object "+h.String(), err)
	}
	return size, nil
}

// check fails if an object is gone.
func (o *objects) check(h Hash) error {
	if exists(o.loosePath(h)) {
		return nil
	}
	_, err := o.size(h)
	return err
}

// inPacks runs look, and on failure again with a fresh list of packs, since a
// fetch or git gc may have changed them.
func (o *objects) inPacks(look func(*filesystem.Storage) error) (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for range 3 {
		if o.packs == nil {
			o.packs = openStorage(o.gitDir)
		}
		if err = look(o.packs); err == nil {
			return nil
		}
		o.packs = nil
	}
	return err
}

// Blob returns the content of a file.
func (r *Repo) Blob(h Hash) ([]byte, error) { return r.objects.read(plumbing.BlobObject, h) }

// hashFile returns the blob id of a file without holding it in memory.
func hashFile(path string, size int64) (Hash, error) {
	f, err := open(path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return Hash{}, err
	}
	defer f.Close()
	h := sha1.New()
	h.Write(objectHeader(plumbing.BlobObject, size))
	_, err = io.Copy(h, io.LimitReader(f, size+1))
	return Hash(h.Sum(nil)), err
}
