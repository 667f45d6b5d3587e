package project

import (
	"archive/zip"
	"bytes"
	"path"
	"time"

	"deskforce/git"
)

// smallFile is the size under which compressing costs more than it saves.
const smallFile = 4 << 10

// Zip returns the draft's files as an archive, inside folder unless that is "".
func (d *Draft) Zip(folder string) ([]byte, error) {
	if folder != "" && !git.ValidName(folder) {
		folder = SafeName(folder)
	}
	var out bytes.Buffer
	archive, now := zip.NewWriter(&out), time.Now()
	for _, f := range changesBetween(nil, d.tree) {
		content, err := d.content(f.New)
		if err != nil {
			return nil, err
		}
		header := &zip.FileHeader{Name: path.Join(folder, f.Path), Modified: now}
		if len(content) >= smallFile {
			header.Method = zip.Deflate
		}
		if header.SetMode(0o644); f.New.Mode == git.Executable {
			header.SetMode(0o755)
		}
		w, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
