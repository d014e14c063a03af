package analyze_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/utc"
)

func TestColours(t *testing.T) {
	stopped := func(first string) attempt {
		return attempt{conclusion: data.Cancelled, jobs: []job{{name: "a", conclusion: first}}}
	}
	for _, c := range []struct {
		attempts []attempt
		want     string // total green yellow red cancelled running other; re-runs; judged, and green at the first attempt
	}{
		{[]attempt{{}}, "{1 1 0 0 0 0 0} 0 1 1"},
		{[]attempt{of('y', "junit")}, "{1 0 1 0 0 0 0} 0 1 0"},
		{[]attempt{{conclusion: data.Failure}, {}}, "{1 0 1 0 0 0 0} 1 1 0"},
		{[]attempt{{}, {conclusion: data.TimedOut}}, "{1 0 0 1 0 0 0} 1 1 1"},
		{[]attempt{stopped(data.Cancelled), {}}, "{1 1 0 0 0 0 0} 0 1 1"},
		{[]attempt{stopped(data.Failure)}, "{1 0 0 1 0 0 0} 0 1 0"},
		{[]attempt{stopped(data.Success)}, "{1 0 0 0 1 0 0} 0 0 0"},
		{[]attempt{{conclusion: data.Failure}, {conclusion: "running"}}, "{1 0 0 0 0 1 0} 0 1 0"},
		{[]attempt{{conclusion: data.ActionRequired}}, "{1 0 0 0 0 0 1} 0 0 0"},
	} {
		p := newPlant(t)
		p.add(data.Run{}, c.attempts...)
		runs := p.record("").Runs
		equal(t, fmt.Sprint(c.attempts), c.want, runs.Colours, runs.Reruns, runs.ByEvent["push"].Judged, runs.ByEvent["push"].FirstAttempts.Green)
	}
}

func TestHeads(t *testing.T) {
	p, cancelled := newPlant(t), attempt{conclusion: data.Cancelled, jobs: []job{{name: "a", conclusion: data.Cancelled, seconds: 100}}}
	on := func(branch string, after utc.Time) data.Run {
		return data.Run{Event: "pull_request", Branch: branch, Created: start + after}
	}
	p.add(on("superseded", 0), cancelled)
	p.add(on("superseded", 10*utc.Minute), attempt{})
	p.add(on("cancelled", 0), cancelled)
	p.add(on("cancelled", 10*utc.Minute+utc.Second), attempt{conclusion: data.Skipped})
	twice := p.add(data.Run{Event: "pull_request", Branch: "twice", ID: 9}, attempt{})
	p.add(data.Run{Event: "pull_request", Branch: "twice", ID: 8, SHA: twice.SHA}, attempt{conclusion: data.Failure})
	p.add(data.Run{Event: "pull_request", Branch: "twice", Workflow: "lint.yml", SHA: twice.SHA}, attempt{conclusion: data.Failure, jobs: []job{{name: "style", conclusion: data.Failure}}})
	r := p.record("")
	equal(t, "green, red, infra-error, running, superseded", "{1 1 1 0 1} 2 1 true", r.Heads.Verdicts, r.Heads.PullRequest.Judged, r.Heads.PullRequest.Green, raised(r, "pr-first-attempt-green"))
	equal(t, "reason and waste", "lint.yml: failure (style) 100", r.Heads.NotGreen[0].Reason, r.Runtime.Waste.Superseded.Seconds)
	equal(t, "with ci.yml alone required", "{2 0 1 0 1}", p.record("[verdicts]\nrequired=['ci.yml']").Heads.Verdicts)
}

func TestTheDefaultBranchIsRedUntilItIsGreen(t *testing.T) {
	p := newPlant(t).history("p f fork:p f p f")
	branch := p.record("").Heads.DefaultBranch
	equal(t, "periods", "2 10800 red 3530", len(branch.RedPeriods), branch.RedPeriods[0].Seconds, branch.Latest, branch.RedPeriods[1].Seconds)
	late := p.ask("", analyze.Query{Window: utc.Span{Since: start + 4*utc.Hour, Until: start + 5*utc.Hour + 30*utc.Minute}})
	equal(t, "in a window that begins while it is red", "3670", *late.Heads.DefaultBranch.RedSeconds)
}

