package connect

import (
	"fmt"
	"testing"
)

func settings(name string) string {
	return map[string]string{"TOKEN": "open-sesame", "GITHUB_PAT": "ghp_sesame", "PATH": "/bin", "HOME": "/home/ana"}[name]
}

func TestTheFileIsReadAsPeoplePasteIt(t *testing.T) {
	const web = "linear https://l.test/mcp map[Authorization:Bearer open-sesame]"
	for text, want := range map[string]string{
		`{"mcpServers": {"linear": {"type": "http", "url": "https://l.test/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}}}`:                       web,
		"\ufeff{\r\n// mine\r\n\"servers\": {\"Linear\": {\"url\": \"https://l.test/mcp\", \"headers\": {\"Authorization\": \"Bearer ${env:TOKEN}\"},},}}": web,
		`"linear": {"serverUrl": "${HOST:-https://l.test}/mcp", "headers": {"Authorization": "Bearer ${input:token}"}}, // pasted`:                         web,
		`{“mcp”: {“servers”: {“linear”: {“httpUrl”: “https://l.test/mcp”, “headers”: {“Authorization”: “Bearer ${TOKEN}”}}}}}`:                             web,
		`{"mcpServers": {"My DB/2": {"command": "npx", "args": ["-y", 5432, "$TOKEN"], "env": {"DEBUG": true}, "autoApprove": ["drop"]}}}`:                 "my-db-2 npx [-y 5432 $TOKEN] [PATH=/bin HOME=/home/ana DEBUG=true] /data",
		`{"db": {"command": "npx -y db", "cwd": "sub"}, "off": {"command": "x", "disabled": true}}`:                                                        "db npx [-y db] [PATH=/bin HOME=/home/ana] /data/sub",
		`{"a": {"url": "https://l.test/${NONE}"}, "b": {"command": "x", "args": "y"}, "c": {"url": "l.test"}, "d": {}}`: "a: NONE is not set: put it in the office's environment or its .env file, and restart the office" +
			"b: Args cannot be a JSON stringc: its url is not an address such as https://example.com/mcpd: its entry has neither a command nor a url",
		"":                                     "",
		"{\n\"a\": {\"url\": open-sesame}}":    "it is not JSON, at line 2, column 14",
		`["linear"]`:                           `it should look like {"mcpServers": {"NAME": {"url": "https://…"}}}`,
		`{"A": {"url": ""}, "a": {"url": ""}}`: "two servers come to the name a: rename one",
	} {
		setups, err := parse([]byte(text), "/data", settings)
		got := ""
		if err != nil {
			got = err.Error()
		}
		for _, s := range setups {
			switch {
			case s.problem != "":
				got += s.name + ": " + s.problem
			case s.command != "":
				got += fmt.Sprintf("%s %s %v %v %s", s.name, s.command, s.args, s.env, s.dir)
			default:
				got += fmt.Sprintf("%s %s %v", s.name, s.address, s.headers)
			}
		}
		if got != want {
			t.Errorf("%s\n got: %s\nwant: %s", text, got, want)
		}
	}
}

func TestSecretsAreToldFromPlainSettings(t *testing.T) {
	setups, err := parse([]byte(`{
		"a": {"command": "x", "args": ["sk-0123456789-on-its-own", "https://0123456789abcdefuser@b.test/1", "--api-key", "flagged-key", "--token=joined-key", "--dsn=postgres://ana:db-password@db.test/orders", "Authorization: Bearer header-key", "/srv/shared/files"],
			"env": {"HEADERS": "{\"Authorization\": \"Bearer inner-key\"}", "SQL": "Server=db;Password=inner-password;", "ANYTHING": "say \"when\"", "LINEAR_TEAM": "Engineering", "STORE": "/var/lib/store", "KEY": "${GITHUB_PAT}"}},
		"b": {"url": "https://b.test/s/0123456789abcdefghijkl/mcp?api_key=query-key", "headers": {"Authorization": "Basic YW5hOmJhc2ljLWtleQ==", "Accept": "application/json"}}}`), "/", settings)
	must(t, err)
	var b blotter
	for _, s := range setups {
		b.learn(s.secrets...)
	}
	for _, secret := range []string{"sk-0123456789-on-its-own", "0123456789abcdefuser", "inner-key", "inner-password", "flagged-key", "joined-key", "db-password", "header-key", `say "when"`, `say \"when\"`, "ghp_sesame", "0123456789abcdefghijkl", "query-key", "basic-key", "YW5hOmJhc2ljLWtleQ=="} {
		if got := b.blot(secret); got != "[secret]" {
			t.Errorf("%s became %s", secret, got)
		}
	}
	const plain = "Engineering /var/lib/store /srv/shared/files orders application/json Bearer"
	if got := b.blot(plain); got != plain {
		t.Errorf("plain words became %s", got)
	}
}
