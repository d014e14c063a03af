package joblog

import (
	"slices"
	"strings"
	"unicode"

	"almanac/internal/joblog/tools"
)

// Distances, in lines of the log.
const (
	// nearEnd is how far from a step's end a weak sign still counts.
	nearEnd = 30
	// justAfter is how far after an error another can stand and still be taken for its result.
	justAfter = 10
	// sameRun is how far apart two causes can be and still be taken for one tool's list of them.
	sameRun = 300
	// networkReach is how far before a failure a network error can stand and still be taken for its cause.
	networkReach = 60
)

// nowhere is the index of a line that was not found.
const nowhere = -1

// reading is what the built-in rules make of one step. It refers to lines by their index.
type reading struct {
	*step
	matches []match
	tests   []finding
	// suggested is the kind that the step's command or name suggests, or Other.
	suggested Kind

	kind     Kind
	label    string
	headline int
	// grounds lists the other lines that the kind depends on.
	grounds []int
	// test is the failed test that the headline names, if it names one.
	test *tools.Finding
}

type finding struct {
	*tools.Finding
	tool *tools.Tool
}

// read applies the rules to a step. Name is the step's name in the workflow, if that is known.
func read(s *step, name string, known *memory) *reading {
	r := &reading{step: s, kind: Other, headline: nowhere}
	var cued map[*tools.Tool]bool
	r.matches, cued = matchLines(s.lines, known)
	for _, tool := range tools.All() {
		if cued[tool] && tool.Tests != nil {
			r.readTests(tool)
		}
	}
	r.suggest(name, known)
	r.decide()
	for _, i := range append([]int{r.headline}, r.grounds...) {
		if i != nowhere && r.matches[i].Above {
			r.grounds = append(r.grounds, i+1)
		}
	}
	return r
}

func (r *reading) readTests(tool *tools.Tool) {
	var found tools.Findings
	tool.Tests(r.lines, &found)
	for _, test := range found.List {
		r.tests = append(r.tests, finding{Finding: test, tool: tool})
	}
}

// decide sets the kind and the headline by the first rule that applies.
func (r *reading) decide() {
	for _, rule := range []func() bool{
		r.byTimeLimit, r.byFailedTests, r.byExhaustion, r.byNetwork, r.byLastVerdict, r.byClue, r.byCommand,
	} {
		if rule() {
			return
		}
	}
}

// byTimeLimit applies if the runner stopped the step, whatever the step had printed by then.
func (r *reading) byTimeLimit() bool {
	stopped := r.last(func(i int) bool {
		m := r.matches[i]
		return r.lines[i].Marked && m.Role == tools.Cause && (m.Kind == Timeout || m.Kind == Runner)
	})
	if stopped == nowhere {
		return false
	}
	if r.matches[stopped].Kind == Runner && r.byExhaustion() {
		return true
	}
	r.settle(stopped)
	return true
}

// byFailedTests applies if a test failed, unless the job went on and then failed to build. Whatever else the step
// printed may be the tests' own output.
func (r *reading) byFailedTests() bool {
	var first *finding
	latest := r.last(func(i int) bool { return r.isVerdict(i) && r.matches[i].Kind == Test })
	for i, test := range r.tests {
		if test.Flaky {
			continue
		}
		latest = max(latest, test.Title)
		if first == nil {
			first = &r.tests[i]
		}
	}
	if first == nil {
		return false
	}
	summary := r.last(func(i int) bool { return r.matches[i].Role == tools.Summary })
	complaint := r.last(func(i int) bool { return r.isVerdict(i) && r.matches[i].Role != tools.Summary })
	if summary > latest && complaint > latest && r.matches[summary].Kind == Build {
		r.grounds = append(r.grounds, summary, complaint)
		return false
	}
	r.kind = Test
	r.label = first.tool.Name
	r.headline = first.Title
	r.test = first.Finding
	if latest != first.Title {
		r.grounds = append(r.grounds, latest)
	}
	return true
}

