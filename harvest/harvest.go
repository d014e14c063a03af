// Package harvest reads a repository's Actions history from GitHub into the store.
//
// The store is its own work queue, so a harvest can stop at any point, and a wider selection backfills with no
// further listing. After it has asked for the repository (repository.go), a harvest goes in rounds of three steps.
// A round lists with only a share of the requests that are left, so that a small budget also fetches.
//
//  1. List. Runs, pull requests and artifacts are listed into an index (list.go), and what changed is committed.
//  2. Plan. Whatever a selected run still lacks becomes a task (plan.go). What GitHub is about to delete comes
//     first, and then the newest days.
//  3. Fetch. Workers do the tasks (fetch.go): a run's jobs, annotations and logs, or one artifact. Their rows are
//     committed a day at a time (batches.go).
//
// What fails costs only itself, and later harvests ask for it again (setbacks.go). rows.go turns GitHub's replies into
// rows. The subpackages read what is inside an artifact.
//
// The harvest of an organisation (org.go) lists its repositories, and gives each of them turns at such a harvest.
package harvest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/joblog"
	"almanac/internal/utc"
	"almanac/internal/words"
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
	// Now is the time of the harvest: that of the options, or GitHub's if that clock was ahead.
	Now utc.Time

	Runs       int // for which it fetched all that was missing
	Downloads  int // artifacts that it read
	Expired    int // artifacts that were gone when it asked for them
	Unreadable int // artifacts that were corrupt, or past a limit

	RunsLeft      int
	DownloadsLeft int
	Unlisted      bool // part of the window is not listed yet, so more may be left

	Requests int
	// Failures has what it went on without, and the next harvest tries again. The error of Harvest names the first.
	Failures []error
	// Notes tells the user what the harvest had to go without, and how to mend that.
	Notes []string
	// Workflows and Artifacts hold every name seen, for a message about a selection that matches none. They are
	// empty if the harvest looked only at the newest runs.
	Workflows []string
	Artifacts []string
}

// harvester is one harvest under way.
type harvester struct {
	Options
	client *gh.Client
	*commons
	member   *member // nil unless this is a turn in the harvest of an organisation
	repo     *gh.Repository
	state    data.State // it is saved with each commit
	index    *index
	lister   runLister
	causes   *causeReader
	setbacks *setbacks
	planned  map[subject]bool
	summary  Summary

	firstOfDay  bool // no harvest of this selection came before it today
	hasChecked  bool // the state says which of the index's days are finished
	pullsAreCut bool // older pull requests were left out for want of requests
	sweepFailed bool // the repository's listing of artifacts is of no use
}

// Harvest fetches what the store lacks. It goes on after a failure that costs only itself, and whatever the error,
// what was fetched is committed. The error is gh.ErrBudget if the harvest only ran out of requests or time.
func Harvest(ctx context.Context, client *gh.Client, store *data.Writer, o Options) (Summary, error) {
	h := newHarvester(client, newCommons(store), o)
	if err := h.describeRepo(ctx); err != nil {
		return h.summary, h.outcome(ctx, err)
	}
	stopped := h.harvest(ctx)
	if isStoreError(stopped) { // the state may then speak of rows that were not stored
		return h.summary, stopped
	}
	if err := h.commit(h.index.takeChanges()); err != nil {
		return h.summary, err
	}
	return h.summary, h.outcome(ctx, stopped)
}

func newHarvester(client *gh.Client, shared *commons, o Options) *harvester {
	h := &harvester{
		Options: o,
		client:  client,
		commons: shared,
		causes:  newCauseReader(client),
		planned: map[subject]bool{},
		summary: Summary{Now: o.Now},
	}
	if o.Config.Harvest.Logs {
		h.causes = newCauseReader(client, WithLogs(o.Config.Failures.LogRules()))
	}
	return h
}

// harvest does all but the last commit, for a repository that is described. The error is why it had to stop early.
func (h *harvester) harvest(ctx context.Context) error {
	h.begin()
	stopped := h.work(ctx)
	h.summarize()
	if h.Run == 0 && !isStoreError(stopped) {
		h.noteProgress(ctx, stopped)
		h.carryOverDailyPass()
	}
	return stopped
}

// begin takes up the state that the last harvest left.
func (h *harvester) begin() {
	h.Window = h.Window.Clip(utc.Span{Since: utc.Always.Since, Until: h.Now})
	h.setbacks = newSetbacks(h.state.Setbacks, h.Now, h.Now-h.retention())
	if h.Run == 0 {
		h.beginPasses()
	}
	// Days that were finished under another selection, or by older parsers, may have work left.
	selection := fmt.Sprint(h.Config.Selection(), h.Config.Harvest.Logs, joblog.Version, artifact.ParserVersion)
	if h.state.FinishedFor != selection {
		h.state.Finished = nil
		h.state.FinishedFor = selection
		h.setbacks.reconsider()
		h.firstOfDay = true
	}
}

