// Package harvest reads a repository's Actions history from GitHub into the store.
//
// The store is its own work queue, so a harvest can stop at any point, and a wider selection backfills with no
// further listing. A harvest has three steps:
//
//  1. List. Runs, pull requests and artifacts are listed into an index (list.go), and what changed is committed.
//  2. Plan. Whatever a selected run still lacks becomes a task (plan.go). What GitHub is about to delete comes
//     first, and then the newest days.
//  3. Fetch. Workers do the tasks (fetch.go): a run's jobs and annotations, or one artifact. Their rows are
//     committed a day at a time (batches.go).
//
// rows.go turns GitHub's replies into rows. The subpackages read what is inside an artifact.
package harvest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// Options says what to harvest.
type Options struct {
	Config *config.Config
	Window utc.Span // of run creation times
	Run    int64    // if not 0, this run alone
	Now    utc.Time
	// Progress hears how many of the runs with work left are done. It may be nil.
	Progress func(done, total int)
}

// Summary says what a harvest did and what it left.
type Summary struct {
	Runs       int // for which it fetched all that was missing
	Downloads  int // artifacts that it read
	Expired    int // artifacts that were gone when it asked for them
	Unreadable int // artifacts that were corrupt, or past a limit

	RunsLeft      int
	DownloadsLeft int
	Unlisted      bool // part of the window is not listed yet, so more may be left

	Requests int
	// Notes tells the user what the harvest had to go without, and how to mend that.
	Notes []string
	// Workflows and Artifacts hold every name seen, for a message about a selection that matches none.
	Workflows []string
	Artifacts []string
}

// harvester is one harvest under way.
type harvester struct {
	Options
	client  *gh.Client
	store   *data.Writer
	state   data.State // it is saved with each commit
	index   *index
	causes  *causeReader
	summary Summary
}

// Harvest fetches what the store lacks. Whatever the error, what was fetched is committed.
// The error is gh.ErrBudget if the harvest only ran out of requests or time.
func Harvest(ctx context.Context, client *gh.Client, store *data.Writer, o Options) (Summary, error) {
	h := newHarvester(client, store, o)

	stopped := h.list(ctx)
	if h.state.DefaultBranch == "" { // the repository was never reached, so there is nothing to keep
		return h.summary, stopReason(ctx, stopped)
	}
	h.summary.Unlisted = stopped != nil
	if stopped == nil {
		h.retryRefusedAnnotations(ctx)
	}
	if err := h.commit(h.index.takeChanges()); err != nil {
		return h.summary, err
	}

	tasks := h.plan()
	if stopped == nil {
		stopped = h.fetch(ctx, tasks)
	}
	h.summarize(tasks)

	if stopped == nil && h.Run == 0 {
		h.noteFinished()
		if err := h.commit(nil); err != nil {
			return h.summary, err
		}
	}
	return h.summary, stopReason(ctx, stopped)
}

func newHarvester(client *gh.Client, store *data.Writer, o Options) *harvester {
	o.Window = o.Window.Clip(utc.Span{Since: utc.Always.Since, Until: o.Now})
	repo := store.Repo(client.Repo())
	h := &harvester{
		Options: o,
		client:  client,
		store:   store,
		state:   repo.State,
		index:   newIndex(repo),
		causes:  newCauseReader(client, o.Config.Harvest.Logs),
	}
	// Days that were finished under another selection may have work left under this one.
	if selection := fmt.Sprint(
		o.Config.Selection(),
		o.Config.Harvest.Logs,
		joblog.Version,
	); h.state.FinishedFor != selection {
		h.state.Finished = nil
		h.state.FinishedFor = selection
	}
	return h
}

// WithDeadline ends a harvest at a time, as a budget and not as a failure. The zero time sets no deadline.
func WithDeadline(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	if deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, deadline, &gh.BudgetError{Detail: " of time"})
}

// stopReason is the error to report. Of a budget or an interrupt it leaves out the request that happened to meet it.
func stopReason(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	cause := cmp.Or(context.Cause(ctx), err)
	if budget, ok := errors.AsType[*gh.BudgetError](cause); ok {
		return budget
	}
	if errors.Is(cause, context.Canceled) {
		return context.Canceled
	}
	return err
}

// commit saves some rows together with the harvest's state.
func (h *harvester) commit(batch data.Batch) error {
	return h.store.Commit(h.client.Repo(), batch, func(s *data.State) { *s = h.state })
}

// retention is how long GitHub is taken to keep a run.
func (h *harvester) retention() utc.Time {
	return utc.Time(h.Config.Harvest.RetentionDays) * utc.Day
}

// summarize adds to the summary what is only known at the end.
func (h *harvester) summarize(tasks []*task) {
	runsLeft := map[*run]bool{}
	for _, t := range tasks {
		if t.done {
			continue
		}
		runsLeft[t.run] = true
		if t.artifact != nil {
			h.summary.DownloadsLeft++
		}
	}
	h.summary.RunsLeft = len(runsLeft)
	h.summary.Requests = h.client.Requests()
	h.summary.Workflows, h.summary.Artifacts = h.index.names()
	if h.causes.annotations.permission() == permissionRefused {
		h.summary.Notes = append(h.summary.Notes, annotationsRefusedNote)
	}
}

// noteFinished records, after a harvest that left no task, the creation times that the next one need not look at.
func (h *harvester) noteFinished() {
	h.state.Resume = nil
	h.state.ResumeFrom = 0
	mayChange := h.state.Settled.Gaps(utc.Always)
	var openRuns []utc.Span
	for _, r := range h.selected() {
		if !r.Gone && (!r.latest().Done() || r.awaitsArtifacts()) {
			openRuns = append(openRuns, utc.Span{Since: r.Created, Until: r.Created})
		}
	}
	finished := mayChange.With(openRuns...).Gaps(h.Window)
	h.state.Finished = h.state.Finished.With(finished...)
}
