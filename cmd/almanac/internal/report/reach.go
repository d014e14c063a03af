package report

import (
	"runtime/debug"

	"almanac/analyze"
	"almanac/analyze/weeks"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// This file lets a report do without the store's old days.

// Reach is the creation times of the runs that the answer to a question reads, before any store is at hand. An answer
// can read more, as when the default branch has been red for longer than that.
func (q Question) Reach(cfg *config.Config) (utc.Span, error) {
	window, err := q.Window.Span(q.Now, clock.Defaults{Until: q.Now, Length: usualLength})
	if err != nil {
		return utc.Span{}, err
	}
	return analyze.Reach(cfg, analyze.Query{Window: window, Now: q.Now}), nil
}

// memoryOf is what the store's summary says of a repository's old weeks.
func memoryOf(ws *workspace.Workspace, repo *data.Repo) weeks.Memory {
	return weeks.Memory{
		Summaries:   weeks.DecodeSummaries(repo.Summary()),
		Fingerprint: repo.Fingerprint,
		Build:       ws.Version + " " + revision(),
	}
}

// revision tells apart the builds that have no version of their own. It is "" if it is not known.
func revision() string {
	info, found := debug.ReadBuildInfo()
	if !found {
		return ""
	}
	return info.Main.Version
}

// keepWeeks saves the summaries of a record's old weeks, so that later reports need not read those.
func keepWeeks(store *data.Writer, record *analyze.Record) error {
	if record.Detail == nil || len(record.Detail.OldWeeks) == 0 {
		return nil
	}
	text, err := weeks.EncodeSummaries(record.Detail.OldWeeks)
	if err != nil {
		return err
	}
	return store.KeepSummary(record.Repo, text)
}
