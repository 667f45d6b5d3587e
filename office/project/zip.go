package project

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"deskforce/git"
)

// smallFile is the size under which compressing costs more than it saves.
const smallFile = 4 << 10

// compressed lists the formats that would shrink no further.
var compressed = strings.Fields(".png .jpg .jpeg .gif .webp .avif .mp3 .mp4 .mov .webm .woff2 .zip .gz .xz .docx .xlsx .pptx")

// shrinks reports whether a file is worth compressing. A large one is tried on a few samples.
func shrinks(name string, content []byte) bool {
	const large, samples = 256 << 10, 8
	if len(content) < smallFile || slices.Contains(compressed, strings.ToLower(path.Ext(name))) {
		return false
	}
	if len(content) < large {
		return true
	}
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.BestSpeed) // the level is valid, and a buffer takes anything
	for i := range samples {
		_, _ = w.Write(content[len(content)/samples*i:][:smallFile])
	}
	return w.Close() == nil && out.Len() < samples*smallFile*95/100
}

// Zip writes the draft's files as an archive, inside folder unless that is "". Given
// paths, which are sorted, it writes only those. It holds one file in memory at a time.
func (d *Draft) Zip(out io.Writer, folder string, paths ...string) error {
	if folder != "" && !git.ValidName(folder) {
		folder = SafeName(folder)
	}
	archive, now := zip.NewWriter(out), time.Now()
	for _, f := range changesBetween(nil, d.tree) {
		if _, listed := slices.BinarySearch(paths, f.Path); !listed && len(paths) > 0 {
			continue
		}
		content, err := d.checkedOut(f.Path, f.New)
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: path.Join(folder, f.Path), Modified: now}
		if shrinks(f.Path, content) {
			header.Method = zip.Deflate
		}
		header.SetMode(0o644)
		if f.New.Mode == git.Executable {
			header.SetMode(0o755)
		}
		w, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := w.Write(content); err != nil {
			return err
		}
	}
	return archive.Close()
}
