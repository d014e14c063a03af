package fixes

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/failures"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/words"
)

// claimForTests takes the failures that a flaky or broken test explains. A job whose log shows another cause is not
// one.
func (r *ranker) claimForTests() {
	explained := map[*history.Run]bool{}
	for _, t := range r.found.Flakes.Tests {
		for _, run := range t.Harm.Reruns() {
			explained[run] = true
		}
	}
	taken := r.claim(r.failures, func(f history.Failure) bool {
		kind := r.view.Cause(f.Job).Kind
		return explained[f.Run] && (kind == joblog.Test || kind == joblog.Unknown || kind == joblog.Other)
	})
	for _, f := range taken {
		r.ofTests[f.Job] = true
	}
}

// partOfTests is the share of a run's failed jobs that nothing but a test has claimed.
func (r *ranker) partOfTests(run *history.Run) float64 {
	all := history.Runs{run}.Failures()
	if len(all) == 0 {
		return 1
	}
	left := collect.Count(all, func(f history.Failure) bool { return r.ofTests[f.Job] || !r.claimed[f.Job] })
	return float64(left) / float64(len(all))
}

func (r *ranker) testFixes() []Fix {
	tests := map[testid.ID]*flakes.Test{}
	for _, t := range r.found.Flakes.Tests {
		tests[t.ID] = t
	}
	var fixes []Fix
	for _, ranked := range r.found.Flakes.Ranked {
		if ranked.Kind != flakes.FixTest {
			continue
		}
		fix := Fix{
			Kind:        Test,
			Name:        ranked.Name,
			Explanation: ranked.Explanation,
			Broken:      ranked.State == flakes.Broken,
			Harm:        ranked.Harm,
		}
		if causes := tests[testid.ID(ranked.Name)].Causes; len(causes) > 0 && !causes[0].ForksOnly {
			fix.Cause = words.FirstLine(causes[0].Example)
		}
		fixes = append(fixes, fix)
	}
	return fixes
}

// brokenJobFixes lists the jobs that are failing on the default branch, unless a test or a runner accounts for that.
// Each takes the failures that its cause has brought about since, on pull requests too.
func (r *ranker) brokenJobFixes() []Fix {
	var fixes []Fix
	for _, job := range r.found.FailingJobs {
		newest := slices.IndexFunc(r.failures, func(f history.Failure) bool {
			return f.Run.ID == job.RunID && f.Job.Name == job.Job
		})
		fix := Fix{Kind: Job, Name: cmp.Or(job.Job, job.Workflow), Workflow: job.Workflow, Broken: true}
		fix.Explanation = fmt.Sprintf("It has failed %s on the default branch since %s.",
			words.Count(job.Failures, "time"), job.Since.Date())
		if len(job.Suspects) > 0 {
			fix.Explanation += " It began with " + history.NameSuspects(job.Suspects) + "."
		}
		if newest >= 0 {
			if r.claimed[r.failures[newest].Job] {
				continue
			}
			group := r.groupOf(r.failures[newest])
			own := r.claim(r.failures, func(f history.Failure) bool {
				sameJob := f.Run.Workflow == job.Workflow && f.Job.Name == job.Job
				return sameJob && f.Attempt.End() >= job.Since && r.groupOf(f) == group
			})
			fix.Harm = harmOf(own)
			fix = r.withCommonestCause(fix, own)
		}
		fixes = append(fixes, fix)
	}
	return fixes
}

func (r *ranker) groupOf(f history.Failure) string {
	return failures.GroupID(f, r.view.Cause(f.Job))
}

// withCommonestCause adds to a fix the line that says why most of its failures happened. A fork's line is not trusted.
func (r *ranker) withCommonestCause(fix Fix, own []history.Failure) Fix {
	counts := map[string]int{}
	headlines := map[string]string{}
	for _, f := range own {
		if group := r.groupOf(f); group != "" && !f.Run.Fork {
			counts[group]++
			headlines[group] = r.view.Cause(f.Job).Headline
		}
	}
	if len(counts) > 0 {
		fix.Group = collect.Commonest(counts)[0]
		fix.Cause = headlines[fix.Group]
	}
	return fix
}

// causeFixes lists the causes that keep coming back and are no one change's fault: those of the infrastructure, those
// that a re-run cures, and those that hit many branches.
func (r *ranker) causeFixes() []Fix {
	const (
		fewestJobs     = 2
		fewestBranches = 3
	)
	var fixes []Fix
	for _, g := range r.found.Groups {
		// Many changes break the same test or lint rule, each by its own fault.
		widespread := g.Branches >= fewestBranches && g.Kind != joblog.Test && g.Kind != joblog.Lint
		recurring := g.Kind.Infrastructure() || g.Recovered > 0 || widespread
		hasItsOwnEntry := g.Kind == joblog.Test && len(g.Tests) > 0
		if g.Vague || !recurring || hasItsOwnEntry {
			continue
		}
		unclaimed := collect.Count(g.Failures(), func(f history.Failure) bool { return !r.claimed[f.Job] })
		if unclaimed < fewestJobs || g.ForksOnly && !g.Kind.Infrastructure() {
			continue
		}
		own := r.claim(g.Failures(), func(history.Failure) bool { return true })
		if !r.stillHappens(own) {
			continue
		}
		when := fmt.Sprintf("between %s and %s", g.FirstAt.Date(), g.LastAt.Date())
		if g.FirstAt.Date() == g.LastAt.Date() {
			when = "on " + g.LastAt.Date()
		}
		explanation := fmt.Sprintf("It failed %s %s, of which %d passed on a re-run.",
			words.Count(g.Jobs, "job"), when, g.Recovered)
		if g.Kind != joblog.Other {
			explanation += fmt.Sprintf(" Its kind is %s.", g.Kind)
		}
		fixes = append(
			fixes,
			Fix{
				Kind:        Cause,
				Name:        g.Headline,
				Group:       g.ID,
				Explanation: explanation,
				Harm:        harmOf(own),
				Recurrence:  recurrenceOf(own),
			},
		)
	}
	return fixes
}

// flakyJobFixes lists the jobs that a re-run cures, where nothing else explains why.
func (r *ranker) flakyJobFixes() []Fix {
	byJob := map[history.JobKey][]history.Failure{}
	for _, f := range r.claim(r.failures, history.Failure.Recovered) {
		byJob[f.Run.Key(f.Job)] = append(byJob[f.Run.Key(f.Job)], f)
	}
	var fixes []Fix
	for _, job := range r.found.Flakes.Jobs {
		own := byJob[history.JobKey{Workflow: job.Workflow, Name: job.Job}]
		if !r.stillHappens(own) {
			continue
		}
		fix := Fix{Kind: Job, Name: job.Job, Workflow: job.Workflow, Harm: harmOf(own), Recurrence: recurrenceOf(own)}
		fix.Explanation = fmt.Sprintf("It failed and then passed on a re-run %s, with no flaky test or recurring "+
			"cause to explain it.", words.Count(len(own), "time"))
		fix.Explanation += nameCommonestStep(own)
		fixes = append(fixes, r.withCommonestCause(fix, own))
	}
	return fixes
}
