package tools

import "almanac/internal/testid"

var (
	googleFailed  = pattern(`^\[  FAILED  \] ([\w/]+)\.([\w/]+)(?:,| \(|$)`)
	googleFailure = pattern(`: Failure$|\(\d+\): error: `)
	googleEnd     = pattern(`^\[[ =-][ =A-Z-]{9}\]|: Failure$`)
)

func init() {
	register(Tool{
		Name: "GoogleTest",
		Signs: []Sign{
			summary(Test, `^ ?\d+ FAILED TESTS?$`),
		},
		Cues:  []Cue{{Pattern: googleFailed}, {Pattern: googleFailure, After: 4}},
		Tests: readGoogleTest,
	})
}

func readGoogleTest(lines []Line, found *Findings) {
	if anyMatch(lines, ctestResult) || anyMatch(lines, ctestListed) { // whose tests these are a part of
		return
	}
	var message []int
	for i, line := range lines {
		if googleFailure.Match(line.Text) && message == nil {
			message = append([]int{i}, messageAfter(lines, i, googleEnd)...)
		} else if match := googleFailed.Find(line.Text); match != nil {
			found.add(testid.New(match[1], match[2]), i).say(message)
			message = nil
		}
	}
}
