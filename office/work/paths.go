package work

import (
	"path"
	"regexp"
)

// machinePath matches an absolute path of two or more parts, and no web address or slash command.
var machinePath = regexp.MustCompile(`(^|[\s"'“(=\[]|file://)(/[^\s/"'”:,;)\]]+(?:/[^\s/"'”:,;)\]]+)+)/?`)

// WithoutPaths shortens each path of the office's machine in a program's error to its last part. It is
// for what people are shown; the log has the whole.
func WithoutPaths(text string) string {
	return machinePath.ReplaceAllStringFunc(text, func(match string) string {
		parts := machinePath.FindStringSubmatch(match)
		return parts[1] + "…/" + path.Base(parts[2])
	})
}
