package night

import (
	"context"
	"errors"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/cmd/almanac/internal/notify"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
)

// siteOutput is the step's output that tells a workflow what --out holds. It is not set if no site was written.
const (
	siteOutput = "site"
	siteLive   = "live"
	siteAdHoc  = "ad-hoc"
)

// present does all that it can of pinning, reporting, notifying and publishing. saving is for pushing the store.
func (n *night) present(ctx, saving context.Context) {
	if n.isOnlyAnAnswer() {
		n.note(ctx, n.answer(ctx))
		return
	}
	var newPins []string
	if n.question.Pin != "" {
		_, err := report.Pin(ctx, n.ws, n.store, n.question)
		n.note(ctx, err)
		if err == nil {
			newPins = append(newPins, n.question.Pin)
		}
	}
	record, err := n.judgeTonight(ctx)
	n.note(ctx, err)
	removals := n.removals()
	edition := report.Edition{Record: record}
	if !n.push(saving) {
		edition.Unsaved = newPins
	}
	if record == nil || ctx.Err() != nil {
		return
	}
	// A push also pulls, so it may have learnt that something in the record is forgotten.
	if n.removals() != removals {
		edition.Record, err = report.JudgeLive(ctx, n.ws, n.store.Store, n.question.Now)
		if err != nil {
			n.note(ctx, err)
			return
		}
	}
	n.show(ctx, edition)
}

// removals counts what the store has forgotten of the repository.
func (n *night) removals() int {
	return n.store.Repo(n.fetch.Client.Repo()).Forgotten()
}

// answer writes the report of a window of the user's choosing. That says nothing about tonight, so it is not published.
func (n *night) answer(ctx context.Context) error {
	question := n.question
	question.ForSite = true
	record, err := report.Judge(ctx, n.ws, n.store.Store, question)
	if err != nil {
		return err
	}
	n.summarise(ctx, record)
	if err := report.WriteSite(n.ws, n.store.Store, report.Edition{Record: record, AdHoc: true}); err != nil {
		return err
	}
	return n.offerAnswer()
}

// judgeTonight returns the live site's record. On the way it notifies, and keeps the night's snapshot.
func (n *night) judgeTonight(ctx context.Context) (*analyze.Record, error) {
	record, err := report.JudgeLive(ctx, n.ws, n.store.Store, n.question.Now)
	if err != nil {
		return nil, err
	}
	n.note(ctx, n.actOn(ctx, n.ws, record))
	n.summarise(ctx, record)
	return record, nil
}

// actOn notifies about a repository's record, and keeps the night's snapshot of it. ws is that repository's.
func (w *work) actOn(ctx context.Context, ws *workspace.Workspace, record *analyze.Record) error {
	var notifyErr error
	if ws.Config.Notify.Enabled {
		notifyErr = w.notify(ctx, ws, record)
		record.Flakes.LinkIssues(w.store.Repo(record.Repo).Issues) // some of which are new
	}
	return errors.Join(notifyErr, report.KeepNight(ws, w.store, record))
}

// notify writes only to the record's own repository, whose readers may see what the site withholds.
func (w *work) notify(ctx context.Context, ws *workspace.Workspace, record *analyze.Record) (err error) {
	if record.LogText == history.LogTextWithheld {
		record, err = report.Judge(ctx, ws, w.store.Store, report.Question{Now: w.question.Now})
		if err != nil {
			return err
		}
	}
	return notify.About(ctx, ws, w.store, record, notify.Post)
}

// summarise writes the workflow's summary, which whoever can read the workflow's repository can read.
func (n *night) summarise(ctx context.Context, record *analyze.Record) {
	quotesLogs := record.LogText == history.LogTextQuoted
	if privacy.MayShowInWorkflow(ctx, n.ws, n.store.Store, record.Repo, quotesLogs) {
		n.ws.Step().Summary(report.View(n.ws, record).Summary())
	}
}

// show writes the live site, and publishes it even if a past night or a pin could not be read.
func (n *night) show(ctx context.Context, edition report.Edition) {
	err := report.WriteSite(n.ws, n.store.Store, edition)
	n.note(ctx, err)
	if report.IsWritten(err) {
		n.offerLiveSite(ctx)
	}
}
