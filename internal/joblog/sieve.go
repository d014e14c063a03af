package joblog

import (
	"bytes"
	"slices"

	"almanac/internal/joblog/tools"
)

const (
	// tailLines is how many of a step's last lines are always read.
	tailLines = 40
	// mostSifted bounds the memory of one step's sifted lines, in bytes. Beyond it, the middle is dropped.
	mostSifted = 6 << 20
	// lineOverhead is about what a line costs beside its text.
	lineOverhead = 64
)

// sieve reduces one step's output to the lines that some rule has asked for.
type sieve struct {
	own  *ownRules
	step step
	// script is the start of the step's script, after its first line.
	script []string
	// isScript reports whether the step is a script, and not an action.
	isScript bool
	// failed reports whether the step has had an error.
	failed bool
	// number is that of the last line seen, and lastTaken that of the last one taken.
	number, lastTaken int
	// wanted is the number of the last line that a cue has asked for.
	wanted int
	size   int

	plain []byte
	ids   []int
}

// sift reads the next whole lines of output, and may change them. If they are the step's last, their tail is taken too.
func (s *sieve) sift(output []byte, last bool) {
	tail := len(output)
	if last {
		tail, _ = linesBefore(output, len(output), tailLines)
	}
	cues := cueIndex()
	replaceTabs(output)
	code := nowhere // where the next terminal code is; one search serves all the lines before it
	for start := 0; start < len(output); {
		end := min(nextByte(output, start, '\n')+1, len(output))
		s.number++
		_, text := splitStamp(output[start:end])
		if code < start {
			code = nextByte(output, start, escape)
		}
		if code < end {
			s.plain = plainText(s.plain, text)
			text = s.plain
		}
		s.ids = cues.index.Find(s.ids[:0], text)
		if len(s.ids) > 0 && tools.IsIndented(text) {
			s.ids = slices.DeleteFunc(s.ids, cues.isFlush)
		}
		if s.own.match(text) {
			s.wanted = max(s.wanted, s.number+signContext)
		}
		if len(s.ids) > 0 || s.number <= s.wanted || start >= tail {
			s.consider(tools.NewLine(printedText(text), s.number), output[:start], start >= tail)
		}
		start = end
	}
}

// consider takes a line if it is a cue or was asked for. Earlier is the output that precedes it.
func (s *sieve) consider(line tools.Line, earlier []byte, inTail bool) {
	before := 0
	if line.Marked {
		before = signContext
		s.wanted = max(s.wanted, s.number+signContext)
	}
	for _, id := range s.ids {
		cue := cueIndex().cues[id]
		if cue.Pattern != nil && cue.Pattern.Match(line.Text) {
			before = max(before, cue.Before)
			s.wanted = max(s.wanted, s.number+cue.After)
		}
	}
	if s.number > s.wanted && !inTail {
		return
	}
	start, count := linesBefore(earlier, len(earlier), min(before, s.number-s.lastTaken-1))
	number := s.number - count
	for raw := range bytes.Lines(earlier[start:]) {
		_, text := splitStamp(raw)
		s.take(tools.NewLine(printedText(text), number))
		number++
	}
	s.take(line)
}

func (s *sieve) take(line tools.Line) {
	s.lastTaken = line.Number
	if line.Raw == "" {
		return
	}
	s.step.lines = append(s.step.lines, line)
	s.size += len(line.Raw) + lineOverhead
	if s.size > mostSifted {
		s.dropMiddle()
	}
}

// dropMiddle keeps the first failures, and the latest, which lead up to a runner's summary.
func (s *sieve) dropMiddle() {
	lines := s.step.lines
	s.step.lines = slices.Delete(lines, len(lines)/4, len(lines)/2)
	s.step.overflowed = true
	s.size = 0
	for _, line := range s.step.lines {
		s.size += len(line.Raw) + lineOverhead
	}
}

func (s *sieve) finish() *step {
	s.step.command = mainCommand(s.script)
	return &s.step
}

// nextByte returns where b next occurs from start on, or else the length of output.
func nextByte(output []byte, start int, b byte) int {
	if distance := bytes.IndexByte(output[start:], b); distance >= 0 {
		return start + distance
	}
	return len(output)
}

// linesBefore steps back over at most want lines from end. It returns where they start, and how many there are.
func linesBefore(output []byte, end, want int) (start, count int) {
	start = end
	for count < want && start > 0 {
		start = bytes.LastIndexByte(output[:start-1], '\n') + 1
		count++
	}
	return start, count
}
