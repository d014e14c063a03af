// Package unique finds tests that two jobs of one OS tier both select.
package unique

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
)

// Job is the tests that one job, or one leg of a matrix, selects.
type Job struct {
	Name, Tier string
	Tests      map[testid.ID]Test // by id
}

// Test is what is known of a selected test.
type Test struct {
	File    string
	Markers []string
	Seconds float64
}

// Overlap is the tests that two jobs share.
type Overlap struct {
	Jobs    [2]string `json:"jobs"`
	Tier    string    `json:"tier"`
	Tests   int       `json:"tests"`   // that no allowlist entry covers
	Allowed int       `json:"allowed"` // that one does
	// Seconds is what the cheaper job spends on the tests that are not allowed.
	Seconds  float64  `json:"seconds"`
	Examples []string `json:"examples"`
}

// Finding is the result of comparing all pairs.
type Finding struct {
	Overlaps []*Overlap `json:"overlaps"` // most tests first
	// BadEntries describes allowlist entries that name no job, cover nothing, or pair shards.
	BadEntries []string `json:"bad_entries"`
	// Vacuous says why the comparison proves nothing, if so.
	Vacuous []string `json:"-"`
}

// Tier is the OS family of a job's runs-on labels, or "".
func Tier(labels []string, mapped map[string]string) string {
	for _, label := range labels {
		if tier := mapped[label]; tier != "" {
			return tier
		}
	}
	for _, label := range labels {
		switch family, _, _ := strings.Cut(strings.ToLower(label), "-"); family {
		case "ubuntu", "linux":
			return "linux"
		case "windows", "macos":
			return family
		}
	}
	return ""
}

// Compare finds the overlaps. A test that several jobs share counts once for each job after
// the first, against that first, so that a wide matrix gives a list and not a square.
// With allPairs, it counts for every pair.
func Compare(jobs []Job, c *config.Unique, allPairs bool) Finding {
	jobs = slices.SortedFunc(slices.Values(jobs), func(a, b Job) int { return strings.Compare(a.Name, b.Name) })
	var f Finding
	selectors, perTier := map[[2]string][]int{}, map[string]int{}
	for i, job := range jobs {
		if perTier[job.Tier]++; len(job.Tests) == 0 {
			f.Vacuous = append(f.Vacuous, job.Name+" selects no test")
		}
		for id := range job.Tests {
			selectors[[2]string{job.Tier, string(id)}] = append(selectors[[2]string{job.Tier, string(id)}], i)
		}
	}
	if len(perTier) == len(jobs) {
		f.Vacuous = append(f.Vacuous, "no tier has two jobs")
	}
	shared := map[[2]int][]string{}
	for key, among := range selectors {
		for n, second := range among {
			if !allPairs {
				n = min(n, 1)
			}
			for _, first := range among[:n] {
				shared[[2]int{first, second}] = append(shared[[2]int{first, second}], key[1])
			}
		}
	}
	credit := make([]int, len(c.Allow))
	for pair, ids := range shared {
		f.Overlaps = append(f.Overlaps, overlap(&jobs[pair[0]], &jobs[pair[1]], ids, c.Allow, credit))
	}
	slices.SortFunc(f.Overlaps, func(a, b *Overlap) int {
		return cmp.Or(cmp.Compare(b.Tests, a.Tests), slices.Compare(a.Jobs[:], b.Jobs[:]))
	})
	for i := range c.Allow {
		if problem := judgeEntry(&c.Allow[i], jobs, credit[i]); problem != "" {
			f.BadEntries = append(f.BadEntries, fmt.Sprintf("unique.allow entry %d %s", i+1, problem))
		}
	}
	return f
}

func overlap(a, b *Job, ids []string, allow []config.Overlap, credit []int) *Overlap {
	slices.Sort(ids)
	o := &Overlap{Jobs: [2]string{a.Name, b.Name}, Tier: a.Tier}
	var inA, inB float64
	for _, id := range ids {
		entry := slices.IndexFunc(allow, func(e config.Overlap) bool {
			return pairs(&e, a.Name, b.Name) && covers(&e, id, a.Tests[testid.ID(id)], b.Tests[testid.ID(id)])
		})
		if entry >= 0 {
			credit[entry]++
			o.Allowed++
			continue
		}
		o.Tests, o.Examples = o.Tests+1, collect.First(append(o.Examples, id), 10)
		inA, inB = inA+a.Tests[testid.ID(id)].Seconds, inB+b.Tests[testid.ID(id)].Seconds
	}
	o.Seconds = min(inA, inB)
	return o
}

func pairs(e *config.Overlap, a, b string) bool {
	return e.Jobs[0].Match(a) && e.Jobs[1].Match(b) || e.Jobs[0].Match(b) && e.Jobs[1].Match(a)
}

func covers(e *config.Overlap, id string, a, b Test) bool {
	if e.Marker != "" {
		return slices.Contains(a.Markers, e.Marker) || slices.Contains(b.Markers, e.Marker)
	}
	group := testid.ID(id).Group()
	return e.Files.Match(group) || e.Files.Match(cmp.Or(a.File, b.File, group))
}

func judgeEntry(e *config.Overlap, jobs []Job, credit int) string {
	for _, glob := range e.Jobs {
		if !slices.ContainsFunc(jobs, func(j Job) bool { return glob.Match(j.Name) }) {
			return fmt.Sprintf("names the unknown job %s", glob)
		}
	}
	switch {
	case slices.ContainsFunc(jobs, func(j Job) bool { return e.Jobs[0].Match(j.Name) && e.Jobs[1].Match(j.Name) }):
		return "pairs two parts of one family, which must be disjoint"
	case credit == 0:
		return "covers nothing; remove it, and lower unique.ceiling"
	}
	return ""
}
