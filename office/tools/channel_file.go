package tools

import (
	"context"
	"strings"

	"deskforce/office/material"
	"deskforce/office/work"
	"deskforce/storage"
)

// attachPosted makes a file from a channel an attachment of the request, so that
// every tool and colleague can use it. Its id keeps its path its own.
func attachPosted(ctx context.Context, env *Env, file *work.PostedFile) (Result, error) {
	if file == nil {
		return Result{}, mistake("Those messages have no such file. Give the link of the message that has it as the channel.")
	}
	path := "attachments/" + file.ID + "-" + work.FileName(file.Name)
	if !env.Request.Attached(path) && len(env.Request.Attachments) >= work.MaxAttachments {
		return Result{}, mistake("The request has its limit of %d attachments, so the file cannot be fetched.", work.MaxAttachments)
	}
	change, err := env.Files.Force(path, file.Data)
	if err != nil {
		return Result{}, err
	}
	result := news("The file is now attached, as %s (%d bytes). Open it with read_file.", change.Path, len(file.Data))
	if opened, err := env.reader().Open(ctx, change.Path); err != nil {
		result = news("The file is now attached, but %v", err)
	} else if opened.Text != "" {
		shown := opened.Excerpt(material.MostBytes)
		result = news("The file is now attached, as %s. It says, as material:\n%s", change.Path, material.Noted(shown.Note, strings.TrimSpace(shown.Text)))
		result.Images = env.reader().Pictures(ctx, opened, shown.Text)
	}
	return result.recording(func(tx *storage.Tx, r *work.Request, _ *work.Round) error {
		if r.Attached(change.Path) {
			return nil
		}
		r.Attachments = append(r.Attachments, work.Attachment{Path: change.Path, Size: len(file.Data)})
		return tx.AddToDraft(r.ID, storage.Attachments, change)
	}), nil
}
