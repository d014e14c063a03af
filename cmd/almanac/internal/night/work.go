package night

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/publish"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/site"
)

// timeToSave is how long a night that was told to stop may still spend on pushing what it fetched.
const timeToSave = time.Minute

// work is what the night of a repository and that of an organisation have in common.
type work struct {
	ws       *workspace.Workspace
	options  Options
	question report.Question
	remote   *storage.Remote // nil if the store stays on this machine
	choice   storage.Choice  // of what the remote has
	store    *data.Writer    // nil until the night begins
	// failures has all that has gone wrong so far, except by an interruption.
	failures []error
}

// run does all that it can, and then returns every failure. Only a failed pull ends it at once.
func (w *work) run(ctx context.Context, kind stages) error {
	if err := w.pull(ctx); err != nil {
		return err
	}
	var spentBudget error
	if !w.options.SkipHarvest {
		if err := kind.harvest(ctx); errors.Is(err, fault.ErrResumable) {
			spentBudget = err
		} else {
			w.note(ctx, err)
		}
	}
	if kind.hasHistory() {
		saving, release := outlast(ctx, timeToSave)
		defer release()
		if !w.options.SkipHarvest {
			w.push(saving)
		}
		if ctx.Err() == nil {
			kind.present(ctx, saving)
		}
	} else if w.options.SkipHarvest {
		return errors.New("there is no history to report on; do a night without --skip-harvest first")
	}
	if len(w.failures) == 0 {
		return cmp.Or(ctx.Err(), spentBudget)
	}
	if spentBudget != nil {
		// Workflows forgive the exit code of a spent budget, so a failure must not leave with that one.
		w.ws.Logf("%v", spentBudget)
	}
	return fault.Despite(report.JoinDistinct(w.failures))
}

// isOnlyAnAnswer reports whether the night's site has a window of the user's choosing, and so is not published.
func (w *work) isOnlyAnAnswer() bool { return w.question.IsAdHoc() && w.question.Pin == "" }

// offerAnswer tells the user and the workflow that such a site is written.
func (w *work) offerAnswer() error {
	w.ws.Logf("A window of your own is not published. To publish it beside the live site, add --pin NAME.")
	return w.ws.Step().Output(siteOutput, siteAdHoc)
}

// offerLiveSite marks the site in --out as a night's, and publishes it if that is enabled.
func (w *work) offerLiveSite(ctx context.Context) {
	w.note(ctx, site.MarkNightly(w.ws.Flags.Out))
	w.note(ctx, w.ws.Step().Output(siteOutput, siteLive))
	if w.ws.Config.Publish.Enabled {
		w.note(ctx, publish.Site(ctx, w.ws))
	}
}

// note keeps the failure of a step that ran under ctx, unless the end of ctx is its cause.
func (w *work) note(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		w.failures = append(w.failures, err)
	}
}

func (w *work) pull(ctx context.Context) error {
	if w.remote == nil {
		return nil
	}
	err := w.remote.Pull(ctx, w.store, w.choice)
	if isConflict(err) {
		w.note(ctx, err)
		return nil
	}
	return err
}

// isConflict reports whether a pull or a push did all its work, but met two pins of one name.
func isConflict(err error) bool {
	_, found := errors.AsType[*data.ConflictError](err)
	return found
}

// push reports whether the store is safe. Its failure counts even if the time to save has run out.
func (w *work) push(ctx context.Context) (saved bool) {
	if w.remote == nil {
		return true
	}
	err := w.remote.Push(ctx, w.store, w.choice)
	saved = err == nil || isConflict(err)
	if !saved {
		err = fmt.Errorf("the store was not pushed, so what this night added is only in %s: %w", w.ws.Flags.Store, err)
	}
	w.note(context.WithoutCancel(ctx), err)
	return saved
}

// outlast returns a context that ends a while after its parent does.
func outlast(parent context.Context, by time.Duration) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stopWatching := context.AfterFunc(parent, func() { time.AfterFunc(by, cancel) })
	return ctx, func() {
		stopWatching()
		cancel()
	}
}
