package report

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/render"
	"almanac/render/pages"
	"almanac/site"
)

// StoredNight is a past night, and the snapshot that it was read from.
type StoredNight struct {
	analyze.Night
	Snapshot site.Snapshot
}

// ReadNights returns the past nights, oldest first. Beside an error, it still returns those that can be read.
func ReadNights(store *data.Store, repo string) ([]StoredNight, error) {
	snapshots, unread := site.Nights(store, repo)
	var nights []StoredNight
	for _, snapshot := range snapshots {
		night := StoredNight{Snapshot: snapshot}
		if err := json.Unmarshal(snapshot.Content, &night.Night); err != nil {
			unread = errors.Join(unread, fmt.Errorf("%s: %w", snapshot.Name, err))
			continue
		}
		nights = append(nights, night)
	}
	return nights, unread
}

// EncodeNight writes a night as it is stored.
func EncodeNight(night analyze.Night) ([]byte, error) {
	var snapshot bytes.Buffer
	err := analyze.WriteJSON(&snapshot, night, false)
	return snapshot.Bytes(), err
}

// KeepNight saves a snapshot of a record in the store, from which later sites make their archive and their feed.
// It also saves the summaries of the old weeks.
func KeepNight(ws *workspace.Workspace, store *data.Writer, record *analyze.Record) error {
	label, err := labelOf(store.Store, record)
	if err != nil {
		return err
	}
	earlier, _ := ReadNights(store.Store, record.Repo) // writing the site reports those that cannot be read
	view := View(ws, record)
	view.Nights = collect.Map(earlier, nightOf)
	tonight := view.Tonight()
	tonight.Forgettings = label.Forgettings
	snapshot, err := EncodeNight(tonight)
	if err != nil {
		return err
	}
	return errors.Join(site.KeepNight(store, record.Repo, record.Generated, snapshot), keepWeeks(store, record))
}

func nightOf(stored StoredNight) analyze.Night { return stored.Night }

// archive is the past nights and the pinned reports that a site shows.
type archive struct {
	nights []analyze.Night
	pins   []*site.Pinned
	// unread says which could not be read, or is nil.
	unread error
}

func readArchive(store *data.Store, repo string, pinsToSkip []string) *archive {
	nights, err := ReadNights(store, repo)
	a := &archive{nights: collect.Map(nights, nightOf), unread: err}
	for _, name := range site.PinNames(store, repo) {
		if slices.Contains(pinsToSkip, name) {
			continue
		}
		pin, err := site.ReadPin(store, repo, name)
		if err != nil {
			a.unread = errors.Join(a.unread, err)
			continue
		}
		a.pins = append(a.pins, pin)
	}
	return a
}

func pinQuotesLogs(pin *site.Pinned) bool { return pin.Label.QuotesLogs }

func (a *archive) quotesLogs() bool {
	nightQuotesLogs := func(night analyze.Night) bool { return night.QuotesLogs }
	return slices.ContainsFunc(a.nights, nightQuotesLogs) || slices.ContainsFunc(a.pins, pinQuotesLogs)
}

// withholdLogText leaves only the figures of each night that was judged with logs, and nothing of such a pin.
// It returns the names of those pins.
func (a *archive) withholdLogText() (withheld []string) {
	for i, night := range a.nights {
		if night.QuotesLogs {
			a.nights[i] = night.OnlyFigures()
		}
	}
	for _, pin := range collect.Filter(a.pins, pinQuotesLogs) {
		withheld = append(withheld, pin.Name)
	}
	a.pins = slices.DeleteFunc(a.pins, pinQuotesLogs)
	return withheld
}

// around adds the archive to a view.
func (a *archive) around(view *render.Site) *render.Site {
	view.Nights = a.nights
	for _, pin := range a.pins {
		view.Pins = append(view.Pins, pages.Pin{Name: pin.Name, Path: site.PinPath(pin.Name) + pages.OverviewPath})
	}
	return view
}
