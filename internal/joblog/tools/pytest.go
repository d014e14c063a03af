package tools

import (
	"regexp"
	"strings"

	"almanac/internal/testid"
)

const pytestNode = `(\S+\.\w+(?:::[^\s\[]+(?:\[.*?\])?)?)`

var (
	pytestSection = pattern(
		`^=+ (FAILURES|ERRORS|RERUNS|PASSES|XFAILURES|warnings summary|short test summary info) =+$`,
	)
	pytestSummary = pattern(`^(FAILED|ERROR|RERUN) ` + pytestNode + `(?: - (.*))?$`)
	// With -v, a result follows its test, or under xdist precedes it.
	pytestVerbose = pattern(`^(\S+\.py::.+?) (FAILED|ERROR|RERUN)(?: +\[ *\d+%\]| \(.*)?$`)
	pytestWorker  = pattern(`^\[gw\d+\](?: \[ *\d+%\])? (FAILED|ERROR|RERUN) (\S+\.py::.+)$`)
	pytestHeading = pattern(`^_+ (?:ERROR (collecting|at setup of|at teardown of) )?(\S*[^\s_].*?) _+$`)
	pytestRaised  = pattern(`^E +(?:assert |[\w.]*(?:Error|Exception|Warning|Failed)(?::|$))`)
	// checkoutPath is where GitHub's runners put the repository.
	checkoutPath = regexp.MustCompile(`^(?:/home/runner/work|/Users/runner/work|/__w|[A-Z]:/a)/[^/]+/[^/]+/`)
	pytestPlace  = pattern(`^(\S+\.py):\d+:(?: |$)`)
	pytestFile   = pattern(`(?:^|[/\\])(?:test[^/\\]*|[^/\\]*_tests?)\.py$`)
)

func init() {
	register(Tool{
		Name: "pytest",
		Signs: []Sign{
			summary(Test,
				`^=* ?\d+ failed(?:, \d+ \w+)* in \d[\d.]*s`,
				`^!+ Interrupted: \d+ errors? during collection`,
			),
			cause(Test,
				`^ImportError while loading conftest`,
				`^INTERNALERROR> \w+Error`,
				`^Fatal Python error: (?:Segmentation fault|Aborted)`,
				`^\++ Timeout \++$`,
			),
			cause(Config,
				`^ERROR: file or directory not found`,
				`: error: unrecognized arguments: `,
			),
		},
		Commands: []Command{command(Test, `\bpytest\b`)},
		Cues: []Cue{
			{Pattern: pytestSection, After: report},
			{Pattern: pytestSummary},
			{Pattern: pytestVerbose},
			{Pattern: pytestWorker},
		},
		Tests: readPytest,
	})
}

// pytestSections says in which section the traceback of each outcome is.
var pytestSections = map[string]string{"FAILED": "FAILURES", "ERROR": "ERRORS"}

// pytestBlock is the traceback of one test, under its heading.
type pytestBlock struct {
	name        string
	sectionName string
	// collecting reports whether name is a file that could not be collected.
	collecting                bool
	section, heading, located int
	file                      string
	message                   []int
}

