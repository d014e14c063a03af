package history

import (
	"slices"
	"strings"
	"sync"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// longestQueue is how long GitHub lets a job wait before it gives up on finding a runner.
const longestQueue = utc.Day

// evidence is what a job that did not succeed left behind, besides its annotations.
type evidence struct {
	log data.Log // its State is empty if none was asked for
	// failedStep is the first step that failed, and failedAt is its end.
	failedStep string
	failedAt   utc.Time

	explain     sync.Once
	explanation joblog.Explanation
}

// Failure is a job that failed, timed out or never got a runner, and where it did.
type Failure struct {
	Run     *Run
	Attempt *Attempt
	Job     *Job
}

// Failures lists the attempt's jobs that ran and failed or timed out, and those that no runner ever took.
// A summary job only follows the others, so it is not among them.
func (a *Attempt) Failures() []*Job {
	if !a.troubled {
		return nil
	}
	return collect.Filter(a.Jobs, func(j *Job) bool {
		return !j.Summary && (j.Ran() && j.Failed() || a.gaveUpOn(j))
	})
}

// gaveUpOn reports whether a job ended in the queue for want of a runner, and not because its run was cancelled.
func (a *Attempt) gaveUpOn(j *Job) bool {
	if !j.NeverStarted() {
		return false
	}
	if j.Conclusion == data.Failure || j.Completed-j.Queued() >= longestQueue {
		return true
	}
	return a.Red() && len(a.Culprits()) == 0
}

// Failures lists those of every attempt, in order.
func (rs Runs) Failures() []Failure {
	var failures []Failure
	for r, a := range rs.Attempts() {
		for _, j := range a.Failures() {
			failures = append(failures, Failure{Run: r, Attempt: a, Job: j})
		}
	}
	return failures
}

// Recovered reports whether the job ran and succeeded in a later attempt.
func (f Failure) Recovered() bool {
	for _, a := range f.Run.Attempts {
		if a.Number > f.Attempt.Number && a.Passed(f.Job.Name) {
			return true
		}
	}
	return false
}

// LogState says how far the fetching of the job's log got. It is empty if the harvest never asked for it.
func (j *Job) LogState() data.LogState {
	if j.evidence == nil {
		return ""
	}
	return j.evidence.log.State
}

// FailedStep names the job's first step that failed, or is empty.
func (j *Job) FailedStep() string {
	if j.evidence == nil {
		return ""
	}
	return j.evidence.failedStep
}

// Explain says why a job did not succeed, from its log, annotations and steps. The answer is worked out once, so every
// call must give the same rules.
func (j *Job) Explain(rules []joblog.Rule) *joblog.Explanation {
	return j.explainBy(func(job joblog.Job) joblog.Explanation { return joblog.Explain(job, rules) })
}

func (j *Job) explainBy(explain func(joblog.Job) joblog.Explanation) *joblog.Explanation {
	e := j.evidence
	if e == nil {
		return &joblog.Explanation{Kind: joblog.Unknown}
	}
	e.explain.Do(func() {
		e.explanation = explain(joblog.Job{
			Excerpt:     e.log.Excerpt,
			Annotations: collect.Filter(j.Notes, func(note string) bool { return note != "" }),
			FailedStep:  e.failedStep,
			FailedAt:    e.failedAt,
			TimedOut:    j.TimedOut(),
			NoRunner:    j.NeverStarted(),
		})
	})
	return &e.explanation
}

// Cause explains a job by the configuration's rules.
func (h *History) Cause(j *Job) *joblog.Explanation {
	return j.Explain(h.logRules)
}

// ExplainAll works out the causes of many failures on all cores, so that Cause then answers at once.
func (h *History) ExplainAll(failures []Failure) {
	const failuresAtATime = 256
	parallel.Do(slices.Collect(slices.Chunk(failures, failuresAtATime)), func(some []Failure) {
		explainer := joblog.NewExplainer(h.logRules)
		for _, f := range some {
			f.Job.explainBy(explainer.Explain)
		}
	})
}

// IsInfrastructures reports whether one of the configuration's own rules puts a test's message down to the
// infrastructure. The built-in rules have no say, as a test that cannot reach its own server may well be at fault.
func (h *History) IsInfrastructures(message string) bool {
	for _, rule := range h.logRules {
		for line := range strings.Lines(message) {
			if rule.Pattern.MatchString(strings.TrimRight(line, "\r\n")) {
				return rule.Kind.Infrastructure()
			}
		}
	}
	return false
}
