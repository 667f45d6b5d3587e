package check

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"deskforce/office/work"
)

// files is a project in memory, by path.
type files map[string]string

// A memTree is a Tree that counts its reads.
type memTree struct {
	content files
	list    []work.File
	reads   int
}

func (f files) tree() *memTree {
	t := &memTree{content: f}
	for _, path := range slices.Sorted(maps.Keys(f)) {
		sum := sha256.Sum256([]byte(f[path]))
		t.list = append(t.list, work.File{Path: path, Size: int64(len(f[path])), Hash: hex.EncodeToString(sum[:20])})
	}
	return t
}

func (t *memTree) Files() []work.File { return t.list }

func (t *memTree) Read(path string) ([]byte, error) {
	t.reads++
	content, ok := t.content[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(content), nil
}

// load reads a folder. A symbolic link stands for the file that it names, or for an empty one.
func load(t testing.TB, dir string) files {
	t.Helper()
	project, root := files{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".pyc") {
			content, _ := fs.ReadFile(root, path)
			project[path] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return project
}
