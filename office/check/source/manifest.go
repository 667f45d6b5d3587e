package source

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

func (f *Facts) readNodeManifest(content []byte) {
	var manifest struct {
		Scripts, Dependencies, DevDependencies, PeerDependencies map[string]string
	}
	f.Open = json.Unmarshal(content, &manifest) != nil
	f.Test = manifest.Scripts["test"]
	for _, script := range manifest.Scripts {
		f.mention(script)
	}
	for _, packages := range []map[string]string{manifest.Dependencies, manifest.DevDependencies, manifest.PeerDependencies} {
		f.Names = slices.AppendSeq(f.Names, maps.Keys(packages))
	}
}

// readManifest takes every word for a dependency, since one too many only withholds a finding.
func (f *Facts) readManifest(content string) {
	f.Names = strings.FieldsFunc(content, outsidePath)
	if i := slices.Index(f.Names, "module"); i >= 0 && i+1 < len(f.Names) {
		f.Module = strings.Clone(f.Names[i+1])
	}
}

func (f *Facts) readIgnoreList(content string) {
	for line := range strings.Lines(content) {
		if pattern := strings.TrimSpace(line); pattern != "" && pattern[0] != '#' && pattern[0] != '!' {
			f.Ignore = append(f.Ignore, strings.Clone(pattern))
		}
	}
}