func TestATimeoutIsToldFromACancellation(t *testing.T) {
	p := newPlant(t)
	for _, j := range []job{{seconds: 500}, {conclusion: data.Cancelled, seconds: 909}, {conclusion: data.Cancelled, seconds: 300}, {conclusion: data.Cancelled, seconds: 710}} {
		j.name = "test"
		p.add(data.Run{}, attempt{conclusion: j.conclusion, jobs: []job{j}})
	}
	timeouts := p.record("").Runs.Timeouts
	equal(t, "timeouts", "1 909 true", len(timeouts), timeouts[0].Seconds, timeouts[0].Inferred)
}

func TestBackstop(t *testing.T) {
	for want, night := range map[string]attempt{
		"passed false": of('p', "junit"), "failed true": {}, "failed true ": {reports: of('f', "junit").reports}, "failed true  ": {conclusion: data.Cancelled}, "missing true": {conclusion: "running"},
	} {
		p := newPlant(t)
		p.add(data.Run{Workflow: "nightly.yml", Event: "schedule"}, of('p', "junit"))
		p.now += 2 * utc.Day
		p.add(data.Run{Workflow: "nightly.yml", Event: "schedule"}, night)
		p.add(data.Run{Workflow: "nightly.yml", Event: "workflow_dispatch", Branch: "topic"}, of('p', "junit"))
		r := p.record("[[verdicts.backstop]]\nworkflow='nightly.yml'")
		equal(t, fmt.Sprint(night), strings.TrimSpace(want)+" 1", r.Heads.Backstops[0].Status, raised(r, "nightly-backstop"), len(r.Heads.Backstops[0].Gaps))
	}
}

func TestBudgets(t *testing.T) {
	p := newPlant(t)
	shards := func(a, b int) []job {
		return []job{{name: "t (1/2)", seconds: a}, {name: "t (2/2)", seconds: b}, {name: "other", seconds: 9999}}
	}
	p.add(data.Run{}, attempt{jobs: shards(100, 80)})
	p.add(data.Run{}, attempt{jobs: shards(150, 200), reports: map[string][]test{"junit": {{"slow", data.TestPassed, ""}}}})
	p.add(data.Run{}, attempt{jobs: shards(300, 100)},
		attempt{jobs: []job{{name: "t (1/2)", seconds: 900}, {name: "t (2/2)", carried: true}}})
	r := p.record("[[budget]]\njob='t (*)'\nslowest_median='200s'\np90='299s'\nskew=0.25\nfrom_pipeline_start='5m'\nslowest_test='1s'\n[[budget]]\njob='none'\np90='1s'")
	var got []string
	for _, b := range r.Runtime.Budgets {
		got = append(got, fmt.Sprint(b.Measure, " ", *cmp.Or(b.Value, new(-1.0)), " ", b.Status, ";"))
	}
	equal(t, "budgets", "[slowest_median 200 met; p90 300 missed; skew 0.25 met; from_pipeline_start 310 missed; slowest_test -1 too-few-runs; p90 -1 too-few-runs;]", got)
	first := r.Runtime.Budgets[0]
	equal(t, "evidence", "4 slow t (2/2) was carried over from an earlier attempt true", *first.Evidence[1].SlowestTest, first.Evidence[1].SlowestTestName, first.LeftOut[0].Reason, raised(r, "budget"))
}

func TestAChangeOfLevelIsFoundThroughNoise(t *testing.T) {
	p, rng := newPlant(t), rand.New(rand.NewPCG(1, 1))
	noisy := func(level int) int { return level + rng.IntN(40) + 900*(rng.IntN(12)/11) } // one runner in twelve is very slow
	for i := range 120 {
		p.add(data.Run{}, attempt{jobs: []job{{name: "steady", seconds: noisy(200)}, {name: "slower", seconds: noisy(300 + 60*min(i/70, 1))}}})
	}
	jobs := p.record("").Runtime.Jobs
	if s := jobs[0].Shift; s == nil || s.At < start+68*utc.Hour || s.At > start+74*utc.Hour || s.After-s.Before < 45 || jobs[1].Shift != nil {
		t.Errorf("got %+v for the slower job, and %+v for the steady one", s, jobs[1].Shift)
	}
}

