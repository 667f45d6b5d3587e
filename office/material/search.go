package material

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"deskforce/office/document"
	"deskforce/office/project"
)

const (
	maxMatchText = 300 // bytes of a long line that a Match shows
	// documentTime is how long a search spends on documents and archives, before it leaves the rest out.
	documentTime = 30 * time.Second
)

// A Match is a line that a search found.
type Match struct {
	Path string
	Line int    // from 1
	Text string // a long line is cut around the match, and marked with "…"
}

// Found is the outcome of a search.
type Found struct {
	Matches  []Match // the first few
	Total    int
	Unsought []string // documents that could not be read, or that there was no time for
}

// Search looks line by line through text files, documents and the files in zips. A pattern that is not a regular
// expression is taken literally.
func (r Reader) Search(ctx context.Context, pattern string, most int) (Found, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		re, err = regexp.Compile(regexp.QuoteMeta(pattern))
	}
	if err != nil || pattern == "" {
		return Found{}, project.Mistake("There is nothing to search for. Give some text or a regular expression.")
	}
	s := search{Reader: r, pattern: re, most: most, deadline: time.Now().Add(documentTime)}
	for _, f := range r.Files.Files() {
		content, err := r.Files.Read(f.Path)
		if err == nil {
			err = s.file(ctx, f.Path, content, true)
		}
		if err != nil {
			return Found{}, err
		}
	}
	return s.Found, nil
}

type search struct {
	Reader
	Found
	pattern  *regexp.Regexp
	most     int
	deadline time.Time
}

func (s *search) file(ctx context.Context, path string, content []byte, unpack bool) error {
	kind := document.KindOf(content)
	switch {
	case kind == document.Picture:
		return nil
	case kind != "" && time.Now().After(s.deadline):
		s.Unsought = append(s.Unsought, path)
		return nil
	}
	file, err := s.Decode(ctx, path, content)
	if errors.As(err, new(document.Problem)) {
		if kind != "" {
			s.Unsought = append(s.Unsought, path)
		}
		return nil
	}
	s.lines(path, file.Text)
	if err != nil || kind != document.Zip || !unpack {
		return err
	}
	members, _ := document.Members(content) // it has just been listed
	for _, member := range members {
		if time.Now().After(s.deadline) {
			s.Unsought = append(s.Unsought, "the rest of "+path)
			break
		}
		if inner, err := member.Content(); err != nil {
			s.Unsought = append(s.Unsought, path+"/"+member.Name)
		} else if err := s.file(ctx, path+"/"+member.Name, inner, false); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *search) lines(path, text string) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if at := s.pattern.FindStringIndex(line); at != nil {
			s.Total++
			if s.Total <= s.most {
				s.Matches = append(s.Matches, Match{path, number, around(line, at[0])})
			}
		}
	}
}

func around(line string, at int) string {
	start := max(0, min(at-maxMatchText/3, len(line)-maxMatchText))
	end := min(len(line), start+maxMatchText)
	text := strings.ToValidUTF8(line[start:end], "")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
