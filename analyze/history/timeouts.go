package history

import (
	"slices"
	"strings"
	"sync"

	"almanac/data"
	"almanac/internal/utc"
)

const (
	// DefaultJobLimit is the longest that GitHub lets a job run, unless it has a limit of its own.
	DefaultJobLimit = 6 * utc.Hour
	// stoppingTime is how long a runner may take to stop a job whose time is up.
	stoppingTime = 30 * utc.Second
	// reactionTime is how soon a cancellation follows the failure or the push that causes it.
	reactionTime = 2 * utc.Minute
	// sameLengthStops is how many stops at one length show a limit, for a job that has never succeeded.
	sameLengthStops = 3
)

// saysTimedOut matches GitHub's annotations for the limit of a job and of a step. Their wording has changed before.
func saysTimedOut(note string) bool {
	if note == withheldTimeout {
		return true
	}
	if strings.HasPrefix(note, "The job ") {
		return strings.Contains(note, "has exceeded the maximum execution time")
	}
	return strings.HasPrefix(note, "The action ") && strings.Contains(note, " has timed out")
}

// logSaysTimedOut reports whether the runner wrote that a step reached its limit. It writes nothing of a job's own.
func (j *Job) logSaysTimedOut() bool {
	return j.evidence != nil && excerptSaysTimedOut(j.evidence.log.Excerpt)
}

func excerptSaysTimedOut(excerpt string) bool {
	for line := range strings.Lines(excerpt) {
		if _, note, found := strings.Cut(line, "##[error]"); found && saysTimedOut(note) {
			return true
		}
	}
	return false
}

// supersededNote starts GitHub's annotation for a job that gave way to a newer run.
const supersededNote = "Canceling since a higher priority waiting request"

func saysSuperseded(note string) bool {
	return strings.HasPrefix(note, supersededNote)
}

// findTimeouts sets Timeout on every job. GitHub reports a job that ran out of time as cancelled, and only its
// annotations say why. Times are the evidence only if it has none, and no harvest is about to fetch any.
func findTimeouts(runs Runs) {
	lengths := sync.OnceValue(func() jobLengths { return learnLengths(runs) })
	for r, a := range runs.Attempts() {
		for _, j := range a.Jobs {
			switch {
			case !j.Ran() || j.Succeeded():
			case j.Conclusion == data.TimedOut || slices.ContainsFunc(j.Notes, saysTimedOut) || j.logSaysTimedOut():
				j.Timeout = TimeoutStated
			case j.Conclusion != data.Cancelled || len(j.Notes) > 0 || j.Annotations == data.AnnotationsPending:
			case lengths().lookLikeALimit(j) && !hasOtherReasonToStop(r, a, j):
				j.Timeout = TimeoutInferred
			}
		}
	}
}

type stopKey struct {
	job     JobRef
	minutes utc.Time
}

// jobLengths is what the history shows of how long each job takes.
type jobLengths struct {
	longestSuccess map[JobRef]utc.Time
	stops          map[stopKey]int // cancellations just after a whole number of minutes
}

func learnLengths(runs Runs) jobLengths {
	lengths := jobLengths{longestSuccess: map[JobRef]utc.Time{}, stops: map[stopKey]int{}}
	for _, j := range runs.Jobs() {
		took := j.Completed - j.Started
		if j.Succeeded() {
			lengths.longestSuccess[j.Ref] = max(lengths.longestSuccess[j.Ref], took)
		} else if j.Ran() && j.ending == endedCancelled && isWholeMinutes(took) {
			lengths.stops[stopKey{job: j.Ref, minutes: took / utc.Minute}]++
		}
	}
	return lengths
}

// isWholeMinutes reports whether a limit, which is set in minutes, can have stopped a job of this length.
func isWholeMinutes(took utc.Time) bool {
	return took >= utc.Minute && took%utc.Minute <= stoppingTime
}

// lookLikeALimit reports whether a job was stopped at GitHub's own limit, or at a whole number of minutes that is
// longer than it has ever needed. If it has never succeeded, it must have been stopped at that length before.
func (l jobLengths) lookLikeALimit(j *Job) bool {
	took := j.Completed - j.Started
	longest, succeeded := l.longestSuccess[j.Ref]
	switch {
	case took <= longest:
		return false
	case took >= DefaultJobLimit && took < DefaultJobLimit+10*utc.Minute:
		return true
	case !isWholeMinutes(took):
		return false
	case succeeded:
		return true
	}
	return l.stops[stopKey{job: j.Ref, minutes: took / utc.Minute}] >= sameLengthStops
}

// hasOtherReasonToStop reports whether a job ended just after a newer push or another job's failure, or together with
// a cancelled job of another length. A limit stops one job, and a cancellation stops all at once.
func hasOtherReasonToStop(r *Run, a *Attempt, j *Job) bool {
	justBefore := utc.Span{Since: j.Completed - reactionTime, Until: j.Completed}
	if justBefore.Holds(r.NextPush) {
		return true
	}
	return slices.ContainsFunc(a.Jobs, func(other *Job) bool {
		// The harvest reads the annotations of only one job of a superseded run.
		if other.Conclusion == data.Failure || slices.ContainsFunc(other.Notes, saysSuperseded) {
			return justBefore.Holds(other.Completed)
		}
		cancelledTogether := other.Conclusion == data.Cancelled && other.Ran() && near(other.Completed, j.Completed)
		return cancelledTogether && !isWholeMinutes(other.Completed-other.Started)
	})
}

func near(a, b utc.Time) bool {
	return max(a-b, b-a) <= stoppingTime
}
