// Package night takes a repository through every stage in turn: pull, harvest, push, report, notify and publish.
// It also does the harvest alone, and repeats the whole night on a schedule.
package night

import (
	"context"
	"errors"
	"time"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/notify"
	"almanac/cmd/almanac/internal/publish"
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
	store    *data.Writer    // nil until the night begins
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
	n := &night{ws: ws, question: question}
	if ws.HasRemote() || ws.Config.Publish.Enabled { // publishing needs one, so its absence is then a mistake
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

// run goes on after a harvest that stopped part-way, as what it fetched is still worth saving and showing.
func (n *night) run(ctx context.Context) error {
	if err := n.pull(ctx); err != nil {
		return err
	}
	harvestErr := n.fetch.Into(ctx, n.ws, n.store)
	if !n.hasHistory() {
		return harvestErr
	}
	err := n.saveAndPresent(ctx)
	if err != nil && errors.Is(harvestErr, fault.ErrResumable) {
		// Workflows forgive the exit code of a spent budget, so a failure must not leave with that one.
		n.ws.Logf("%v", harvestErr)
		return err
	}
	return errors.Join(harvestErr, err)
}

// hasHistory reports whether any harvest, tonight or before, has reached the repository.
func (n *night) hasHistory() bool {
	return n.store.Repo(n.fetch.Client.Repo()).DefaultBranch != ""
}

func (n *night) pull(ctx context.Context) error {
	if n.remote == nil {
		return nil
	}
	return n.remote.Pull(ctx, n.store)
}

func (n *night) push(ctx context.Context) error {
	if n.remote == nil {
		return nil
	}
	return n.remote.Push(ctx, n.store)
}

// saveAndPresent pushes first, and does so even if the night has been told to stop.
func (n *night) saveAndPresent(ctx context.Context) error {
	saving, release := outlast(ctx, timeToSave)
	defer release()
	if err := n.push(saving); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return nil
	}
	return n.present(ctx)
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

// present reports, and does all that it can of pinning, notifying and publishing. It returns every failure.
func (n *night) present(ctx context.Context) error {
	var failures []error
	shown := n.question
	if n.question.Pin != "" {
		_, err := report.Pin(ctx, n.ws, n.store, n.question)
		failures = append(failures, err)
		shown = report.Question{Now: n.question.Now}
	}
	record, err := report.Judge(ctx, n.ws, n.store.Store, shown)
	if err != nil {
		return err
	}
	if !shown.Window.Given() { // a window of the user's choosing says nothing about tonight
		failures = append(failures, n.notify(ctx, record))
		failures = append(failures, report.KeepNight(n.ws, n.store, record))
	}
	failures = append(failures, n.show(ctx, record))
	return errors.Join(failures...)
}

// notify also links the record's tests to their issues, some of which it may just have opened.
func (n *night) notify(ctx context.Context, record *analyze.Record) error {
	if !n.ws.Config.Notify.Enabled {
		return nil
	}
	err := notify.About(ctx, n.ws, n.store, record, notify.Post)
	record.Flakes.LinkIssues(n.store.Repo(record.Repo).Issues)
	return err
}

// show writes the site and publishes it. It pushes the store again first, so that no pin is public before it is safe.
func (n *night) show(ctx context.Context, record *analyze.Record) error {
	if err := n.push(ctx); err != nil {
		return err
	}
	n.ws.Step().Summary(report.View(n.ws, record).Summary())
	if err := report.WriteSite(n.ws, n.store.Store, record); err != nil {
		return err
	}
	if !n.ws.Config.Publish.Enabled {
		return nil
	}
	return publish.Site(ctx, n.ws)
}
