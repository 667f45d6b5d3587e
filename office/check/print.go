package check

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"deskforce/office/sandbox"
)

// maxPrinted bounds the PDF that comes out of the sandbox.
const maxPrinted = 64 << 20

// printScript converts the file that it is given, and sends the PDF to descriptor 3.
const printScript = `soffice --headless --norestore --convert-to pdf --outdir /tmp "$0" 3>&- && cat /tmp/document.pdf >&3`

// Print returns a Word, Excel or PowerPoint file as LibreOffice would print it, in a PDF. That happens in
// the sandbox, and runs none of its macros.
func (c *Checker) Print(ctx context.Context, name string, content []byte) ([]byte, error) {
	tool, err := c.libreOffice()
	if err != nil {
		return nil, err
	}
	printed, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	received := make(chan []byte)
	go func() {
		pdf, _ := io.ReadAll(io.LimitReader(printed, maxPrinted)) // a part of one fails the job too
		printed.Close()
		received <- pdf
	}()
	file := "document" + path.Ext(name)
	result, err := c.box.Run(ctx, sandbox.Job{
		Tool: tool, Command: []string{"sh", "-c", printScript, file}, Pipes: []*os.File{pipe},
		Limits:  sandbox.Limits{Time: 90 * time.Second, Memory: 2 << 30, Processes: 64, Output: 1 << 20, Disk: 512 << 20},
		Project: func(archive io.Writer) error { return writeOneFile(archive, file, content) },
	})
	pipe.Close()
	switch pdf := <-received; {
	case err != nil:
		return nil, err
	case result.Stopped != "":
		return nil, fmt.Errorf("LibreOffice was stopped because %s", result.Stopped)
	case result.Exit != 0:
		return nil, errors.New("LibreOffice could not lay it out")
	default:
		return pdf, nil
	}
}

func writeOneFile(archive io.Writer, name string, content []byte) error {
	w := tar.NewWriter(archive)
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err := w.Write(content)
	return errors.Join(err, w.Close())
}

// Printer returns nil if [Checker.Print] can work, and otherwise says what is missing.
func (c *Checker) Printer() error {
	_, err := c.libreOffice()
	return err
}

func (c *Checker) libreOffice() (sandbox.Tool, error) {
	if err := c.box.Check(); err != nil {
		return sandbox.Tool{}, err
	}
	return c.box.Find("LibreOffice", []string{"soffice", "libreoffice"}, func(program string) (sandbox.Tool, bool) {
		real, err := filepath.EvalSymlinks(program)
		// It is program/soffice in a folder of its own, parts of which Debian keeps elsewhere.
		paths := []string{filepath.Dir(filepath.Dir(real)), "/etc/libreoffice", "/var/lib/libreoffice", "/var/spool/libreoffice"}
		return sandbox.Tool{Commands: map[string]string{"soffice": real}, Paths: paths}, err == nil && filepath.Base(filepath.Dir(real)) == "program"
	})
}
