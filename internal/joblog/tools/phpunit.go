package tools

import (
	"cmp"
	"strings"

	"almanac/internal/testid"
)

var (
	phpunitList = pattern(`^There (?:was|were) \d+ (.+):$|^\d+ tests? triggered \d+ (.+):$`)
	// A data set's values follow its name, and are not in a report.
	phpunitFailed = pattern(`^\d+\) ([\w\\]+)::(\w+(?: with data set (?:#\d+|".*?"))?)(?: \(.*|$)`)
	// PHPUnit 12 spells a data set as its option --filter does.
	phpunitFilter = pattern(`^\d+\) ([\w\\]+)::(\w+)(?:(#\d+)|@(.+?))(?: with data \(.*|$)`)
	phpunitScript = pattern(`^\d+\) (\S+\.phpt)$`)
	phpunitEnd    = pattern(`^\d+\) |^\S+\.php:\d+$|^FAILURES!|^ERRORS!|^--$|^Tests: \d`)
	// Pest and Laravel print this.
	pestFailed = pattern(`^\s+FAILED  ([\w\\]+) > (.+?)(?:  +\S+)?$`)
)

func init() {
	register(Tool{
		Name: "PHPUnit",
		Signs: []Sign{
			summary(Test,
				`^(?:FAILURES|ERRORS)!$`,
				`^Tests: \d+, Assertions: \d+, (?:Errors|Failures): `,
			),
		},
		Commands: []Command{command(Test, `phpunit|\bpest\b`)},
		Cues:     []Cue{{Pattern: phpunitList, After: report}, {Pattern: pestFailed, After: 4}},
		Tests:    readPHPUnit,
	})
}

// readPHPUnit reads the lists of errors and failures, and not those of risky, skipped and incomplete tests.
func readPHPUnit(lines []Line, found *Findings) {
	heading := nowhere
	for i, line := range lines {
		if match := phpunitList.Find(line.Text); match != nil {
			heading = nowhere
			if subject := strings.TrimSuffix(match[1], "s"); subject == "error" || subject == "failure" {
				heading = i
			}
		}
		var id testid.ID
		if match := pestFailed.Find(line.Text); match != nil {
			id = testid.New(strings.ReplaceAll(match[1], `\`, "."), match[2])
		} else if heading == nowhere {
			continue
		} else if match := phpunitFailed.Find(line.Text); match != nil {
			id = testid.New(strings.ReplaceAll(match[1], `\`, "."), match[2])
		} else if match := phpunitFilter.Find(line.Text); match != nil {
			set := cmp.Or(match[3], `"`+match[4]+`"`)
			id = testid.New(strings.ReplaceAll(match[1], `\`, "."), match[2]+" with data set "+set)
		} else if match := phpunitScript.Find(line.Text); match != nil {
			id = testid.New(match[1])
		}
		if id != "" {
			found.add(id, i, heading).say(messageAfter(lines, i, phpunitEnd))
		}
	}
}
