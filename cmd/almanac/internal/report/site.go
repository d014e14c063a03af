package report

import (
	"context"
	"errors"
	"path/filepath"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render"
	"almanac/render/pages"
	"almanac/site"
)

// AnswerDir takes the answer to an ad-hoc question while the default --out holds the site of a night.
const AnswerDir = workspace.Home + "/answer"

// Edition is what a site is to show.
type Edition struct {
	Record *analyze.Record
	// AdHoc is set if the record is not the usual report. Such a site is never published.
	AdHoc bool
	// Unsaved names the pins to leave out, as no pin may be public before the remote has it.
	Unsaved []string
}

// Write opens the store, answers a question, and writes the answer as a site or, if that is asked, as a pin.
func Write(ctx context.Context, ws *workspace.Workspace, q Question) (*analyze.Record, error) {
	if err := errors.Join(CheckOut(ws), CheckPlaceFor(ws, q)); err != nil {
		return nil, err
	}
	if q.Pin != "" {
		return writePinned(ctx, ws, q)
	}
	store, err := ws.OpenStore()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	if !q.IsAdHoc() {
		return writeUsual(ctx, ws, store, q.Now)
	}
	q.ForSite = true
	record, err := Judge(ctx, ws, store, q)
	if err != nil {
		return nil, err
	}
	return record, WriteSite(ws, store, Edition{Record: record, AdHoc: true})
}

// Rewrite writes the usual report to --out, after a change to the store. An organisation's site stays one.
func Rewrite(ctx context.Context, ws *workspace.Workspace, store *data.Store, now utc.Time) error {
	if OrgIn(ws) != "" {
		return rewriteOrg(ctx, ws, store, now)
	}
	_, err := writeUsual(ctx, ws, store, now)
	return err
}

func writeUsual(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, now utc.Time,
) (*analyze.Record, error) {
	record, err := JudgeLive(ctx, ws, store, now)
	if err != nil {
		return nil, err
	}
	return record, WriteSite(ws, store, Edition{Record: record})
}

// JudgeLive makes the usual report, for a site that may be published.
func JudgeLive(ctx context.Context, ws *workspace.Workspace, store *data.Store, now utc.Time) (*analyze.Record, error) {
	repo, err := ws.StoredRepo(ctx, store)
	if err != nil {
		return nil, err
	}
	q := Question{Now: now, ForSite: true, withoutLogText: privacy.SiteWithholdsLogs(ws.Config, repo.State)}
	return Judge(ctx, ws, store, q)
}

// CheckOut refuses an --out that holds someone else's files, so that no work is spent on a site that cannot be written.
func CheckOut(ws *workspace.Workspace) error {
	_, err := site.Check(ws.Flags.Out)
	return fault.AsUsage(err)
}

// CheckPlaceFor refuses a question whose answer would replace the site of a night.
func CheckPlaceFor(ws *workspace.Workspace, q Question) error {
	if q.Pin != "" {
		return nil
	}
	_, err := folderFor(ws, q.IsAdHoc())
	return err
}

// folderFor is where a site goes. That of a night may be served as it lies, so no ad-hoc answer replaces it.
// Nor does the report of one repository replace that of an organisation.
func folderFor(ws *workspace.Workspace, adHoc bool) (string, error) {
	out := ws.Flags.Out
	isPartOfWhole := ws.Org() == "" && OrgIn(ws) != ""
	replacesLiveSite := adHoc && site.IsNightly(out)
	switch {
	case !isPartOfWhole && !replacesLiveSite:
		return out, nil
	case filepath.Clean(out) == filepath.Clean(workspace.DefaultOut):
		return AnswerDir, nil
	case isPartOfWhole:
		return "", RefuseToReplaceOrg(ws)
	}
	return "", fault.Usagef("%s holds the live site, which a window, a filter or a trial never replaces; "+
		"give another --out, or add --pin NAME", out)
}

// RefuseToReplaceOrg refuses to write one repository's site over the organisation's that is in --out.
func RefuseToReplaceOrg(ws *workspace.Workspace) error {
	return fault.Usagef("%s holds the site of the organisation %s, which one repository's never replaces; "+
		"give --org, or another --out", ws.Flags.Out, OrgIn(ws))
}

// incompleteError says what a site lacks that was written all the same.
type incompleteError struct{ cause error }

func (e incompleteError) Error() string {
	return "the site lacks what could not be read: " + e.cause.Error()
}

func (e incompleteError) Unwrap() error { return e.cause }

// IsWritten takes the result of WriteSite, and reports whether there is a new site.
func IsWritten(err error) bool {
	_, incomplete := errors.AsType[incompleteError](err)
	return err == nil || incomplete
}

// WriteSite writes a site, with the store's past nights and pinned reports. One of those that cannot be read is left
// out, and is then the error.
func WriteSite(ws *workspace.Workspace, store *data.Store, edition Edition) error {
	record := edition.Record
	dir, err := folderFor(ws, edition.AdHoc)
	if err != nil {
		return err
	}
	label, err := labelOf(store, record)
	if err != nil {
		return err
	}
	label.AdHoc = edition.AdHoc
	past := readArchive(store, record.Repo, edition.Unsaved)
	if privacy.SiteWithholdsLogs(ws.Config, store.Repo(record.Repo).State) {
		label.Withheld = past.withholdLogText()
	}
	label.QuotesLogs = label.QuotesLogs || past.quotesLogs()

	files, err := past.around(View(ws, record)).Files()
	if err != nil {
		return err
	}
	for _, pin := range past.pins {
		pin.AddTo(files)
	}
	if err := site.Write(dir, label, files); err != nil {
		return err
	}
	describeSite(ws, record, label)
	ws.Printf("The site is at %s", filepath.Join(dir, pages.OverviewPath))
	if past.unread != nil {
		return incompleteError{cause: past.unread}
	}
	return nil
}

func describeSite(ws *workspace.Workspace, record *analyze.Record, label site.Label) {
	ws.Logf("%s", pages.DescribeHealth(&record.Headline).Sentence)
	if record.Trial != nil {
		changed := words.Count(len(record.Trial.Differences), "verdict")
		ws.Logf("--set changes %s, listed in %s.", changed, pages.AlertsPath)
	}
	if len(label.Withheld) > 0 {
		ws.Logf("Note: these pins quote logs, and are left out until %s: %s.",
			privacy.LogsConsent, words.List(label.Withheld, 5))
	}
}

// labelOf is the label of a site or a pin that shows one record.
func labelOf(store *data.Store, record *analyze.Record) (site.Label, error) {
	label, err := site.NewLabel(store, record.Repo)
	label.QuotesLogs = record.LogText == history.LogTextQuoted
	return label, err
}

// View presents a record by itself, with no archive.
func View(ws *workspace.Workspace, record *analyze.Record) *render.Site {
	return &render.Site{Record: record, URL: ws.SiteURL(), Org: ws.MemberOf}
}
