package tools

import (
	"strings"

	"almanac/internal/testid"
)

var (
	rspecFailed  = pattern(`^rspec '?(\S+?)\.rb(?::\d+|\[[\d:,]+\])'? # (.*)$`)
	rspecFailure = pattern(`^\s+\d+\) (\S.*)$`)
	rspecLoading = pattern(`^An error occurred while loading (\S+)\.$`)
	rspecEnd     = pattern(`^\s+\d+\) |^Finished in |^An error occurred `)
)

func init() {
	register(Tool{
		Name: "RSpec",
		Signs: []Sign{
			summary(Test, `^\d+ examples?, (?:[1-9]\d* failures?|.*errors? occurred outside of examples)`),
			noise(`^Randomized with seed \d`),
		},
		Commands: []Command{command(Test, `\brspec\b`)},
		Cues: []Cue{
			{Pattern: rspecFailed},
			{Pattern: rspecLoading, After: 8},
			{Pattern: pattern(`^\s+Failure/Error:`), Before: 2, After: 6},
		},
		Tests: readRSpec,
	})
}

// readRSpec gives the ids of rspec_junit_formatter, whose class is the file's path with dots.
func readRSpec(lines []Line, found *Findings) {
	details := map[string]int{}
	for i, line := range lines {
		if match := rspecFailure.Find(line.Text); match != nil {
			details[match[1]] = i
		} else if match := rspecLoading.Find(line.Text); match != nil {
			found.add(testid.New(strings.TrimPrefix(match[1], "./")), i).say(messageAfter(lines, i, rspecEnd))
		} else if match := rspecFailed.Find(line.Text); match != nil {
			class := strings.ReplaceAll(strings.TrimPrefix(match[1], "./"), "/", ".")
			finding := found.add(testid.New(class, match[2]), i)
			if detail, known := details[match[2]]; known {
				finding.prove(detail)
				finding.say(messageAfter(lines, detail, rspecEnd))
			}
		}
	}
}
