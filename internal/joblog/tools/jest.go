package tools

import (
	"strings"

	"almanac/internal/testid"
)

var (
	jestFile   = pattern(`^\s*FAIL +(?:.*? )??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`)
	jestFailed = pattern(`^\s* ● (\S.*)$`)
	jestEnd    = pattern(`^\s*(?:● |FAIL |PASS |Test Suites: )`)
	// Jest's other remarks have the same bullet as its failures.
	jestRemark = pattern(
		`^(?:Console$|Validation (?:Warning|Error)|Deprecation Warning|Cannot log after tests are done|` +
			`process\.exit called|Invalid |Unrecognized CLI|Multiple configs found)`,
	)
)

func init() {
	register(Tool{
		Name: "Jest",
		Signs: []Sign{
			summary(Test, `^\s*(?:Test Suites|Tests): +\d+ failed`),
			cause(Test, jestFile.String()),
			cause(Lint, `^Jest: .*coverage threshold for .* not met`),
			cause(Config, `^No tests found, exiting with code 1`),
			noise(
				`^Ran all test suites`,
				`^Snapshots: +\d`,
				`^Test Suites: +\d`,
			),
		},
		Commands: []Command{command(Test, `\bjest\b`)},
		Cues:     []Cue{{Pattern: jestFile}, {Pattern: jestFailed, After: 8}},
		Tests:    readJest,
	})
}

// readJest gives the ids of jest-junit, whose class and name are both the titles joined by spaces.
func readJest(lines []Line, found *Findings) {
	file := ""
	fileLine := nowhere
	for i, line := range lines {
		if match := jestFile.Find(line.Text); match != nil {
			file = match[1]
			fileLine = i
		}
		if strings.HasPrefix(line.Trimmed(), "Jest has detected the following") { // open handles, with the same bullet
			fileLine = nowhere
		}
		match := jestFailed.Find(line.Text)
		if match == nil || fileLine == nowhere || jestRemark.Match(match[1]) {
			continue
		}
		if match[1] == "Test suite failed to run" {
			found.add(testid.New(match[1], file), fileLine, i).say(messageAfter(lines, i, jestEnd))
			continue
		}
		title := strings.ReplaceAll(match[1], " › ", " ")
		if title == match[1] { // outside any describe block, the space that would follow its title stays
			title = " " + title
		}
		found.add(testid.New(title, title), i, fileLine).say(messageAfter(lines, i, jestEnd))
	}
}
