package typed

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deskforce/office/work"
)

func testNames(id string) string { return map[string]string{"U1": "Ann Lee", "C1": "support"}[id] }

func commands() map[string]Command {
	const usd = work.Dollar
	say := func(words string) Text { return Text{Words: words} }
	return map[string]Command{
		"":                      Help{},
		"--help":                Help{},
		"help assign":           Help{"assign"},
		"\ufeff STATUS?\r\n":    Status{},
		"/deskforce team":       Team{},
		"roles":                 Roles{},
		"floor":                 Floor{},
		"knowledge":             Knowledge{},
		"templates":             Templates{},
		"settings":              Settings{},
		"pause":                 Pause{},
		"Resume.":               Resume{},
		"assign":                Assign{},
		"assign --to Leo":       Assign{Options: Options{To: "Leo"}},
		"assign\nA\n  b --to c": Assign{Request: say("A\n  b --to c")},
		"assign — a dash":       Assign{Request: say("— a dash")},
		"assign —quickly, go":   Assign{Request: say("—quickly, go")},
		"assign -- --to is odd": Assign{Request: say("--to is odd")},

		"assign —to zoë –NO-PLAN Say “hi”":                 Assign{Options{To: "zoë", Plan: new(false)}, say("Say “hi”")},
		"Assign\u00a0--budget=5 --plan a &lt;b&gt;":        Assign{Options{Budget: 5 * usd, Plan: new(true)}, say("a <b>")},
		"assign --budget 5,50 USD --to=“Mary  Ann” Go":     Assign{Options{To: "Mary Ann", Budget: 550 * work.Cent}, say("Go")},
		"assign --to 'O'Brien' Go":                         Assign{Options{To: "O'Brien"}, say("Go")},
		"assign --project <http://shop.io|shop.io> <#C1|>": Assign{Options{Project: "shop.io"}, Text{Words: "#support", Channels: []work.Channel{{ID: "C1", Name: "support"}}, URLs: []string{"http://shop.io"}}},

		"hire": Hire{},
		"hire Zoë --role “junior dev” --model custom/cheap":                Hire{Name: "Zoë", Role: "junior dev", Model: "custom/cheap"},
		"hire Mary Ann —role junior dev --avatar :fox_face:":               Hire{Name: "Mary Ann", Role: "junior dev", Avatar: ":fox_face:"},
		"hire --model custom/<http://z.ai/glm|z.ai/glm> Bo --role R&amp;D": Hire{Name: "Bo", Role: "R&D", Model: "custom/z.ai/glm"},

		"handbook":                         Handbook{},
		"Handbook ADD Spell it colour":     Handbook{Add: true, Text: "Spell it colour"},
		"handbook set":                     Handbook{Set: true},
		"handbook SET Be\n\n“kind”":        Handbook{Set: true, Text: "Be\n\n“kind”"},
		"projects":                         Projects{},
		"projects add":                     AddProject{},
		"projects add shop":                AddProject{Name: "shop"},
		"projects add shop “/srv/my shop”": AddProject{"shop", "/srv/my shop"},
		"projects add my shop <https://a.example/s.git>":              AddProject{"my shop", "https://a.example/s.git"},
		"projects add s <https://a.example/s.git|a.example/s…>":       AddProject{"s", "https://a.example/s.git"},
		"projects add s <mailto:git@a.example|git@a.example>:o/s.git": AddProject{"s", "git@a.example:o/s.git"},

		"projects add my shop /srv/up stream": AddProject{"my shop", "/srv/up stream"},
		"run Say “hi”  to Bob's team":         Run{"Say “hi” to Bob's team"},

		"history":             History{},
		"history “my bakery”": History{"my bakery"},
		"run Weekly report":   Run{"Weekly report"},
		"schedule":            Schedule{},
		"schedule every day at 4:05pm, --to Cora Name it": Schedule{"every day at 4:05pm", Options{To: "Cora"}, say("Name it")},
		"schedule remind me on Friday at 9 to call Bo":    Schedule{When: "on Friday at 9", Request: say("remind me to call Bo")},
		"schedule cron “0 9 * * 1” Plan":                  Schedule{When: "cron “0 9 * * 1”", Request: say("Plan")},
		"schedule daily at 9 -- List orders until Friday": Schedule{When: "daily at 9", Request: say("List orders until Friday")},

		"digest":                     Digest{},
		"digest OFF":                 Digest{Off: true},
		"digest every day at 16.05":  Digest{When: "every day at 16.05"},
		"costs":                      Costs{},
		"costs Last Month":           Costs{LastMonth: true},
		"price":                      Price{},
		"price custom/x $0,075 0":    Price{"custom/x", true, 75 * usd / 1000, 0},
		"checks":                     Checks{},
		"checks ON":                  Checks{true, true},
		"checks off":                 Checks{true, false},
		"allow":                      Allow{},
		"allow <!everyone>":          Allow{People{Everyone: true}},
		"allow <@U1|ann>, and <@U2>": Allow{People{Users: []string{"U1", "U2"}}},
		"deny <@U1>":                 Deny{People{Users: []string{"U1"}}},
	}
}

