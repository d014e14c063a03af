package harvest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/joblog"
)

// causeReader fetches what says why troubled jobs ended: annotations and logs. All workers share one.
//
// A cancelled job starts with its annotations, which say whether its log is of use. A failed job starts with its log,
// which mostly says all that its annotations would.
type causeReader struct {
	client      *gh.Client
	annotations annotationReader
	readsLogs   bool
	rules       []joblog.Rule // the user's, whose lines an excerpt keeps
}

func newCauseReader(client *gh.Client, options ...AttemptOption) *causeReader {
	c := &causeReader{client: client, annotations: annotationReader{client: client}}
	for _, apply := range options {
		apply(c)
	}
	return c
}

// owes reports whether an earlier harvest left annotations or logs of a run as pending.
func (c *causeReader) owes(r *run) bool {
	return slices.ContainsFunc(r.troubled, func(job *troubledJob) bool {
		return job.Annotations == data.AnnotationsPending || c.readsLogs && job.log.State == data.LogPending
	})
}

// canAddTo reports whether readRun would ask for anything.
func (c *causeReader) canAddTo(r *run) bool {
	return slices.ContainsFunc(r.troubled, func(job *troubledJob) bool {
		return c.wantsAnnotations(r, job) || c.wantsLog(job)
	})
}

func (c *causeReader) wantsAnnotations(r *run, job *troubledJob) bool {
	switch job.Annotations {
	case data.AnnotationsPending:
		return true
	case data.AnnotationsNotAsked:
		if job.wasCancelled() {
			return !r.gaveWayWithAnother(job)
		}
		return job.noRunner || job.log.State == data.LogGone
	case data.AnnotationsUnavailable:
		return c.annotations.permission() == permissionGranted && !r.gaveWayWithAnother(job)
	case data.AnnotationsRead:
	}
	return false
}

func (c *causeReader) wantsLog(job *troubledJob) bool {
	if !c.readsLogs {
		return false
	}
	switch job.log.State {
	case data.LogPending:
		return true
	case data.LogRead:
		return job.log.Parser < joblog.Version
	case data.LogGone:
		return job.log.Parser == 0 && job.said != saidRunnerFailed
	}
	return job.failedOrTimedOut()
}

// readRun adds to rows the annotations and logs that are wanted of a run, and its jobs in their new states.
// A job that fails holds up no other. What it did not get is left as pending.
func (c *causeReader) readRun(ctx context.Context, r *run, rows *data.Rows) error {
	const mostFailures = 3
	// The job that ended first goes first, because what stopped it may account for the others.
	slices.SortFunc(r.troubled, func(a, b *troubledJob) int {
		return cmp.Or(cmp.Compare(a.Completed, b.Completed), cmp.Compare(a.ID, b.ID))
	})
	var failures []error
	for _, job := range r.troubled {
		err := c.readJob(ctx, r, job, rows)
		if err == nil {
			continue
		}
		failures = append(failures, err)
		if endsHarvest(ctx, err) || len(failures) == mostFailures {
			break
		}
	}
	c.leavePending(r, rows)
	return cmp.Or(failures...)
}

// leavePending records in rows what is wanted of a run and was never asked for.
func (c *causeReader) leavePending(r *run, rows *data.Rows) {
	for _, job := range r.troubled {
		if job.Annotations == data.AnnotationsNotAsked && c.wantsAnnotations(r, job) {
			job.setAnnotations(data.AnnotationsPending, rows)
		}
		if job.log.State == "" && c.wantsLog(job) {
			job.setLog(data.Log{State: data.LogPending}, rows)
		}
	}
}

func (c *causeReader) readJob(ctx context.Context, r *run, job *troubledJob, rows *data.Rows) error {
	if job.wasCancelled() {
		if err := c.readAnnotationsIfWanted(ctx, r, job, rows); err != nil {
			return err
		}
	}
	if c.wantsLog(job) {
		if err := c.readLog(ctx, job, rows); err != nil {
			return fmt.Errorf("log of job %d: %w", job.ID, err)
		}
	}
	if job.wasCancelled() {
		return nil
	}
	return c.readAnnotationsIfWanted(ctx, r, job, rows)
}

func (c *causeReader) readAnnotationsIfWanted(ctx context.Context, r *run, job *troubledJob, rows *data.Rows) error {
	if !c.wantsAnnotations(r, job) {
		return nil
	}
	return c.annotations.readJob(ctx, job, rows)
}
