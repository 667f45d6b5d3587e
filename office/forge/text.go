package forge

import (
	"bytes"
	"regexp"
	"strings"
)

const logBytes = 3000

var (
	// logNoise matches colours, GitLab's section marks, and the time that starts each line of an Actions log.
	logNoise = regexp.MustCompile(`(?m)\x1b\[[0-9;]*[A-Za-z]|section_(start|end):\d+:\S+|^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\r`)
	command  = regexp.MustCompile(`(?m)(^|\r)([ \t]*)(/[\w-]+(\s|$))`)
	mention  = regexp.MustCompile("(^|[^\\w`])@(\\w)")
	keyLine  = regexp.MustCompile(`(?:^|\n)<!-- deskforce:([\w-]+) -->\s*$`)
)

// logEnd returns the last whole lines of a log. What GitHub Actions writes after
// its last error is clean-up, and is left off.
func logEnd(log []byte) string {
	if at := bytes.LastIndex(log, []byte("##[error]")); at >= 0 {
		line, _, _ := bytes.Cut(log[at:], []byte("\n"))
		log = log[:at+len(line)]
	}
	text := logNoise.ReplaceAllString(string(log[max(len(log)-4*logBytes, 0):]), "")
	if len(text) > logBytes {
		text = text[len(text)-logBytes:]
		if _, lines, cut := strings.Cut(strings.TrimSpace(text), "\n"); cut {
			text = lines
		}
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, ""))
}

// WithoutCommands returns Markdown in which no line is a command to the forge,
// as /merge is to GitLab.
func WithoutCommands(text string) string { return command.ReplaceAllString(text, "$1$2\u200b$3") }

// Inert returns Markdown that gives no command and notifies nobody.
func Inert(text string) string { return WithoutCommands(mention.ReplaceAllString(text, "$1@\u200b$2")) }

// Keyed returns an answer with a key that readers do not see, by which it can be found again.
func Keyed(text, key string) string { return text + "\n\n<!-- deskforce:" + key + " -->" }

// AnswerKey returns the key of a comment that was [Keyed], or "". The author
// cannot tell, since a token may be that of someone who also reviews.
func (c Comment) AnswerKey() string {
	if match := keyLine.FindStringSubmatch(c.Text); match != nil {
		return match[1]
	}
	return ""
}
