package tools

import (
	"strings"

	"almanac/internal/testid"
)

const playwrightTest = `(?:\[[^\]]+\] › )?(\S+\.[cm]?[jt]sx?):\d+:\d+ › (.+?)(?: ─+)?$`

var (
	playwrightCount   = pattern(`^\s+\d+ (failed|flaky|interrupted|skipped|did not run|passed)(?: \(.*\))?$`)
	playwrightListed  = pattern(`^\s+` + playwrightTest)
	playwrightFailure = pattern(`^\s+\d+\) ` + playwrightTest)
	playwrightEnd     = pattern(`^\s+(?:\d+\) |\d+ (?:failed|flaky)$|Call log:|attachment #|Retry #)`)
)

func init() {
	register(Tool{
		Name: "Playwright",
		Signs: []Sign{
			summary(Test, `^\s+\d+ failed$`),
			cause(Config,
				`Error: No tests found`,
				`Process from config\.webServer was not able to start`,
			),
			cause(Test, `Timed out waiting \d+ms from config\.webServer`),
		},
		Commands: []Command{command(Test, `\bplaywright test\b`)},
		Cues: []Cue{
			{Pattern: playwrightFailure, After: 8},
			{Pattern: pattern(`^\s+\d+ (?:failed|flaky|interrupted)$`), After: report},
		},
		Tests: readPlaywright,
	})
}

// readPlaywright reads the closing lists of failed and flaky tests. The numbered failures above them can have a step's
// title added, and do not say whether a retry passed, so they serve only if the run did not get that far.
func readPlaywright(lines []Line, found *Findings) {
	list := ""
	heading := nowhere
	for i, line := range lines {
		if match := playwrightCount.Find(line.Text); match != nil {
			list = match[1]
			heading = i
		} else if match := playwrightListed.Find(line.Text); match != nil && (list == "failed" || list == "flaky") {
			if id := playwrightID(match); found.byID[id] == nil {
				found.add(id, i, heading).Flaky = list == "flaky"
			}
		}
	}
	listed := len(found.List) > 0
	for i, line := range lines {
		match := playwrightFailure.Find(line.Text)
		if match == nil {
			continue
		}
		id := playwrightID(match)
		if !listed {
			found.add(id, i)
		}
		if finding := withoutSteps(found, id); finding != nil && len(finding.Message) == 0 {
			finding.prove(i)
			finding.say(messageAfter(lines, i, playwrightEnd))
		}
	}
}

// withoutSteps finds the test whose id this is, or starts with.
func withoutSteps(found *Findings, id testid.ID) *Finding {
	for found.byID[id] == nil {
		end := strings.LastIndex(string(id), " › ")
		if end < 0 {
			return nil
		}
		id = id[:end]
	}
	return found.byID[id]
}

func playwrightID(match []string) testid.ID {
	return testid.New(strings.ReplaceAll(match[1], `\`, "/"), match[2])
}
