package fixes_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/fixes"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

type entry struct {
	Kind         fixes.Kind
	Name         string
	Broken       bool
	RerunSeconds float64
}

func build(t *testing.T, h *planted.History) *analyze.Record {
	t.Helper()
	repo := h.Store()
	record, err := analyze.Build(
		repo,
		repo.State,
		h.Config(""),
		analyze.Query{Window: h.Window(), Now: h.Window().Until},
	)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func rank(t *testing.T, h *planted.History) []fixes.Fix {
	t.Helper()
	return build(t, h).FixFirst
}

func wantFixes(t *testing.T, h *planted.History, want ...entry) {
	t.Helper()
	var got []entry
	for _, fix := range rank(t, h) {
		got = append(
			got,
			entry{Kind: fix.Kind, Name: fix.Name, Broken: fix.Broken, RerunSeconds: fix.Harm.RerunSeconds},
		)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var passes = planted.Printing("")

func repeat(h *planted.History, times int, attempts ...planted.Attempt) {
	for range times {
		h.Add(data.Run{}, attempts...)
	}
}

func TestUnlikeThingsAreRankedByHarm(t *testing.T) {
	h := planted.New(t)
	repeat(h, 2, planted.Printing(planted.GoTestsFail("boom", "TestCart")), passes)
	repeat(h, 4, planted.Printing(planted.Unreachable), passes)
	repeat(h, 1, planted.Printing("something odd"), passes)
	h.Add(data.Run{Event: history.PullRequest}, planted.Printing(planted.GoTestsFail("boom", "TestOwn")))
	repeat(h, 1, planted.Printing(planted.CompileError))
	wantFixes(t, h,
		entry{Kind: fixes.Job, Name: "test", Broken: true},
		entry{Kind: fixes.Cause, Name: planted.Unreachable, RerunSeconds: 240},
		entry{Kind: fixes.Test, Name: "shop::TestCart", RerunSeconds: 120},
		entry{Kind: fixes.Job, Name: "test", RerunSeconds: 60},
	)
}

func TestABrokenTestStandsForItsJob(t *testing.T) {
	h := planted.New(t)
	repeat(h, 1, passes)
	repeat(h, 3, planted.Printing(planted.GoTestsFail("boom", "TestCart")))
	wantFixes(t, h, entry{Kind: fixes.Test, Name: "shop::TestCart", Broken: true})
}

func TestACauseThatHasStoppedNeedsNoFix(t *testing.T) {
	h := planted.New(t)
	repeat(h, 4, planted.Printing(planted.Unreachable), passes)
	h.Wait(10 * utc.Day)
	repeat(h, 1, passes)
	wantFixes(t, h)
}

func on(runner, output string) planted.Attempt {
	attempt := planted.Printing(output)
	attempt.Jobs[0].Runner = runner
	return attempt
}

func TestABadRunnerTakesItsJobsFailures(t *testing.T) {
	h := planted.New(t)
	for i := range 12 {
		h.Add(data.Run{}, on(fmt.Sprint("rack-", i%3), ""))
		h.Add(data.Run{}, on("rack-9", planted.DiskFull), on("rack-1", ""))
	}
	wantFixes(t, h, entry{Kind: fixes.Runner, Name: "rack-9", RerunSeconds: 720})
}

// Each re-run takes 120 s, of which the flaky test and the outage have caused half each.
func TestARerunWithTwoCausesCostsOnlyOnce(t *testing.T) {
	both := func(ofTests, ofBuild string) planted.Attempt {
		attempt := planted.Printing(ofTests)
		other := planted.Printing(ofBuild).Jobs[0]
		other.Name = "build"
		attempt.Jobs = append(attempt.Jobs, other)
		return attempt
	}
	h := planted.New(t)
	repeat(h, 4, both(planted.GoTestsFail("boom", "TestCart"), planted.Unreachable), both("", ""))
	repeat(h, 1, both("", planted.Unreachable), both("", ""))
	wantFixes(t, h,
		entry{Kind: fixes.Cause, Name: planted.Unreachable, RerunSeconds: 4*60 + 120},
		entry{Kind: fixes.Test, Name: "shop::TestCart", RerunSeconds: 4 * 60},
	)
	if got := build(t, h).Flakes.Tests[0].Harm.RerunSeconds; got != 4*60 {
		t.Errorf("the test's own page has %v s of re-runs, want 240", got)
	}
}

func TestATestThatFailsOnABadRunnerLeavesItTheReruns(t *testing.T) {
	h := planted.New(t)
	for i := range 12 {
		h.Add(data.Run{}, on(fmt.Sprint("rack-", i%3), ""))
		h.Add(data.Run{}, on("rack-9", planted.GoTestsFail("boom", "TestCart")), on("rack-1", ""))
	}
	wantFixes(t, h,
		entry{Kind: fixes.Runner, Name: "rack-9", RerunSeconds: 720},
		entry{Kind: fixes.Test, Name: "shop::TestCart"},
	)
}

func TestMassFailuresCostTheirReruns(t *testing.T) {
	var names []string
	for i := range 40 {
		names = append(names, fmt.Sprint("TestCart", i))
	}
	h := planted.New(t)
	for range 4 {
		repeat(h, 5, passes)
		repeat(h, 1, planted.Printing(planted.GoTestsFail("no database", names...)), passes)
	}
	wantFixes(t, h, entry{Kind: fixes.MassFailures, Name: "ci.yml", RerunSeconds: 4 * 60})
}

func TestALongQueueIsAFix(t *testing.T) {
	h := planted.New(t)
	h.Pace = 3 * utc.Hour
	repeat(
		h,
		6,
		planted.Attempt{Jobs: []planted.Job{{Name: "test", Labels: "gpu", Wait: 50 * utc.Minute, Seconds: 60}}},
	)
	wantFixes(t, h, entry{Kind: fixes.Queue, Name: "gpu"})
}

// wantOneFix returns the only fix.
func wantOneFix(t *testing.T, h *planted.History) fixes.Fix {
	t.Helper()
	all := rank(t, h)
	if len(all) != 1 {
		t.Fatalf("want one fix, got %+v", all)
	}
	return all[0]
}

func TestJobsThatSlowedTogetherAreOneFix(t *testing.T) {
	h := planted.New(t)
	for _, seconds := range []int{300, 600} {
		jobs := []planted.Job{{Name: "build", Seconds: seconds}, {Name: "test", Seconds: 2 * seconds}}
		repeat(h, 20, planted.Attempt{Jobs: jobs})
	}
	fix := wantOneFix(t, h)
	if fix.Kind != fixes.Slowdown || fix.Name != "test" || fix.Harm.LostSeconds != 20*(300+600) {
		t.Errorf("got %+v", fix)
	}
}

func TestWithNoLogsAJobThatFailsAloneOnManyBranchesIsAFix(t *testing.T) {
	failing := func(names ...string) planted.Attempt {
		attempt := planted.Attempt{Conclusion: data.Failure}
		for _, name := range names {
			attempt.Jobs = append(attempt.Jobs, planted.Job{Name: name, Conclusion: data.Failure, Seconds: 60})
		}
		return attempt
	}
	h := planted.New(t)
	for i := range 3 {
		branch := data.Run{Event: history.PullRequest, Branch: fmt.Sprint("topic-", i)}
		h.Add(branch, failing("test"))
		h.Add(branch, failing("build", "lint"))
		h.Add(data.Run{Event: history.PullRequest, Branch: "one-topic"}, failing("docs"))
		branch.Fork = true
		h.Add(branch, failing("a fork's words"))
	}
	fix := wantOneFix(t, h)
	if fix.Kind != fixes.Unexplained || fix.Name != "test" || fix.Harm.LostSeconds != 180 || fix.Recurs(1) {
		t.Errorf("got %+v", fix)
	}
}

func TestACauseOfOneDayNamesThatDayOnce(t *testing.T) {
	h := planted.New(t)
	repeat(h, 4, planted.Printing(planted.Unreachable), passes)
	day := h.Window().Until.Date()
	want := "It failed 4 jobs on " + day + ", of which 4 passed on a re-run. Its kind is network."
	if got := rank(t, h)[0].Explanation; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
