package harvest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// GitHub reports a job that ran out of time as cancelled, and only its annotations say why. They cost a request for
// each job, so they are fetched only for the jobs that could be timeouts.
const (
	// shortestTimeout is the least limit that a job can have, a minute, less some slack for the runner's clock.
	shortestTimeout = 55 * utc.Second
	// cancellationSpread is how soon after one another the jobs of a cancelled run end.
	cancellationSpread = utc.Minute
	// supersededMessage starts the annotation of a job that gave way to a newer run.
	supersededMessage = "Canceling since a higher priority waiting request"
)

const annotationsRefusedNote = "the token cannot read annotations, so timeouts are inferred from the jobs' times; " +
	"give it checks: read"

// cancelledJob is a job that could be a timeout.
type cancelledJob struct {
	data.Job
	superseded bool // its annotations say that it gave way to a newer run
}

// wasCancelledAfterAMinute reports whether a job could be a timeout, provided that it had a runner.
func wasCancelledAfterAMinute(job *data.Job) bool {
	if job.Conclusion != data.Cancelled || job.CarriedOver || job.Started == 0 {
		return false
	}
	return job.Completed-job.Started >= shortestTimeout
}

func saysSuperseded(a data.Annotation) bool { return strings.HasPrefix(a.Message, supersededMessage) }

// storedCancelledJobs picks a day's jobs that could be timeouts, by the id of their run.
func storedCancelledJobs(rows *data.Rows) map[int64][]*cancelledJob {
	annotations := data.GroupBy(rows.Annotations, func(a *data.Annotation) int64 { return a.JobID })
	byRun := map[int64][]*cancelledJob{}
	for i := range rows.Jobs {
		job := &rows.Jobs[i]
		// Annotations are only ever asked for a job that had a runner, with a name or without.
		hadRunner := job.Runner != "" || job.Annotations != data.AnnotationsNotAsked
		if hadRunner && wasCancelledAfterAMinute(job) {
			superseded := slices.ContainsFunc(annotations[job.ID], saysSuperseded)
			byRun[job.RunID] = append(byRun[job.RunID], &cancelledJob{Job: *job, superseded: superseded})
		}
	}
	return byRun
}

// addCancelled notes a job that could be a timeout, unless it is known already.
func (r *run) addCancelled(job data.Job) {
	if !slices.ContainsFunc(r.cancelled, func(known *cancelledJob) bool { return known.ID == job.ID }) {
		r.cancelled = append(r.cancelled, &cancelledJob{Job: job})
	}
}

// gaveWayWithAnother reports whether a job ended just after one that is known to have given way to a newer run.
// The same cancellation then stopped both, so one request serves for all the jobs of a superseded run.
func (r *run) gaveWayWithAnother(job *cancelledJob) bool {
	justBefore := utc.Span{Since: job.Completed - cancellationSpread, Until: job.Completed}
	return slices.ContainsFunc(r.cancelled, func(other *cancelledJob) bool {
		return other.superseded && other.Attempt == job.Attempt && justBefore.Holds(other.Completed)
	})
}

// permission is what a harvest has learnt of its token's right to read annotations.
type permission int32

const (
	permissionUnknown permission = iota
	permissionGranted
	permissionRefused
)

// annotationReader fetches annotations for all workers, and asks for none after a refusal.
type annotationReader struct {
	client *gh.Client
	learnt atomic.Int32 // a permission
	// alone makes requests go one at a time while the permission is unknown, so that a refusal costs only one.
	alone sync.Mutex
}

func (a *annotationReader) permission() permission { return permission(a.learnt.Load()) }

// wants reports whether a job's annotations are to be asked for.
func (a *annotationReader) wants(r *run, job *cancelledJob) bool {
	switch job.Annotations {
	case data.AnnotationsPending:
		return true
	case data.AnnotationsNotAsked:
		return !r.gaveWayWithAnother(job)
	case data.AnnotationsUnavailable:
		return a.permission() == permissionGranted && !r.gaveWayWithAnother(job)
	default:
		return false
	}
}

