// Package deliver decides what comes with a report: which of a project's files are
// sent and in what form, and what of them is shown in the message. It only reads.
package deliver

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"deskforce/office/work"
)

// mostFiles is how many files come as themselves. Slack takes ten in a message,
// which leaves room for a diff and previews.
const mostFiles = 6

const documents = ".md .txt .csv .pdf .docx .xlsx .pptx .png .jpg .jpeg .svg"

// A Tree is a project at one commit. Its files are sorted by path.
type Tree interface {
	Files() []work.File
	Read(path string) ([]byte, error)
}

// Choose fills in what d sends and shows, from the request's final files.
func Choose(r *work.Request, t Tree, d *work.Delivery) {
	files := t.Files()
	changed := r.Changed(1)
	made := slices.DeleteFunc(slices.Clone(files), func(f work.File) bool { return r.Attached(f.Path) && !slices.Contains(changed, f.Path) })
	fresh := paths(among(made, d.Changed))
	d.Sent = map[string]string{}
	chosen := Named(made, r.Chosen())
	if r.Branch != "" { // its code is read in the diff
		chosen = slices.DeleteFunc(chosen, func(f work.File) bool { return !hasExtension(f.Path, documents) })
	}
	if len(chosen) > 0 {
		for _, deliverable := range group(r, t, chosen) {
			if isNew(r, d, deliverable.Name, among(files, deliverable.Paths)) {
				d.Chosen = append(d.Chosen, deliverable)
			}
		}
		d.Content = shown(t, paths(among(chosen, fresh)), r.Unattended(), true)
		return
	}
	d.Content = shown(t, fresh, r.Unattended(), false)
	var single []work.File
	switch {
	case r.Branch != "", r.Scheduled && len(fresh) == 0:
	case r.Scheduled && len(fresh) == 1:
		single = among(made, fresh)
	case len(made) == 1:
		single = made
	case len(made) > 1:
		d.Zip = isNew(r, d, r.Project+".zip", files)
	}
	if single != nil && isNew(r, d, path.Base(single[0].Path), single) {
		d.Single = single[0].Path
	}
}

// Named returns the files that the names spell, or that lie in the folders that they spell, in the names' order.
func Named(files []work.File, names []string) (found []work.File) {
	if len(names) == 0 {
		return nil
	}
	within, seen := map[string][]work.File{"": files}, map[string]bool{}
	for _, f := range files {
		for place := work.Fold(f.Path); place != ""; place = place[:max(strings.LastIndexByte(place, '/'), 0)] {
			within[place] = append(within[place], f)
		}
	}
	for _, name := range names {
		for _, f := range within[work.Fold(path.Clean("/" + strings.ReplaceAll(strings.Trim(name, " `"), `\`, "/"))[1:])] {
			if !seen[f.Path] {
				found, seen[f.Path] = append(found, f), true
			}
		}
	}
	return found
}

// group makes one archive of a site, or of more files than a message takes, and
// leaves every other file as itself.
func group(r *work.Request, t Tree, chosen []work.File) (all []work.Deliverable) {
	site := siteOf(t, chosen, r.Attached)
	loose := slices.DeleteFunc(slices.Clone(chosen), func(f work.File) bool {
		_, inSite := slices.BinarySearch(site, f.Path)
		return inSite
	})
	if len(loose) > mostFiles || slices.ContainsFunc(loose, func(f work.File) bool { return f.Size == 0 }) && len(loose) > 1 { // Slack refuses an empty file
		site, loose = slices.Sorted(slices.Values(append(site, paths(loose)...))), nil
	}
	if len(site) > 0 {
		all = append(all, work.Deliverable{Name: r.Project + ".zip", Paths: site, Zip: true})
	}
	for _, f := range loose {
		name := path.Base(f.Path)
		if slices.ContainsFunc(loose, func(other work.File) bool { return other != f && path.Base(other.Path) == name }) {
			name = strings.ReplaceAll(f.Path, "/", "-")
		}
		all = append(all, work.Deliverable{Name: name, Paths: []string{f.Path}})
	}
	return all
}

// isNew reports whether the client has yet to be sent these files under this name, and notes the answer in d.
func isNew(r *work.Request, d *work.Delivery, name string, files []work.File) bool {
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintln(sum, f.Path, f.Hash)
	}
	hash := fmt.Sprintf("%.12x", sum.Sum(nil))
	if r.Sent[name] == hash {
		d.Unchanged = append(d.Unchanged, name)
		return false
	}
	d.Sent[name] = hash
	return true
}

// among returns the files that have one of the sorted paths.
func among(files []work.File, sorted []string) []work.File {
	return slices.DeleteFunc(slices.Clone(files), func(f work.File) bool {
		_, found := slices.BinarySearch(sorted, f.Path)
		return !found
	})
}

func paths(files []work.File) []string {
	all := make([]string, len(files))
	for i, f := range files {
		all[i] = f.Path
	}
	return all
}
