package harvest

import (
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// GitHub reports as cancelled a job that ran out of time, and one that no runner took. Only their annotations say so.
// Those cost a request for each job, so the times choose the jobs that are worth it.
const (
	// shortestTimeout is the least limit that a job can have, a minute, less some slack for the runner's clock.
	shortestTimeout = 55 * utc.Second
	// shortestAbandonment is well under the 15 minutes after which GitHub gives up on finding a hosted runner.
	shortestAbandonment = 10 * utc.Minute
	// cancellationSpread is how soon after one another the jobs of a cancelled run end.
	cancellationSpread = utc.Minute
	// supersededMessage starts the annotation of a job that gave way to a newer run.
	supersededMessage = "Canceling since a higher priority waiting request"
)

// troubledJob is a job that failed, or that was cancelled and may have timed out or found no runner.
type troubledJob struct {
	data.Job
	noRunner bool          // it is known that no runner took it
	said     annotatedStop // what its annotations say, once they are read
	log      data.Log      // without its excerpt; it has no state if the log was never asked about
}

// annotatedStop is why a job ended, according to its annotations.
type annotatedStop int

const (
	saidNothing annotatedStop = iota
	saidSuperseded
	saidTimedOut
	saidRunnerFailed // it was lost, or there was none
	saidSomethingElse
)

func stopSaidBy(annotations []data.Annotation) annotatedStop {
	if len(annotations) == 0 {
		return saidNothing
	}
	messages := collect.Map(annotations, func(a data.Annotation) string { return a.Message })
	isSuperseded := func(message string) bool { return strings.HasPrefix(message, supersededMessage) }
	if slices.ContainsFunc(messages, isSuperseded) {
		return saidSuperseded
	}
	kind := joblog.Explain(joblog.Job{Annotations: messages}, nil).Kind
	if kind == joblog.Timeout {
		return saidTimedOut
	}
	if kind == joblog.Runner {
		return saidRunnerFailed
	}
	return saidSomethingElse
}

func isTroubled(job *data.Job, hadRunner bool) bool {
	switch {
	case job.CarriedOver || job.CheckRun:
		return false
	case job.Conclusion == data.Failure || job.Conclusion == data.TimedOut:
		return true
	case job.Conclusion != data.Cancelled:
		return false
	case hadRunner:
		return job.Started != 0 && job.Completed-job.Started >= shortestTimeout
	}
	queued := job.Created
	if queued == 0 {
		queued = job.Started
	}
	return queued != 0 && job.Completed-queued >= shortestAbandonment
}

func (job *troubledJob) wasCancelled() bool { return job.Conclusion == data.Cancelled }

// failedOrTimedOut reports whether the job's log is worth having. If its annotations say nothing, a cancelled job is
// taken for a timeout when it ended just after a multiple of five minutes, as limits usually are.
func (job *troubledJob) failedOrTimedOut() bool {
	const (
		usualLimit   = 5 * utc.Minute
		stoppingTime = 30 * utc.Second
	)
	if !job.wasCancelled() || job.said == saidTimedOut || job.said == saidRunnerFailed {
		return true
	}
	asked := job.Annotations == data.AnnotationsRead || job.Annotations == data.AnnotationsUnavailable
	endedOnALimit := (job.Completed-job.Started)%usualLimit <= stoppingTime
	return asked && job.said == saidNothing && !job.noRunner && endedOnALimit
}

// storedTroubledJobs picks a day's troubled jobs, by the id of their run.
func storedTroubledJobs(rows *data.Rows) map[int64][]*troubledJob {
	annotations := data.GroupBy(rows.Annotations, func(a *data.Annotation) int64 { return a.JobID })
	logs := map[int64]data.Log{}
	for _, log := range rows.Logs {
		log.Excerpt = ""
		logs[log.JobID] = log
	}
	byRun := map[int64][]*troubledJob{}
	for i := range rows.Jobs {
		job := &rows.Jobs[i]
		// A runner can lack a name. The listing of such a job showed its steps, and so its annotations were asked for.
		if job.Annotations == data.AnnotationsNotAsked && !isTroubled(job, job.Runner != "") {
			continue
		}
		troubled := &troubledJob{Job: *job, log: logs[job.ID], said: stopSaidBy(annotations[job.ID])}
		troubled.noRunner = job.Runner == "" && troubled.wasCancelled() && troubled.said != saidTimedOut
		byRun[job.RunID] = append(byRun[job.RunID], troubled)
	}
	return byRun
}

// noteIfTroubled adds a listed job to the run's troubled ones, if it is one and is not known already.
func (r *run) noteIfTroubled(job data.Job, hadRunner bool) {
	isKnown := slices.ContainsFunc(r.troubled, func(known *troubledJob) bool { return known.ID == job.ID })
	if !isKnown && isTroubled(&job, hadRunner) {
		r.troubled = append(r.troubled, &troubledJob{Job: job, noRunner: !hadRunner})
	}
}

// gaveWayWithAnother reports whether a job was cancelled just after one that is known to have given way to a newer
// run. The same cancellation then stopped both, so one request serves for all the jobs of a superseded run.
func (r *run) gaveWayWithAnother(job *troubledJob) bool {
	justBefore := utc.Span{Since: job.Completed - cancellationSpread, Until: job.Completed}
	return job.wasCancelled() && slices.ContainsFunc(r.troubled, func(other *troubledJob) bool {
		return other.said == saidSuperseded && other.Attempt == job.Attempt && justBefore.Holds(other.Completed)
	})
}

// stopAwaitingCauses makes gaps of the annotations and logs that are pending, so that the run gets its verdict without
// them. They are still asked for, after all else.
func (r *run) stopAwaitingCauses(rows *data.Rows) {
	for _, job := range r.troubled {
		if job.Annotations == data.AnnotationsPending {
			job.setAnnotations(data.AnnotationsUnavailable, rows)
		}
		if job.log.State == data.LogPending {
			job.setLog(data.Log{State: data.LogGone}, rows)
		}
	}
}

// setAnnotations adds the job to rows if the state of its annotations is a new one.
func (job *troubledJob) setAnnotations(state data.AnnotationState, rows *data.Rows) {
	if state != job.Annotations {
		job.Annotations = state
		rows.Jobs = append(rows.Jobs, job.Job)
	}
}

// setLog adds the row of the job's log to rows. It fills in the ids.
func (job *troubledJob) setLog(log data.Log, rows *data.Rows) {
	log.RunID = job.RunID
	log.JobID = job.ID
	rows.Logs = append(rows.Logs, log)
	job.log = log
	job.log.Excerpt = ""
}
