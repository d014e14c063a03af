package data

import (
	"fmt"
	"maps"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// This file keeps a store that has only some days. A day that a pull left with the remote is away: the manifest lists
// its files as the remote has them, and the state speaks of its rows as of any other day's. Only its pull requests are
// here, as those change however old they are. To read the rest is to borrow it (loans.go), or else an *AwayError.
// No day is both here and away, and one that is away is never changed: a commit brings it here first.

// AwayError means that some work needs a day that the store has left with its remote.
type AwayError struct {
	Repo string
	// Days reaches from the first day that is away to the last.
	Days utc.Span
}

func (e *AwayError) Error() string {
	return fmt.Sprintf("this needs days of %s that are not pulled, between %s and %s; run `almanac store pull` first",
		e.Repo, e.Days.Since.Date(), e.Days.Until.Date())
}

// pulls is the part of a day that is never away.
func (d dayParts) pulls() dayParts {
	if len(d[PullTable.Name()]) == 0 {
		return nil
	}
	return dayParts{PullTable.Name(): d[PullTable.Name()]}
}

// withoutPulls is the part of a day that can be away.
func (d dayParts) withoutPulls() dayParts {
	rest := maps.Clone(d)
	delete(rest, PullTable.Name())
	return rest
}

func (m *manifest) isAway(date string) bool {
	return len(m.Away[date]) > 0
}

// wholeDay is all the files of a day, be they here or away.
func (m *manifest) wholeDay(date string) dayParts {
	if !m.isAway(date) {
		return m.Days[date]
	}
	whole := maps.Clone(m.Away[date])
	maps.Copy(whole, m.Days[date])
	return whole
}

// allDays is days, with those that are away.
func (m *manifest) allDays() []utc.Time {
	if len(m.Away) == 0 {
		return m.days()
	}
	dates := slices.AppendSeq(collect.SortedKeys(m.Days), maps.Keys(m.Away))
	return collect.Map(collect.Distinct(dates), midnightOf)
}

// awayFiles lists the files that a day has left with the remote, of the tables that are wanted.
func (m *manifest) awayFiles(date string, wanted func(table string) bool) []file {
	var files []file
	for table, parts := range m.Away[date] {
		if !wanted(table) {
			continue
		}
		for _, p := range parts {
			f := m.partFile(date, table, p)
			f.away = true
			files = append(files, f)
		}
	}
	return files
}

func anyTable(string) bool { return true }

// asOnTheRemote is a copy in which the days that are away are listed as any other.
func (m *manifest) asOnTheRemote() *manifest {
	whole := m.clone()
	for date := range m.Away {
		whole.Days[date] = m.wholeDay(date)
	}
	clear(whole.Away)
	return whole
}

// isAwayPath reports whether a path is that of a file which the store has left with its remote.
func (s *Store) isAwayPath(path string) bool {
	place, isPart := parsePartPath(path)
	return isPart && len(s.manifest(place.key).Away[place.date][place.table]) > 0
}

// Away is the days whose rows the store has left with its remote.
func (r *Repo) Away() utc.Spans {
	wholeDay := func(date string) utc.Span { return utc.WholeDay(midnightOf(date)) }
	return utc.Spans(nil).With(collect.Map(collect.SortedKeys(r.manifest().Away), wholeDay)...)
}

// CheckWhole returns an *AwayError if any day is away.
func (r *Repo) CheckWhole() error {
	away := r.Away()
	if len(away) == 0 {
		return nil
	}
	return &AwayError{Repo: r.Name, Days: utc.Span{Since: away[0].Since, Until: away[len(away)-1].Until}}
}

// HasDaysAway reports whether any repository has left days with the remote.
func (s *Store) HasDaysAway() bool {
	for _, m := range s.manifests {
		if len(m.Away) > 0 {
			return true
		}
	}
	return false
}

// bringDaysOf brings here, in a commit of its own, the days that are away and that a batch would change.
func (w *Writer) bringDaysOf(key string, batch Batch) error {
	m := w.manifest(key)
	var dates []string
	var files []file
	for day, rows := range batch {
		if m.isAway(day.Date()) && rows.Len() > len(rows.Pulls) {
			dates = append(dates, day.Date())
			files = append(files, m.awayFiles(day.Date(), anyTable)...)
		}
	}
	if len(dates) == 0 {
		return nil
	}
	if err := w.borrow(m, files); err != nil {
		return err
	}
	return w.transact(func(tx *transaction) error {
		for _, f := range files {
			content, err := w.read(f)
			if err != nil {
				return err
			}
			f.away = false
			tx.stage(f, content)
		}
		draft := tx.draft(key)
		for _, date := range dates {
			draft.Days[date] = m.wholeDay(date)
			delete(draft.Away, date)
		}
		return nil
	})
}

// StrandedError means that a push would send a store whose days that are away are not with that remote.
type StrandedError struct {
	// dates holds those days in order, by repoKey.
	dates map[string][]string
}

func (e *StrandedError) Error() string {
	key := collect.SortedKeys(e.dates)[0]
	dates := e.dates[key]
	return fmt.Sprintf("neither this store nor the remote has some days of %s, between %s and %s",
		key, dates[0], dates[len(dates)-1])
}

// HoldsDaysAwayOf reports whether the other store has every day that w has away.
func (m *Merged) HoldsDaysAwayOf(w *Writer) bool {
	return m.checkNoneStranded(slices.Collect(maps.Values(w.manifests))) == nil
}

// checkNoneStranded returns a *StrandedError unless the other store has every day that ours have away. m may be nil.
func (m *Merged) checkNoneStranded(ours []*manifest) error {
	stranded := &StrandedError{dates: map[string][]string{}}
	for _, own := range ours {
		for _, date := range collect.SortedKeys(own.Away) {
			if m == nil || !m.other.manifest(own.Key).Days[date].withoutPulls().equal(own.Away[date]) {
				stranded.dates[own.Key] = append(stranded.dates[own.Key], date)
			}
		}
	}
	if len(stranded.dates) == 0 {
		return nil
	}
	return stranded
}

// GiveUp records that some days are lost, as the remote with which they were left no longer has them.
// Each is a gap until a merge brings its rows back.
func (w *Writer) GiveUp(stranded *StrandedError) error {
	return w.transact(func(tx *transaction) error {
		for key, dates := range stranded.dates {
			draft := tx.draft(key)
			for _, date := range dates {
				losses := []loss{lossOfDay(date, draft.Away[date])}
				draft.renewLosses(losses)
				draft.State.reopen(losses)
				delete(draft.Away, date)
			}
		}
		return nil
	})
}

// lossOfDay lets one table stand for a day: its runs, if it has any.
func lossOfDay(date string, day dayParts) loss {
	table := RunTable.Name()
	if len(day[table]) == 0 {
		table = collect.SortedKeys(day)[0]
	}
	return loss{Date: date, Table: table, Sum: day[table][0].Sum, Rows: rowsIn(day[table])}
}
