package slackapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// Upload shares files, none of them empty, in a conversation that the app is in.
// The comment is mrkdwn.
func (w *Workspace) Upload(ctx context.Context, at Place, comment string, files ...work.Upload) error {
	ids, err := w.Stage(ctx, files)
	if err != nil {
		return err
	}
	return w.Share(ctx, at, comment, ids)
}

// Stage sends files' contents. Nobody sees them until they are shared.
func (w *Workspace) Stage(ctx context.Context, files []work.Upload) (ids []string, err error) {
	for _, file := range files {
		id, err := w.stageFile(ctx, file)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// ErrUnreadable says that a file's content could not be produced.
var ErrUnreadable = errors.New("the file cannot be read")

// stageFile keeps content that is written in a file with no name, since Slack wants the size first.
func (w *Workspace) stageFile(ctx context.Context, file work.Upload) (id string, err error) {
	if file.Write == nil {
		return w.stageContent(ctx, file.Name, bytes.NewReader(file.Data), int64(len(file.Data)))
	}
	spool, err := os.CreateTemp("", "deskforce-upload-")
	if err != nil {
		return "", err
	}
	defer spool.Close()
	if err := errors.Join(os.Remove(spool.Name()), file.Write(spool)); err != nil {
		return "", errors.Join(ErrUnreadable, err)
	}
	size, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return "", err
	}
	return w.stageContent(ctx, file.Name, spool, size)
}

func (w *Workspace) stageContent(ctx context.Context, name string, content io.ReaderAt, size int64) (id string, err error) {
	err = w.insist(ctx, "files.getUploadURLExternal", func() error {
		target, err := w.api.GetUploadURLExternalContext(ctx, slack.GetUploadURLExternalParameters{FileName: name, FileSize: int(size)})
		if err != nil {
			return err
		}
		id = target.FileID
		return w.sendBytes(ctx, target.UploadURL, io.NewSectionReader(content, 0, size))
	})
	return id, err
}

// sendBytes posts a file's content as it is. The client's own UploadToURL ends its
// multipart body twice, and a reader may take the first ending for part of the file.
func (w *Workspace) sendBytes(ctx context.Context, address string, content *io.SectionReader) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, content)
	if err != nil {
		return err
	}
	request.ContentLength = content.Size()
	if !w.owns(request.URL) {
		return fmt.Errorf("%w: %s", ErrForeignHost, request.URL.Host)
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	response, err := w.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // so that the connection is kept; the status is the answer
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // without one, the pacer has a least wait
		return &slack.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	}
	return slack.StatusCodeError{Code: response.StatusCode, Status: response.Status}
}

// ErrForeignHost says that Slack named another host for an upload.
var ErrForeignHost = errors.New("the address for the upload is not Slack's")

// owns reports whether an address is Slack's, or at the API that was configured.
func (w *Workspace) owns(u *url.URL) bool {
	host := "." + strings.ToLower(u.Hostname())
	return u.Scheme == "https" && (strings.HasSuffix(host, ".slack.com") || strings.HasSuffix(host, ".slack-gov.com")) ||
		strings.HasPrefix(strings.ToLower(w.config.APIURL), strings.ToLower(u.Scheme+"://"+u.Host+"/"))
}

// Share posts staged files as one message. Slack allows it once for each file.
func (w *Workspace) Share(ctx context.Context, at Place, comment string, ids []string) error {
	params := slack.CompleteUploadExternalParameters{Channel: at.Channel, ThreadTimestamp: at.Thread, InitialComment: comment}
	for _, id := range ids {
		params.Files = append(params.Files, slack.FileSummary{ID: id})
	}
	return w.call(ctx, "files.completeUploadExternal", func() error {
		_, err := w.api.CompleteUploadExternalContext(ctx, params)
		return err
	})
}

// Reshare resolves a share that is in doubt, and reports false if the files have
// to be staged afresh. Trying again cannot double it, as Slack completes a file
// once; but a share takes a while to show, so a refusal may mean that it worked.
func (w *Workspace) Reshare(ctx context.Context, at Place, ids []string) (shared bool, err error) {
	var file *slack.File
	err = w.insist(ctx, "files.info", func() (err error) {
		file, _, _, err = w.api.GetFileInfoContext(ctx, ids[0], 0, 0)
		return err
	})
	known := err == nil
	if known && len(file.Shares.Public)+len(file.Shares.Private) > 0 || !known && !Refused(err) {
		return known, err
	}
	err = w.Share(ctx, at, "", ids)
	if Refused(err) && !Gone(err) {
		return known, nil
	}
	return err == nil, err
}
