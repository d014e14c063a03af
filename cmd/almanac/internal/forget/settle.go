package forget

import (
	"slices"

	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/site"
)

// Settle follows a merge, a pull or a push. Those can bring in nights and pins that were made where something had not
// been forgotten yet, and that were never searched for it. Its text is gone, so they cannot be searched now:
// such a night keeps only its figures, and such a pin is withdrawn.
func Settle(ws *workspace.Workspace, store *data.Writer) (changed bool, err error) {
	for _, repo := range store.Repos() {
		notes, err := site.Forgettings(store.Store, repo)
		if err != nil {
			return false, err
		}
		if len(notes) == 0 {
			continue
		}
		nights, err := settleNights(store, repo, notes)
		if err != nil {
			return false, err
		}
		pins, err := settlePins(ws, store, repo, notes)
		if err != nil {
			return false, err
		}
		changed = changed || nights+pins > 0
	}
	return changed, nil
}

// unsearched returns the earliest time of the rows that some content was neither made without nor searched for.
// known has the ids of the forgettings that came before it. With no such rows, the time is later than any.
func unsearched(notes []site.Forgetting, known []string, content []byte) utc.Time {
	from := utc.Always.Until + utc.Second
	for _, note := range notes {
		if !slices.Contains(known, note.ID) && !note.Clears(content) {
			from = min(from, note.From)
		}
	}
	return from
}

func settleNights(store *data.Writer, repo string, notes []site.Forgetting) (changed int, err error) {
	nights, _ := report.ReadNights(store.Store, repo) // no site shows one that cannot be read
	for _, stored := range nights {
		night := stored.OnlyFigures()
		from := unsearched(notes, stored.Forgettings, stored.Snapshot.Content)
		if stored.At < from || isSameText(night, stored.Night) {
			continue
		}
		if err := replaceNight(store, stored, night); err != nil {
			return 0, err
		}
		changed++
	}
	return changed, nil
}

func settlePins(
	ws *workspace.Workspace, store *data.Writer, repo string, notes []site.Forgetting,
) (withdrawn int, err error) {
	for _, pin := range readablePins(store.Store, repo) {
		if endOf(pin) < unsearched(notes, pin.Label.Forgettings, pin.Packed) {
			continue
		}
		if err := site.Withdraw(store, repo, pin.Name); err != nil {
			return 0, err
		}
		ws.Logf("Withdrew the pin %s, which may quote what was forgotten elsewhere. "+
			"Pin its window again under another name.", pin.Name)
		withdrawn++
	}
	return withdrawn, nil
}
