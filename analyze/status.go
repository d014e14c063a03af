package analyze

import (
	"almanac/analyze/alert"
	"almanac/analyze/branch"
	"almanac/analyze/cost"
	"almanac/analyze/fixes"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Status is the part of a record that says how things stand.
type Status struct {
	Repo          string               `json:"repo"`
	Present       utc.Time             `json:"present"`
	Harvested     utc.Time             `json:"harvested_until"`
	Window        utc.Span             `json:"window"`
	Headline      Headline             `json:"headline"`
	DefaultBranch branch.DefaultBranch `json:"default_branch"`
	Alerts        alert.List           `json:"alerts"`
	Changes       alert.Changes        `json:"changes"`
	FixFirst      []fixes.Fix          `json:"fix_first"` // the first few
	Cost          cost.Brief           `json:"cost"`
}

// Status sums up the record.
func (r *Record) Status() Status {
	const fixesShown = 5
	return Status{
		Repo:          r.Repo,
		Present:       r.Present,
		Harvested:     r.Coverage.Harvested,
		Window:        r.Window,
		Headline:      r.Headline,
		DefaultBranch: r.Heads.DefaultBranch,
		Alerts:        r.Alerts,
		Changes:       r.Changes,
		FixFirst:      collect.First(r.FixFirst, fixesShown),
		Cost:          r.Cost.Brief(),
	}
}
