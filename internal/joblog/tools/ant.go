package tools

import "almanac/internal/testid"

var (
	antFailed = pattern(`^Testcase: (.+)\(([\w.$]+)\): +(?:FAILED|Caused an ERROR)$`)
	antEnd    = pattern(`^Testcase: |^Testsuite: `)
)

func init() {
	register(Tool{
		Name:  "Ant",
		Signs: []Sign{summary(Test, `^Test [\w.$]+ FAILED`), noise(`^Total time: \d`)},
		Cues:  []Cue{{Pattern: antFailed, After: 3}},
		Tests: func(lines []Line, found *Findings) {
			for i, line := range lines {
				if match := antFailed.Find(line.Text); match != nil {
					found.add(testid.New(match[2], match[1]), i).say(messageAfter(lines, i, antEnd))
				}
			}
		},
	})
}
