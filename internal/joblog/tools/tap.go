package tools

import (
	"strings"

	"almanac/internal/testid"
)

var (
	tapFailed = pattern(`^\s*not ok \d+ (?:- )?(.+?)(?: # (?:time=|in ).*| in \d+ms)?$`)
	tapExcuse = pattern(`(?i) # (?:TODO|SKIP)`)
	// Only Node says how a test failed.
	tapFailureType = pattern(`^\s+failureType: '(\w+)'`)
	tapError       = pattern(`^\s+(?:error|message): (.*)|^# \(in test file `)
	tapEnd         = pattern(`^\s*(?:\.\.\.$|(?:not )?ok \d|code: |name: |stack: )`)
)

// The Test Anything Protocol, as node:test, Bats, tape and others print it.
func init() {
	register(Tool{
		Name: "TAP",
		Signs: []Sign{
			summary(Test, `^Result: FAIL$`),
		},
		Commands: []Command{command(Test, `\bbats\b`)},
		Cues:     []Cue{{Pattern: tapFailed, After: 12}},
		Tests:    readTAP,
	})
}

func readTAP(lines []Line, found *Findings) {
	for i, line := range lines {
		match := tapFailed.Find(line.Text)
		if match == nil || tapExcuse.Match(line.Text) {
			continue
		}
		failureType, typeLine, message := tapDetails(lines, i)
		if hasFailedSubtest(lines, i) && len(found.List) > 0 {
			found.List[len(found.List)-1].prove(i) // or else the next failure would seem to be the parent
			continue
		}
		if failureType == "subtestsFailed" {
			continue
		}
		id := testid.New(strings.ReplaceAll(match[1], `\#`, "#"))
		if typeLine != nowhere {
			id = testid.New(nodeClass, string(id))
		}
		found.add(id, i, typeLine).say(message)
	}
}

// hasFailedSubtest reports whether the failure before this one is nested in it. Subtests precede their parent.
func hasFailedSubtest(lines []Line, parent int) bool {
	for i := parent - 1; i >= 0; i-- {
		if tapFailed.Match(lines[i].Text) {
			return lines[i].indent() > lines[parent].indent()
		}
	}
	return false
}

// tapDetails reads the block that follows a result.
func tapDetails(lines []Line, title int) (failureType string, typeLine int, message []int) {
	const reach = 12
	typeLine = nowhere
	for i := title + 1; i < len(lines) && lines[i].Number <= lines[title].Number+reach; i++ {
		if tapEnd.Match(lines[i].Text) {
			break
		}
		if match := tapFailureType.Find(lines[i].Text); match != nil {
			failureType = match[1]
			typeLine = i
		}
		if match := tapError.Find(lines[i].Text); match != nil {
			if match[1] == "|-" || match[1] == "" {
				return failureType, typeLine, append([]int{i}, messageAfter(lines, i, tapEnd)...)
			}
			return failureType, typeLine, []int{i}
		}
	}
	return failureType, typeLine, nil
}
