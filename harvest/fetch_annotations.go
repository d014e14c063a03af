package harvest

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"almanac/data"
	"almanac/internal/gh"
)

const annotationsRefusedNote = "the token cannot read annotations, so timeouts are inferred from the jobs' times; " +
	"give it checks: read"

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

// retryRefusedAnnotations asks for one job's annotations that an earlier harvest was refused. If the token has been
// given the permission since, the plan takes in the others.
func (h *harvester) retryRefusedAnnotations(ctx context.Context) {
	if h.causes.annotations.permission() != permissionUnknown {
		return
	}
	for _, r := range h.selected() {
		for _, job := range r.troubled {
			wasRefused := job.Annotations == data.AnnotationsUnavailable && !r.gaveWayWithAnother(job)
			if wasRefused && h.isRetained(r) && !r.Gone && h.setbacks.isDue(r.subject(ofCauses)) {
				// After a failure the job stays as it was, and the next harvest tries again.
				_ = h.causes.annotations.readJob(ctx, job, h.index.changes.On(r.Created))
				return
			}
		}
	}
}

// readJob adds to rows a job's annotations, and the job in its new state. A refusal is a state, and no error.
func (a *annotationReader) readJob(ctx context.Context, job *troubledJob, rows *data.Rows) error {
	listed, state, err := a.ask(ctx, job.ID)
	if err != nil {
		return fmt.Errorf("annotations of job %d: %w", job.ID, err)
	}
	annotations := annotationRows(&job.Job, listed)
	rows.Annotations = append(rows.Annotations, annotations...)
	job.said = stopSaidBy(annotations)
	job.setAnnotations(state, rows)
	return nil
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
	case err == nil:
		a.learnt.CompareAndSwap(int32(permissionUnknown), int32(permissionGranted))
		return listed, data.AnnotationsRead, nil
	case gh.Status(err) == http.StatusForbidden:
		a.learnt.Store(int32(permissionRefused))
		return nil, data.AnnotationsUnavailable, nil
	case gh.IsGone(err): // it may be a passing fault, so they are asked for again
		a.learnt.CompareAndSwap(int32(permissionUnknown), int32(permissionGranted))
		return nil, data.AnnotationsUnavailable, nil
	default:
		return nil, data.AnnotationsPending, err
	}
}
