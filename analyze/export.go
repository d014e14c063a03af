package analyze

import (
	"errors"
	"fmt"
	"strings"

	"almanac/analyze/allowlist"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// TestHistory is the small part of a record by which `ci tests` judges a pass on a retry.
type TestHistory struct {
	Version int    `json:"almanac_history"`
	Repo    string `json:"repo"`
	// AsOf is the record's present, or its last harvest if that is earlier.
	AsOf utc.Time `json:"as_of"`
	// Trial is set if constants were changed for that record alone.
	Trial bool `json:"trial"`
	// Tests has those that are in breach or have been retried.
	Tests map[testid.ID]allowlist.Past `json:"tests"`
}

// TestHistory exports it.
func (r *Record) TestHistory() TestHistory {
	return TestHistory{
		Version: 1,
		Repo:    r.Repo,
		AsOf:    min(r.Present, r.Coverage.Harvested),
		Trial:   r.Trial != nil,
		Tests:   r.Flakes.Past,
	}
}

// Check says why a gate must not go by the history. repo is "" if the gate does not know its own.
func (h *TestHistory) Check(repo string, now utc.Time, c *config.Flakes) error {
	switch {
	case repo != "" && !strings.EqualFold(h.Repo, repo):
		return fmt.Errorf("it is about another repository, %s", h.Repo)
	case h.Trial:
		return errors.New("it is a trial, made with --set")
	case h.AsOf == 0:
		return errors.New("it rests on no harvest")
	case now-h.AsOf > utc.Time(c.HistoryDays)*utc.Day:
		return fmt.Errorf(
			"it is stale: it ends on %s, more than %s ago",
			h.AsOf.Date(),
			words.Count(c.HistoryDays, "day"),
		)
	}
	return nil
}
