package check

import "deskforce/office/work"

// Fresh returns the findings of after that before did not have. Lines are ignored, since any edit
// moves them, but a second finding just like an old one is new.
func Fresh(before, after []work.Finding) []work.Finding {
	known := make(map[work.Finding]int, len(before))
	for _, f := range before {
		f.Line = 0
		known[f]++
	}
	var fresh []work.Finding
	for _, f := range after {
		key := f
		key.Line = 0
		if known[key]--; known[key] < 0 {
			fresh = append(fresh, f)
		}
	}
	return fresh
}
