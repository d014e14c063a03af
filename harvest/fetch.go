package harvest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

const (
	workers = 40
	// Downloads that begin together end together, and the link then idles while they are read.
	// So after the first few, the workers start one by one.
	firstWorkers, stagger = 18, 20 * time.Millisecond
	// downloadMemory bounds the bytes of the downloads held at once. A larger one runs alone.
	downloadMemory = 96 << 20
	// maxFailures is how many tasks may fail, each after its retries, before GitHub is taken to be down.
	maxFailures = 50
)

// task is one thing to fetch for a run: an artifact, or else its attempts and jobs.
type task struct {
	run      *run
	artifact *data.Artifact
	done     bool
}

// outcome is what a task brought.
type outcome struct {
	*task
	add   func(*data.Rows)
	state data.ArtifactState
}

func (r *run) lacksJobs() bool {
	return !r.Gone && (len(r.attempts) < int(r.latest().Number) || slices.ContainsFunc(r.attempts, func(a data.Attempt) bool {
		return a.Done() && !a.JobsListed || !a.Done() && a.Number < r.latest().Number
	}))
}

// plan lists the work, run by run, with the runs that are about to lose something first.
func (h *harvester) plan() []*task {
	var tasks []*task
	deadlines := map[*run]utc.Time{}
	for _, r := range h.selected() {
		deadlines[r] = r.Created + utc.Time(h.Config.Harvest.RetentionDays)*utc.Day
		if r.lacksJobs() {
			tasks = append(tasks, &task{run: r})
		}
		for i := range r.artifacts {
			if a := &r.artifacts[i]; a.State == data.Listed && h.Config.SelectsArtifact(a.Name, a.Size) {
				tasks = append(tasks, &task{run: r, artifact: a})
				deadlines[r] = min(deadlines[r], cmp.Or(a.Expires, deadlines[r]))
			}
		}
	}
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(deadlines[a.run], deadlines[b.run]) })
	return tasks
}

func (h *harvester) countLeft(tasks []*task) {
	runs := map[*run]bool{}
	for _, t := range tasks {
		if !t.done {
			runs[t.run] = true
			if t.artifact != nil {
				h.summary.DownloadsLeft++
			}
		}
	}
	h.summary.RunsLeft = len(runs)
}

type fetcher struct {
	*harvester
	memory, cores *semaphore.Weighted

	mu       sync.Mutex
	failures []error
	stopped  bool
}

// fetch does the tasks. At a budget or a failure it starts no more, but lets those under way finish.
func (h *harvester) fetch(ctx context.Context, tasks []*task) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f := &fetcher{harvester: h, memory: semaphore.NewWeighted(downloadMemory), cores: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))}
	queue, outcomes := make(chan *task, len(tasks)), make(chan outcome, runtime.GOMAXPROCS(0))
	for _, t := range tasks {
		queue <- t
	}
	close(queue)
	var running sync.WaitGroup
	hiring, stopHiring := context.WithCancel(ctx)
	defer stopHiring()
	for i := range min(workers, len(tasks)) {
		running.Go(func() {
			defer stopHiring()
			select {
			case <-time.After(time.Duration(i-firstWorkers) * stagger):
			case <-hiring.Done():
				return
			}
			for t := range queue {
				if !f.goOn(ctx, f.do(ctx, t, outcomes)) {
					return
				}
			}
		})
	}
	go func() {
		running.Wait()
		close(outcomes)
	}()
	if err := h.collect(tasks, outcomes); err != nil {
		cancel()
		for range outcomes { // lets the workers end
		}
		return err
	}
	if len(f.failures) == 0 {
		return context.Cause(ctx)
	}
	// A failure matters more than a budget.
	return f.failures[max(0, slices.IndexFunc(f.failures, func(err error) bool { return !errors.Is(err, gh.ErrBudget) }))]
}

// goOn notes a task's error. One that keeps failing stays in the queue for the next harvest, and holds up no other.
func (f *fetcher) goOn(ctx context.Context, err error) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && ctx.Err() == nil {
		f.failures = append(f.failures, err)
		refused := gh.Status(err) == http.StatusUnauthorized || gh.Status(err) == http.StatusForbidden
		f.stopped = f.stopped || refused || errors.Is(err, gh.ErrBudget) || len(f.failures) >= maxFailures
	}
	return !f.stopped && ctx.Err() == nil
}

