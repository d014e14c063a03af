package unique

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/internal/config"
	"almanac/internal/testid"
)

// allowlist is the overlaps that the configuration allows. It notes which entries are used.
type allowlist struct {
	entries []entry
}

type entry struct {
	config.Overlap
	used bool
}

func newAllowlist(allowed []config.Overlap) *allowlist {
	list := &allowlist{}
	for _, overlap := range allowed {
		list.entries = append(list.entries, entry{Overlap: overlap})
	}
	return list
}

// use reports whether an entry lets both jobs run a test, and marks the first that does as used.
func (l *allowlist) use(both pair, test testid.ID) bool {
	for i := range l.entries {
		e := &l.entries[i]
		if e.names(both.first, both.second) && e.covers(both, test) {
			e.used = true
			return true
		}
	}
	return false
}

// badEntries describes the entries that are wrong or needless. Every shared test must have been through use.
func (l *allowlist) badEntries(jobs []Job) []string {
	var bad []string
	for i, e := range l.entries {
		if fault := e.fault(jobs); fault != "" {
			bad = append(bad, fmt.Sprintf("unique.allow entry %d %s", i+1, fault))
		}
	}
	return bad
}

// names reports whether the entry's two globs match the two jobs, in either order.
func (e *entry) names(a, b *Job) bool {
	one, other := e.Jobs[0], e.Jobs[1]
	if one.Match(a.Name) && other.Match(b.Name) {
		return true
	}
	return one.Match(b.Name) && other.Match(a.Name)
}

// covers reports whether a test has the entry's marker or, if the entry has none, is in one of its files.
func (e *entry) covers(both pair, test testid.ID) bool {
	inFirst := both.first.Tests[test]
	inSecond := both.second.Tests[test]
	if e.Marker != "" {
		return slices.Contains(inFirst.Markers, e.Marker) || slices.Contains(inSecond.Markers, e.Marker)
	}
	file := cmp.Or(inFirst.File, inSecond.File, test.Group())
	return e.Files.Match(file) || e.Files.Match(test.Group())
}

// fault says what is wrong with the entry, or is empty.
func (e *entry) fault(jobs []Job) string {
	for _, glob := range e.Jobs {
		if !slices.ContainsFunc(jobs, func(job Job) bool { return glob.Match(job.Name) }) {
			return fmt.Sprintf("names the unknown job %s", glob)
		}
	}
	// If both globs match one job, the entry would let the shards of a matrix overlap.
	if slices.ContainsFunc(jobs, func(job Job) bool { return e.names(&job, &job) }) {
		return "pairs two parts of one family, which must be disjoint"
	}
	if !e.used {
		return "covers nothing; remove it, and lower unique.ceiling"
	}
	return ""
}
