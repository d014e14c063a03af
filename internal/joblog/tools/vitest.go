package tools

import "almanac/internal/testid"

var (
	// The file can follow the name of a project.
	vitestFailed = pattern(`^\s*FAIL  +(?:[^>]*? )??(\S+\.\w+)(?::\d+:\d+)?(?: > (.+)| \[ \S+ \])$`)
	vitestEnd    = pattern(`^\s*(?:FAIL  |⎯⎯)`)
	vitestFlaky  = pattern(`^\s*✓ (?:[^>]*? )??(\S+\.\w+) > (.+?)(?: \d+ms)? \(retry x\d+\)`)
)

func init() {
	register(Tool{
		Name: "Vitest",
		Signs: []Sign{
			summary(Test,
				`^\s*(?:Test Files|Tests)  +\d+ failed`,
				`^Vitest caught \d+ unhandled error`,
			),
			cause(Lint, `^ERROR: Coverage for \w+ \(.*\) does not meet`),
			cause(Config, `^No test files found, exiting with code 1`),
			noise(`^\s*(?:Start at  |Duration  )\d`),
		},
		Commands: []Command{command(Test, `\bvitest\b`)},
		Cues:     []Cue{{Pattern: vitestFailed, After: 8}, {Pattern: vitestFlaky}},
		Tests:    readVitest,
	})
}

func readVitest(lines []Line, found *Findings) {
	var sharing []*Finding // tests with one error are listed together above it
	for i, line := range lines {
		if match := vitestFlaky.Find(line.Text); match != nil {
			found.add(testid.New(match[1], match[2]), i).Flaky = true
		}
		match := vitestFailed.Find(line.Text)
		if match == nil {
			continue
		}
		name := match[2]
		if name == "" { // the file did not load
			name = match[1]
		}
		if !adjacent(lines, i) || !vitestFailed.Match(lines[i-1].Text) {
			sharing = nil
		}
		finding := found.add(testid.New(match[1], name), i)
		finding.Flaky = false
		sharing = append(sharing, finding)
		if message := messageAfter(lines, i, vitestEnd); len(message) > 0 {
			for _, test := range sharing {
				test.say(message)
			}
		}
	}
}
