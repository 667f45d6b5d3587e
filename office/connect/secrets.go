package connect

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Whatever a server is given counts as a secret, unless its name says that it is a plain setting or it is too
// short to be told from ordinary words. Blotting out a team's name would spoil every result that holds it.
const shortestSecret, shortestNamedSecret = 8, 6

var (
	secretName = regexp.MustCompile(`(?i)key|token|secret|passw|pwd|auth|credential|cookie|session|signature|private|(^|_)pat$`)
	plainName  = regexp.MustCompile(`(?i)(^|[_-])(path|dir|directory|file|home|host|hostname|port|user|username|email|org|organization|owner|team|project|repo|repository|` +
		`region|lang|tz|level|mode|env|name|workspace|toolsets|tools|version|accept|type|agent|database|db|domain)$`)
	longWord = regexp.MustCompile(`[\w=+%-]{20,}`)
	// innerPair matches a setting within a value, as in headers written as JSON or a database's connection string.
	innerPair = regexp.MustCompile(`([\w-]+)["']?\s*[=:]\s*["']?(?:(?i:Bearer|Basic|Token) )?([^\s"',;]+)`)
	bareKey   = regexp.MustCompile(`^\w[\w-]*\d[\w-]*$`)
)

func (s *setup) noteSecret(name, value string) {
	for _, pair := range innerPair.FindAllStringSubmatch(value, -1) {
		if secretName.MatchString(pair[1]) && len(pair[2]) >= shortestNamedSecret && !strings.HasPrefix(pair[2], "/") {
			s.secrets = append(s.secrets, pair[2])
		}
	}
	named := secretName.MatchString(name)
	switch {
	case strings.Contains(value, "://"):
		s.noteSecretsOfAddress(value)
	case named && len(value) >= shortestNamedSecret, len(value) >= shortestSecret && !plainName.MatchString(name) && !filepath.IsAbs(value):
		s.secrets = append(s.secrets, value)
		scheme, credential, _ := strings.Cut(value, " ")
		if len(credential) >= shortestNamedSecret { // as after "Bearer"
			s.secrets = append(s.secrets, credential)
		}
		if pair, err := base64.StdEncoding.DecodeString(credential); err == nil && strings.EqualFold(scheme, "Basic") {
			_, password, _ := strings.Cut(string(pair), ":")
			s.noteSecret("password", password)
		}
	}
}

// noteSecretsOfAddress notes a password, a key in the query, and a user or a part of the path that is too long for a word.
func (s *setup) noteSecretsOfAddress(address string) {
	u, err := url.Parse(address)
	if err != nil {
		s.secrets = append(s.secrets, address)
		return
	}
	password, _ := u.User.Password()
	s.noteSecret("password", password)
	for _, pair := range strings.Split(u.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		value, _ = url.QueryUnescape(value) // one that is not escaped properly is not sent as it stands either
		if !strings.Contains(value, "://") {
			s.noteSecret(name, value)
		}
	}
	s.secrets = append(s.secrets, longWord.FindAllString(u.User.Username()+"/"+u.Path, -1)...)
}

// noteSecretArguments notes those such as --token=X, --api-key X, "Authorization: X", addresses, and a key on its own.
func (s *setup) noteSecretArguments() {
	for n, arg := range s.args {
		at := strings.IndexAny(arg, "=:")
		switch {
		case strings.Contains(arg, "://"):
			s.noteSecretsOfAddress(arg[strings.LastIndex(arg[:strings.Index(arg, "://")], "=")+1:])
		case at > 0 && secretName.MatchString(arg[:at]):
			s.noteSecret("secret", strings.TrimSpace(arg[at+1:]))
		case n > 0 && strings.HasPrefix(s.args[n-1], "-") && secretName.MatchString(s.args[n-1]) && !strings.HasPrefix(arg, "-"):
			s.noteSecret("secret", arg)
		case longWord.MatchString(arg) && bareKey.MatchString(arg) && (n == 0 || !strings.HasPrefix(s.args[n-1], "-")):
			s.noteSecret("secret", arg)
		}
	}
}

// A blotter takes the secrets of every connection out of what any server says.
type blotter struct {
	mu       sync.Mutex
	secrets  []string
	replacer *strings.Replacer
}

// learn adds secrets, as they are and as JSON and addresses spell them.
func (b *blotter) learn(secrets ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, secret := range secrets {
		if secret == "" || slices.Contains(b.secrets, secret) {
			continue
		}
		quoted, _ := json.Marshal(secret) // it is a string
		b.secrets = append(b.secrets, secret, string(quoted[1:len(quoted)-1]), strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(secret), url.QueryEscape(secret))
		b.replacer = nil
	}
}

// Blotter returns a function that takes the secrets of the connections, as the file now has them, out of a text.
func (h *Hub) Blotter() (func(string) string, error) {
	_, err := h.load()
	return h.secrets.blot, err
}

func (b *blotter) blot(text string) string {
	b.mu.Lock()
	if b.replacer == nil {
		slices.SortFunc(b.secrets, func(x, y string) int { return len(y) - len(x) }) // one may begin with another
		var pairs []string
		for _, secret := range b.secrets {
			pairs = append(pairs, secret, "[secret]")
		}
		b.replacer = strings.NewReplacer(pairs...)
	}
	replacer := b.replacer
	b.mu.Unlock()
	return replacer.Replace(text)
}
