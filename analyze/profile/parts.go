package profile

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

const (
	mostCauses   = 20
	mostFailures = 20
	mostSteps    = 60
	mostRunners  = 30
)

// Failure is one job that failed.
type Failure struct {
	RunID  int64
	At     utc.Time // when its run was created
	Job    string
	Branch string
	Fork   bool
	Kind   joblog.Kind
	Line   string // that says why; empty if it left none
	// Group is the id of its cause in the record, or empty if that is unknown.
	Group     string
	Recovered bool
}

// Cause is the failures of one group.
type Cause struct {
	// Example is the newest of them. It is a fork's only if all are.
	Example   Failure
	Jobs      int
	Recovered int
	Seconds   float64
}

// Step is one step of a job.
type Step struct {
	Name     string
	Duration stats.Spread // of its successes
	Failed   int
}

// Runner is a named machine that took a job more than once, or else all the other machines with some labels.
type Runner struct {
	Name   string // empty for the latter
	Labels string
	Jobs   int // that passed or failed
	Failed int
	// Duration is of its successes.
	Duration stats.Spread
}

func describeFailure(v history.View, f history.Failure) Failure {
	cause := v.Cause(f.Job)
	return Failure{
		RunID:     f.Run.ID,
		At:        f.Run.Created,
		Job:       f.Job.Name,
		Branch:    f.Run.Branch,
		Fork:      f.Run.Fork,
		Kind:      cause.Kind,
		Line:      cause.Headline,
		Group:     failures.GroupID(f, cause),
		Recovered: f.Recovered(),
	}
}

func newestFailures(v history.View, all []history.Failure) []Failure {
	var newest []Failure
	for _, f := range slices.Backward(collect.Last(all, mostFailures)) {
		newest = append(newest, describeFailure(v, f))
	}
	return newest
}

// describeCauses leaves out a summary job's failures, which only repeat those of the others.
func describeCauses(v history.View, all []history.Failure) []Cause {
	byGroup := map[string]*Cause{}
	for _, f := range all {
		if f.Job.Summary {
			continue
		}
		failure := describeFailure(v, f)
		cause := collect.Entry(byGroup, failure.Group)
		if cause.Jobs == 0 || cause.Example.Fork || !failure.Fork {
			cause.Example = failure
		}
		cause.Jobs++
		if failure.Recovered {
			cause.Recovered++
		}
		if f.Job.Ran() {
			cause.Seconds += f.Job.Seconds()
		}
	}
	causes := collect.Map(collect.SortedKeys(byGroup), func(group string) Cause { return *byGroup[group] })
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Jobs, a.Jobs) })
	return collect.First(causes, mostCauses)
}

// describeSteps lists the steps in the order of the newest turn, and then those that only older turns had.
func describeSteps(turns []history.Failure) []Step {
	type tally struct {
		seconds []float64
		failed  int
	}
	var byName collect.Cycle[string, tally]
	for _, turn := range slices.Backward(turns) {
		for _, step := range turn.Job.Steps {
			t := byName.Entry(step.Name)
			if step.Failed {
				t.failed++
			} else if step.Seconds >= 0 {
				t.seconds = collect.Append(t.seconds, float64(step.Seconds))
			}
		}
	}
	return collect.Map(collect.First(byName.Keys(), mostSteps), func(name string) Step {
		t := byName.Entry(name)
		return Step{Name: name, Duration: stats.SpreadOf(t.seconds), Failed: t.failed}
	})
}

func describeRunners(turns []history.Failure) []Runner {
	type machine struct{ name, labels string }
	decided := collect.Filter(turns, func(turn history.Failure) bool { return turn.Job.Decided() })
	uses := map[string]int{}
	for _, turn := range decided {
		if turn.Job.OnNamedRunner() {
			uses[turn.Job.Runner]++
		}
	}
	jobs := map[machine][]*history.Job{}
	for _, turn := range decided {
		key := machine{labels: turn.Job.Labels}
		if uses[turn.Job.Runner] > 1 {
			key.name = turn.Job.Runner
		}
		jobs[key] = append(jobs[key], turn.Job)
	}
	var runners []Runner
	for key, own := range jobs {
		passed := collect.Filter(own, (*history.Job).Succeeded)
		runners = append(runners, Runner{
			Name:     key.name,
			Labels:   key.labels,
			Jobs:     len(own),
			Failed:   len(own) - len(passed),
			Duration: stats.SpreadOf(collect.Map(passed, (*history.Job).Seconds)),
		})
	}
	slices.SortFunc(runners, func(a, b Runner) int {
		return cmp.Or(
			cmp.Compare(b.Failed, a.Failed),
			cmp.Compare(b.Jobs, a.Jobs),
			strings.Compare(a.Name, b.Name),
			strings.Compare(a.Labels, b.Labels),
		)
	})
	return collect.First(runners, mostRunners)
}