func TestPullRequestsAndTheQueue(t *testing.T) {
	p := newPlant(t).history("pr:ff pr:p queue:f queue:p queue:p").merge(1)
	p.add(data.Run{SHA: "same", Event: "merge_group"}, of('p', "junit"))
	p.add(data.Run{SHA: "same"}, of('p', "junit"))
	r := p.record("")
	pull, q := r.Runtime.Pulls.List[0], r.Runtime.MergeQueue
	equal(t, "re-runs, seconds, first green", "1 360 3670 360", pull.Reruns, pull.JobSeconds, *pull.FirstGreen, *r.Runtime.Pulls.MergedCost.Value)
	equal(t, "queue", "4 10 60 2 3530 0.3333333333333333 true", q.Entries, *q.Wait.P50, *q.Execution.P50, q.Reentry.N, *q.Reentry.P50, *q.FailedAfterGreen.Value, raised(r, "queue-failures"))
	equal(t, "waste", "60 60", r.Runtime.Waste.Reruns.Seconds, r.Runtime.Waste.Repeated.Seconds)
}

func TestComparisonGoesCohortByCohort(t *testing.T) {
	p := newPlant(t)
	for i := range int32(40) {
		slow := job{name: "battery", seconds: 100 + 50*int(i/20) + int(i%3)}
		p.add(data.Run{Event: "pull_request", Pull: i + 1}, attempt{jobs: []job{slow}})
		p.add(data.Run{Event: "pull_request"}, attempt{jobs: []job{{name: "battery", conclusion: data.Skipped}, {name: "gate", seconds: 10}}})
		p.merge(i + 1)
	}
	const routed = "[flakes]\nfull_jobs=['battery']"
	r := p.ask(routed, analyze.Query{Window: utc.Span{Since: start + 60*utc.Hour + utc.Second, Until: p.now}})
	var got []string
	for _, row := range r.Comparison.Rows {
		if row.Unit == "seconds" {
			got = append(got, row.Cohort+": "+row.Verdict)
		}
	}
	equal(t, "changes", "[pull_request (fast): unclear pull_request (full): worse merged pull requests: worse] true", got, raised(r, "pr-cost-rise"))
	only := p.ask("", analyze.Query{Window: p.window(), Filter: history.Filter{Runs: []int64{1_000_001}, Events: []string{"pull_request"}}})
	equal(t, "filtered", "1", only.Runs.Total)
}

func TestDuplicatesAndShards(t *testing.T) {
	p := newPlant(t)
	pass := func(ids ...string) (tests []test) {
		for _, id := range ids {
			tests = append(tests, test{id: id, outcome: data.TestPassed})
		}
		return tests
	}
	p.add(data.Run{}, attempt{jobs: []job{{name: "all", seconds: 60}}, reports: map[string][]test{
		"junit-1": pass("a::one", "a::two"), "junit-2": pass("b::three", "c::4"), "fast": pass("a::one"), "junit-windows": pass("a::one")}})
	rt := p.record("").Runtime
	o := rt.Duplicates.Overlaps
	equal(t, "overlaps", "1 [ci.yml/fast ci.yml/junit-1] 1 6", len(o), o[0].Jobs, o[0].Tests, o[0].Seconds)
	equal(t, "what if", "ci.yml/junit 24 {2 12 12} {4 12 8}", rt.Suites[1].Name, rt.Suites[1].Seconds, rt.Suites[1].WhatIf[0], rt.Suites[1].WhatIf[2])
}

func TestATrialListsWhatDiffers(t *testing.T) {
	p := newPlant(t).history("y y p p")
	tried := p.record("[flakes]\ntarget=0.995")
	tried.NoteTrial([]string{"flakes.target=0.995"}, p.record(""))
	equal(t, "differences", "[{alert test-breach t none error} {test target t undecided breach}]", tried.Trial.Differences)
}

func TestRunsWithoutTheirReports(t *testing.T) {
	p := newPlant(t).history("p p")
	p.add(data.Run{}, attempt{jobs: []job{{name: "test", seconds: 60}}})
	p.add(data.Run{}, attempt{jobs: []job{{name: "test", conclusion: data.Skipped}}})
	equal(t, "runs without reports", "1", p.record("").Coverage.RunsWithoutReports)
}
