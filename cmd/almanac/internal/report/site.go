package report

import (
	"bytes"
	"context"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/words"
	"almanac/render"
	"almanac/render/pages"
	"almanac/site"
)

// Write opens the store, answers a question, pins the answer if that is asked, and writes it as the site.
func Write(ctx context.Context, ws *workspace.Workspace, q Question) (*analyze.Record, error) {
	if err := CheckOut(ws); err != nil {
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
	record, err := Judge(ctx, ws, store, q)
	if err != nil {
		return nil, err
	}
	return record, WriteSite(ws, store, record)
}

// CheckOut refuses an --out that holds someone else's files, so that no work is spent on a site that cannot be written.
func CheckOut(ws *workspace.Workspace) error {
	_, err := site.Check(ws.Flags.Out)
	return fault.AsUsage(err)
}

// WriteSite writes a record to --out, with the store's past nights and pinned reports.
func WriteSite(ws *workspace.Workspace, store *data.Store, record *analyze.Record) error {
	view, err := withArchive(ws, store, record)
	if err != nil {
		return err
	}
	files, err := view.Files()
	if err != nil {
		return err
	}
	if err := site.AddPins(store, record.Repo, files); err != nil {
		return err
	}
	if err := site.Write(ws.Flags.Out, files); err != nil {
		return err
	}
	health := pages.DescribeHealth(&record.Headline).Sentence
	ws.Logf("%s", health)
	if record.Trial != nil {
		ws.Logf(
			"--set changes %s, listed in %s.",
			words.Count(len(record.Trial.Differences), "verdict"),
			pages.AlertsPath,
		)
	}
	ws.Printf("The site is at %s", filepath.Join(ws.Flags.Out, pages.OverviewPath))
	return nil
}

// KeepNight saves a snapshot of a record in the store, from which later sites make their archive and their feed.
func KeepNight(ws *workspace.Workspace, store *data.Writer, record *analyze.Record) error {
	view, err := withArchive(ws, store.Store, record)
	if err != nil {
		return err
	}
	var snapshot bytes.Buffer
	if err := analyze.WriteJSON(&snapshot, view.Tonight(), false); err != nil {
		return err
	}
	return site.KeepNight(store, record.Repo, record.Generated, snapshot.Bytes())
}

// View presents a record by itself, with no archive.
func View(ws *workspace.Workspace, record *analyze.Record) *render.Site {
	return &render.Site{Record: record, URL: ws.SiteURL()}
}

// withArchive presents a record with the store's past nights and pinned reports.
func withArchive(ws *workspace.Workspace, store *data.Store, record *analyze.Record) (*render.Site, error) {
	view := View(ws, record)
	for _, name := range site.PinNames(store, record.Repo) {
		view.Pins = append(view.Pins, pages.Pin{Name: name, Path: site.PinPath(name) + pages.OverviewPath})
	}
	snapshots, err := site.Nights(store, record.Repo)
	if err != nil {
		return nil, err
	}
	for _, snapshot := range snapshots {
		var night analyze.Night
		if err := json.Unmarshal(snapshot, &night); err != nil {
			return nil, err
		}
		view.Nights = append(view.Nights, night)
	}
	return view, nil
}
