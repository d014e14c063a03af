// Package night takes a repository through every stage in turn: pull, harvest, push, report, notify and publish.
// It also does the harvest alone, and repeats the whole night on a schedule.
package night

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/site"
)

// timeToSave is how long a night that was told to stop may still spend on pushing what it fetched.
const timeToSave = time.Minute

// Options is what a night is told, beyond the shared flags and the configuration.
type Options struct {
	Limits Limits
	// Pin is the name under which to freeze a report, or "". With one, --since and --until choose the pin's
	// window, and the site shows the usual one.
	Pin string
}

type night struct {
	ws       *workspace.Workspace
	fetch    Fetch
	question report.Question
	remote   *storage.Remote // nil if the store stays on this machine
	choice   storage.Choice  // of what the remote has
	store    *data.Writer    // nil until the night begins
	// failures has all that has gone wrong so far, except by an interruption.
	failures []error
}

// Run does one night. It reads the configuration itself, so that each night of a schedule sees the latest.
func Run(ctx context.Context, ws *workspace.Workspace, options Options) error {
	n, err := prepare(ctx, ws, options)
	if err != nil {
		return err
	}
	n.store, err = ws.OpenWriter(ctx, "run")
	if err != nil {
		return err
	}
	defer n.store.Close()
	return n.run(ctx)
}

// prepare finds every mistake that can be found before any work is done.
func prepare(ctx context.Context, ws *workspace.Workspace, options Options) (*night, error) {
	if err := ws.Configure(); err != nil {
		return nil, err
	}
	question, err := ask(ws, options.Pin)
	if err != nil {
		return nil, err
	}
	if err := report.CheckPlaceFor(ws, question); err != nil {
		return nil, err
	}
	n := &night{ws: ws, question: question}
	if ws.Config.Publish.Enabled {
		if _, err := ws.PagesRemote(ctx); err != nil {
			return nil, err
		}
	}
	if ws.HasRemote() {
		n.remote, err = storage.FindRemote(ctx, ws)
		if err != nil {
			return nil, err
		}
	}
	n.fetch, err = options.Limits.start(ctx, ws, question.Now)
	if err != nil {
		return nil, err
	}
	return n, nil
}

// ask returns the night's question, if its window and its pin's name can be read.
func ask(ws *workspace.Workspace, pin string) (report.Question, error) {
	now, err := ws.Now()
	if err != nil {
		return report.Question{}, err
	}
	if _, err := ws.Flags.Window.Span(now, clock.Defaults{Until: now, Length: utc.Day}); err != nil {
		return report.Question{}, err
	}
	if pin != "" {
		if err := site.CheckPinName(pin); err != nil {
			return report.Question{}, fault.AsUsage(err)
		}
	}
	return report.Question{Now: now, Window: ws.Flags.Window, Pin: pin}, nil
}

// run does all that it can, and then returns every failure. Only a failed pull ends it at once.
func (n *night) run(ctx context.Context) error {
	if err := n.pull(ctx); err != nil {
		return err
	}
	n.keepLogsPrivate(ctx)
	var spentBudget error
	if _, err := n.fetch.Into(ctx, n.ws, n.store); errors.Is(err, fault.ErrResumable) {
		spentBudget = err
	} else {
		n.note(ctx, err)
	}
	if n.hasHistory() {
		saving, release := outlast(ctx, timeToSave)
		defer release()
		n.push(saving)
		if ctx.Err() == nil {
			n.present(ctx, saving)
		}
	}
	if len(n.failures) == 0 {
		return cmp.Or(ctx.Err(), spentBudget)
	}
	if spentBudget != nil {
		// Workflows forgive the exit code of a spent budget, so a failure must not leave with that one.
		n.ws.Logf("%v", spentBudget)
	}
	return fault.Despite(errors.Join(n.failures...))
}

// keepLogsPrivate turns off the fetching of logs if their excerpts would keep the store from being pushed.
func (n *night) keepLogsPrivate(ctx context.Context) {
	repo := n.fetch.Client.Repo()
	if n.ws.Config.Harvest.Logs && privacy.LogsWouldBar(ctx, n.ws, n.store.Store, repo) {
		n.ws.Config.Harvest.Logs = false
		n.ws.Logf("Note: no logs of %s are fetched, as the remote may be public. To fetch them, set %s.",
			repo, privacy.LogsConsent)
	}
}

// note keeps the failure of a step that ran under ctx, unless the end of ctx is its cause or it is known already.
func (n *night) note(ctx context.Context, err error) {
	if err == nil || ctx.Err() != nil {
		return
	}
	if !slices.ContainsFunc(n.failures, func(known error) bool { return known.Error() == err.Error() }) {
		n.failures = append(n.failures, err)
	}
}

// hasHistory reports whether any harvest, tonight or before, has reached the repository.
func (n *night) hasHistory() bool {
	return n.store.Repo(n.fetch.Client.Repo()).DefaultBranch != ""
}

func (n *night) pull(ctx context.Context) error {
	if n.remote == nil {
		return nil
	}
	err := n.remote.Pull(ctx, n.store, n.choice)
	if isConflict(err) {
		n.note(ctx, err)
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
func (n *night) push(ctx context.Context) (saved bool) {
	if n.remote == nil {
		return true
	}
	err := n.remote.Push(ctx, n.store, n.choice)
	saved = err == nil || isConflict(err)
	if !saved {
		err = fmt.Errorf("the store was not pushed, so what this night added is only in %s: %w", n.ws.Flags.Store, err)
	}
	n.note(context.WithoutCancel(ctx), err)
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
