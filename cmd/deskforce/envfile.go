package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/joho/godotenv"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// environment returns a lookup of settings in which getenv comes before a .env
// file, if there is one. The file's keys stay out of the process's environment.
func environment(path string, getenv func(string) string) (func(string) string, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	parsed, err := godotenv.Unmarshal(text)
	if err != nil { // its text quotes the file, keys and all
		return nil, fmt.Errorf("%s cannot be read: save it as UTF-8, with one NAME=value on each line and every quote closed", path)
	}
	return func(name string) string {
		return bare(cmp.Or(getenv(name), parsed[name], parsed[strings.ToLower(name)]))
	}, nil
}

// readText returns a file's text, or "" if there is no such file.
func readText(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	text, _, err := transform.String(encoding.BOMOverride(transform.Nop), string(content))
	return text, err
}

// bare strips the quotes and the invisible characters that come along with a paste.
func bare(value string) string {
	return strings.TrimFunc(value, func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Quotation_Mark) || r == '`'
	})
}

// saveSetting sets a variable in a .env file, and keeps its other lines. The
// file is replaced in one step, by one that only its owner can read.
func saveSetting(path, name, value string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	line := name + "=" + value
	if strings.ContainsAny(value, " \t#$\\\"'") { // otherwise bare, which is all that Docker reads
		if line, err = godotenv.Marshal(map[string]string{name: value}); err != nil {
			return err
		}
	}
	old := regexp.MustCompile(`(?m)^[ \t]*(export[ \t]+)?` + name + `[ \t]*[=:][^\r\n]*`)
	switch {
	case old.MatchString(text):
		text = old.ReplaceAllLiteralString(text, line)
	case text == "" || strings.HasSuffix(text, "\n"):
		text += line + "\n"
	default:
		text += "\n" + line + "\n"
	}
	return replaceFile(path, text)
}

func replaceFile(path, text string) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("%s cannot be saved: %w; run deskforce in a folder of your own", path, err)
	}
	_, err = file.WriteString(text)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// overlay returns a lookup in which settings, even empty ones, come before getenv.
func overlay(getenv func(string) string, settings map[string]string) func(string) string {
	return func(name string) string {
		if value, ok := settings[name]; ok {
			return value
		}
		return getenv(name)
	}
}
