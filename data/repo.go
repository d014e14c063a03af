package data

import (
	"almanac/data/internal/columns"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// Repo is one repository's part of a store. Its State is as it was when the Repo was taken.
type Repo struct {
	State
	store *Store
	key   string
	// testNames spares scans from unpacking the same names for one day after another.
	testNames *columns.Dictionaries
	// seesAway is set if the days that are away count too. What merges, mends and forgets sees only those that are
	// here.
	seesAway bool
}

// Repos names the repositories in the store.
func (s *Store) Repos() []string {
	var names []string
	for _, key := range collect.SortedKeys(s.manifests) {
		if name := s.manifests[key].State.Name; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// HasRepo reports whether the store has a repository that has, or once had, a name.
func (s *Store) HasRepo(name string) bool {
	return s.manifest(s.keyOf(name)).State.Name != ""
}

// Repo returns the part of the repository that has, or once had, a name. It is empty if the store does not know it.
func (s *Store) Repo(name string) *Repo {
	repo := s.repoAt(s.keyOf(name))
	if repo.Name == "" {
		repo.Name = name
	}
	repo.seesAway = true
	repo.Lost = repo.lostDays()
	return repo
}

// FormerNames lists the names that the repository had before, in lower case.
func (r *Repo) FormerNames() []string { return r.manifest().FormerNames }

func (s *Store) repoAt(key string) *Repo {
	return &Repo{State: s.manifest(key).State, store: s, key: key, testNames: new(columns.Dictionaries)}
}

// manifest is an empty one for a key that the store lacks.
func (s *Store) manifest(key string) *manifest {
	if m := s.manifests[key]; m != nil {
		return m
	}
	return newManifest(key)
}

func (r *Repo) manifest() *manifest {
	return r.store.manifest(r.key)
}

// Days lists the midnights of the days that have files and overlap within, oldest first.
// It leaves out a day with a file that was found damaged, until that is mended, but not one that is away.
func (r *Repo) Days(within utc.Spans) []utc.Time {
	days := r.manifest().days
	if r.seesAway {
		days = r.manifest().allDays
	}
	return collect.Filter(days(), func(day utc.Time) bool {
		return within.Touches(utc.WholeDay(day)) && !r.hasDamageOn(day)
	})
}

// parts lists the files that a table has for one day, in order.
func (r *Repo) parts(t Table, day utc.Time) []file {
	m := r.manifest()
	date := day.Date()
	if r.seesAway && t != PullTable && m.isAway(date) {
		return m.awayFiles(date, func(table string) bool { return table == t.Name() })
	}
	return collect.Map(m.Days[date][t.Name()], func(p part) file { return m.partFile(date, t.Name(), p) })
}

// Load reads one day of some tables. The caller owns the rows, and may Release them.
func (r *Repo) Load(day utc.Time, tables ...Table) (*Rows, error) {
	if r.hasDamageOn(day) {
		return &Rows{}, nil
	}
	rows, err := r.loadAsStored(day, tables...)
	if err != nil {
		return nil, err
	}
	r.manifest().renameHeads(rows)
	return rows, r.hideOrphans(day, rows)
}

func (r *Repo) loadAsStored(day utc.Time, tables ...Table) (*Rows, error) {
	rows := spareRows.Get().(*Rows)
	for _, t := range tables {
		for _, f := range r.parts(t, day) {
			if err := r.store.decode(t, f, rows); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// MapDays loads the days that overlap within, and returns what convert makes of each, oldest first.
// convert is called for several days at once.
func MapDays[T any](r *Repo, within utc.Spans, tables []Table, convert func(*Rows) T) ([]T, error) {
	return parallel.TryMap(r.Days(within), func(day utc.Time) (converted T, err error) {
		rows, err := r.Load(day, tables...)
		if err != nil {
			return converted, err
		}
		return convert(rows), nil
	})
}
