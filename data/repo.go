package data

import (
	"maps"
	"slices"
	"strings"
	"time"

	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// Repo is one repository's part of a store.
type Repo struct {
	State
	store *Store
}

// Repos names the repositories in the store.
func (s *Store) Repos() []string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(s.manifest.Repos)) {
		names = append(names, s.manifest.Repos[key].Name)
	}
	return names
}

// Repo returns a repository's part, which is empty if the store does not know it.
func (s *Store) Repo(name string) *Repo {
	state, known := s.manifest.Repos[repoKey(name)]
	if !known {
		state.Name = name
	}
	return &Repo{State: state, store: s}
}

// Days lists the midnights of the days that have files and overlap within, oldest first.
func (r *Repo) Days(within utc.Spans) []utc.Time {
	var days []utc.Time
	for date := range r.dates() {
		parsed, err := time.Parse(time.DateOnly, date)
		if err != nil {
			continue
		}
		if day := utc.At(parsed); within.Touches(utc.WholeDay(day)) {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return days
}

func (r *Repo) allDays() []utc.Time {
	return r.Days(utc.Spans{utc.Always})
}

// dates is the set of the dates in the paths of the repository's files.
func (r *Repo) dates() map[string]bool {
	prefix := partitionPrefix(r.Name)
	dates := map[string]bool{}
	for path := range r.store.manifest.Files {
		if _, rest, found := strings.Cut(path, prefix); found {
			date, _, _ := strings.Cut(rest, "/")
			dates[date] = true
		}
	}
	return dates
}

// parts lists the files that a table has for one day, in order.
func (r *Repo) parts(t Table, day utc.Time) []string {
	var paths []string
	for part := 0; ; part++ {
		path := partPath(t, r.Name, day, part)
		if !r.store.has(path) {
			return paths
		}
		paths = append(paths, path)
	}
}

// dayFiles lists the files of every table for one day.
func (r *Repo) dayFiles(day utc.Time) []string {
	var paths []string
	for _, t := range allTables {
		paths = append(paths, r.parts(t, day)...)
	}
	return paths
}

// Load reads one day of some tables. The caller owns the rows, and may Release them.
func (r *Repo) Load(day utc.Time, tables ...Table) (*Rows, error) {
	rows := spareRows.Get().(*Rows)
	for _, t := range tables {
		for _, path := range r.parts(t, day) {
			if err := r.store.decode(t, path, rows); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// MapDays loads the days that overlap within, and returns what convert makes of each, oldest first.
// convert is called for several days at once.
func MapDays[T any](r *Repo, within utc.Spans, tables []Table, convert func(*Rows) T) ([]T, error) {
	days := r.Days(within)
	converted := make([]T, len(days))
	err := parallel.Each(days, func(day utc.Time) error {
		rows, err := r.Load(day, tables...)
		if err != nil {
			return err
		}
		place, _ := slices.BinarySearch(days, day)
		converted[place] = convert(rows)
		return nil
	})
	return converted, err
}
