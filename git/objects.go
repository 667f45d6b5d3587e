package git

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// objects is a repository's object database.
type objects struct {
	gitDir string

	mu    sync.Mutex
	packs *filesystem.Storage // nil until needed
}

func openStorage(gitDir string) *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(gitDir), cache.NewObjectLRU(cache.MiByte))
}

// HashBlob returns the id of a file with this content.
func HashBlob(content []byte) Hash { return plumbing.ComputeHash(plumbing.BlobObject, content) }

func (o *objects) loosePath(h Hash) string {
	id := h.String()
	return o.gitDir + "/objects/" + id[:2] + "/" + id[2:]
}

// A deflater compresses loose objects at git's own level for them, which soon gives up on what does not shrink.
type deflater struct {
	*zlib.Writer
	out *bufio.Writer
}

var deflaters = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return &deflater{w, bufio.NewWriterSize(nil, 64<<10)}
}}

// write stages a loose object, and makes no copy of it in memory.
func (o *objects) write(b *batch, kind plumbing.ObjectType, content []byte) (Hash, error) {
	h := plumbing.ComputeHash(kind, content)
	return h, b.stage(stagedFile{path: o.loosePath(h)}, func(scratch string) error {
		return createWith(scratch, 0o444, func(f *os.File) error {
			d := deflaters.Get().(*deflater)
			defer deflaters.Put(d)
			d.out.Reset(f)
			d.Reset(d.out)
			fmt.Fprintf(d, "%s %d\x00", kind, len(content))
			_, _ = d.Write(content) // Close reports its error
			return cmp.Or(d.Close(), d.out.Flush())
		})
	})
}

// encode stages a tree or a commit.
func (o *objects) encode(b *batch, from object.Object) (Hash, error) {
	var encoded plumbing.MemoryObject
	if err := from.Encode(&encoded); err != nil {
		return Hash{}, err
	}
	content, err := contentOf(&encoded)
	if err != nil {
		return Hash{}, err
	}
	return o.write(b, from.Type(), content)
}

// decode reads a tree or a commit.
func (o *objects) decode(h Hash, into object.Object) error {
	content, err := o.read(into.Type(), h)
	if err != nil {
		return err
	}
	var encoded plumbing.MemoryObject
	encoded.SetType(into.Type())
	_, _ = encoded.Write(content) // to memory
	if err := into.Decode(&encoded); err != nil {
		return damaged(o.gitDir, fmt.Sprintf("%s %s", into.Type(), h), err)
	}
	return nil
}

func (o *objects) read(kind plumbing.ObjectType, h Hash) ([]byte, error) {
	content, err := o.readLoose(kind, h)
	if absent(err) {
		err = o.inPacks(func(s *filesystem.Storage) error {
			packed, err := s.EncodedObject(kind, h)
			if err == nil {
				content, err = contentOf(packed)
			}
			return err
		})
	}
	if err != nil {
		return nil, damaged(o.gitDir, fmt.Sprintf("%s %s", kind, h), err)
	}
	return content, nil
}

func (o *objects) readLoose(kind plumbing.ObjectType, h Hash) ([]byte, error) {
	f, err := openFile(o.loosePath(h))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := objfile.NewReader(f)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	found, size, err := r.Header()
	if err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), trustedSize)+bytes.MinRead))
	_, err = content.ReadFrom(r)
	if err == nil && (found != kind || size != int64(content.Len())) {
		err = objfile.ErrHeader
	}
	return content.Bytes(), err
}

// trustedSize is the most memory that is set aside on the word of a header, which may be damaged.
const trustedSize = 32 << 20

func contentOf(encoded plumbing.EncodedObject) ([]byte, error) {
	r, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content := make([]byte, encoded.Size())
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
		err = look(o.packs)
		if err == nil {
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
	f, err := openFile(path)
	if err != nil {
		return Hash{}, err
	}
	defer f.Close()
	h := plumbing.NewHasher(plumbing.BlobObject, size)
	_, err = io.Copy(h, io.LimitReader(f, size+1))
	return h.Sum(), err
}