func TestParse(t *testing.T) {
	for text, want := range commands() {
		got, err := Parse(text, testNames)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("Parse(%q): %v\n%s", text, err, diff)
		}
	}
}

func TestParseSaysWhatToTry(t *testing.T) {
	for text, want := range map[string]string{
		"assgin a poem":               "mean `assign`",
		"fire Sam":                    "`team`",
		"stauts":                      "mean `status`",
		"floorplan":                   "mean `floor`",
		"cost":                        "mean `costs`",
		"Build a site":                "with `assign`",
		"assign --bugdet 5 Go":        "mean --budget",
		"assign —projct x Go":         "mean --project",
		"assign --urgent Go":          "use --to",
		"assign --to --plan Go":       "--to needs a value",
		"assign --plan --no-plan Go":  "keep one",
		"assign --budget 0 Go":        "nothing",
		"assign --budget -5 Go":       "negative",
		"assign --budget Go":          "not an amount",
		"hire Bo --rol QA":            "mean --role",
		"hire Bo —quickly":            "use --role",
		"hire Bo --model big one":     "one word",
		"handbook Be kind":            "handbook set",
		"checks maybe":                "checks on",
		"costs last year":             "costs last month",
		"pause everything":            "by itself",
		"price x/y 1":                 "two prices",
		"price x/y 1 free":            "not an amount",
		"allow @ann":                  "pick them",
		"allow <@U1> @bob":            "@bob",
		"deny everyone but <@U1>":     "not part",
		"schedule every day at 25 Go": "not a time",
		"schedule daily 9am --to Leo except Sundays go": "about when it runs",
		"digest every day at 9 please":                  "not part",
	} {
		if got, err := Parse(text, testNames); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestIsCommand(t *testing.T) {
	exists := func(c Command) bool { return c == Run{"weekly report"} || c == History{"bakery"} }
	for want, texts := range map[bool][]string{
		true: {"status", "Help!", "help hire", "run", "run weekly report", "history bakery", "costs last month",
			"assign --plan a poem", "assign -- a poem", "assign --bugdet 5 a poem", "hire Bo", "hire Bo --role QA", "hire Bo --rol QA", "allow <@U1>",
			"schedule every day at 9 News", "schedule every day at 25 News", "price x/y 1 2", "/deskforce stauts",
			"/deskforce run anything", "projects add shop /srv/shop", "handbook set Be kind"},
		false: {"", "help me write a poem", "run a survey of prices", "history of Rome", "hire a designer for the logo",
			"status of the bakery site, as a table", "schedule a meeting with Bo", "price list", "price our cakes",
			"team photo ideas", "allow guests to order online", "digest this article", "resume for a baker", "stats",
			"projects add up to a lot", "Write a poem", "Assign roles for the play"},
	} {
		for _, text := range texts {
			if IsCommand(text, exists) != want {
				t.Errorf("IsCommand(%q) is not %v", text, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range commands() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		IsCommand(text, nil)
		command, err := Parse(text, testNames)
		if (command == nil) == (err == nil) {
			t.Fatalf("got %v and %v", command, err)
		}
		if assign, ok := command.(Assign); ok && !strings.Contains(Plain(text, testNames).Words, assign.Request.Words) {
			t.Fatalf("the request %q was not typed", assign.Request.Words)
		}
		if !strings.ContainsAny(text, "\r\ufeff") && Plain(escape(text), nil).Words != text {
			t.Fatalf("escaped text decodes to %q", Plain(escape(text), nil).Words)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := Parse("assign --to Leo --budget $5 Sum up <#C1> and <https://a.example|the changelog>", testNames); err != nil {
			b.Fatal(err)
		}
	}
}
