package data

import (
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// This file merges the days that are away on either side, or that are to stay so.
// A state speaks only for the version of a day that its store lists, so whoever gives way no longer vouches for that
// day.

// mergeDayOrLeaveIt takes in one of their days, and returns what it found to be lost of it.
func (m *repoMerge) mergeDayOrLeaveIt(day utc.Time) ([]loss, error) {
	date := day.Date()
	before := m.ours.manifest()
	draft := m.tx.draft(m.into)
	theirs := m.theirs.Days[date]
	switch {
	case m.theirs.isAway(date):
		ours := before.wholeDay(date).withoutPulls()
		if len(ours) == 0 {
			draft.Away[date] = m.theirs.Away[date]
		} else if !ours.equal(m.theirs.Away[date]) {
			m.theirState.unlist(day)
		}
		return m.mergePulls(day)
	case len(theirs.withoutPulls()) == 0:
		return m.mergePulls(day)
	}
	if before.isAway(date) && !before.Away[date].equal(theirs.withoutPulls()) {
		m.ourState.unlist(day)
	}
	if m.leaves(before, m.theirs, day) {
		draft.Away[date] = theirs.withoutPulls()
		return m.mergePulls(day)
	}
	delete(draft.Away, date)
	return m.mergeDay(day, theirs)
}

func (m *repoMerge) mergePulls(day utc.Time) ([]loss, error) {
	theirs := m.theirs.Days[day.Date()].pulls()
	if len(theirs) == 0 || theirs.equal(m.ours.manifest().Days[day.Date()].pulls()) {
		return nil, nil
	}
	return m.mergeDay(day, theirs)
}

// dropEmptiedDays stops listing the days that we left with a remote, and that it has since forgotten or lost whole.
func (m *repoMerge) dropEmptiedDays() {
	if !m.Published {
		return
	}
	for date := range m.ours.manifest().Away {
		day := midnightOf(date)
		isExplained := m.theirs.State.Forgotten() > 0 || m.theirs.hadLossOn(day)
		if isExplained && len(m.theirs.wholeDay(date).withoutPulls()) == 0 {
			delete(m.tx.draft(m.into).Away, date)
			m.ourState.unlist(day)
		}
	}
}

// dayChoice chooses the days of another store that are taken.
type dayChoice struct {
	// days is nil for all.
	days utc.Spans
	// needsMending reports whether one of its files is known not to be whole. It is nil if days is.
	needsMending func(path string) bool
}

func (w *Writer) chooseDays(other *Store, days utc.Spans) (dayChoice, error) {
	if days == nil {
		return dayChoice{}, nil
	}
	present, err := other.presentPaths()
	needsMending := func(path string) bool { return !present[path] || w.wasUnsound(path) }
	return dayChoice{days: days, needsMending: needsMending}, err
}

// presentPaths holds the path of every file that there is, be it listed or not.
func (s *Store) presentPaths() (map[string]bool, error) {
	paths, err := s.files.List()
	present := make(map[string]bool, len(paths))
	for _, path := range paths {
		present[path] = true
	}
	return present, err
}

// leaves reports whether one of their days is to be away. One with a damaged file is taken while a copy can be found.
func (c dayChoice) leaves(ours, theirs *manifest, day utc.Time) bool {
	if c.days == nil || c.days.Touches(utc.WholeDay(day)) || len(ours.Days[day.Date()].withoutPulls()) > 0 {
		return false
	}
	return !slices.ContainsFunc(pathsOf(theirs.filesOn(day.Date())), c.needsMending)
}

// filesToRead lists their files that a merge is likely to read.
func (c dayChoice) filesToRead(ours, theirs *manifest) []file {
	files := theirs.filesBesideDays()
	for date, tables := range theirs.Days {
		if tables.equal(ours.Days[date]) {
			continue
		}
		if c.leaves(ours, theirs, midnightOf(date)) {
			tables = tables.pulls()
		}
		files = append(files, theirs.filesOf(date, tables)...)
	}
	held := map[file]bool{}
	for _, f := range ours.files() {
		held[f] = true
	}
	return collect.Filter(files, func(f file) bool { return !held[f] })
}
