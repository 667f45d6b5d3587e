package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// A program is the process's surroundings.
type program struct {
	getenv    func(string) string
	envFile   string
	ask       asker     // nil without a terminal
	in        io.Reader // for an answer that is piped in; may be nil
	out, logs io.Writer
}

type subcommand struct {
	name     string
	argument string // placeholders, and a [--flag] or [PLACEHOLDER] that may be left out; with "…", the command reads its own
	summary  string
	details  string
	run      func(ctx context.Context, p program, args []string) error
}

func subcommands() []subcommand {
	return []subcommand{
		{"try", "[--scripted]", "use it in your browser, with no Slack account",
			"It runs a throw-away office in a simulated Slack, on whichever model is set up.\nWith none, or with --scripted, it plays one sample request from a script.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, flags []string) error {
				return trial{scripted: len(flags) > 0, pace: 1500 * time.Millisecond, out: p.out, logs: p.logs}.run(ctx, getenv)
			})},
		{"setup", "", "connect Slack and a model, step by step, and then run",
			"It checks each token and key as you paste it, and saves them in .env.\nSettings that already work are kept. It needs a terminal.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, _ []string) error {
				return p.setUp(ctx, getenv)
			})},
		{"run", "", "run the office (the default)",
			"It needs SLACK_BOT_TOKEN, SLACK_APP_TOKEN and one provider's key, such as\nOPENAI_API_KEY. Ctrl-C or SIGTERM stops it, and loses nothing.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, _ []string) error {
				if p.ask != nil && (getenv("SLACK_BOT_TOKEN") == "" || getenv("SLACK_APP_TOKEN") == "") {
					return p.setUp(ctx, getenv)
				}
				return run(ctx, getenv, p.logs)
			})},
		{"doctor", "", "check the tokens, models, connections, sandbox, toolkit, browser and disk",
			"It gives the fix for each problem, and exits with 1 if the office needs one.\nIt makes one tiny call to each model, and is safe while the office runs.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, _ []string) error {
				return examine(ctx, getenv, p.envFile, p.out)
			})},
		{"connect", "NAME", "sign in to a connection that uses OAuth",
			"NAME is a server in mcp.json. It prints an address to open in any browser,\nand needs no public address. It is safe while the office runs.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, args []string) error {
				return p.signIn(ctx, getenv, args[0])
			})},
		{"toolkit", "", "install the programs that employees compute and write with",
			"It installs Python with pandas and more, pandoc, typst and poppler from conda-forge,\nwith this machine's micromamba, mamba or conda. It is safe to run again, and while the office runs.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, _ []string) error {
				return installToolkit(ctx, getenv, p.out)
			})},
		{"compare", "MODEL…", "give models the same jobs, and grade them by program", compareDetails,
			withSettings(func(ctx context.Context, p program, getenv func(string) string, args []string) error {
				return p.compareModels(ctx, getenv, args)
			})},
		{"backup", "DEST", "copy the database and projects to a new folder",
			"It is safe while the office runs. To restore, set DESKFORCE_DATA to the copy.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, args []string) error {
				return backup(ctx, getenv, args[0], p.out)
			})},
		{"export", "[FILE]", "write the roles, staff, handbook, prices and templates as YAML",
			"It holds no secret and no private work. With no FILE it is printed. It is safe while the office runs.",
			withSettings(func(_ context.Context, p program, getenv func(string) string, args []string) error {
				return p.export(getenv, strings.Join(args, ""))
			})},
		{"import", "FILE [--yes]", "show what an exported file would change, and then change it",
			"The roles, staff and handbook become the file's, and its prices and templates are added.\nIt asks first, unless --yes is given. Stop the office before, and start it after.",
			withSettings(func(ctx context.Context, p program, getenv func(string) string, args []string) error {
				return p.importFile(ctx, getenv, args)
			})},
		{"version", "", "print the version", "It is the tag or commit that the program was built from.",
			func(_ context.Context, p program, _ []string) error {
				_, err := fmt.Fprintln(p.out, "deskforce", version(), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
				return err
			}},
	}
}

// withSettings gives a subcommand the environment, with the .env file behind it.
func withSettings(run func(context.Context, program, func(string) string, []string) error) func(context.Context, program, []string) error {
	return func(ctx context.Context, p program, args []string) error {
		getenv, err := environment(p.envFile, p.getenv)
		if err != nil {
			return err
		}
		return run(ctx, p, getenv, args)
	}
}

// command carries out a command line.
func (p program) command(ctx context.Context, args []string) error {
	words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" })
	if len(words) > 0 && strings.EqualFold(words[0], "help") {
		words = words[1:]
	}
	help := len(words) < len(args)
	switch {
	case len(words) == 0 && help:
		_, err := io.WriteString(p.out, usage())
		return err
	case len(words) == 0:
		words = []string{"run"}
	case words[0] == "--version" || words[0] == "-version" || words[0] == "-v":
		words[0] = "version"
	}
	s, err := findSubcommand(strings.ToLower(words[0]))
	switch {
	case err != nil:
		return err
	case help:
		_, err := fmt.Fprintf(p.out, "Usage: deskforce %s\n\n%s%s.\n%s\n", s.synopsis(), strings.ToUpper(s.summary[:1]), s.summary[1:], s.details)
		return err
	case !s.takes(words[1:]):
		return errors.New("usage: deskforce " + s.synopsis())
	}
	return s.run(ctx, p, words[1:])
}

func (s subcommand) synopsis() string { return strings.TrimSpace(s.name + " " + s.argument) }

func (s subcommand) takes(args []string) bool {
	if strings.HasSuffix(s.argument, "…") {
		return len(args) > 0
	}
	words := strings.Fields(s.argument)
	given := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "--") && slices.Contains(words, "["+arg+"]") })
	places := slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "[--") })
	needed := len(slices.DeleteFunc(slices.Clone(places), func(word string) bool { return word[0] == '[' }))
	return needed <= len(given) && len(given) <= len(places) && !slices.ContainsFunc(given, func(arg string) bool { return arg == "" || arg[0] == '-' })
}

func findSubcommand(name string) (subcommand, error) {
	distance := func(s subcommand) int { return levenshtein.ComputeDistance(name, s.name) }
	nearest := slices.MinFunc(subcommands(), func(a, b subcommand) int { return distance(a) - distance(b) })
	switch d := distance(nearest); {
	case d == 0:
		return nearest, nil
	case d <= 2:
		return nearest, fmt.Errorf("there is no command %q; did you mean \"deskforce %s\"?", name, nearest.name)
	}
	return nearest, fmt.Errorf("there is no command %q; \"deskforce help\" lists them", name)
}

func usage() string {
	var text strings.Builder
	text.WriteString("Deskforce is a small company of AI employees that lives in Slack.\n\nUsage: deskforce [COMMAND]\n\n")
	for _, s := range subcommands() {
		fmt.Fprintf(&text, "  %-21s%s\n", s.synopsis(), s.summary)
	}
	text.WriteString("\nSettings come from the environment, or from .env in the working directory.\n\"deskforce help COMMAND\" says more.\n")
	return text.String()
}

func version() string {
	var built string
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(built, "(unknown)")
}
