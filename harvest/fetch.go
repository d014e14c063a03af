package harvest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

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
	// maxFailures is how many tasks may fail, each after its retries, before GitHub is taken to be down.
	maxFailures = 50
)

// outcome is what a task brought.
type outcome struct {
	task    *task
	addRows func(*data.Rows)
	// partial is set if the task stopped half way. Its rows are kept, and the next harvest does the rest.
	partial bool
	// artifactState is what became of the task's artifact, if it has one.
	artifactState data.ArtifactState
}

// fetcher is the pool of workers that does a harvest's tasks.
type fetcher struct {
	*harvester
	outcomes chan outcome
	memory   *semaphore.Weighted // bytes of downloads that are held
	cores    *semaphore.Weighted // artifacts that are being read

	mu       sync.Mutex
	failures []error
	stopped  bool
}

// fetch does the tasks, and commits their rows. At a budget it starts no more, but lets those under way finish.
func (h *harvester) fetch(ctx context.Context, tasks []*task) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cores := runtime.GOMAXPROCS(0)
	f := &fetcher{
		harvester: h,
		outcomes:  make(chan outcome, cores),
		memory:    semaphore.NewWeighted(downloadMemory),
		cores:     semaphore.NewWeighted(int64(cores)),
	}
	go func() {
		f.runWorkers(ctx, tasks)
		close(f.outcomes)
	}()
	if err := h.commitOutcomes(tasks, f.outcomes); err != nil {
		cancel()
		for range f.outcomes { // lets the workers end
		}
		return err
	}
	return f.worstFailure(ctx)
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
		err := f.do(ctx, t)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			f.noteFailure(err)
		}
		if f.hasStopped() {
			return
		}
	}
}

// do does a task, and sends on what it brought.
func (f *fetcher) do(ctx context.Context, t *task) error {
	if t.artifact == nil {
		if err := f.fetchJobs(ctx, t); err != nil {
			return fmt.Errorf("jobs of run %d: %w", t.run.ID, err)
		}
		return nil
	}
	if err := f.fetchArtifact(ctx, t); err != nil {
		return fmt.Errorf("artifact %d of run %d: %w", t.artifact.ID, t.run.ID, err)
	}
	return nil
}

// noteFailure leaves a task to the next harvest. The others go on, unless they would fail in the same way.
func (f *fetcher) noteFailure(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failures = append(f.failures, err)
	refused := gh.Status(err) == http.StatusUnauthorized || gh.Status(err) == http.StatusForbidden
	if refused || errors.Is(err, gh.ErrBudget) || len(f.failures) >= maxFailures {
		f.stopped = true
	}
}

func (f *fetcher) hasStopped() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stopped
}

// worstFailure is why tasks are left once the workers have ended, or nil. A failure matters more than a budget.
func (f *fetcher) worstFailure(ctx context.Context) error {
	for _, err := range f.failures {
		if !errors.Is(err, gh.ErrBudget) {
			return err
		}
	}
	if len(f.failures) > 0 {
		return f.failures[0]
	}
	return context.Cause(ctx)
}
