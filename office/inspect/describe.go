package inspect

import (
	"fmt"
	"strings"

	"deskforce/office/material"
	"deskforce/office/work"
)

// DescribeResults lists the results of checks, with what the failures printed.
func DescribeResults(results []work.CheckResult) string {
	if len(results) == 0 {
		return "There is no code to check, and no test was found."
	}
	var lines []string
	for _, r := range results {
		line := fmt.Sprintf("- %s: %s", r.Name, r.Verdict)
		if r.Reason != "" {
			line += " (" + r.Reason + ")"
		}
		if len(r.Failing) > 0 {
			line += ": " + strings.Join(r.Failing, ", ")
		}
		if r.Output != "" {
			line += "\n" + material.Fence(r.Output)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// DescribeFindings lists findings, and says how many more there are. With none,
// it is empty.
func DescribeFindings(findings []work.Finding, more int) string {
	if len(findings) == 0 {
		return ""
	}
	lines := []string{"The office's fit check found these faults:"}
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("- %s:%d: %s", f.File, f.Line, f.Message))
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more, which the report will list", more))
	}
	return strings.Join(lines, "\n")
}
