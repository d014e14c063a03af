// Package night takes a repository or an organisation through every stage in turn: pull, harvest, push, report,
// notify and publish. It also does the harvest alone, and repeats the whole night on a schedule.
package night

import (
	"context"
	"fmt"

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

// Options is what a night is told, beyond the shared flags and the configuration.
type Options struct {
	Limits Limits
	// Pin is the name under which to freeze a report, or "". With one, --since and --until choose the pin's
	// window, and the site shows the usual one.
	Pin string
	// SkipHarvest makes a night of what the store and the remote have.
	SkipHarvest bool
	// Leg and Public are for an organisation. Public is as in report.Question.
	Leg    Leg
	Public bool
}

// night is that of one repository.
type night struct {
	*work
	fetch Fetch
}

// stages is a night of either kind, ready to begin.
type stages interface {
	// harvest fetches what the store lacks. If only the budget stopped it, the error is a fault.ErrResumable.
	harvest(ctx context.Context) error
	// hasHistory reports whether there is anything to push and to present.
	hasHistory() bool
	// present does all that follows the first push. saving is for pushing the store again.
	present(ctx, saving context.Context)
}

// Run does one night. It reads the configuration itself, so that each night of a schedule sees the latest.
func Run(ctx context.Context, ws *workspace.Workspace, options Options) error {
	w, kind, err := prepare(ctx, ws, options)
	if err != nil {
		return err
	}
	w.store, err = ws.OpenWriter(ctx, "run")
	if err != nil {
		return err
	}
	defer w.store.Close()
	return w.run(ctx, kind)
}

// prepare finds every mistake that can be found before any work is done.
func prepare(ctx context.Context, ws *workspace.Workspace, options Options) (*work, stages, error) {
	if err := ws.Configure(); err != nil {
		return nil, nil, err
	}
	question, err := ask(ws, options)
	if err != nil {
		return nil, nil, err
	}
	if err := report.CheckPlaceFor(ws, question); err != nil {
		return nil, nil, err
	}
	w := &work{ws: ws, options: options, question: question}
	if ws.Config.Publish.Enabled {
		if _, err := ws.PagesRemote(ctx); err != nil {
			return nil, nil, fmt.Errorf("publish.enabled is set, but %w; "+
				"for a site on this machine alone, run `almanac harvest` and `almanac report`", err)
		}
	}
	if ws.HasRemote() {
		w.remote, err = storage.FindRemote(ctx, ws)
		if err != nil {
			return nil, nil, err
		}
	}
	w.choice.Days, err = storage.DaysOfNight(ws, w.question)
	if err != nil {
		return nil, nil, err
	}
	prepareKind := prepareRepo
	if ws.Org() != "" {
		prepareKind = prepareOrg
	}
	kind, err := prepareKind(ctx, w)
	return w, kind, err
}

func prepareRepo(ctx context.Context, w *work) (stages, error) {
	if w.options.Leg.IsGiven() {
		return nil, fault.Usagef("--leg divides the repositories of an organisation; give --org")
	}
	if report.OrgIn(w.ws) != "" && !w.isOnlyAnAnswer() {
		return nil, report.RefuseToReplaceOrg(w.ws)
	}
	fetch, err := w.options.Limits.start(ctx, w.ws, w.question.Now)
	return &night{work: w, fetch: fetch}, err
}

// ask returns the night's question, if its window and its pin's name can be read.
func ask(ws *workspace.Workspace, options Options) (report.Question, error) {
	now, err := ws.Now()
	if err != nil {
		return report.Question{}, err
	}
	if _, err := ws.Flags.Window.Span(now, clock.Defaults{Until: now, Length: utc.Day}); err != nil {
		return report.Question{}, err
	}
	if options.Pin != "" {
		if err := site.CheckPinName(options.Pin); err != nil {
			return report.Question{}, fault.AsUsage(err)
		}
	}
	return report.Question{Now: now, Window: ws.Flags.Window, Pin: options.Pin, Public: options.Public}, nil
}

func (n *night) harvest(ctx context.Context) error {
	keepLogsPrivate(ctx, n.ws, n.store.Store, n.fetch.Client.Repo())
	_, err := n.fetch.Into(ctx, n.ws, n.store)
	return err
}

// keepLogsPrivate turns off the fetching of logs if their excerpts would keep a repository from being pushed.
func keepLogsPrivate(ctx context.Context, ws *workspace.Workspace, store *data.Store, repo string) {
	if ws.Config.Harvest.Logs && privacy.LogsWouldBar(ctx, ws, store, repo) {
		ws.Config.Harvest.Logs = false
		ws.Logf("Note: no logs of %s are fetched, as the remote may be public. To fetch them, set %s.",
			repo, privacy.LogsConsent)
	}
}

// hasHistory reports whether any harvest, tonight or before, has reached the repository.
func (n *night) hasHistory() bool {
	return n.store.Repo(n.fetch.Client.Repo()).DefaultBranch != ""
}
