package tools

import "almanac/internal/testid"

var (
	ctestResult = pattern(`^\s*(?:\d+/\d+ )?Test +#\d+: (.+?) \.* *(?:\*\*\*(?:Failed|Exception|Timeout|Not Run  )|` +
		`(?:Subprocess|Child) aborted)`)
	ctestPassed = pattern(`^\s+Test +#\d+: (.+?) \.* +Passed `)
	ctestListed = pattern(
		`^\s+\d+ - (.+) \((?:Failed|SEGFAULT|Timeout|Not Run|ILLEGAL|NUMERICAL|OTHER_FAULT|BAD_COMMAND|` +
			`(?:Subprocess|Child) (?:aborted|killed)|SIG[A-Z]{3,}|Bus error|Exit code \w+)\)?`,
	)
)

func init() {
	register(Tool{
		Name: "CTest",
		Signs: []Sign{
			summary(Test,
				`^The following tests FAILED:`,
				`^Errors while running CTest`,
			),
		},
		Commands: []Command{command(Test, `\bctest\b`)},
		Cues: []Cue{
			{Pattern: ctestResult},
			{Pattern: ctestPassed},
			{Pattern: pattern(`^The following tests FAILED:`), After: report},
		},
		Tests: readCTest,
	})
}

// readCTest gives the ids of CTest's report, whose class is the name again. With --repeat, a retry has no count before
// it.
func readCTest(lines []Line, found *Findings) {
	for i, line := range lines {
		if match := ctestResult.Find(line.Text); match != nil {
			found.add(testid.New(match[1], match[1]), i)
		} else if match := ctestPassed.Find(line.Text); match != nil {
			found.passed(testid.New(match[1], match[1]), i)
		} else if match := ctestListed.Find(line.Text); match != nil {
			finding := found.add(testid.New(match[1], match[1]), i)
			finding.Title = i
			finding.Flaky = false
		}
	}
}