// lacksAnnotations reports whether annotations are to be asked for some of a run's stored jobs.
func (h *harvester) lacksAnnotations(r *run) bool {
	return slices.ContainsFunc(r.cancelled, func(job *cancelledJob) bool {
		// A pending job is settled at any age, since no verdict is given on its run until then.
		worthAsking := job.Annotations == data.AnnotationsPending || h.isRetained(r)
		return worthAsking && h.annotations.wants(r, job)
	})
}

// isRetained reports whether a run is young enough for GitHub to have it still.
func (h *harvester) isRetained(r *run) bool { return r.Created+h.retention() > h.Now }

// retryRefusedAnnotations asks for one job's annotations that an earlier harvest was refused. If the token has been
// given the permission since, the plan takes in the others.
func (h *harvester) retryRefusedAnnotations(ctx context.Context) {
	for _, r := range h.selected() {
		for _, job := range r.cancelled {
			if job.Annotations == data.AnnotationsUnavailable && h.isRetained(r) && !r.gaveWayWithAnother(job) {
				// After a failure the job stays as it was, and the next harvest tries again.
				_ = h.annotations.readJob(ctx, job, h.index.changes.On(r.Created))
				return
			}
		}
	}
}

// readRun adds to rows the annotations that are wanted of a run, and its jobs in their new states.
// After an error, it leaves the jobs that it did not get to as pending.
func (a *annotationReader) readRun(ctx context.Context, r *run, rows *data.Rows) error {
	// The job that ended first goes first, because what stopped it may account for the others.
	slices.SortFunc(r.cancelled, func(a, b *cancelledJob) int {
		return cmp.Or(cmp.Compare(a.Completed, b.Completed), cmp.Compare(a.ID, b.ID))
	})
	var err error
	for _, job := range r.cancelled {
		if !a.wants(r, job) {
			continue
		}
		if err == nil {
			err = a.readJob(ctx, job, rows)
		}
		if err != nil && job.Annotations == data.AnnotationsNotAsked {
			job.setState(data.AnnotationsPending, rows)
		}
	}
	return err
}

// readJob adds to rows a job's annotations, and the job in its new state. A refusal is a state, and no error.
func (a *annotationReader) readJob(ctx context.Context, job *cancelledJob, rows *data.Rows) error {
	listed, state, err := a.ask(ctx, job.ID)
	if err != nil {
		return fmt.Errorf("annotations of job %d: %w", job.ID, err)
	}
	annotations := annotationRows(&job.Job, listed)
	rows.Annotations = append(rows.Annotations, annotations...)
	job.superseded = slices.ContainsFunc(annotations, saysSuperseded)
	job.setState(state, rows)
	return nil
}

func (job *cancelledJob) setState(state data.AnnotationState, rows *data.Rows) {
	if state != job.Annotations {
		job.Annotations = state
		rows.Jobs = append(rows.Jobs, job.Job)
	}
}

// ask requests a job's annotations, unless the token is known to lack the permission.
func (a *annotationReader) ask(ctx context.Context, job int64) ([]gh.Annotation, data.AnnotationState, error) {
	a.alone.Lock()
	if a.permission() == permissionUnknown {
		defer a.alone.Unlock()
	} else {
		a.alone.Unlock()
	}
	if a.permission() == permissionRefused {
		return nil, data.AnnotationsUnavailable, nil
	}
	listed, err := a.client.Annotations(ctx, job)
	switch {
	case err == nil || gh.Status(err) == http.StatusNotFound: // GitHub's own client takes a 404 for none
		a.learnt.CompareAndSwap(int32(permissionUnknown), int32(permissionGranted))
		return listed, data.AnnotationsRead, nil
	case gh.Status(err) == http.StatusForbidden:
		a.learnt.Store(int32(permissionRefused))
		return nil, data.AnnotationsUnavailable, nil
	case gh.IsGone(err):
		return nil, data.AnnotationsUnavailable, nil
	default:
		return nil, data.AnnotationsPending, err
	}
}
