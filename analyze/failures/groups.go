package failures

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	groupsKept      = 2000
	runsKept        = 1000
	namesKept       = 10
	occurrencesKept = 30
)

// Group is the failures that have one cause, across jobs and runs.
type Group struct {
	// ID is the same in every report.
	ID   string      `json:"id"`
	Kind joblog.Kind `json:"kind"`
	// Label is that of the user's rule, or else names the tool that was recognised. It may be empty.
	Label string `json:"label"`
	// Headline is one real line that says why, and Evidence the lines around it. They are of the newest failure, and
	// are a fork's only if ForksOnly is set. Headline is empty if the jobs left no such line.
	Headline  string   `json:"headline"`
	Evidence  []string `json:"evidence"`
	ForksOnly bool     `json:"forks_only"`
	// Vague is set if the headline names no cause. The group is then one job's failures that ended that way.
	Vague bool `json:"vague"`

	Total
	// Recovered counts the jobs that passed on a re-run.
	Recovered int `json:"recovered"`
	OnDefault int `json:"on_default_branch"`
	// Branches counts the branches, of this repository or of a fork, on which it happened.
	Branches int         `json:"branches"`
	FirstAt  utc.Time    `json:"first_at"`
	LastAt   utc.Time    `json:"last_at"`
	RunIDs   []int64     `json:"run_ids"` // the newest, oldest first
	Where    []JobCount  `json:"where"`   // the jobs that it hit most
	Tests    []testid.ID `json:"tests"`   // those that its logs name most
	// Daily counts its jobs by the days of Failures.Daily.
	Daily  []int        `json:"daily"`
	Newest []Occurrence `json:"newest"` // newest first

	failures []history.Failure
}

// Occurrence is one failed job of a group.
type Occurrence struct {
	RunID     int64    `json:"run_id"`
	At        utc.Time `json:"at"` // when the run was created
	Job       string   `json:"job"`
	Branch    string   `json:"branch"`
	Fork      bool     `json:"fork,omitzero"`
	Pull      int      `json:"pull,omitzero"`
	Headline  string   `json:"headline"`
	Recovered bool     `json:"recovered"` // it passed on a re-run
}

// JobCount is how often one job failed.
type JobCount struct {
	Workflow string `json:"workflow"`
	Job      string `json:"job"`
	Jobs     int    `json:"jobs"`
}

// Failures lists the group's failed jobs, in order of run.
func (g *Group) Failures() []history.Failure {
	return g.failures
}

// GroupID names the group of a failure. It is empty if the failure's kind is unknown.
func GroupID(f history.Failure, cause *joblog.Explanation) string {
	if cause.Kind == joblog.Unknown {
		return ""
	}
	parts := []string{string(cause.Kind), cause.Key}
	// A line that names no cause does not show that two jobs share one.
	if cause.Key == "" {
		parts = append(parts, f.Run.Workflow, f.Job.Name, f.Job.FailedStep())
	}
	return strconv.FormatUint(xxhash.Sum64String(strings.Join(parts, "\x00")), 36)
}

func groupByCause(v history.View, all []history.Failure) map[string][]history.Failure {
	byID := map[string][]history.Failure{}
	for _, f := range all {
		if id := GroupID(f, v.Cause(f.Job)); id != "" {
			byID[id] = append(byID[id], f)
		}
	}
	return byID
}

func findGroups(v history.View, all []history.Failure) []*Group {
	var groups []*Group
	for id, failures := range groupByCause(v, all) {
		groups = append(groups, describeGroup(v, id, failures))
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Jobs, a.Jobs), cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.ID, b.ID))
	})
	groups = collect.First(groups, groupsKept)
	calendar := v.Counted.Calendar()
	for _, g := range groups {
		g.addOccurrences(v, calendar)
	}
	return groups
}

func (g *Group) addOccurrences(v history.View, calendar history.Calendar) {
	g.Daily = make([]int, len(calendar))
	for _, f := range g.failures {
		g.Daily[calendar.Index(f.Run.Created)]++
	}
	for _, f := range slices.Backward(collect.Last(g.failures, occurrencesKept)) {
		g.Newest = append(g.Newest, Occurrence{
			RunID:     f.Run.ID,
			At:        f.Run.Created,
			Job:       f.Job.Name,
			Branch:    f.Run.Branch,
			Fork:      f.Run.Fork,
			Pull:      f.Run.PullNumber,
			Headline:  v.Cause(f.Job).Headline,
			Recovered: f.Recovered(),
		})
	}
}

func describeGroup(v history.View, id string, failures []history.Failure) *Group {
	example := newestTrusted(failures)
	cause := v.Cause(example.Job)
	g := &Group{
		ID:        id,
		Kind:      cause.Kind,
		Label:     cause.Label,
		Headline:  cause.Headline,
		Evidence:  cause.Evidence,
		ForksOnly: example.Run.Fork,
		Vague:     cause.Key == "",
		Branches:  countBranches(failures),
		FirstAt:   failures[0].Job.Completed,
		Where:     commonestJobs(failures),
		failures:  failures,
	}
	tests := map[testid.ID]int{}
	for _, f := range failures {
		g.add(f.Job)
		g.FirstAt = min(g.FirstAt, f.Job.Completed)
		g.LastAt = max(g.LastAt, f.Job.Completed)
		g.RunIDs = append(g.RunIDs, f.Run.ID)
		if f.Recovered() {
			g.Recovered++
		}
		if f.Run.OnDefault {
			g.OnDefault++
		}
		for _, test := range v.Cause(f.Job).Failed {
			tests[test.ID]++
		}
	}
	g.RunIDs = collect.Last(slices.Compact(g.RunIDs), runsKept)
	g.Tests = collect.First(collect.Commonest(tests), namesKept)
	return g
}

// newestTrusted is the newest failure that is no fork's, as a fork can print anything, or else the newest.
func newestTrusted(failures []history.Failure) history.Failure {
	for _, f := range slices.Backward(failures) {
		if !f.Run.Fork {
			return f
		}
	}
	return failures[len(failures)-1]
}

func countBranches(failures []history.Failure) int {
	branches := map[history.Change]bool{}
	for _, f := range failures {
		branches[f.Run.Change()] = true
	}
	return len(branches)
}

func commonestJobs(failures []history.Failure) []JobCount {
	counts := map[history.JobKey]int{}
	for _, f := range failures {
		counts[f.Run.Key(f.Job)]++
	}
	var jobs []JobCount
	for key, count := range counts {
		jobs = append(jobs, JobCount{Workflow: key.Workflow, Job: key.Name, Jobs: count})
	}
	slices.SortFunc(jobs, func(a, b JobCount) int {
		return cmp.Or(cmp.Compare(b.Jobs, a.Jobs), cmp.Compare(a.Workflow, b.Workflow), cmp.Compare(a.Job, b.Job))
	})
	return collect.First(jobs, namesKept)
}
