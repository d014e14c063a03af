// Package harvest reads a repository's Actions history from GitHub into the store.
//
// The store is its own work queue. A harvest first lists runs and artifacts, and commits what it
// saw. It then fetches whatever the selected runs still lack, starting with what GitHub will delete
// first. So it can stop at any point, and a wider selection backfills with no further listing.
package harvest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

const (
	// rerunHorizon is how long after its creation a run can still get another attempt.
	rerunHorizon = 31 * utc.Day
	// listingLag covers an artifact that is listed late, and ids that do not follow time.
	listingLag = utc.Hour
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
	Runs, Downloads, Expired, Unreadable int
	RunsLeft, DownloadsLeft              int
	Unlisted                             bool // part of the window is not listed yet
	Requests                             int
	Notes                                []string
	Workflows, Artifacts                 []string // every name seen, for a message about a selection that matched none
}

type harvester struct {
	Options
	client  *gh.Client
	store   *data.Writer
	state   data.State
	index   *index
	summary Summary
}

// Harvest fetches what the store lacks. Whatever the error, what was fetched is committed.
// The error is gh.ErrBudget if the harvest only ran out of requests or time.
func Harvest(ctx context.Context, client *gh.Client, store *data.Writer, o Options) (Summary, error) {
	o.Window = o.Window.Clip(utc.Span{Since: utc.Always.Since, Until: o.Now})
	repo := store.Repo(client.Repo())
	h := &harvester{Options: o, client: client, store: store, state: repo.State, index: newIndex(repo)}
	if h.state.FinishedFor != o.Config.Selection() {
		h.state.Finished, h.state.FinishedFor = nil, o.Config.Selection()
	}
	var err error
	if o.Run != 0 {
		err = h.listOneRun(ctx)
	} else {
		err = h.list(ctx)
	}
	if h.state.DefaultBranch == "" { // the repository was never reached, so there is nothing to keep
		return h.summary, stopReason(ctx, err)
	}
	h.summary.Unlisted = err != nil
	if commitErr := h.commit(h.index.takeChanges()); commitErr != nil {
		return h.summary, commitErr
	}
	work := h.plan()
	if err == nil {
		err = h.fetch(ctx, work)
	}
	h.countLeft(work)
	if o.Run == 0 {
		h.finish(err == nil)
		if commitErr := h.commit(nil); commitErr != nil {
			return h.summary, commitErr
		}
	}
	h.summary.Requests = client.Requests()
	h.summary.Workflows, h.summary.Artifacts = h.index.names()
	return h.summary, stopReason(ctx, err)
}

func stopReason(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	// The address of the request that met the budget says nothing.
	for cause := cmp.Or(context.Cause(ctx), err); cause != nil; cause = errors.Unwrap(cause) {
		if errors.Unwrap(cause) == gh.ErrBudget || cause == context.Canceled { //nolint:errorlint // looking for one link of the chain
			return cause
		}
	}
	return err
}

// WithDeadline ends a harvest at a time, as a budget and not as a failure.
func WithDeadline(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	if deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, deadline, fmt.Errorf("%w of time", gh.ErrBudget))
}

func (h *harvester) commit(batch data.Batch) error {
	return h.store.Commit(h.client.Repo(), batch, func(s *data.State) { *s = h.state })
}

func (h *harvester) describeRepo(ctx context.Context) (*gh.Repository, error) {
	repo, err := h.client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	if repo.DefaultBranch == "" {
		return nil, errors.New("the reply does not describe a GitHub repository; check --api-url")
	}
	h.state.URL, h.state.DefaultBranch = repo.HTMLURL, repo.DefaultBranch
	return repo, nil
}

// list brings the index up to date with GitHub's listings.
func (h *harvester) list(ctx context.Context) error {
	if h.Now-h.state.ResumeFrom > utc.Hour {
		h.state.Resume, h.state.ResumeFrom = nil, h.Now
	}
	if err := h.index.load(h.state.Finished.Gaps(h.Window)); err != nil {
		return err
	}
	var repo *gh.Repository
	var repoErr error
	var firstArtifacts *gh.Page
	var pulls pullSweep
	var side errgroup.Group
	side.Go(func() error {
		repo, repoErr = h.describeRepo(ctx)
		return nil
	})
	side.Go(func() (err error) {
		if h.reachesPresent(h.Window) {
			firstArtifacts, err = h.client.Page(ctx, gh.AllArtifacts, 1)
		}
		return err
	})
	side.Go(func() error { return pulls.run(ctx, h) })
	listed, err := h.listRuns(ctx)
	err = cmp.Or(err, side.Wait())
	if repoErr != nil {
		return repoErr
	}
	h.noteListed(listed, repo)
	pulls.keep(h)
	if err != nil {
		return err
	}
	h.state.Harvested = max(h.state.Harvested, h.Window.Until)
	if err := h.refreshUnfinished(ctx); err != nil {
		return err
	}
	return h.listArtifacts(ctx, firstArtifacts)
}

// reachesPresent reports whether a listing that starts at the newest entry soon gets to a span.
func (h *harvester) reachesPresent(span utc.Span) bool { return h.Now-span.Until < 7*utc.Day }

func (h *harvester) listOneRun(ctx context.Context) error {
	if _, err := h.describeRepo(ctx); err != nil {
		return err
	}
	listed, err := h.client.Run(ctx, h.Run, 0)
	if gh.IsGone(err) {
		return fmt.Errorf("%s has no run %d; check the id, which is the number in the run's address", h.client.Repo(), h.Run)
	} else if err != nil {
		return err
	}
	h.Window = utc.Span{Since: listed.Created, Until: listed.Created}
	if err := h.index.load(utc.Spans{h.Window}); err != nil {
		return err
	}
	if r := h.index.see(listed); r != nil {
		return h.listArtifactsOf(ctx, []*run{r})
	}
	return fmt.Errorf("run %d was removed with `store forget`, and is not harvested again", h.Run)
}

// finish notes what the next harvest can skip.
func (h *harvester) finish(whole bool) {
	if !whole {
		return
	}
	h.state.Resume, h.state.ResumeFrom = nil, 0
	open := h.state.Settled.Gaps(utc.Always)
	for _, run := range h.selected() {
		if !run.Gone && (!run.latest().Done() || run.awaitsArtifacts() != 0) {
			open = append(open, utc.Span{Since: run.Created, Until: run.Created})
		}
	}
	h.state.Finished = h.state.Finished.With(utc.Spans(nil).With(open...).Gaps(h.Window)...)
}
