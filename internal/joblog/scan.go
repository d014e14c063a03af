package joblog

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

const (
	// bufferSize bounds the output that waits to be sifted. A step that passes with less is never sifted at all.
	bufferSize = 4 << 20
	// readSize is small enough for what was read to be still in the processor's cache when it is split.
	readSize = 128 << 10
	// overlap is how much of a full buffer stays in it, so that a step's last lines are always there.
	overlap = 256 << 10
	// longestRawLine is where a line is cut off unread.
	longestRawLine = 1 << 20
	// mostSteps is how many steps with errors are kept.
	mostSteps = 4
	// mostEchoed bounds a step's opening group, in case it is never closed.
	mostEchoed = 2000
	// mostScriptLines is how much of a script is searched for its command.
	mostScriptLines = 30
	// scriptColour starts each line of a script that the runner repeats.
	scriptColour = "\x1b[36;1m"
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// place is where in a step the scanner is.
type place int

const (
	inOutput place = iota
	// afterRun follows a line "##[group]Run …". The next line tells a step's opening from a script's own group.
	afterRun
	// inEcho is the group in which the runner repeats a step's script, inputs and environment.
	inEcho
)

// scanner cuts a log into steps, and keeps the sifted output of those that have an error.
type scanner struct {
	buffer []byte
	// pending is where the current step's unsifted output starts in buffer, and next where the next line does.
	pending, next int
	// opening is where the line that led to afterRun starts.
	opening int
	place   place
	echoed  int
	// discarding is set while the rest of an overlong line goes by.
	discarding bool

	own     *ownRules
	current *sieve
	log     log
}

// scan reads a log to its end.
func scan(r io.Reader, own *ownRules) (*log, error) {
	memory := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(memory)
	s := &scanner{buffer: memory[:0], own: own, current: &sieve{own: own}}
	for {
		if len(s.buffer)+readSize > bufferSize {
			s.makeRoom()
		}
		filled := len(s.buffer)
		n, err := fill(r, s.buffer[filled:filled+readSize])
		s.buffer = s.buffer[:filled+n]
		s.takeLines(filled)
		if errors.Is(err, io.EOF) {
			s.finish()
			return &s.log, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// fill is like io.ReadFull, but tells the end of a log from a download that broke off.
func fill(r io.Reader, part []byte) (int, error) {
	filled := 0
	for filled < len(part) {
		n, err := r.Read(part[filled:])
		filled += n
		if err != nil {
			return filled, err
		}
	}
	return filled, nil
}

// takeLines handles the lines that the bytes from fresh on complete.
func (s *scanner) takeLines(fresh int) {
	if s.discarding {
		length := bytes.IndexByte(s.buffer[fresh:], '\n')
		if length < 0 {
			s.buffer = s.buffer[:fresh]
			return
		}
		s.buffer = append(s.buffer[:fresh], s.buffer[fresh+length:]...)
		s.discarding = false
	}
	// Where the next of the runner's marks and the next post step might be. Output before both needs no look.
	mark, post := nowhere, nowhere
	for {
		if s.place == inOutput && s.log.started != "" {
			if mark < s.next {
				mark = nextText(s.buffer, s.next, "##[")
			}
			if post < s.next {
				post = nextText(s.buffer, s.next, "job cleanup.")
			}
			s.next += bytes.LastIndexByte(s.buffer[s.next:min(mark, post)], '\n') + 1
		}
		length := bytes.IndexByte(s.buffer[s.next:], '\n')
		if length < 0 {
			break
		}
		s.takeLine(s.next + length + 1)
	}
	s.discarding = len(s.buffer)-s.next > longestRawLine
}

// nextText returns where text next occurs from start on, or else the length of buffer.
func nextText(buffer []byte, start int, text string) int {
	if distance := bytes.Index(buffer[start:], []byte(text)); distance >= 0 {
		return start + distance
	}
	return len(buffer)
}

// takeLine handles the line from s.next to end.
func (s *scanner) takeLine(end int) {
	start := s.next
	s.next = end
	stamp, text := splitStamp(s.buffer[start:end])
	if s.log.started == "" && len(stamp) > 0 {
		s.log.started = wholeSeconds(stamp)
	}
	if s.place == afterRun {
		s.place = inOutput
		if startsEcho(text) {
			_, opening := splitStamp(s.buffer[s.opening:start])
			s.startStep(s.opening, printedText(opening[len("##[group]"):]))
			s.place = inEcho
			s.echoed = 0
		}
	}
	if s.place == inEcho {
		s.echoed++
		if !hasPrefix(text, "##[error]") && s.echoed < mostEchoed {
			s.takeEcho(text)
			return
		}
		s.place = inOutput
	}
	if len(text) > 0 && (text[0] == '#' || text[0] == 'P') {
		s.takeMark(start, stamp, text)
	}
}

func (s *scanner) takeEcho(text []byte) {
	s.pending = s.next
	if hasPrefix(text, scriptColour) && s.echoed > 1 && s.echoed <= mostScriptLines {
		s.current.script = append(s.current.script, printedText(text))
	}
	if hasPrefix(text, "shell: ") {
		s.current.isScript = true
	}
	if hasPrefix(text, "##[endgroup]") {
		s.place = inOutput
	}
}

func (s *scanner) takeMark(start int, stamp, text []byte) {
	switch {
	case hasPrefix(text, "##[group]Run "):
		s.place = afterRun
		s.opening = start
	case hasPrefix(text, "Post job cleanup."):
		s.startStep(start, "Post job cleanup.")
		s.pending = s.next
	case hasPrefix(text, "##[error]"):
		s.current.failed = true
		if len(stamp) > 0 {
			s.current.step.ended = wholeSeconds(stamp)
		}
		if endsStep(printedText(text[len("##[error]"):])) {
			s.startStep(s.next, "")
		}
	}
}

// startsEcho reports whether the runner could have written this line first in a step's opening group.
func startsEcho(text []byte) bool {
	for _, start := range []string{scriptColour, "with:", "env:", "shell: ", "##[endgroup]"} {
		if hasPrefix(text, start) {
			return true
		}
	}
	return false
}

// startStep ends the current step at a position in the buffer, and starts the next there.
func (s *scanner) startStep(at int, title string) {
	if s.current.failed {
		s.current.sift(s.buffer[s.pending:at], true)
		// A script that fails is ended by the runner's message, and not by the next step's title.
		s.current.step.passed = s.current.isScript && title != ""
		s.keep(s.current.finish())
	}
	s.current = &sieve{own: s.own, step: step{title: title}}
	s.pending = at
}

// keep adds a step to the log. If there are too many, one that only had errors makes way for one that ended in one.
func (s *scanner) keep(next *step) {
	steps := s.log.steps
	if len(steps) < mostSteps {
		s.log.steps = append(steps, next)
		return
	}
	for i, kept := range steps {
		if kept.ending() == nil {
			s.log.steps = append(append(steps[:i], steps[i+1:]...), next)
			return
		}
	}
	if next.ending() != nil {
		steps[len(steps)-1] = next
	}
}

// makeRoom sifts the older part of the buffer, and moves the rest to its start.
func (s *scanner) makeRoom() {
	from := s.pending
	if s.next-from > overlap {
		from += bytes.LastIndexByte(s.buffer[from:s.next-overlap], '\n') + 1
		s.current.sift(s.buffer[s.pending:from], false)
	}
	s.buffer = s.buffer[:copy(s.buffer, s.buffer[from:])]
	s.pending = 0
	s.next -= from
	s.opening -= from
}

// finish ends the last step. If no step had an error, the log may have broken off, so its last lines are kept.
func (s *scanner) finish() {
	if s.next < len(s.buffer) {
		s.takeLine(len(s.buffer))
	}
	if len(s.log.steps) == 0 && s.pending < len(s.buffer) {
		s.current.failed = true
	}
	s.startStep(len(s.buffer), "")
}
