package harvest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"almanac/data"
	"almanac/internal/gh"
)

const (
	maxWorkers = 40
	// requestsPerWorker is the least of the budget that each worker should get. A task can take several requests,
	// and with more workers a small budget would begin many tasks and finish none.
	requestsPerWorker = 4
	// Downloads that begin together end together, and the link then idles while they are read.
	// So firstWorkers start at once, and the others one by one, a stagger apart.
	firstWorkers = 18
	stagger      = 20 * time.Millisecond
)

// outcome is what a task brought.
type outcome struct {
	task    *task
	addRows func(*data.Rows)
	// partial is set if the task stopped half way. Its rows are kept, and the next harvest does the rest.
	partial bool
	// artifactState is what became of the task's artifact, if it has one.
	artifactState data.ArtifactState
	// committed, if it is not nil, asks for a commit at once, and is closed after that.
	committed chan<- struct{}
}

// fetcher is the pool of workers that does a harvest's tasks.
type fetcher struct {
	*harvester
	outcomes chan outcome

	commitsEnded chan struct{}         // it is closed once nothing more will be committed
	stopped      atomic.Pointer[error] // why no more tasks are begun
}

// fetch does the tasks, and commits their rows. At a budget it starts no more, but lets those under way finish.
// The error is one that ends the harvest. A task that fails is only a setback.
func (h *harvester) fetch(ctx context.Context, tasks []*task) error {
	h.fetching.Add(1)
	defer h.fetching.Add(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f := &fetcher{
		harvester:    h,
		commitsEnded: make(chan struct{}),
		outcomes:     make(chan outcome), // no buffer, so that rows which wait count against their reader's share
	}
	go func() {
		f.runWorkers(ctx, tasks)
		close(f.outcomes)
	}()
	err := h.commitOutcomes(tasks, f.outcomes)
	close(f.commitsEnded)
	if err != nil {
		cancel()
		for range f.outcomes { // lets the workers end
		}
		return err
	}
	for _, t := range tasks {
		if t.foundRunGone {
			h.markGone(t.run)
		}
	}
	if why := f.stopped.Load(); why != nil {
		return *why
	}
	return context.Cause(ctx)
}

// runWorkers returns when every task has been tried, or the fetcher has stopped.
func (f *fetcher) runWorkers(ctx context.Context, tasks []*task) {
	queue := make(chan *task, len(tasks))
	for _, t := range tasks {
		queue <- t
	}
	close(queue)

	// Once one worker has ended, there is no work for those that have yet to start.
	workLeft, noWorkLeft := context.WithCancel(ctx)
	defer noWorkLeft()
	affordable := max(f.client.RequestsLeft()/requestsPerWorker, 1)
	var workers sync.WaitGroup
	for i := range min(maxWorkers, affordable, len(tasks)) {
		workers.Go(func() {
			select {
			case <-time.After(time.Duration(i-firstWorkers) * stagger):
				f.work(ctx, queue)
				noWorkLeft()
			case <-workLeft.Done():
			}
		})
	}
	workers.Wait()
}

func (f *fetcher) work(ctx context.Context, queue <-chan *task) {
	for t := range queue {
		if ctx.Err() != nil || f.stopped.Load() != nil {
			return
		}
		switch {
		case f.setbacks.isHopeless(t.subject):
		case t.artifact == nil:
			f.fetchJobs(ctx, t)
		default:
			f.fetchArtifact(ctx, t)
		}
	}
}

// settle takes in how the asking for a subject went, and reports whether it went well.
func (f *fetcher) settle(ctx context.Context, t *task, s subject, err error) bool {
	switch {
	case err == nil:
		f.setbacks.clear(s)
	case errors.Is(err, errRunGone):
		f.setbacks.clear(s)
		t.foundRunGone = true
	case endsHarvest(ctx, err):
		f.stopped.CompareAndSwap(nil, new(fmt.Errorf("%s: %w", s, err)))
	default:
		f.setbacks.fail(s, err)
	}
	return err == nil
}

var errRunGone = errors.New("GitHub has deleted the run")

// checkIfGone asks for the run itself if err says that a part of it does not exist, and returns errRunGone if the run
// does not either. If it does, GitHub's answer was a fault like any other.
func (h *harvester) checkIfGone(ctx context.Context, r *run, err error) error {
	if !gh.IsGone(err) {
		return err
	}
	_, runErr := h.client.Run(ctx, r.ID, 0)
	if gh.IsGone(runErr) {
		return errRunGone
	}
	if runErr != nil {
		return runErr
	}
	return fmt.Errorf("%w, although GitHub still has the run", err)
}
