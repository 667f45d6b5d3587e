package slacksim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A File is an upload or an attachment. To attach one, set Name and Data.
// Files handed out by a [Sim] must not be changed.
type File struct {
	ID    string
	Name  string
	Title string
	Data  []byte

	sim        *Sim
	length     int      // announced by the app
	completed  bool     // by files.completeUploadExternal
	ready      bool     // processed, and so usable
	sharedIn   *Message // nil for a private file
	captions   *File    // the whole of a clip's transcript
	transcript *string  // of a voice clip
}

// MIMEType is the type that Slack would report for the file.
func (f *File) MIMEType() string {
	kind, _, _ := strings.Cut(cmp.Or(mime.TypeByExtension(path.Ext(f.Name)), http.DetectContentType(f.Data)), ";")
	return kind
}

// Uploads returns the files that the app has finished uploading, oldest first.
func (s *Sim) Uploads() []*File { return read(s, func() []*File { return slices.Clone(s.uploads) }) }

// File returns the upload or attachment with this id, or nil.
func (s *Sim) File(id string) *File { return read(s, func() *File { return s.readyFile(id) }) }

func (s *Sim) readyFile(id string) *File {
	if f := s.files[id]; f != nil && f.ready {
		return f
	}
	return nil
}

// attach stores a person's files.
func (s *Sim) attach(files []File) (stored []*File) {
	for _, f := range files {
		f.ID, f.Title, f.sim, f.completed, f.ready = s.newID("F"), cmp.Or(f.Title, f.Name), s, true, true
		if f.transcript != nil && *f.transcript != "" {
			f.captions = s.attach([]File{{Name: "file.vtt", Data: []byte("WEBVTT\n\n00:00.000 --> 01:00.000\n" + *f.transcript + "\n")}})[0]
		}
		s.files[f.ID] = &f
		stored = append(stored, &f)
	}
	return stored
}

type wireFile struct {
	ID        string `json:"id"`
	Name      string `json:"name,omitempty"`
	Title     string `json:"title,omitempty"`
	MIMEType  string `json:"mimetype,omitempty"`
	Size      int    `json:"size,omitempty"`
	URL       string `json:"url_private,omitempty"`
	Download  string `json:"url_private_download,omitempty"`
	Permalink string `json:"permalink,omitempty"`
	Access    string `json:"file_access,omitempty"`
	// Shares is keyed by "public" or "private", and then by channel.
	Shares map[string]map[string][]wireMessage `json:"shares,omitempty"`

	Transcription *wireTranscription `json:"transcription,omitempty"`
	VTT           string             `json:"vtt,omitempty"`
}

type wireTranscription struct {
	Status  string `json:"status"`
	Preview struct {
		Content string `json:"content"`
		HasMore bool   `json:"has_more"`
	} `json:"preview,omitzero"`
}

// transcriptPreview is how much of a clip's transcript comes with its file. The
// figure is the simulator's own.
const transcriptPreview = 200

func (f *File) transcription() *wireTranscription {
	switch {
	case f.transcript == nil:
		return nil
	case *f.transcript == "":
		return &wireTranscription{Status: "none"}
	}
	w := &wireTranscription{Status: "complete"}
	w.Preview.Content, w.Preview.HasMore = (*f.transcript)[:min(len(*f.transcript), transcriptPreview)], len(*f.transcript) > transcriptPreview
	return w
}

func (f *File) wire() wireFile {
	at := "files/" + f.ID + "/" + url.PathEscape(path.Base("/_"+f.Name))
	var vtt string
	if f.captions != nil {
		vtt = f.captions.wire().URL
	}
	return wireFile{
		ID: f.ID, Name: f.Name, Title: f.Title, MIMEType: f.MIMEType(), Size: len(f.Data), Access: "visible",
		URL: f.sim.origin + "/" + at, Download: f.sim.origin + "/" + at, Permalink: WorkspaceURL + at, Transcription: f.transcription(), VTT: vtt,
	}
}

func (s *Sim) fileInfo(args url.Values) (any, error) {
	f := s.files[args.Get("file")]
	if f == nil || !f.completed {
		return nil, refuse("file_not_found")
	}
	w := f.wire()
	if m := f.sharedIn; m != nil {
		audience := "public"
		if m.Channel.hidden() {
			audience = "private"
		}
		w.Shares = map[string]map[string][]wireMessage{audience: {m.Channel.ID: {{TS: m.TS, ThreadTS: m.ThreadTS}}}}
	}
	return struct {
		File wireFile `json:"file"`
	}{w}, nil
}

