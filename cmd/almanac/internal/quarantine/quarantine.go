// Package quarantine puts a test into the configuration's quarantine, and takes it out again.
package quarantine

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"almanac/analyze/allowlist"
	"almanac/analyze/flakes"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/suggest"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Request is what was typed. All but Test may be empty.
type Request struct {
	Test  testid.ID
	Owner string
	Issue int
	// Until is the last day, as a date.
	Until string
}

// Add writes a test's entry. For a test that has one, it changes that entry, and keeps the day on which it began.
func Add(ctx context.Context, ws *workspace.Workspace, request Request) error {
	now, err := ws.Now()
	if err != nil {
		return err
	}
	until, err := lastDay(request.Until, now, &ws.Config.Flakes)
	if err != nil {
		return err
	}
	entry := config.Quarantined{Test: request.Test, Added: dateOf(now)}
	index := indexOf(request.Test, ws.Config.Flakes.Quarantine)
	if index >= 0 {
		entry = ws.Config.Flakes.Quarantine[index]
	}
	known := lookUp(ctx, ws, request.Test, now)
	entry.Owner = cmp.Or(request.Owner, entry.Owner, known.owner)
	entry.Issue = cmp.Or(request.Issue, entry.Issue, known.issue)
	entry.Until = dateOf(until)
	if entry.Owner == "" {
		return fault.Usagef("%s has no known owner; give --owner @NAME", request.Test)
	}
	if entry.Issue <= 0 {
		return fault.Usagef("%s has no known issue; open one, and give --issue NUMBER", request.Test)
	}
	change, err := planChange(ws, index, &entry)
	if err != nil {
		return err
	}
	if err := change.apply(); err != nil {
		return err
	}
	ws.Printf("%s is in quarantine until %s, for %s to mend in issue %d. Commit %s.",
		entry.Test, until.Date(), entry.Owner, entry.Issue, change.path)
	return ws.Result(result{File: change.path, Entry: entry}, "")
}

// result is what `quarantine --json` prints.
type result struct {
	File     string             `json:"file"`
	Entry    config.Quarantined `json:"entry"`
	Released bool               `json:"released"`
}

// Release removes a test's entry.
func Release(ws *workspace.Workspace, test testid.ID) error {
	entries := ws.Config.Flakes.Quarantine
	index := indexOf(test, entries)
	if index < 0 {
		listed := collect.Map(entries, func(e config.Quarantined) string { return string(e.Test) })
		return fault.Usagef("the quarantine has no entry for %s%s", test, suggest.Hint(string(test), listed))
	}
	change, err := planChange(ws, index, nil)
	if err != nil {
		return err
	}
	if err := change.apply(); err != nil {
		return err
	}
	ws.Printf("%s is out of quarantine. Commit %s.", entries[index].Test, change.path)
	return ws.Result(result{File: change.path, Entry: entries[index], Released: true}, "")
}

// indexOf finds the entry that is the test's id in any spelling. It is -1 for none.
func indexOf(test testid.ID, entries []config.Quarantined) int {
	typed := allowlist.NewPattern(test)
	return slices.IndexFunc(
		entries,
		func(e config.Quarantined) bool { return typed.Equals(allowlist.NewPattern(e.Test)) },
	)
}

func lastDay(typed string, now utc.Time, c *config.Flakes) (utc.Time, error) {
	list := allowlist.New(c, allowlist.Checkout{}, now)
	if typed == "" {
		return min(list.LastDay(now), list.Furthest()), nil
	}
	day, err := time.Parse(time.DateOnly, typed)
	if err != nil {
		return 0, fault.Usagef("--until %q is not a date; write it like %s", typed, list.LastDay(now).Date())
	}
	if utc.At(day) < now.Midnight() || utc.At(day) > list.Furthest() {
		return 0, fault.Usagef("--until must be from today to %s, as a quarantine reaches at most %s ahead",
			list.Furthest().Date(), words.Count(c.ExceptionDays, "day"))
	}
	return utc.At(day), nil
}

func dateOf(t utc.Time) config.Date {
	day := t.UTC()
	return toml.LocalDate{Year: day.Year(), Month: int(day.Month()), Day: day.Day()}
}

// assignment is who is mending a test, and where. Either may be empty.
type assignment struct {
	owner string
	issue int
}

// lookUp asks the store, if there is one here, and else the allowlist. It warns of a test that has not missed, as its
// id may be mistyped.
func lookUp(ctx context.Context, ws *workspace.Workspace, test testid.ID, now utc.Time) assignment {
	var known assignment
	list := allowlist.New(&ws.Config.Flakes, allowlist.Checkout{}, now)
	if listing := list.Judge(test.Canonical(), allowlist.Past{}, now); listing != nil {
		known = assignment{owner: listing.Owner, issue: listing.Issue}
	}
	if _, err := os.Stat(ws.Flags.Store); err != nil {
		return known
	}
	record, err := report.Read(ctx, ws, report.Question{Now: now})
	if err != nil {
		ws.Logf("Note: the test could not be looked up in the store: %v", err)
		return known
	}
	pattern := allowlist.NewPattern(test)
	missed := collect.Filter(record.Flakes.Tests, func(t *flakes.Test) bool { return t.Flaky+t.Failed > 0 })
	covered := collect.Filter(missed, func(t *flakes.Test) bool { return pattern.Covers(t.ID) })
	if len(covered) == 0 {
		ws.Logf("Note: the store shows no recent miss of %s%s", test, hint(test, missed))
		return known
	}
	worst := covered[0]
	if worst.Owner != nil {
		known.owner = *worst.Owner
	}
	if worst.Issue != nil {
		known.issue = *worst.Issue
	}
	return known
}

// hint offers a test that has what was typed as a part of its id, or is spelt much like it.
func hint(typed testid.ID, tests []*flakes.Test) string {
	ids := collect.Map(tests, func(t *flakes.Test) string { return string(t.ID) })
	for _, id := range ids {
		if strings.Contains(id, string(typed)) {
			return "; did you mean " + id + "?"
		}
	}
	return cmp.Or(suggest.Hint(string(typed), ids), "; check its id.")
}
