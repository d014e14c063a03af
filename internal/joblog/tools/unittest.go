package tools

import (
	"strings"

	"almanac/internal/testid"
)

var (
	unittestFailed = pattern(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?:: | \[[\d.]+s\]: )([\w.]+) \(([\w.]+)\)`)
	unittestEnd    = pattern(`^={60,}$|^Ran \d+ tests? in `)
	// pythonException is the line that ends a traceback.
	pythonException = pattern(`^[\w.]*(?:Error|Exception|Exit|Interrupt|Warning|Exist|Timeout)(?::|$)`)
)

func init() {
	register(Tool{
		Name: "unittest",
		Signs: []Sign{
			summary(Test, `^FAILED \((?:id=\d+, )?(?:failures|errors|unexpected successes)=\d`),
		},
		Commands: []Command{command(Test, `\bunittest\b|\bstestr\b`)},
		Cues:     []Cue{{Pattern: unittestFailed, After: 200}},
		Tests:    readUnittest,
	})
}

func readUnittest(lines []Line, found *Findings) {
	for i, line := range lines {
		match := unittestFailed.Find(line.Text)
		if match == nil {
			continue
		}
		name := match[1]
		class := strings.TrimSuffix(match[2], "."+name) // since Python 3.11, the class is followed by the name again
		if strings.HasPrefix(class, "unittest.loader.") {
			class = "unittest.loader._FailedTest"
		}
		found.add(testid.New(class, name), i).say(unittestException(lines, i))
	}
}

// unittestException finds the last exception in a test's traceback.
func unittestException(lines []Line, title int) []int {
	var message []int
	for i := title + 1; i < len(lines); i++ {
		if unittestEnd.Match(lines[i].Text) || unittestFailed.Match(lines[i].Text) {
			break
		}
		if pythonException.Match(lines[i].Text) {
			message = []int{i}
		}
	}
	return message
}
