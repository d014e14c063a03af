package tools

import (
	"strconv"
	"strings"

	"almanac/internal/testid"
)

var (
	mochaFailing = pattern(`^\s+(\d+) failing$`)
	mochaFailure = pattern(`^\s+(\d+)\) (\S.*)$`)
)

// Cypress and Hardhat print Mocha's report.
func init() {
	register(Tool{
		Name: "Mocha",
		Signs: []Sign{
			summary(Test,
				`^\s+\d+ failing$`,
				`✖ +\d+ of \d+ failed \(`,
				`^Cypress tests: \d+ failed`,
			),
		},
		Commands: []Command{command(Test, `\bmocha\b|\bcypress\b`)},
		Cues:     []Cue{{Pattern: mochaFailing, After: report}},
		Tests:    readMocha,
	})
}

// readMocha reads the numbered list after "N failing". It gives the ids of mocha-junit-reporter, whose class is the
// test's title, and whose name is all the titles.
func readMocha(lines []Line, found *Findings) {
	heading := nowhere
	last, count := 0, 0
	for i, line := range lines {
		if match := mochaFailing.Find(line.Text); match != nil {
			heading = i
			last = 0
			count, _ = strconv.Atoi(match[1])
		}
		if last >= count {
			continue
		}
		match := mochaFailure.Find(line.Text)
		if match == nil {
			continue
		}
		number, _ := strconv.Atoi(match[1])
		titles, end := mochaTitles(lines, i, match[2])
		if number <= last || number > count || titles == nil {
			continue
		}
		last = number
		finding := found.add(testid.New(titles[len(titles)-1], strings.Join(titles, " ")), end, heading)
		for part := i; part < end; part++ {
			finding.prove(part)
		}
		finding.say(messageAfter(lines, end, mochaFailure))
	}
}

// mochaTitles reads a test's titles, one a line and ever deeper, up to the colon after the last. It returns the index
// of that line too.
func mochaTitles(lines []Line, start int, first string) (titles []string, end int) {
	titles = []string{first}
	for end = start; ; end++ {
		deeper := adjacent(lines, end+1) && lines[end+1].indent() > lines[end].indent()
		// The error is indented by 5, and the second title by 7.
		if end == start && deeper {
			deeper = lines[end+1].indent() >= lines[start].indent()+5
		}
		if !deeper {
			break
		}
		titles = append(titles, lines[end+1].Trimmed())
	}
	title, closed := strings.CutSuffix(titles[len(titles)-1], ":")
	if !closed {
		return nil, start
	}
	titles[len(titles)-1] = title
	return titles, end
}
