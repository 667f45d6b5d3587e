// Package officefile reads and writes the YAML file that moves an office's roles, staff,
// handbook, prices and templates. Everything in it is named, and nothing numbered.
package officefile

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"deskforce/office/textfile"
	"deskforce/office/work"
)

// Format is the version of the file that this release writes.
const Format = 1

// MaxSize is the most that [Read] takes, in bytes.
const MaxSize = 16 << 20

const heading = `# An office of Deskforce. "deskforce import FILE" shows what it would change, and then asks.
# A section that is left out stays as it is. Amounts are US dollars, and prices are for a million tokens.
`

// A File is an office without its work. A nil section is one that is left out.
type File struct {
	Format    int              `yaml:"deskforce"`
	Roles     []Role           `yaml:"roles"`
	Staff     []Employee       `yaml:"staff"`
	Handbook  *string          `yaml:"handbook"`
	Prices    map[string]Price `yaml:"prices,omitempty"` // by provider/model
	Templates []Template       `yaml:"templates,omitempty"`
}

// A Role is a [work.Role].
type Role struct {
	Name         string `yaml:"name"`
	Rank         *int   `yaml:"rank"`
	Instructions string `yaml:"instructions"`
}

// An Employee is a [work.Employee].
type Employee struct {
	Name   string `yaml:"name"`
	Role   string `yaml:"role"`
	Avatar string `yaml:"avatar,omitempty"`
	Model  string `yaml:"model,omitempty"`
}

// A Price is a [work.Price].
type Price struct {
	Input  *Dollars `yaml:"input"`
	Output *Dollars `yaml:"output"`
}

// A Template is a [work.Template] without its place in a workspace.
type Template struct {
	Name      string    `yaml:"name"`
	Request   string    `yaml:"request"`
	Owner     string    `yaml:"owner,omitempty"`
	PlanFirst *bool     `yaml:"plan_first,omitempty"`
	Budget    Dollars   `yaml:"budget,omitempty"`
	Project   string    `yaml:"project,omitempty"`
	Reads     []Channel `yaml:"reads,omitempty"`
	Schedule  string    `yaml:"schedule,omitempty"`
	Zone      string    `yaml:"zone,omitempty"`
}

// A Channel is one that a template's runs may read.
type Channel struct {
	ID   string `yaml:"id"`
	Name string `yaml:"name"`
}

// Dollars is money, written exactly.
type Dollars work.Money

// MarshalYAML writes the amount as a plain number.
func (d Dollars) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: work.Money(d).Decimal()}, nil
}

var amount = regexp.MustCompile(`^\$? ?(\d{1,7}(?:\.\d{0,9})?|\.\d{1,9})$`)

// UnmarshalYAML reads a number of dollars, with or without its sign.
func (d *Dollars) UnmarshalYAML(node *yaml.Node) error {
	m := amount.FindStringSubmatch(node.Value)
	if m == nil {
		return fmt.Errorf("line %d: %q is not an amount of US dollars; write it like 5 or 0.50", node.Line, work.Headline(node.Value, 40))
	}
	exact, _ := new(big.Rat).SetString(m[1]) // the pattern admits only numbers
	*d = Dollars(exact.Mul(exact, big.NewRat(int64(work.Dollar), 1)).Num().Int64())
	return nil
}

// Write writes a file, with each of its texts as blot returns it.
func Write(out io.Writer, f *File, blot func(string) string) error {
	var root yaml.Node
	if err := root.Encode(f); err != nil {
		return err
	}
	prepare(&root, blot)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&root), encoder.Close()); err != nil {
		return err
	}
	_, err := io.WriteString(out, heading+disguised.ReplaceAllStringFunc(text.String(), func(code string) string {
		r, _ := strconv.ParseInt(strings.TrimPrefix(code, "\uE000"), 16, 32) // the pattern admits only numbers
		return string(rune(r))
	}))
	return err
}

// The encoder takes emoji for unprintable, and writes a text that has one as a single quoted
// line. So each goes through it as a character of private use, followed by its code.
var (
	emoji     = regexp.MustCompile(`[\x{E000}\x{10000}-\x{10FFFF}]`)
	disguised = regexp.MustCompile(`\x{E000}[0-9a-f]{6}`)
)

// prepare readies the values under a node for the encoder.
func prepare(node *yaml.Node, blot func(string) string) {
	if node.Tag == "!!str" {
		node.Value = blot(node.Value)
	}
	if emoji.MatchString(node.Value) {
		node.Style = 0
		node.Value = emoji.ReplaceAllStringFunc(node.Value, func(char string) string { return fmt.Sprintf("\uE000%06x", []rune(char)[0]) })
	}
	if smartQuoted.MatchString(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			prepare(child, blot)
		}
	}
}

// What the decoder says in terms of Go, and the same in terms of the file.
var (
	unknownField = regexp.MustCompile(`field (.*) not found in type \S+`)
	wrongKind    = regexp.MustCompile(`cannot unmarshal !!\w+ (.*)into \S+`)
	plainer      = strings.NewReplacer("\n  ", "; ",
		"found character that cannot start any token", "indent with spaces, not tabs, and put a value that begins with @, % or ` in quotes")
)

// Read reads a file. An error names the line at fault where there is one.
func Read(in io.Reader) (*File, error) {
	text, err := io.ReadAll(io.LimitReader(in, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxSize {
		return nil, fmt.Errorf("it is over %d MB, which no office's file is", MaxSize>>20)
	}
	decoded, ok := textfile.Decode(text)
	if !ok {
		return nil, errors.New(`it is not text; "deskforce export" writes such a file`)
	}
	var f File
	decoder := yaml.NewDecoder(strings.NewReader(asMeant(decoded.Text)))
	decoder.KnownFields(true)
	err = decoder.Decode(&f)
	switch {
	case f.Format > Format:
		return nil, fmt.Errorf("a newer version of Deskforce wrote it (format %d; this one reads %d); upgrade Deskforce", f.Format, Format)
	case errors.Is(err, io.EOF):
		return nil, errors.New(`it is empty; "deskforce export" writes such a file`)
	case err != nil:
		problem := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n  ")
		problem = wrongKind.ReplaceAllString(unknownField.ReplaceAllString(problem, `there is no setting "$1" here`), "the value ${1}is of the wrong kind")
		return nil, errors.New(work.Headline(plainer.Replace(problem), 600))
	case !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		return nil, errors.New("it holds more than one document; take out the line --- between them")
	}
	return &f, nil
}
