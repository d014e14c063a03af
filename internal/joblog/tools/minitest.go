package tools

import "almanac/internal/testid"

var (
	minitestHeading = pattern(`^\s*(?:\d+\) )?(?:Failure|Error):$`)
	minitestName    = pattern(`^\s*([A-Z].*?)#(test_.*?)(?: \[\S+:\d+\])?:$`)
	minitestEnd     = pattern(`^\s*(?:\d+\) )?(?:Failure|Error):$|^(?:bin/)?rails test |^\d+ runs, |\.rb:\d+:in `)
	testUnitFailed  = pattern(`^(?:Failure|Error): (test.*?)\(([A-Z][\w:]*)\)(?::|$)`)
)

// Ruby's Minitest and test-unit.
func init() {
	register(Tool{
		Name: "Minitest",
		Signs: []Sign{
			summary(Test, `^\d+ (?:runs|tests), \d+ assertions, (?:[1-9]\d* failures|0 failures, [1-9])`),
		},
		Cues:  []Cue{{Pattern: minitestHeading, After: 5}, {Pattern: testUnitFailed, After: 3}},
		Tests: readMinitest,
	})
}

func readMinitest(lines []Line, found *Findings) {
	for i, line := range lines {
		if match := testUnitFailed.Find(line.Text); match != nil {
			found.add(testid.New(match[2], match[1]), i).say(messageAfter(lines, i, testUnitFailed))
		}
		match := minitestName.Find(line.Text)
		if match != nil && adjacent(lines, i) && minitestHeading.Match(lines[i-1].Text) {
			found.add(testid.New(match[1], match[2]), i, i-1).say(messageAfter(lines, i, minitestEnd))
		}
	}
}
