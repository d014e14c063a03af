package tools

import "almanac/internal/testid"

var (
	nextestResult = pattern(`^\s*(?:TRY \d+ )?(?:FAIL|TIMEOUT|ABORT|SIGSEGV|SIGABRT|SIGKILL|SIGBUS|SIGILL|SEGV|ABRT|` +
		`LEAK-FAIL|FAIL \+ LEAK) \[ *[\d.]+s\] +(?:\([^)]*\) +)?(\S+) +(\S.*)$`)
	nextestFlaky = pattern(`^\s*(?:FLAKY \d+/\d+ \[|TRY \d+ PASS \[) *[\d.]+s\] +(?:\([^)]*\) +)?(\S+) +(\S.*)$`)
)

func init() {
	register(Tool{
		Name: "nextest",
		Signs: []Sign{
			summary(Test, `^error: test run failed$`),
		},
		Commands: []Command{command(Test, `\bnextest\b`)},
		Cues:     []Cue{{Pattern: nextestResult}, {Pattern: nextestFlaky}},
		Tests:    readNextest,
	})
}

func readNextest(lines []Line, found *Findings) {
	for i, line := range lines {
		if match := nextestResult.Find(line.Text); match != nil {
			found.add(testid.New(match[1], match[2]), i)
		} else if match := nextestFlaky.Find(line.Text); match != nil {
			id := testid.New(match[1], match[2])
			found.add(id, i)
			found.passed(id, i)
		}
	}
	sayRustPanics(lines, found)
}
