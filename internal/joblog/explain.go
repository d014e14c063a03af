package joblog

import (
	"slices"
	"strings"

	"almanac/internal/clean"
	"almanac/internal/joblog/tools"
	"almanac/internal/testid"
)

// Explain says why a job failed. It is a pure function, safe for concurrent use.
//
// The user's rules go first, in their order. Then comes what GitHub says of the job as a whole: that it got no runner,
// lost it, or ran out of time. Then comes the step that failed. Without a log, the annotations stand in for it.
func Explain(job Job, rules []Rule) Explanation {
	return explain(job, rules, nil)
}

// Explainer explains one job after another as Explain does, but matches a line that they repeat only once. It keeps
// every line that it has seen, and is not for concurrent use.
type Explainer struct {
	rules []Rule
	known *memory
}

// NewExplainer has seen no line yet.
func NewExplainer(rules []Rule) *Explainer {
	return &Explainer{rules: rules, known: newMemory()}
}

// Explain says why a job failed.
func (e *Explainer) Explain(job Job) Explanation {
	return explain(job, e.rules, e.known)
}

func explain(job Job, rules []Rule, known *memory) Explanation {
	excerpt := parseExcerpt(job.Excerpt)
	var readings []*reading
	for _, s := range excerpt.steps {
		readings = append(readings, read(s, job.FailedStep, known))
	}
	failed := failedStep(readings, job)
	annotations := read(annotationStep(job.Annotations), job.FailedStep, known)

	e := explainCause(job, rules, whatStopped(readings, failed), annotations)
	if e.Kind == Other && len(job.Annotations) == 0 && failed != nil && cancelledOnTheMinute(excerpt, failed) {
		e.Kind = Timeout
	}
	if e.Key == "" {
		e.Key = Key(e.Kind, e.Headline)
	}
	if failed != nil {
		e.addTests(readings[slices.Index(readings, failed):])
	}
	e.Cut = excerpt.cut
	return e
}

// whatStopped returns the failed step, or else the runner's own word on why it ended that step, which can follow it.
func whatStopped(readings []*reading, failed *reading) *reading {
	next := slices.Index(readings, failed) + 1
	if failed == nil || next == len(readings) || !wasStopped(failed) || failed.kind == Disk {
		return failed
	}
	if after := readings[next]; after.title == "" && (after.kind == Runner || after.kind == Timeout) {
		return after
	}
	return failed
}

func explainCause(job Job, rules []Rule, failed, annotations *reading) Explanation {
	for _, rule := range rules {
		for _, r := range []*reading{failed, annotations} {
			if e, found := r.byRule(rule); found {
				return e
			}
		}
	}
	stopped := annotations.kind == Runner || annotations.kind == Timeout
	switch {
	case annotations.kind == Runner && failed != nil && (failed.kind == Memory || failed.kind == Disk):
		return failed.explanation()
	case stopped && (failed == nil || !failed.endsInError() || wasStopped(failed) || job.TimedOut):
		return annotations.explanation()
	case job.NoRunner && annotations.kind != Config:
		return Explanation{Kind: Runner}
	case job.TimedOut:
		return timedOut(failed)
	case failed != nil && wasCancelled(failed):
		return failed.explanationAt(len(failed.lines)-1, Other, "")
	case failed != nil && (failed.kind != Other || annotations.kind != Disk):
		return failed.explanation()
	case annotations.kind == Network: // many are warnings, about a cache that the job did without
	case annotations.headline != nowhere && annotations.matches[annotations.headline].Role > tools.Noise:
		return annotations.explanation()
	}
	return Explanation{Kind: Unknown}
}

func timedOut(failed *reading) Explanation {
	if failed == nil || !wasStopped(failed) {
		return Explanation{Kind: Timeout}
	}
	return failed.explanationAt(len(failed.lines)-1, Timeout, "")
}

// annotationStep lets annotations be read like a step's output.
func annotationStep(annotations []string) *step {
	s := &step{}
	for _, message := range annotations {
		for text := range strings.Lines(message) {
			s.lines = append(s.lines, tools.NewLine(tools.ErrorMark+printedText([]byte(text)), len(s.lines)+1))
		}
	}
	return s
}

func (r *reading) byRule(rule Rule) (e Explanation, found bool) {
	if r == nil {
		return e, false
	}
	at := slices.IndexFunc(r.lines, rule.matches)
	if at == nowhere {
		return e, false
	}
	e = rule.explain(r.lines[at])
	e.Evidence = r.explanationAt(at, rule.Kind, rule.Label).Evidence
	return e, true
}

func (r *reading) explanation() Explanation {
	if r.headline == nowhere {
		return Explanation{Kind: r.kind}
	}
	e := r.explanationAt(r.headline, r.kind, r.label)
	if r.test != nil {
		e.Key = "test " + string(r.test.ID.Canonical())
		e.Evidence = r.evidence(append([]int{r.headline}, r.test.Message...))
	}
	return e
}

func (r *reading) explanationAt(at int, kind Kind, label string) Explanation {
	shown := []int{at}
	for i := max(at-1, 0); i < min(at+1+signContext, len(r.lines)); i++ {
		near := r.distance(at, i) >= -1 && r.distance(at, i) <= signContext
		if near && r.matches[i].Role != tools.Noise && isWorded(r.lines[i].Text) {
			shown = append(shown, i)
		}
	}
	return Explanation{Kind: kind, Label: label, Headline: headline(r.lines[at].Text), Evidence: r.evidence(shown)}
}

func (r *reading) evidence(shown []int) []string {
	slices.Sort(shown)
	var lines []string
	for _, i := range slices.Compact(shown) {
		lines = append(lines, headline(r.lines[i].Text))
	}
	return lines
}

// headline takes off the indentation, and the rules that some tools draw on either side of a heading.
func headline(text string) string { return shorten(strings.Trim(text, " \t─━"), MaxHeadline) }

// addTests lists the tests of the failed step and of those that failed after it. A test that is flaky in one step and
// failed in another has failed.
func (e *Explanation) addTests(readings []*reading) {
	listed := map[testid.ID]bool{}
	for _, flaky := range []bool{false, true} {
		for _, r := range readings {
			for _, test := range r.tests {
				// A step that only reports on the tests spells their names in its own way.
				reports := r != readings[0] && r.ending() == nil
				id := test.ID.Canonical()
				if reports || test.Flaky != flaky || listed[id] || id == "" {
					continue
				}
				listed[id] = true
				failure := TestFailure{ID: id, Message: r.message(test.Finding)}
				if flaky {
					e.Flaky = append(e.Flaky, failure)
				} else {
					e.Failed = append(e.Failed, failure)
				}
			}
		}
	}
}

func (r *reading) message(test *tools.Finding) string {
	if len(test.Message) == 0 {
		return test.Brief
	}
	var lines []string
	for _, i := range test.Message {
		// pytest marks the lines of an error with an E.
		lines = append(lines, strings.TrimSpace(strings.TrimPrefix(r.lines[i].Trimmed(), "E  ")))
	}
	return clean.Cut(strings.Join(lines, "\n"), clean.MaxMessage)
}
