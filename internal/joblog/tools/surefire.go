package tools

import (
	"regexp"
	"strings"

	"almanac/internal/testid"
)

var (
	surefireFailed = pattern(`^(?:\[ERROR\] +)?(\S.*?)(?: --)? +Time e.*<<< (?:FAILURE|ERROR)!$`)
	surefireClass  = pattern(`Tests run: \d+, .*<<< (?:FAILURE|ERROR)! --? in (\S+)$`)
	// Until version 3, a test is "method(package.Class)".
	surefireOldName = pattern(`^(.+)\(((?:[a-z]\w*\.)+[A-Z][\w$]*|[\w$]*Test[\w$]*)\)$`)
	surefireName    = pattern(`^((?:[a-z_]\w*\.)*[A-Z][\w$]*)(?:\.(.+))?$`)
	surefireList    = pattern(`^(?:\[(?:ERROR|WARNING|WARN)\] +)?(Flakes|Flaked tests|Failures|Errors|Crashed tests):$`)
	surefireFlake   = pattern(`^(?:\[(?:WARNING|WARN)\] )?([\w$]+\.\S.*)$`)
	surefireTotal   = pattern(`Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$`)
	surefireResult  = pattern(`^\[ERROR\]   ([A-Z][\w$]*)(?:>\w+)?\.(\w+)(?::\d+\S*| ») (.*)$`)
	surefireEnd     = pattern(`^\[(?:ERROR|INFO|WARN)|Time elapsed: `)
	// javaParameters is what follows a method's name in one of its runs.
	javaParameters = regexp.MustCompile(`[(\[{].*`)
)

func init() {
	register(Tool{
		Name: "Surefire",
		Signs: []Sign{
			summary(Test,
				`Failed to execute goal \S+(?:surefire|failsafe)\S+ `,
				`\[ERROR\] There are test failures`,
				`^\[ERROR\] Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$`,
			),
			cause(Test,
				`The forked VM terminated without properly saying goodbye`,
				`There was a timeout in the fork`,
			),
		},
		Cues: []Cue{
			{Pattern: surefireClass},
			{Pattern: surefireResult},
			{Pattern: surefireFailed, After: 4},
			{Pattern: pattern(`(?:Flakes|Flaked tests):$`), After: 300},
		},
		Tests: readSurefire,
	})
}

func readSurefire(lines []Line, found *Findings) {
	class := ""
	classLine := nowhere
	for i, line := range lines {
		if match := surefireClass.Find(line.Text); match != nil {
			class = match[1]
			classLine = i
			continue
		}
		match := surefireFailed.Find(line.Text)
		if match == nil || strings.HasPrefix(match[1], "Tests run: ") {
			continue
		}
		var finding *Finding
		if id, whole := surefireID(match[1], class); whole {
			finding = found.add(id, i)
		} else {
			finding = found.add(testid.New(class, match[1]), i, classLine)
		}
		finding.say(messageAfter(lines, i, surefireEnd))
	}
	readSurefireFlakes(lines, found)
	if len(found.List) == 0 {
		readSurefireResults(lines, found)
	}
}

// readSurefireResults reads the closing list, which has no packages. It is all there is if printSummary is off.
func readSurefireResults(lines []Line, found *Findings) {
	for i, line := range lines {
		if match := surefireResult.Find(line.Text); match != nil {
			found.add(testid.New(match[1], match[2]), i).Brief = match[3]
		}
	}
}

// surefireID reads a name that includes its class. Some versions print the method's alone.
func surefireID(name, class string) (id testid.ID, whole bool) {
	if match := surefireOldName.Find(name); match != nil {
		return testid.New(match[2], strings.TrimPrefix(match[1], match[2]+".")), true
	}
	match := surefireName.Find(name)
	if match == nil || match[2] == "" && match[1] != class && !strings.Contains(name, ".") {
		return "", false
	}
	return testid.New(match[1], match[2]), true
}

// readSurefireFlakes reads the list of tests that passed on a rerun. "Run 2: PASS" alone proves nothing: it also stands
// under failures, for tests that share a name.
func readSurefireFlakes(lines []Line, found *Findings) {
	heading := nowhere
	for i, line := range lines {
		if match := surefireList.Find(line.Text); match != nil {
			heading = nowhere
			if strings.HasPrefix(match[1], "Flake") {
				heading = i
			}
		} else if surefireTotal.Match(line.Text) {
			heading = nowhere
		} else if match := surefireFlake.Find(line.Text); match != nil && heading != nowhere {
			if id, whole := surefireID(match[1], ""); whole {
				passSurefireTest(found, id, heading, i)
			}
		}
	}
}

// passSurefireTest marks a test as flaky. The list of flakes can name it without its parameters.
func passSurefireTest(found *Findings, listed testid.ID, proof ...int) {
	if found.byID[listed] != nil {
		found.passed(listed, proof...)
		return
	}
	for _, finding := range found.List {
		if javaParameters.ReplaceAllString(string(finding.ID), "") == string(listed) {
			found.passed(finding.ID, proof...)
		}
	}
}
