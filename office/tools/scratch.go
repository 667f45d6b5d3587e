package tools

import (
	"errors"
	"slices"
	"strings"

	"deskforce/storage"
)

// scratchFolder is where commands find the files that outside tools gave the request.
const scratchFolder = "/tmp/"

// read returns a file of the draft, or one that an outside tool gave.
func (env *Env) read(path string) ([]byte, error) {
	if name, scratch := strings.CutPrefix(path, scratchFolder); scratch {
		if content, err := env.DB.ToolFile(env.Request.ID, name); !errors.Is(err, storage.ErrNotFound) {
			return content, err
		}
	}
	return env.Files.Read(path)
}

// unlaid returns the files from outside tools that the round's folder has yet to be given, by name.
func (env *Env) unlaid() (map[string]string, error) {
	names, err := env.DB.ToolFileNames(env.Request.ID)
	files := map[string]string{}
	for _, name := range names {
		if slices.Contains(env.Open.laid, name) {
			continue
		}
		content, err := env.DB.ToolFile(env.Request.ID, name)
		if err != nil {
			return nil, err
		}
		files[name], env.Open.laid = string(content), append(env.Open.laid, name)
	}
	return files, err
}
