package tools

import "almanac/internal/testid"

var (
	antFailed = pattern(`^Testcase: (.+)\(([\w.$]+)\): +(?:FAILED|Caused an ERROR)$`)
	// The plain formatter puts the result under the test, and names the class once.
	antResult = pattern(`^\s+(?:FAILED|Caused an ERROR)$`)
	antTimed  = pattern(`^Testcase: (.+) took [\d.,]+ sec$`)
	antSuite  = pattern(`^Testsuite: (\S+)$`)
	antEnd    = pattern(`^Testcase: |^Testsuite: `)
)

func init() {
	register(Tool{
		Name: "Ant",
		Signs: []Sign{
			summary(Test, `^Test [\w.$]+ FAILED`),
			noise(`^Total time: \d`),
		},
		Cues:  []Cue{{Pattern: antFailed, After: 3}, {Pattern: antResult, Before: 1, After: 3}, {Pattern: antSuite}},
		Tests: readAnt,
	})
}

func readAnt(lines []Line, found *Findings) {
	class := ""
	classLine := nowhere
	for i, line := range lines {
		if match := antSuite.Find(line.Text); match != nil {
			class = match[1]
			classLine = i
		} else if match := antFailed.Find(line.Text); match != nil {
			found.add(testid.New(match[2], match[1]), i).say(messageAfter(lines, i, antEnd))
		} else if match := antTimed.Find(line.Text); match != nil && adjacent(lines, i+1) {
			if antResult.Match(lines[i+1].Text) {
				found.add(testid.New(class, match[1]), i, i+1, classLine).say(messageAfter(lines, i+1, antEnd))
			}
		}
	}
}