func readPytest(lines []Line, found *Findings) {
	names := map[string][]*Finding{} // by the name that a heading would give them
	listed := map[string]bool{}      // the sections whose tests have lines of their own
	for _, result := range pytestResults(lines) {
		listed[pytestSections[result.outcome]] = true
		id := testid.ID(strings.ReplaceAll(result.file, `\`, "/") + result.rest).InJUnit()
		if found.byID[id] != nil {
			continue
		}
		finding := found.add(id, result.line)
		finding.Brief = result.brief
		finding.Flaky = result.outcome == "RERUN"
		names[result.headingName()] = append(names[result.headingName()], finding)
	}
	for _, block := range pytestBlocks(lines) {
		candidates := names[strings.TrimPrefix(block.name, "[doctest] ")]
		if len(candidates) == 0 && listed[block.sectionName] { // a plugin's heading for a test that is known already
			continue
		}
		finding := block.owner(candidates, found)
		if len(finding.Message) == 0 && len(block.message) > 0 {
			finding.prove(block.section, block.heading)
			finding.say(block.message)
		}
	}
}

// owner returns the test that the block is about: the first of its name that has no message yet, or else a new one.
func (b *pytestBlock) owner(candidates []*Finding, found *Findings) *Finding {
	for _, candidate := range candidates {
		if len(candidate.Message) == 0 {
			return candidate
		}
	}
	if len(candidates) > 0 {
		return candidates[0]
	}
	if b.collecting {
		return found.add(testid.ID(b.name).InJUnit(), b.heading, b.section)
	}
	path, parameters, hasParameters := strings.Cut(b.name, "[")
	node := strings.ReplaceAll(path, ".", "::")
	if hasParameters {
		node += "[" + parameters
	}
	if b.file == "" {
		return found.add(testid.ID(node), b.heading, b.section)
	}
	return found.add(testid.New(b.file, node).InJUnit(), b.heading, b.section, b.located)
}

// pytestResult is a line that gives a test's whole name.
type pytestResult struct {
	// file and rest make up the name. The rest is empty, or starts with "::".
	file, rest string
	brief      string
	outcome    string
	line       int
}

func (r pytestResult) headingName() string {
	if r.rest == "" {
		return r.file
	}
	path, parameters, hasParameters := strings.Cut(strings.TrimPrefix(r.rest, "::"), "[")
	name := strings.ReplaceAll(path, "::", ".")
	if hasParameters {
		return name + "[" + parameters
	}
	return name
}

// pytestResults lists the summary's lines, which also have a message, then other failures, and then reruns. A test
// that was rerun is flaky if it is in neither of the first two.
func pytestResults(lines []Line) []pytestResult {
	var summarised, failed, rerun []pytestResult
	for i, line := range lines {
		var outcome, node, brief string
		list := &failed
		if match := pytestSummary.Find(line.Text); match != nil {
			outcome, node = match[1], match[2]
			brief = match[3]
			list = &summarised
		} else if match := pytestWorker.Find(line.Text); match != nil {
			outcome, node = match[1], match[2]
		} else if match := pytestVerbose.Find(line.Text); match != nil {
			outcome, node = match[2], match[1]
		}
		file, _, isTest := strings.Cut(node, "::")
		if !isTest && !strings.HasSuffix(file, ".py") {
			continue
		}
		if outcome == "RERUN" {
			list = &rerun
		}
		result := pytestResult{file: file, rest: node[len(file):], brief: brief, outcome: outcome, line: i}
		*list = append(*list, result)
	}
	return append(append(summarised, failed...), rerun...)
}

func pytestBlocks(lines []Line) []*pytestBlock {
	var blocks []*pytestBlock
	var current *pytestBlock
	section := nowhere
	sectionName := ""
	for i, line := range lines {
		if match := pytestSection.Find(line.Text); match != nil {
			current = nil
			section = nowhere
			if match[1] == "FAILURES" || match[1] == "ERRORS" {
				section = i
				sectionName = match[1]
			}
		}
		if section == nowhere {
			continue
		}
		if match := pytestHeading.Find(line.Text); match != nil && isPytestName(match[2]) {
			current = &pytestBlock{name: match[2], collecting: match[1] == "collecting", section: section, heading: i}
			current.sectionName = sectionName
			blocks = append(blocks, current)
		} else if current != nil {
			current.take(lines, i)
		}
	}
	return blocks
}

// isPytestName tells a test's name from the other headings of that shape, such as those of coverage and tox.
func isPytestName(name string) bool {
	path, _, _ := strings.Cut(name, "[")
	return strings.HasPrefix(name, "[doctest] ") || !strings.Contains(path, " ") && path != "summary"
}

// take reads a line of the traceback. Of a chain of exceptions, the last is the message.
func (b *pytestBlock) take(lines []Line, i int) {
	text := lines[i].Text
	if strings.HasPrefix(text, "E  ") {
		b.takeError(lines, i)
		return
	}
	if match := pytestPlace.Find(text); match != nil && b.file == "" && pytestFile.Match(match[1]) {
		b.file = checkoutPath.ReplaceAllString(strings.ReplaceAll(match[1], `\`, "/"), "")
		b.located = i
	}
}

func (b *pytestBlock) takeError(lines []Line, i int) {
	const reach = 6
	if len(b.message) == 0 {
		b.message = []int{i}
		return
	}
	first := lines[b.message[0]]
	near := lines[i].Number <= first.Number+reach
	if pytestRaised.Match(lines[i].Text) && (!near || !pytestRaised.Match(first.Text)) {
		b.message = []int{i}
	} else if near {
		b.message = append(b.message, i)
	}
}