// byExhaustion applies if the disk or the memory ran out, which makes other errors follow. It does not if a test runner
// or a linter went on to give its verdict.
func (r *reading) byExhaustion() bool {
	at := r.last(func(i int) bool {
		m := r.matches[i]
		return m.Role == tools.Cause && (m.Kind == Disk || m.Kind == Memory)
	})
	if at == nowhere || r.distanceToEnd(at) > sameRun {
		return false
	}
	verdict := r.last(func(i int) bool {
		m := r.matches[i]
		return m.Role == tools.Summary && (m.Kind == Test || m.Kind == Lint)
	})
	if verdict > at {
		return false
	}
	r.settle(r.firstLike(at))
	return true
}

// byNetwork applies if a network error is the last thing that went wrong, but for what follows from one: a dependency
// that could not be had, and the summary of a build.
func (r *reading) byNetwork() bool {
	at := r.last(func(i int) bool { return r.matches[i].Role == tools.Cause && r.matches[i].Kind == Network })
	if at == nowhere {
		return false
	}
	failure := len(r.lines) - 1
	for i := len(r.lines) - 1; i > at; i-- {
		m := r.matches[i]
		switch {
		case m.Role == tools.Clue && !m.Kind.Infrastructure() && r.distance(at, i) > justAfter:
			return false
		case !r.isVerdict(i):
		case m.Kind == Dependency || m.Role == tools.Summary && m.Kind == Build:
			failure = i
		default:
			return false
		}
	}
	if r.distance(at, failure) > networkReach || !r.isVerdict(failure) && r.mayBeTestOutput(at) {
		return false
	}
	r.settle(r.firstLike(at))
	r.grounds = append(r.grounds, at, failure)
	return true
}

// mayBeTestOutput reports whether a network error could be a test's own doing: tests were run, and it names no server.
func (r *reading) mayBeTestOutput(at int) bool {
	return r.suggested == Test && r.matches[at].Kind == Network && !strings.Contains(r.lines[at].Text, "https://")
}

// byLastVerdict goes by the last cause, summary or diagnostic, because a step ends with what it could not survive.
func (r *reading) byLastVerdict() bool {
	at := r.last(func(i int) bool { return r.isVerdict(i) && !r.matches[i].Kind.Infrastructure() })
	if at == nowhere || r.survived(at) {
		return false
	}
	r.grounds = append(r.grounds, at)
	if r.matches[at].Role == tools.Summary {
		r.settleSummary(at)
	} else {
		r.settle(r.firstLike(at))
	}
	if r.kind == Build && r.matches[r.headline].Role != tools.Cause {
		r.preferLint()
	}
	return true
}

// preferLint takes complaints that a compiler could have made for a linter's, if one was run or follows them up.
func (r *reading) preferLint() {
	linter := r.last(func(i int) bool { return r.matches[i].Role == tools.Summary && r.matches[i].Kind == Lint })
	if linter > r.headline {
		r.kind = Lint
		r.label = r.matches[linter].label()
		r.grounds = append(r.grounds, linter)
	} else if r.suggested == Lint {
		r.kind = Lint
	}
}

// survived reports whether the step went on long after a line, and then ended straight after a clue.
func (r *reading) survived(at int) bool {
	const justBefore = 2
	clue := r.last(func(i int) bool { return r.matches[i].Role == tools.Clue })
	return clue > at && r.distanceToEnd(clue) <= justBefore && r.distanceToEnd(at) > nearEnd/2
}

// settleSummary takes the kind from a summary, and the headline from what led to it.
func (r *reading) settleSummary(summary int) {
	kind := r.matches[summary].Kind
	cause := r.lastBefore(summary, func(i int) bool {
		m := r.matches[i]
		if m.Role == tools.Diagnostic {
			return kind == Build || kind == Lint || kind == Dependency
		}
		// A build also fails for want of a library or a command.
		return m.Role == tools.Cause && (m.Kind == kind || kind == Build && r.explainsBuild(i, summary))
	})
	if cause != nowhere {
		r.settle(r.firstLike(cause))
		if r.matches[cause].Role == tools.Diagnostic {
			r.kind = kind
			r.label = r.matches[summary].label()
		}
		r.grounds = append(r.grounds, cause)
		return
	}
	r.settle(summary)
	if vague := r.lastBefore(summary, r.isVague); vague != nowhere && r.distance(vague, summary) <= nearEnd {
		r.headline = vague
	}
}

