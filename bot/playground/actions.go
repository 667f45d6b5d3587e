package playground

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"deskforce/bot/slacksim"
)

var errGone = errors.New("that is no longer on the screen")

// An action is something that the visitor does, posted as a multipart form.
// Its effects arrive by the event stream; its error is shown to them.
type action func(r *http.Request) error

func (act action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseMultipartForm(maxPostBytes); err != nil {
		http.Error(w, fmt.Sprintf("that could not be read; the limit is %d MB: %v", maxPostBytes>>20, err), http.StatusBadRequest)
	} else if err := act(r); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}

// values returns a field's values with the line ends that Slack would send.
func values(r *http.Request, field string) (list []string) {
	for _, v := range r.PostForm[field] {
		if v != "" {
			list = append(list, strings.ReplaceAll(v, "\r\n", "\n"))
		}
	}
	return list
}

func files(r *http.Request, field string) (list []slacksim.File, err error) {
	for _, header := range r.MultipartForm.File[field] {
		part, err := header.Open()
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err = errors.Join(err, part.Close()); err != nil {
			return nil, err
		}
		list = append(list, slacksim.File{Name: header.Filename, Data: data})
	}
	return list, nil
}

func (p *Page) say(r *http.Request) error {
	c, text := p.channel(r), strings.TrimSpace(strings.Join(values(r, "text"), ""))
	attached, err := files(r, "files")
	switch {
	case err != nil:
		return err
	case c == nil:
		return errGone
	case strings.HasPrefix(text, "/"):
		return p.command(r, c, text, len(attached) > 0)
	case text == "" && len(attached) == 0:
		return nil
	}
	var extras []slacksim.Extra
	for _, f := range attached {
		extras = append(extras, slacksim.WithFile(f.Name, f.Data))
	}
	if r.FormValue("t") == "" {
		p.me.Say(c, text, extras...)
		return nil
	}
	root, ok := p.me.Message(r.FormValue("t"))
	if !ok {
		return errGone
	}
	p.me.Reply(root, text, extras...)
	return nil
}

func (p *Page) command(r *http.Request, c *slacksim.Channel, text string, hasFiles bool) error {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	switch name := strings.TrimSuffix(text, rest); {
	case !strings.EqualFold(name, slacksim.SlashCommand):
		return fmt.Errorf("%s is not a command here; try %s help", name, slacksim.SlashCommand)
	case r.FormValue("t") != "":
		return errors.New("commands do not work in threads; type it in the channel")
	case hasFiles:
		return errors.New("a command cannot carry files; send them in a direct message or a reply")
	}
	return p.me.Command(r.Context(), c, strings.TrimSpace(rest))
}

func (p *Page) shortcut(r *http.Request) error {
	m, ok := p.me.Message(r.FormValue("ts"))
	if !ok {
		return errGone
	}
	return p.me.Shortcut(r.Context(), m)
}

func (p *Page) press(r *http.Request) error {
	controls, err := p.controlsAt(r)
	if err != nil {
		return err
	}
	for _, c := range controls {
		if c.BlockID == r.FormValue("block") && c.Element.ActionID == r.FormValue("element") {
			return p.me.Press(r.Context(), c, values(r, "choice")...)
		}
	}
	return errGone
}

// controlsAt returns the controls of the message or view in which one was used.
// In a form, the app is also told what has been typed so far.
func (p *Page) controlsAt(r *http.Request) ([]slacksim.Control, error) {
	if m, ok := p.me.Message(r.FormValue("ts")); ok {
		return m.Controls(), nil
	}
	if home, ok := p.me.Home(); ok && home.ID == r.FormValue("view") {
		return home.Controls(), nil
	}
	v, entries, err := p.form(r)
	if err == nil && len(entries) > 0 {
		err = p.me.Type(r.Context(), entries...)
	}
	return v.Controls(), err
}

// form returns the open modal, and the inputs that the visitor has changed in it.
func (p *Page) form(r *http.Request) (v slacksim.View, entries []slacksim.Entry, err error) {
	v, ok := p.me.Modal()
	if !ok || v.ID != r.FormValue("view") {
		return v, nil, errGone
	}
	for _, b := range v.Blocks {
		if b.Type != "input" || !slices.Contains(r.PostForm["shown"], b.ID) {
			continue
		}
		entry := slacksim.Fill(b.ID, values(r, "input:"+b.ID)...)
		if entry.Files, err = files(r, "input:"+b.ID); err != nil {
			return v, nil, err
		}
		if len(entry.Files) > 0 || !slices.Equal(entry.Values, v.Values(b.ID, *b.Element)) {
			entries = append(entries, entry)
		}
	}
	return v, entries, nil
}

func (p *Page) submit(r *http.Request) error {
	v, entries, err := p.form(r)
	if err != nil || v.Submit == nil {
		return err
	}
	_, err = p.me.Submit(r.Context(), entries...) // the problems show in the form
	return err
}

func (p *Page) closeModal(r *http.Request) error { return p.me.CloseModal(r.Context()) }
