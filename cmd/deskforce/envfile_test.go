package main

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestASettingReadsTheSameHoweverItWasTyped(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("A_KEY=sk-1\r\n")
	must(t, err)
	path := filepath.Join(t.TempDir(), ".env")
	for _, content := range []string{utf16, "A_KEY=“sk-1”", "A_KEY=\u00a0sk-1\u200b\n", "a_key=sk-1", "A_KEY: 'sk-1' # mine"} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		getenv, err := environment(path, lookUp(nil))
		must(t, err)
		if got := getenv("A_KEY"); got != "sk-1" {
			t.Errorf("%q gave %q", content, got)
		}
	}
}

func TestASavedSettingReadsBackAndALinkStaysALink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "secrets"), filepath.Join(dir, ".env")
	must(t, os.WriteFile(target, []byte("OTHER=1"), 0o600))
	must(t, os.Symlink(target, link))
	for _, value := range []string{"plain", `a b#c$HOME"d\e`, "$1x"} {
		must(t, saveSetting(link, "A_KEY", value))
		getenv, err := environment(target, lookUp(nil))
		must(t, err)
		if getenv("A_KEY") != value || getenv("OTHER") != "1" {
			t.Errorf("%q came back as %q, beside %q", value, getenv("A_KEY"), getenv("OTHER"))
		}
	}
}
