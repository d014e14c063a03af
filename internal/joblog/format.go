package joblog

import (
	"strconv"
	"strings"

	"almanac/internal/joblog/tools"
)

// An excerpt is lines of the log between marks of these kinds. A line of the log that starts like one is indented.
const (
	markStart = "@@"
	// markLog is followed by the time of the log's first line.
	markLog = "@@log "
	// markStep is followed by the time of a step's last error, a space, and the step's title.
	markStep = "@@step "
	// markCommand is followed by the step's command.
	markCommand = "@@run "
	// markPassed says that the step passed in spite of its errors.
	markPassed = "@@passed"
	// markGap is followed by the number of lines that were left out.
	markGap = "@@ "
	// markCut says that tests were left out.
	markCut = "@@cut"
)

// log is the steps of a job that had errors, in their order.
type log struct {
	// started is the timestamp of the first line, if there was one.
	started string
	steps   []*step
	// cut reports whether failed tests were left out.
	cut bool
}

// step is some of the lines that one step printed.
type step struct {
	// title is "Run " and the first line of its script, or its action. It is empty before the first step.
	title string
	// command is a later line of its script, if that says what the step does.
	command string
	// ended is the timestamp of its last error, if there was one.
	ended string
	// passed reports whether it is a script that ran to its end without failing. Of an action, a log does not say.
	passed bool
	lines  []tools.Line
	// overflowed reports whether it had more lines of interest than there was memory for.
	overflowed bool
}

// stepEndings start the messages with which the runner itself ends a step.
var stepEndings = []string{
	"Process completed with exit code",
	"The operation was canceled",
	"The action has timed out",
	"The action '",
}

func endsStep(message string) bool {
	for _, start := range stepEndings {
		if strings.HasPrefix(message, start) {
			return true
		}
	}
	return false
}

// ending is the runner's own message that the step failed. An action that fails by itself has none.
func (s *step) ending() *tools.Line {
	if len(s.lines) == 0 {
		return nil
	}
	if last := &s.lines[len(s.lines)-1]; last.Marked && endsStep(last.Text) {
		return last
	}
	return nil
}

// format writes the log as an excerpt. Its text must be masked already.
func (l *log) format() string {
	var out strings.Builder
	out.WriteString(markLog + l.started + "\n")
	if l.cut {
		out.WriteString(markCut + "\n")
	}
	for _, s := range l.steps {
		out.WriteString(markStep + s.ended + " " + s.title + "\n")
		if s.command != "" {
			out.WriteString(markCommand + s.command + "\n")
		}
		if s.passed {
			out.WriteString(markPassed + "\n")
		}
		previous := 0
		for _, line := range s.lines {
			switch gap := line.Number - previous - 1; {
			case gap == 1:
				out.WriteString("\n")
			case gap > 1:
				out.WriteString(markGap + strconv.Itoa(gap) + "\n")
			}
			if strings.HasPrefix(line.Raw, markStart) {
				out.WriteString(" ")
			}
			out.WriteString(line.Raw + "\n")
			previous = line.Number
		}
	}
	return out.String()
}

// parseExcerpt reads what format wrote. Any other text is taken for one step's output.
func parseExcerpt(excerpt string) *log {
	l := &log{}
	number := 0
	for text := range strings.SplitSeq(excerpt, "\n") {
		if started, found := strings.CutPrefix(text, markLog); found {
			l.started = started
		} else if text == markCut {
			l.cut = true
		} else if text == markPassed {
			l.lastStep().passed = true
		} else if heading, found := strings.CutPrefix(text, markStep); found {
			ended, title, _ := strings.Cut(heading, " ")
			l.steps = append(l.steps, &step{title: title, ended: ended})
			number = 0
		} else if command, found := strings.CutPrefix(text, markCommand); found {
			l.lastStep().command = command
		} else if count, found := strings.CutPrefix(text, markGap); found {
			gap, _ := strconv.ParseUint(count, 10, 31) // what is no number leaves no gap
			number += int(gap)
		} else {
			number++
			l.addLine(text, number)
		}
	}
	return l
}

func (l *log) addLine(text string, number int) {
	if text != "" {
		current := l.lastStep()
		current.lines = append(current.lines, tools.NewLine(text, number))
	}
}

func (l *log) lastStep() *step {
	if len(l.steps) == 0 {
		l.steps = append(l.steps, &step{})
	}
	return l.steps[len(l.steps)-1]
}