func (s *Sim) startUpload(args url.Values) (any, error) {
	length, err := strconv.Atoi(args.Get("length"))
	switch {
	case s.trouble.uploadsOff:
		return nil, refuse("file_uploads_disabled")
	case err != nil || length <= 0 || args.Get("filename") == "":
		return nil, misuse("missing_argument", "needs a filename and a length above 0")
	case args.Get("snippet_type") != "" && length > 1<<20:
		return nil, misuse("snippet_too_large")
	}
	f := &File{ID: s.newID("F"), Name: args.Get("filename"), sim: s, length: length}
	s.files[f.ID] = f
	return struct {
		URL string `json:"upload_url"`
		ID  string `json:"file_id"`
	}{s.origin + "/upload/" + f.ID, f.ID}, nil
}

func (s *Sim) serveUpload(w http.ResponseWriter, r *http.Request) {
	data, err := uploadedBytes(r)
	if errors.Is(err, errEndsTwice) {
		s.change(func() { s.fault(Refused, "upload: %v", err) })
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	status := http.StatusOK
	s.change(func() {
		switch f := s.files[r.PathValue("id")]; {
		case f == nil || f.completed:
			status = http.StatusNotFound
		case len(data) != f.length:
			s.fault(Refused, "upload of %s: %d bytes, but %d were announced", f.Name, len(data), f.length)
			status = http.StatusBadRequest
		default:
			f.Data = data
		}
	})
	w.WriteHeader(status)
}

// uploadedBytes reads the field "file" of a multipart form, or else the whole
// body. A form must end once, since readers differ on which ending counts.
func uploadedBytes(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	kind, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // any other kind is the file itself
	if err != nil || !strings.HasPrefix(kind, "multipart/") {
		return body, err
	}
	if bytes.Count(body, []byte("\r\n--"+params["boundary"]+"--")) > 1 {
		return nil, errEndsTwice
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	part, _, err := r.FormFile("file")
	if err != nil {
		return nil, err
	}
	defer part.Close()
	return io.ReadAll(part)
}

var errEndsTwice = errors.New("the multipart form ends twice")

func (s *Sim) completeUpload(args url.Values) (any, error) {
	var named []wireFile
	if err := json.Unmarshal([]byte(args.Get("files")), &named); err != nil || len(named) == 0 {
		return nil, misuse("invalid_arguments", "files must list one file at least")
	}
	var files []*File
	for _, n := range named {
		f := s.files[n.ID]
		if f == nil || f.Data == nil || f.completed {
			return nil, refuse("file_not_found")
		}
		files = append(files, f)
	}
	m, err := s.shareMessage(args)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		f.Title, f.completed = cmp.Or(named[i].Title, f.Name), true
	}
	if s.trouble.shareDelay > 0 {
		s.after(s.trouble.shareDelay, func() { s.share(m, files) })
	} else {
		s.share(m, files)
	}
	return struct {
		Files []wireFile `json:"files"`
	}{named}, nil
}

// shareMessage returns the message that will carry an upload, or nil for a private one.
func (s *Sim) shareMessage(args url.Values) (*Message, error) {
	id := cmp.Or(args.Get("channel_id"), args.Get("channels"))
	if id == "" {
		return nil, nil
	}
	c, err := s.writable(id)
	if err != nil {
		return nil, err
	}
	content := url.Values{"thread_ts": args["thread_ts"], "text": args["initial_comment"]}
	if content.Get("text") == "" {
		if args.Get("blocks") == "" {
			return &Message{Channel: c, From: s.App, ThreadTS: args.Get("thread_ts")}, nil
		}
		content["blocks"] = args["blocks"]
	}
	return s.compose(c, content)
}

func (s *Sim) share(m *Message, files []*File) {
	for _, f := range files {
		f.ready, f.sharedIn = true, m
	}
	s.uploads = append(s.uploads, files...)
	if m != nil {
		m.Files = files
		s.post(m)
	}
}

// checkImages refuses an image block whose file is not a processed picture.
func (s *Sim) checkImages(blocks []Block) error {
	for _, b := range blocks {
		if b.SlackFile == nil {
			continue
		}
		f := s.readyFile(b.FileID())
		if f == nil || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif"}, f.MIMEType()) {
			r := &refusal{Code: "invalid_blocks", fault: f != nil || s.files[b.FileID()] == nil}
			r.Metadata.Messages = []string{"[ERROR] invalid slack file"}
			return r
		}
	}
	return nil
}

func (s *Sim) serveDownload(w http.ResponseWriter, r *http.Request) {
	f := read(s, func() *File {
		if bearer(r) != BotToken || s.trouble.signIn || s.need("files:read") != nil {
			return nil
		}
		return s.readyFile(r.PathValue("id"))
	})
	if f == nil {
		http.Redirect(w, r, "/signin?redir="+url.QueryEscape(r.URL.Path), http.StatusFound)
		return
	}
	w.Header().Set("Content-Type", f.MIMEType())
	w.Header().Set("Content-Disposition", "attachment")
	_, _ = w.Write(f.Data) // the client may stop at its own size limit
}

// serveSignIn is what Slack shows, with status 200, in place of a file that the token cannot read.
func serveSignIn(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "<!DOCTYPE html><title>Slack</title><h1>Sign in to Acme</h1>")
}