func (r *reading) explainsBuild(cause, summary int) bool {
	kind := r.matches[cause].Kind
	return (kind == Dependency || kind == Config || kind == Lint) && r.distance(cause, summary) <= networkReach
}

// byClue goes by a weak sign near the end.
func (r *reading) byClue() bool {
	at := r.last(func(i int) bool { return r.matches[i].Role == tools.Clue })
	if at == nowhere || r.distanceToEnd(at) > nearEnd || r.mayBeTestOutput(at) {
		return false
	}
	r.settle(at)
	if r.lines[at].Marked && endsStep(r.lines[at].Text) { // an exit code, which an earlier line may put into words
		said := r.lastBefore(at, func(i int) bool {
			return r.matches[i].Role == tools.Clue && r.matches[i].Kind == r.kind || r.lines[i].Marked
		})
		if said != nowhere && r.distanceToEnd(said) <= nearEnd {
			r.headline = said
			r.grounds = append(r.grounds, at)
		}
	}
	return true
}

// byCommand is the last resort. The kind is what the command suggests, and the headline the last line that looks like
// an error, or else the last that says anything.
func (r *reading) byCommand() bool {
	r.kind = r.suggested
	annotated := func(i int) bool { return r.lines[i].Marked && r.matches[i].Role == tools.Generic }
	says := func(i int) bool { return r.matches[i].Role == tools.None && isWorded(r.lines[i].Text) }
	wraps := func(i int) bool { return r.matches[i].Role == tools.Noise && !r.lines[i].Marked }
	if at := r.last(annotated); at != nowhere {
		r.headline = r.firstLike(at)
		return true
	}
	for _, fits := range []func(int) bool{r.isVague, says, wraps} {
		if at := r.last(fits); at != nowhere && r.distanceToEnd(at) <= tailLines {
			r.headline = at
			return true
		}
	}
	r.headline = r.lastError()
	return true
}

func (r *reading) settle(at int) {
	r.kind = r.matches[at].Kind
	r.label = r.matches[at].label()
	r.headline = at
}

// firstLike returns the first of a run of lines like this one. Later errors often only follow from the first.
func (r *reading) firstLike(at int) int {
	like := r.matches[at]
	first := at
	for i := at - 1; i >= 0 && r.distance(i, first) <= sameRun; i-- {
		m := r.matches[i]
		if m.Role == like.Role && m.Kind == like.Kind && m.tool == like.tool {
			first = i
		}
	}
	if !slices.Contains(r.grounds, at) {
		r.grounds = append(r.grounds, at)
	}
	return first
}

func (r *reading) isVerdict(i int) bool { return r.matches[i].Role.Decides() }

func (r *reading) isVague(i int) bool {
	m := r.matches[i]
	return m.Role == tools.Generic || m.Role == tools.Clue || m.Role == tools.Cause && m.Kind.Infrastructure()
}

func (r *reading) last(fits func(i int) bool) int { return r.lastBefore(len(r.lines), fits) }

func (r *reading) lastBefore(end int, fits func(i int) bool) int {
	for i := end - 1; i >= 0; i-- {
		if fits(i) {
			return i
		}
	}
	return nowhere
}

func (r *reading) distance(from, to int) int { return r.lines[to].Number - r.lines[from].Number }

func (r *reading) distanceToEnd(from int) int { return r.distance(from, len(r.lines)-1) }

// isWorded reports whether a line has letters enough to say something, and is not one of the runner's own.
func isWorded(text string) bool {
	const fewestLetters = 4
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	return letters >= fewestLetters && !strings.HasPrefix(text, "##[")
}
