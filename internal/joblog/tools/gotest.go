package tools

import (
	"strings"

	"almanac/internal/testid"
)

var (
	goFailed  = pattern(`^\s*--- FAIL: (\S+) \(`)
	goPackage = pattern(`^FAIL +(\S+) +(?:\d[\d.]*s|\(cached\))$`)
	goRunning = pattern(`^=== (?:RUN|CONT|NAME) +(\S+)`)
	goOutput  = pattern(`^\s+\S+\.go:\d+: ?|^panic: |^\s+Error: +\S`)
	goFrame   = pattern(`^\s*(?:--- |=== |FAIL\b|ok  |PASS$|goroutine \d|exit status )`)
	goTimeout = pattern(`^panic: test timed out after `)
	goHanging = pattern(`^\s+((?:Test|Fuzz|Example)\S*) \([\dhms.]+\)$`)
	goEvent   = pattern(`"Action":"fail","Package":"(.+?)","Test":"(.+?)"`)
	// gotestsum names the package on the same line, without the module's path.
	gotestsumFailed = pattern(`^=== FAIL: (\S+) (\S+)(?: \(re-run \d+\))? \(`)
	gotestsumPassed = pattern(`^PASS (\S+?)\.((?:Test|Fuzz|Example)\S*) \(re-run \d+\)`)
)

func init() {
	register(Tool{
		Name: "go test",
		Signs: []Sign{
			cause(Test,
				`^panic: test timed out after `,
			),
			summary(Test,
				`^FAIL +\S+ +\d[\d.]*s$`,
				`^DONE \d.*, [1-9]\d* fai`,
			),
			noise(
				`^FAIL$`,
				`^FAIL .*\[(?:build|setup) failed\]$`,
				`\[no test files\]$`,
				`^ok    *\S+ +(?:\d|\(cached)`,
			),
			despiteWarning(cause(Test,
				`^WARNING: DATA RACE`,
			)),
		},
		Commands: []Command{command(Test, `\bgotestsum\b`)},
		Cues: []Cue{
			{Pattern: goFailed, Before: 60, After: 12},
			{Pattern: goPackage},
			{Pattern: goEvent},
			{Pattern: goTimeout, After: 20},
			{Pattern: gotestsumFailed, After: 12},
			{Pattern: pattern(`^PASS \S+ \(re-run \d+\)`)},
		},
		Tests: readGoTests,
	})
}

// goFailure waits for its package's name, which go test prints last.
type goFailure struct {
	name    string
	title   int
	proof   []int
	message []int
}

func readGoTests(lines []Line, found *Findings) {
	var waiting []goFailure
	output := map[string][]int{} // with -v, a test's output precedes its result, under a line with its name
	running := ""
	timeout := nowhere
	for i, line := range lines {
		if match := goRunning.Find(line.Text); match != nil {
			running = match[1]
			output[running] = append(output[running], i)
		} else if match := goFailed.Find(line.Text); match != nil {
			waiting = append(waiting, newGoFailure(lines, i, match[1], output[match[1]]))
			running = ""
		} else if match := goPackage.Find(line.Text); match != nil {
			addGoFailures(found, waiting, match[1], i)
			waiting = nil
			timeout = nowhere
			clear(output)
		} else if match := goEvent.Find(line.Text); match != nil {
			found.add(testid.New(match[1], match[2]), i)
		} else if goTimeout.Match(line.Text) {
			timeout = i
		} else if match := goHanging.Find(line.Text); match != nil && timeout != nowhere {
			waiting = append(
				waiting,
				goFailure{name: match[1], title: timeout, proof: []int{i}, message: []int{timeout}},
			)
		} else if running != "" && goOutput.Match(line.Text) {
			output[running] = append(output[running], i)
		}
	}
	if !readGotestsum(lines, found) {
		addGoFailures(found, waiting, "", nowhere)
	}
}

// newGoFailure finds the message after the result, or else in the last of the test's earlier output.
func newGoFailure(lines []Line, title int, name string, earlier []int) goFailure {
	failure := goFailure{name: name, title: title, message: messageAfter(lines, title, goFrame)}
	if len(failure.message) > 0 {
		return failure
	}
	for _, i := range earlier {
		if strings.HasPrefix(lines[i].Text, "=== ") {
			failure.proof = append(failure.proof[:min(len(failure.proof), 1)], i)
		} else {
			failure.message = append(failure.message, i)
		}
	}
	failure.message = failure.message[max(len(failure.message)-messageLines, 0):]
	if len(failure.message) == 0 {
		failure.proof = nil
	}
	return failure
}

func addGoFailures(found *Findings, failures []goFailure, pkg string, pkgLine int) {
	for _, failure := range failures {
		finding := found.add(testid.New(pkg, failure.name), failure.title, pkgLine)
		finding.prove(failure.proof...)
		finding.say(failure.message)
	}
}

// readGotestsum reads gotestsum's summary, and reports whether there is one. A test that go test's own output has
// named keeps that id, which has the whole path of its package.
func readGotestsum(lines []Line, found *Findings) bool {
	byName := map[string]*Finding{}
	for _, finding := range found.List {
		byName[finding.ID.Name()] = finding
	}
	summarised := false
	for i, line := range lines {
		match := gotestsumFailed.Find(line.Text)
		if match == nil {
			continue
		}
		summarised = true
		if byName[match[2]] == nil {
			found.add(testid.New(match[1], match[2]), i).say(messageAfter(lines, i, goFrame))
		}
	}
	for i, line := range lines {
		if match := gotestsumPassed.Find(line.Text); match != nil {
			found.passed(testid.New(match[1], match[2]), i)
		}
	}
	return summarised
}
