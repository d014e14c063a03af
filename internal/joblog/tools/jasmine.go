package tools

import "almanac/internal/testid"

var (
	jasmineMessage = pattern(`^  Message:$`)
	jasmineFailure = pattern(`^\d+\) (\S.*)$`)
	jasmineEnd     = pattern(`^  (?:Stack|Message):$`)
)

func init() {
	register(Tool{
		Name: "Jasmine",
		Signs: []Sign{
			summary(Test, `^\d+ specs?, [1-9]\d* fail`),
		},
		Cues:  []Cue{{Pattern: jasmineMessage, Before: 1, After: 3}},
		Tests: readJasmine,
	})
}

func readJasmine(lines []Line, found *Findings) {
	for i, line := range lines {
		match := jasmineFailure.Find(line.Text)
		if match != nil && adjacent(lines, i+1) && jasmineMessage.Match(lines[i+1].Text) {
			found.add(testid.New(match[1]), i, i+1).say(messageAfter(lines, i+1, jasmineEnd))
		}
	}
}
