package joblog

import (
	"slices"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// failedStep picks the step that failed the job, or nil. Other steps can have errors that they survived, or were
// allowed to fail, or ran afterwards and failed too.
func failedStep(readings []*reading, job Job) *reading {
	withErrors := collect.Filter(readings, (*reading).hasErrors)
	suspects := collect.Filter(withErrors, func(r *reading) bool { return !r.passed || wasStopped(r) })
	for _, fits := range []func(*reading) bool{
		func(r *reading) bool { return r.endedAt(job.FailedAt) },
		func(r *reading) bool { return r.title != "" && r.title == job.FailedStep },
		func(r *reading) bool { return r.ending() != nil || r.endsInKnownError() },
		(*reading).endsInError,
		(*reading).hasErrors,
	} {
		at := slices.IndexFunc(suspects, fits)
		if at == nowhere {
			continue
		}
		if previous := slices.Index(withErrors, suspects[at]) - 1; previous >= 0 && !suspects[at].namesCause() {
			return withErrors[previous]
		}
		return suspects[at]
	}
	return nil
}

func (r *reading) hasErrors() bool { return r.lastError() != nowhere }

func (r *reading) lastError() int { return r.last(func(i int) bool { return r.lines[i].Marked }) }

// endedAt allows for the API's times being whole seconds, and for a step ending a moment after its last line.
func (r *reading) endedAt(at utc.Time) bool {
	const slack = utc.Time(2000)
	gap := at - parseStamp(r.ended)
	return at != 0 && gap > -slack && gap <= slack
}

// namesCause is false of a step that only exits, to pass on the failure of an earlier one that was allowed to fail.
func (r *reading) namesCause() bool { return len(r.lines) > 1 || r.ending() == nil || wasStopped(r) }

// endsInError reports whether the step's last words are an error, as those of an action that fails are.
func (r *reading) endsInError() bool {
	const trailing = 2
	at := r.lastError()
	return at != nowhere && r.distanceToEnd(at) <= trailing
}

func (r *reading) endsInKnownError() bool {
	return r.endsInError() && r.kind != Other && !r.kind.Infrastructure()
}

// wasStopped reports whether the step was ended from outside.
func wasStopped(r *reading) bool {
	const terminated = "exit code 143."
	if ending := r.ending(); ending != nil && strings.HasSuffix(ending.Text, terminated) {
		return true
	}
	return wasCancelled(r) || r.kind == Runner || r.kind == Timeout
}

// wasCancelled reports whether the step was cancelled, and its log does not say why.
func wasCancelled(r *reading) bool {
	ending := r.ending()
	if ending == nil || !strings.HasPrefix(ending.Text, "The operation was canceled") {
		return false
	}
	return r.kind != Runner && r.kind != Memory && r.kind != Disk
}

// cancelledOnTheMinute reports whether the job was cancelled just after a multiple of five minutes. A log does not
// mention the job's time limit, so without annotations this is the only sign of it.
func cancelledOnTheMinute(excerpt *log, failed *reading) bool {
	const (
		round = 5 * 60
		early = 5  // the log starts a little after the job's clock
		late  = 20 // a process is given some seconds to end
	)
	started := parseStamp(excerpt.started)
	ended := parseStamp(failed.ended)
	if !wasCancelled(failed) || started == 0 || ended == 0 {
		return false
	}
	seconds := int((ended - started).Seconds()) + early
	return seconds >= round && seconds%round <= early+late
}