func (f *fetcher) do(ctx context.Context, t *task, outcomes chan<- outcome) error {
	if t.artifact != nil {
		if err := f.download(ctx, t, outcomes); err != nil {
			return fmt.Errorf("artifact %d of run %d: %w", t.artifact.ID, t.run.ID, err)
		}
		return nil
	}
	add, err := f.attemptsAndJobs(ctx, t.run)
	if err != nil {
		return fmt.Errorf("jobs of run %d: %w", t.run.ID, err)
	}
	outcomes <- outcome{task: t, add: add}
	return nil
}

func (f *fetcher) attemptsAndJobs(ctx context.Context, r *run) (func(*data.Rows), error) {
	for number := int32(1); number < r.latest().Number; number++ {
		if known := r.attempt(number); known != nil && known.Done() {
			continue
		}
		row := data.Attempt{RunID: r.ID, Number: number}
		if earlier, err := f.client.Run(ctx, r.ID, number); err == nil {
			row = attemptRow(earlier)
		} else if !gh.IsGone(err) {
			return nil, err
		}
		row.Number, row.Status = number, data.Completed // there is a later one, so it is over
		r.setAttempt(row)
	}
	jobs, err := f.client.Jobs(ctx, r.ID, "all")
	if gh.IsGone(err) {
		r.Gone = true
		return func(rows *data.Rows) { rows.Runs = append(rows.Runs, r.Run) }, nil
	} else if err != nil {
		return nil, err
	}
	for i := range r.attempts {
		a := &r.attempts[i]
		// Just after a re-run is asked for, the listing can be empty. A success always has a job.
		missing := len(jobs) == 0 && a.Conclusion == data.Success && f.Now-a.Updated < listingLag
		a.JobsListed = a.Done() && !missing
	}
	return func(rows *data.Rows) {
		rows.Attempts = append(rows.Attempts, r.attempts...)
		addJobs(rows, r, jobs)
	}, nil
}

func (f *fetcher) download(ctx context.Context, t *task, outcomes chan<- outcome) error {
	row := *t.artifact
	row.Digest = ""
	without := func(state data.ArtifactState, why error) error { //nolint:unparam // so that a case can return it
		row.State, row.Reason = state, clean.Message(why.Error())
		outcomes <- outcome{t, func(rows *data.Rows) { rows.Artifacts = append(rows.Artifacts, row) }, state}
		return nil
	}
	tooLarge := fmt.Errorf("%w: it is larger than %d MiB", testreport.ErrLimit, artifact.MaxSize>>20)
	if row.Size > artifact.MaxSize {
		return without(data.Unreadable, tooLarge)
	}
	weight := min(max(row.Size, 1), downloadMemory)
	if err := f.memory.Acquire(ctx, weight); err != nil {
		return err
	}
	defer f.memory.Release(weight)
	content, err := f.client.Download(ctx, row.ID, t.artifact.Digest, artifact.MaxSize)
	switch {
	case errors.Is(err, gh.ErrExpired):
		return without(data.Expired, err)
	case errors.Is(err, gh.ErrTooLarge):
		return without(data.Unreadable, tooLarge)
	case err != nil && !errors.Is(err, gh.ErrCorrupt):
		return err
	}
	mismatch := err // a zip has checksums of its own, so what is whole in it is still kept
	// What has been paid for is kept, even if the harvest has been told to stop.
	_ = f.cores.Acquire(context.WithoutCancel(ctx), 1)
	defer f.cores.Release(1)
	contents, err := artifact.Read(&row, content, Repeats(&f.Config.Harvest, row.Name))
	if err == nil && contents.Empty() && !bytes.HasPrefix(content, []byte("PK")) {
		err = errors.New("it is not a zip, a test report or a series")
	}
	if err != nil {
		return without(data.Unreadable, err)
	}
	if mismatch != nil {
		contents.Damage = append(contents.Damage, mismatch.Error())
	}
	outcomes <- outcome{t, func(rows *data.Rows) { contents.AddTo(rows, row) }, data.Read}
	return nil
}

// Repeats is what the configuration says about repeated test cases in an artifact or a file.
func Repeats(h *config.Harvest, name string) junit.Repeats {
	switch {
	case h.RepeatsAreSeparate.Match(name):
		return junit.Separate
	case h.RepeatsAreRetries.Match(name):
		return junit.Retries
	}
	return junit.ByProducer
}
