package connect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"deskforce/office/textfile"
)

const (
	maxFile    = 1 << 20
	maxServers = 100

	callTime, maxCallTime = 2 * time.Minute, 15 * time.Minute
)

// A setup is how to reach one server, with its variables filled in.
type setup struct {
	name    string
	problem string // why its entry cannot be used

	command string
	args    []string
	env     []string
	dir     string

	address   string
	transport string // "http", "sse", or "" to find out
	headers   map[string]string
	oauth     oauthEntry

	timeout time.Duration
	secrets []string
}

// An entry is a server as other clients write it.
type entry struct {
	Type, Transport         string
	Command, Cwd            string
	Args                    []scalar
	Env, Headers            map[string]scalar
	URL, ServerURL, HTTPURL string
	OAuth                   oauthEntry
	Timeout                 float64
	Disabled                bool
	Enabled                 *bool
}

// An oauthEntry names a client that was registered by hand, for a server that registers none itself.
type oauthEntry struct {
	ClientID, ClientSecret string
	CallbackPort           int
}

// A scalar is text that may have been written as a number or a truth value.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', '{', '[', 'n':
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

var smartQuotes = strings.NewReplacer("“", `"`, "”", `"`, "\u00a0", " ")

// parse reads the file of connections. A fault in one entry costs only that server.
func parse(content []byte, dir string, getenv func(string) string) ([]setup, error) {
	entries, err := entriesOf(content)
	if err != nil {
		return nil, err
	}
	if len(entries) > maxServers {
		return nil, fmt.Errorf("it has %d servers, and the most is %d", len(entries), maxServers)
	}
	var setups []setup
	byName := func(a, b string) int { return cmp.Or(cmp.Compare(nameOf(a), nameOf(b)), cmp.Compare(a, b)) }
	for _, typed := range slices.SortedFunc(maps.Keys(entries), byName) {
		var e entry
		err := json.Unmarshal(entries[typed], &e)
		s := setup{name: nameOf(typed)}
		wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case e.Disabled || e.Enabled != nil && !*e.Enabled:
			continue
		case mistyped:
			s.problem = fmt.Sprintf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "its entry"), wrong.Value)
		case slices.ContainsFunc(setups, func(other setup) bool { return other.name == s.name }):
			return nil, fmt.Errorf("two servers come to the name %s: rename one", s.name)
		default:
			s.fill(e, dir, getenv)
		}
		setups = append(setups, s)
	}
	return setups, nil
}

// entriesOf finds the servers under the key that any client uses, or under none. Comments and trailing commas
// are allowed, and so is a fragment that lacks its outer braces.
func entriesOf(content []byte) (map[string]json.RawMessage, error) {
	file, _ := textfile.Decode(content) // a binary one has no text
	text := strings.TrimSpace(file.Text)
	if len(content) > maxFile {
		return nil, errors.New("it is larger than 1 MB")
	}
	var fault error
	for _, reading := range []string{text, "{" + text + "\n}", smartQuotes.Replace(text), "{" + smartQuotes.Replace(text) + "\n}"} {
		standard, err := hujson.Standardize([]byte(reading + "\n"))
		if err != nil {
			fault = cmp.Or(fault, err)
			continue
		}
		var top struct {
			MCPServers, Servers map[string]json.RawMessage
			MCP                 struct{ Servers map[string]json.RawMessage }
		}
		var bare map[string]json.RawMessage
		if json.Unmarshal(standard, &top) != nil || json.Unmarshal(standard, &bare) != nil {
			return nil, errors.New(`it should look like {"mcpServers": {"NAME": {"url": "https://…"}}}`)
		}
		for _, entries := range []map[string]json.RawMessage{top.MCPServers, top.Servers, top.MCP.Servers} {
			if entries != nil {
				return entries, nil
			}
		}
		return bare, nil
	}
	// The rest of the parser's message may quote a secret.
	return nil, errors.New("it is not JSON, at " + cmp.Or(regexp.MustCompile(`line \d+, column \d+`).FindString(fault.Error()), "its start"))
}

var notInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// nameOf returns a server's name as one word in lower case, which can be typed in a command and end at a slash.
func nameOf(typed string) string {
	name := []rune(strings.Trim(notInName.ReplaceAllString(strings.ToLower(typed), "-"), "-"))
	return cmp.Or(string(name[:min(len(name), 64)]), "server")
}

var variable = regexp.MustCompile(`\$\{(?:(env|input):)?([\w.-]+)(:-[^}]*)?\}`)

func (s *setup) fill(e entry, dir string, getenv func(string) string) {
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(reference string) string {
			match := variable.FindStringSubmatch(reference)
			name := match[2]
			switch {
			case match[1] == "input":
				name = strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
			case name == "userHome":
				name = "HOME"
			case name == "workspaceFolder":
				return dir
			}
			value := getenv(name)
			if value == "" && match[3] == "" {
				s.problem = name + " is not set: put it in the office's environment or its .env file, and restart the office"
			}
			s.noteSecret(name, value)
			return cmp.Or(value, strings.TrimPrefix(match[3], ":-"))
		})
	}
	s.timeout = timeoutOf(e.Timeout)
	s.command, s.address = expand(e.Command), strings.TrimSpace(expand(cmp.Or(e.URL, e.ServerURL, e.HTTPURL)))
	switch {
	case s.command != "":
		s.fillStdio(e, dir, getenv, expand)
	case s.address != "":
		s.fillHTTP(e, expand)
	default:
		s.problem = cmp.Or(s.problem, "its entry has neither a command nor a url")
	}
}

// timeoutOf reads a limit that some clients give in seconds, and others in milliseconds.
func timeoutOf(given float64) time.Duration {
	switch {
	case given <= 0:
		return callTime
	case given >= 1000:
		given /= 1000
	}
	return time.Duration(min(given, maxCallTime.Seconds()) * float64(time.Second))
}

func (s *setup) fillStdio(e entry, dir string, getenv, expand func(string) string) {
	if words := strings.Fields(s.command); len(e.Args) == 0 && len(words) > 1 && !filepath.IsAbs(s.command) {
		s.command, s.args = words[0], words[1:] // a whole command line, as Cursor takes
	}
	for _, arg := range e.Args {
		s.args = append(s.args, expand(string(arg)))
	}
	s.noteSecretArguments()
	// Without these two, npx and uvx find neither their interpreter nor their cache.
	s.env = []string{"PATH=" + getenv("PATH"), "HOME=" + getenv("HOME")}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		value := expand(string(e.Env[name]))
		s.env = append(s.env, name+"="+value)
		s.noteSecret(name, value)
	}
	s.dir = expand(e.Cwd)
	if !filepath.IsAbs(s.dir) {
		s.dir = filepath.Join(dir, s.dir)
	}
}

func (s *setup) fillHTTP(e entry, expand func(string) string) {
	u, err := url.Parse(s.address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		s.problem = cmp.Or(s.problem, "its url is not an address such as https://example.com/mcp")
	}
	s.noteSecretsOfAddress(s.address)
	switch kind := strings.ToLower(cmp.Or(e.Type, e.Transport)); {
	case kind == "sse":
		s.transport = "sse"
	case strings.Contains(kind, "http"):
		s.transport = "http"
	}
	s.headers = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		s.headers[name] = strings.TrimSpace(expand(string(e.Headers[name])))
		s.noteSecret(name, s.headers[name])
	}
	s.oauth = oauthEntry{expand(e.OAuth.ClientID), expand(e.OAuth.ClientSecret), e.OAuth.CallbackPort}
	s.noteSecret("secret", s.oauth.ClientSecret)
}
