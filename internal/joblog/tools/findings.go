package tools

import (
	"slices"

	"almanac/internal/testid"
)

// messageLines is how many lines of a test's message are kept.
const messageLines = 3

// Finding is a test that failed at least once. It refers to lines by their index in what the tool was given.
type Finding struct {
	ID testid.ID
	// Flaky reports whether it then passed on the runner's own retry.
	Flaky bool
	// Title is the line that best says that it failed.
	Title int
	// Proof lists the other lines that are needed to tell its id, and that it is flaky.
	Proof []int
	// Message lists the lines of its message.
	Message []int
	// Brief is the message that the title itself ends with. It serves if there is no other.
	Brief string
}

// Findings collects a tool's findings, each test once, in the order in which they first failed.
type Findings struct {
	List []*Finding
	byID map[testid.ID]*Finding
}

// add notes that a test failed. If it is known already, its first title stays.
func (f *Findings) add(id testid.ID, title int, proof ...int) *Finding {
	if known := f.byID[id]; known != nil {
		return known
	}
	if f.byID == nil {
		f.byID = map[testid.ID]*Finding{}
	}
	finding := &Finding{ID: id, Title: title}
	finding.prove(proof...)
	f.byID[id] = finding
	f.List = append(f.List, finding)
	return finding
}

// passed notes that a test passed on a retry, if it is known to have failed.
func (f *Findings) passed(id testid.ID, proof ...int) {
	if finding := f.byID[id]; finding != nil && !finding.Flaky {
		finding.Flaky = true
		finding.prove(proof...)
	}
}

// prove adds lines to the proof. An index of nowhere is ignored.
func (f *Finding) prove(lines ...int) {
	for _, line := range lines {
		if line != nowhere && !slices.Contains(f.Proof, line) {
			f.Proof = append(f.Proof, line)
		}
	}
}

// say gives the test a message, unless it has one.
func (f *Finding) say(message []int) {
	if len(f.Message) == 0 {
		f.Message = message[:min(len(message), messageLines)]
	}
}

// nowhere is the index of a line that was not found.
const nowhere = -1

// endsMessage matches a frame of a stack trace, or a line of quoted source.
var endsMessage = pattern(`^\s*(?:at \S|❯ \S+:\d|# \S+:\d|>? *\d+ ?\||` +
	`Stack [Tt]race:|stack backtrace:|note: run with)`)

// messageAfter returns the first lines with text that closely follow a line. It stops at a stack trace, and at a line
// that matches end.
func messageAfter(lines []Line, title int, end *Pattern) []int {
	const reach = 8
	var message []int
	for i := title + 1; i < len(lines) && len(message) < messageLines; i++ {
		line := lines[i]
		if line.Number > lines[title].Number+reach || line.Marked && line.indent() == 0 || end.Match(line.Text) {
			break
		}
		if endsMessage.Match(line.Text) {
			break
		}
		if line.Trimmed() != "" {
			message = append(message, i)
		}
	}
	return message
}

// adjacent reports whether the line at i came straight after the one before it in lines.
func adjacent(lines []Line, i int) bool {
	return i > 0 && i < len(lines) && lines[i].Number == lines[i-1].Number+1
}

func anyMatch(lines []Line, p *Pattern) bool {
	return slices.ContainsFunc(lines, func(line Line) bool { return p.Match(line.Text) })
}

// oneLineTests is the reader for a runner that names each failed test on one line. The groups of failed are the parts
// of the id. The message follows, up to a line that matches end; if end is nil, there is none.
func oneLineTests(failed, end *Pattern) func([]Line, *Findings) {
	return func(lines []Line, found *Findings) {
		for i, line := range lines {
			match := failed.Find(line.Text)
			if match == nil {
				continue
			}
			finding := found.add(testid.New(match[1:]...), i)
			if end != nil {
				finding.say(messageAfter(lines, i, end))
			}
		}
	}
}
