package tools

import "almanac/internal/testid"

var (
	nodeFailing = pattern(`^✖ failing tests:$`)
	nodeFailed  = pattern(`^✖ (.+) \([\d.]+ms\)$`)
	nodeEnd     = pattern(`^(?:✖ |test at )`)
)

func init() {
	register(Tool{
		Name: "node:test",
		Signs: []Sign{
			summary(Test, `^(?:ℹ|#) fail +[1-9]`),
		},
		Cues:  []Cue{{Pattern: nodeFailing, After: report}},
		Tests: readNodeTests,
	})
}

// nodeClass is the class of every test in Node's JUnit report.
const nodeClass = "test"

// readNodeTests reads the list that ends the reporter "spec". Node's other reporter prints TAP.
func readNodeTests(lines []Line, found *Findings) {
	heading := nowhere
	for i, line := range lines {
		if nodeFailing.Match(line.Text) {
			heading = i
		}
		if match := nodeFailed.Find(line.Text); match != nil && heading != nowhere {
			found.add(testid.New(nodeClass, match[1]), i, heading).say(messageAfter(lines, i, nodeEnd))
		}
	}
}
