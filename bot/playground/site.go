package playground

import (
	"archive/zip"
	"bytes"
	"crypto/subtle"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"deskforce/bot/slacksim"
)

// sitePrefix starts the address of a delivered page: /site/KEY/FILE/PATH. Such a
// page has no origin, and so no cookie. The key, which opens nothing else, stands in.
const sitePrefix = "/site/"

// siteAddress returns where to see the front page that a file is or holds, or "".
func (p *Page) siteAddress(f *slacksim.File) string {
	page := frontPage(f)
	if page == "" {
		return ""
	}
	return (&url.URL{Path: sitePrefix + p.siteKey + "/" + f.ID + "/" + page}).EscapedPath()
}

func frontPage(f *slacksim.File) string {
	if path.Ext(f.Name) == ".html" {
		return f.Name
	}
	archive, err := unzip(f)
	if err != nil {
		return ""
	}
	for _, pattern := range []string{"*/index.html", "*/*.html", "*/*/index.html"} { // a project is zipped in its folder
		if pages, _ := fs.Glob(archive, pattern); len(pages) > 0 {
			return pages[0]
		}
	}
	return ""
}

func unzip(f *slacksim.File) (*zip.Reader, error) {
	return zip.NewReader(bytes.NewReader(f.Data), int64(len(f.Data)))
}

// serveSite serves a delivered page in a sandbox, from which it can load only delivered files.
func (p *Page) serveSite(w http.ResponseWriter, r *http.Request) {
	key, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, sitePrefix), "/")
	id, name, _ := strings.Cut(rest, "/")
	f := p.sim.File(id)
	if subtle.ConstantTimeCompare([]byte(key), []byte(p.siteKey)) != 1 || f == nil {
		http.NotFound(w, r)
		return
	}
	own := "http://" + r.Host + sitePrefix + key + "/"
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts allow-forms allow-modals; form-action 'none'; default-src "+own+" 'unsafe-inline' data: blob:")
	w.Header().Set("Access-Control-Allow-Origin", "null") // which is the sandbox; its modules and fonts need this
	content, err := fileIn(f, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// fileIn returns the file itself, or a member of the archive that it is.
func fileIn(f *slacksim.File, name string) ([]byte, error) {
	if name == f.Name {
		return f.Data, nil
	}
	archive, err := unzip(f)
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(archive, name)
}
