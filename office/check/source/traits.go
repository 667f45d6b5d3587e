package source

import (
	"bytes"
	"slices"
)

// ScriptTraits say where a script is meant to run, going by the words in it.
type ScriptTraits struct {
	Browser bool // it uses a page
	Node    bool // it uses what only Node has
	Loader  bool // it loads other scripts, by names that may be computed
}

func traitsOf(content []byte) ScriptTraits {
	browser := holdsAny(content, "document.", "window.")
	return ScriptTraits{
		Browser: browser,
		Node:    bytes.HasPrefix(content, []byte("#!")) || !browser && holdsAny(content, "require(", "module.exports", "process.", "node:"),
		Loader:  loadsScripts(content),
	}
}

func loadsScripts(content []byte) bool {
	return holdsAny(content, `createElement("script`, `createElement('script`, "getScript(", "importScripts(", "import(`", "data-main=", "import.meta.glob")
}

func holdsAny(content []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(content, []byte(word)) })
}
