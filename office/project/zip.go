package project

import (
	"archive/zip"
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
		if len(content) >= smallFile && !slices.Contains(compressed, strings.ToLower(path.Ext(f.Path))) {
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
