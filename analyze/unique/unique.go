// Package unique finds tests that two jobs of one OS tier both select, and so run twice for nothing.
package unique

import (
	"cmp"
	"slices"
	"strings"

	"almanac/internal/config"
	"almanac/internal/testid"
)

// Job is the tests that one job, or one leg of a matrix, selects.
type Job struct {
	Name   string
	Tier   string // its OS family; only jobs of one tier are compared
	Tests  map[testid.ID]Test
	Source Source
}

// Test is what is known of a selected test.
type Test struct {
	File    string
	Markers []string
	Seconds float64
	// WholeFile is set for an item of a listing that is a file, and so selects all the tests in it.
	WholeFile bool
	// Unqualified is set for an item of a listing that may lack the start of its id, such as its package or binary.
	Unqualified bool
}

// Overlap is the tests that two jobs share.
type Overlap struct {
	Jobs    [2]string `json:"jobs"` // their names, sorted
	Tier    string    `json:"tier"`
	Tests   int       `json:"tests"`   // how many of them no allowlist entry covers
	Allowed int       `json:"allowed"` // how many of them an entry covers
	// Seconds is what the cheaper job spends on the tests that are not allowed.
	Seconds float64 `json:"seconds"`
	// Examples has the first few of the tests that are not allowed.
	Examples []string `json:"examples"`
}

const mostExamples = 10

// Finding is the result of comparing the jobs.
type Finding struct {
	Overlaps []*Overlap `json:"overlaps"` // most tests first
	// BadEntries describes allowlist entries that name no job, cover nothing, or pair shards.
	BadEntries []string `json:"bad_entries"`
	// Vacuous lists the reasons, if any, why finding no overlap proves nothing.
	Vacuous []string `json:"-"`
}

// pair is two jobs of one tier, in the order of their names.
type pair struct {
	first  *Job
	second *Job
}

// Compare finds the overlaps. With allPairs, a test counts for every two jobs that select it. Without, each job is
// paired only with the first that selects the test, so that a matrix of n legs gives n-1 overlaps and not n(n-1)/2.
func Compare(jobs []Job, rules *config.Unique, allPairs bool) Finding {
	jobs = slices.Clone(jobs)
	slices.SortFunc(jobs, func(a, b Job) int { return strings.Compare(a.Name, b.Name) })

	finding := Finding{Vacuous: whyVacuous(jobs)}
	allowed := newAllowlist(rules.Allow)
	for both, tests := range sharedTests(jobs, allPairs) {
		finding.Overlaps = append(finding.Overlaps, overlapOf(both, tests, allowed))
	}
	slices.SortFunc(finding.Overlaps, func(a, b *Overlap) int {
		return cmp.Or(cmp.Compare(b.Tests, a.Tests), slices.Compare(a.Jobs[:], b.Jobs[:]))
	})
	finding.BadEntries = allowed.badEntries(jobs)
	return finding
}

func whyVacuous(jobs []Job) []string {
	var reasons []string
	tiers := map[string]bool{}
	for _, job := range jobs {
		tiers[job.Tier] = true
		if len(job.Tests) == 0 {
			reasons = append(reasons, job.Name+" selects no test")
		}
		for _, other := range jobs {
			if cannotPlace(&job, &other) {
				reasons = append(reasons, job.Name+" lists files, and the reports of "+other.Name+" name none")
			}
		}
	}
	if len(tiers) == len(jobs) {
		reasons = append(reasons, "no tier has two jobs")
	}
	return reasons
}

// sharedTests lists, for each pair, the tests that both of its jobs select.
func sharedTests(jobs []Job, allPairs bool) map[pair][]testid.ID {
	shared := map[pair][]testid.ID{}
	tiers := map[string][]*Job{}
	for i := range jobs {
		tiers[jobs[i].Tier] = append(tiers[jobs[i].Tier], &jobs[i])
	}
	for _, ofTier := range tiers {
		if len(ofTier) > 1 {
			addSharedTests(ofTier, allPairs, shared)
		}
	}
	return shared
}

func addSharedTests(jobs []*Job, allPairs bool, shared map[pair][]testid.ID) {
	selections := 0
	for _, job := range jobs {
		selections += len(job.Tests)
	}
	// Most tests have only their first job.
	firstJob := make(map[testid.ID]*Job, selections)
	laterJobs := map[testid.ID][]*Job{}
	for _, job := range jobs {
		for test := range job.Tests {
			first := firstJob[test]
			if first == nil {
				firstJob[test] = job
				continue
			}
			for _, other := range append([]*Job{first}, laterJobs[test]...) {
				both := pair{first: other, second: job}
				shared[both] = append(shared[both], test)
			}
			if allPairs {
				laterJobs[test] = append(laterJobs[test], job)
			}
		}
	}
}

func overlapOf(both pair, tests []testid.ID, allowed *allowlist) *Overlap {
	slices.Sort(tests)
	overlap := &Overlap{Jobs: [2]string{both.first.Name, both.second.Name}, Tier: both.first.Tier}
	var secondsInFirst, secondsInSecond float64
	for _, test := range tests {
		if allowed.use(both, test) {
			overlap.Allowed++
			continue
		}
		overlap.Tests++
		if len(overlap.Examples) < mostExamples {
			overlap.Examples = append(overlap.Examples, string(test))
		}
		secondsInFirst += both.first.Tests[test].Seconds
		secondsInSecond += both.second.Tests[test].Seconds
	}
	overlap.Seconds = min(secondsInFirst, secondsInSecond)
	return overlap
}