// work lists and fetches in rounds until all is done. The error is why it had to stop before that.
func (h *harvester) work(ctx context.Context) error {
	for round, isLast := 1, false; !isLast; round++ {
		if err := h.list(ctx, round); err != nil {
			return err
		}
		h.retryRefusedAnnotations(ctx)
		if !h.isQuiet() {
			if err := h.commit(h.index.takeChanges()); err != nil {
				return err
			}
		}
		tasks, isWhole := h.plan()
		if err := h.fetch(ctx, tasks); err != nil {
			return err
		}
		isLast = isWhole && !h.hasRunsToList()
	}
	if h.Run == 0 && len(h.lister.leftOut) == 0 {
		h.setbacks.clearAll(ofDay)
	}
	return h.fetch(ctx, h.planBackfill())
}

// A share of the requests is one in so many.
const (
	half    = 2
	third   = 3
	quarter = 4
)

// share is a part of the requests that can be sent without a wait. It is at least one.
func (h *harvester) share(oneIn int) int { return max(h.client.Affordable()/oneIn, 1) }

// WithDeadline ends a harvest at a time, as a budget and not as a failure. The zero time sets no deadline.
func WithDeadline(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	if deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, deadline, &gh.BudgetError{Detail: " of time"})
}

// outcome is the error to report. A failure matters more than a budget. Of a budget or an interrupt it leaves out the
// request that happened to meet it.
func (h *harvester) outcome(ctx context.Context, stopped error) error {
	if stopped == nil {
		return firstOf(h.summary.Failures)
	}
	cause := cmp.Or(context.Cause(ctx), stopped)
	if budget, ok := errors.AsType[*gh.BudgetError](cause); ok {
		return cmp.Or[error](firstOf(h.summary.Failures), budget)
	}
	if errors.Is(cause, context.Canceled) {
		return context.Canceled
	}
	return stopped
}

// firstOf is the first of some failures, with the number of the others. It is nil if there are none.
func firstOf(failures []error) error {
	if len(failures) > 1 {
		return fmt.Errorf("%w (and %s)", failures[0], words.Count(len(failures)-1, "other failure"))
	}
	return cmp.Or(failures...)
}

// commit saves some rows together with the harvest's state.
func (h *harvester) commit(batch data.Batch) error {
	state := h.state
	if !h.hasChecked { // whatever is in the index may have got new work
		state.Finished = without(state.Finished, h.index.loaded...)
	}
	state.Setbacks = h.setbacks.toStore()
	h.storeLock.Lock()
	defer h.storeLock.Unlock()
	if err := h.store.Commit(h.client.Repo(), batch, func(s *data.State) { *s = state }); err != nil {
		return &storeError{err}
	}
	return nil
}

// retention is how long GitHub is taken to keep a run.
func (h *harvester) retention() utc.Time {
	return utc.Time(h.Config.Harvest.RetentionDays) * utc.Day
}

func (h *harvester) note(format string, args ...any) {
	h.summary.Notes = append(h.summary.Notes, fmt.Sprintf(format, args...))
}

// summarize adds to the summary what is only known at the end.
func (h *harvester) summarize() {
	for _, r := range h.selected() {
		if h.isIncomplete(r) {
			h.summary.RunsLeft++
			h.summary.DownloadsLeft += len(h.downloadsOf(r))
		}
	}
	h.summary.Unlisted = h.Run == 0 && len(h.neverListed()) > 0
	h.summary.Requests = h.client.Requests()
	h.summary.Failures = slices.Concat(h.summary.Failures, h.setbacks.fresh)
	if h.firstOfDay {
		h.summary.Workflows, h.summary.Artifacts = h.index.names()
	}
	if h.causes.annotations.permission() == permissionRefused {
		h.note(annotationsRefusedNote)
	}
	if err := firstOf(h.setbacks.lasting); err != nil {
		h.note("this has failed before, and later harvests go on trying it: %v", gh.Explain(err))
	}
	if h.setbacks.doubts > 0 {
		h.note("GitHub did not give some logs, annotations or artifacts of %s; later harvests ask again",
			words.Count(h.setbacks.doubts, "run"))
	}
}

// noteProgress records which creation times the next harvest need not look at, and whether this one was short of
// budget.
func (h *harvester) noteProgress(ctx context.Context, stopped error) {
	openDays := map[utc.Time]bool{}
	for _, r := range h.selected() {
		if h.isIncomplete(r) || h.mayChange(r) || len(h.improvementsOf(r)) > 0 {
			openDays[r.Created.Midnight()] = true
		}
	}
	unfinished := h.neverListed()
	for day := range openDays {
		unfinished = unfinished.With(utc.WholeDay(day))
	}
	h.state.Finished = without(h.state.Finished, h.index.loaded...).With(unfinished.Gaps(h.Window)...)
	h.hasChecked = true

	ranOut := errors.Is(cmp.Or(context.Cause(ctx), stopped), gh.ErrBudget)
	switch {
	case !h.reachesPresent(h.Window):
	case ranOut && h.summary.RunsLeft > 0:
		h.state.ShortSince = cmp.Or(h.state.ShortSince, h.Now)
	case stopped == nil || ranOut:
		h.state.ShortSince = 0
	}
}

// mayChange reports whether a later harvest is to look at a run again, although it lacks nothing now.
func (h *harvester) mayChange(r *run) bool {
	return !r.Gone && (!r.latest().Done() || r.awaitsArtifacts() || h.wasListedInHaste(r))
}
