package failures_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var (
	passes  = planted.Printing("")
	noLog   = planted.Attempt{Conclusion: data.Failure, Jobs: []planted.Job{{Name: "test", Conclusion: data.Failure}}}
	timeout = planted.GoTestsFail("timed out after 5s", "TestCart")
	wrong   = planted.GoTestsFail("the total is 3, want 4", "TestCart")
)

func pull(number int32) data.Run {
	return data.Run{Event: history.PullRequest, Branch: "topic", Pull: number}
}

func TestKinds(t *testing.T) {
	h := planted.New(t)
	for _, output := range []string{wrong, planted.CompileError, planted.DiskFull, planted.DiskFull} {
		h.Add(data.Run{}, planted.Printing(output))
	}
	h.Add(data.Run{}, noLog)
	waited := planted.Job{Name: "test", Conclusion: data.Cancelled, Seconds: 900, NeverStarted: true}
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Failure, Jobs: []planted.Job{waited}})
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Cancelled, Jobs: []planted.Job{waited}})
	got := failures.Judge(h.View(""))
	same(t, "by kind", map[joblog.Kind]*failures.Total{
		joblog.Test:    {Jobs: 1, Seconds: 60},
		joblog.Build:   {Jobs: 1, Seconds: 60},
		joblog.Disk:    {Jobs: 2, Seconds: 120},
		joblog.Unknown: {Jobs: 1},
		joblog.Runner:  {Jobs: 1},
	}, got.ByKind)
	same(t, "of the infrastructure", 3, got.Infrastructure)
}

func TestAGroupSpansJobsAndTrustsNoFork(t *testing.T) {
	h := planted.New(t)
	first := h.Add(data.Run{}, planted.Printing(planted.DiskFull), passes)
	other := planted.Printing(planted.DiskFull)
	other.Jobs[0].Name = "image"
	second := h.Add(pull(1), other)
	fork := data.Run{Event: history.PullRequest, Fork: true, HeadRepo: "visitor/widgets"}
	third := h.Add(fork, planted.Printing("cp: error writing '/tmp/visit-my-site': No space left on device"))
	h.Add(pull(2), planted.Printing(planted.CompileError))

	groups := failures.Judge(h.View("")).Groups
	same(t, "groups", 2, len(groups))
	disk := groups[0]
	same(t, "runs", []int64{first.ID, second.ID, third.ID}, disk.RunIDs)
	same(t, "headline", planted.DiskFull, disk.Headline)
	same(t, "recovered", 1, disk.Recovered)
	same(t, "branches", 3, disk.Branches)
	same(t, "first", first.Created+70*utc.Second, disk.FirstAt)
	same(t, "the job hit most", failures.JobCount{Workflow: "ci.yml", Job: "test", Jobs: 2}, disk.Where[0])
}

func TestYourOwnRuleGoesFirst(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Printing(planted.GoTestsFail("staging is down", "TestCart")))
	const rule = "[[failures.rule]]\npattern = 'staging is down'\nkind = 'network'\nlabel = 'staging'"
	group := failures.Judge(h.View(rule)).Groups[0]
	same(t, "kind", joblog.Network, group.Kind)
	same(t, "label", "staging", group.Label)
}

func whyNewest(t *testing.T, h *planted.History) failures.Why {
	t.Helper()
	v := h.View("")
	blamer, err := failures.NewBlamer(v)
	if err != nil {
		t.Fatal(err)
	}
	return blamer.Why(v.Runs[len(v.Runs)-1])
}

func TestBlame(t *testing.T) {
	type run struct {
		pull    int32 // 0: a push to main
		outputs []string
	}
	green := run{outputs: []string{""}}
	failing := func(pull int32, outputs ...string) run { return run{pull: pull, outputs: outputs} }
	both := planted.GoTestsFail("timed out after 5s", "TestCart", "TestTax")
	for name, c := range map[string]struct {
		runs []run
		want failures.Blame
	}{
		"a full disk":      {runs: []run{failing(1, planted.DiskFull)}, want: failures.Infrastructure},
		"a compile error":  {runs: []run{green, failing(1, planted.CompileError)}, want: failures.ThisChange},
		"a failed test":    {runs: []run{green, failing(1, wrong)}, want: failures.ThisChange},
		"no history":       {runs: []run{failing(1, wrong)}, want: failures.Unknown},
		"cured by its own": {runs: []run{green, failing(1, wrong, "")}, want: failures.KnownFlake},
		"a known flake":    {runs: []run{failing(0, timeout, ""), failing(1, timeout)}, want: failures.KnownFlake},
		"a known flake with a new message": {
			runs: []run{failing(0, timeout, ""), failing(1, wrong)},
			want: failures.ThisChange,
		},
		"a known flake and another test": {
			runs: []run{failing(0, timeout, ""), failing(1, both)},
			want: failures.ThisChange,
		},
		"a flake of this change alone": {
			runs: []run{green, failing(1, timeout, ""), failing(1, timeout)},
			want: failures.ThisChange,
		},
		"a test that comes and goes on main": {
			runs: append(slices.Repeat([]run{failing(0, timeout), green}, 3), failing(1, timeout)),
			want: failures.KnownFlake,
		},
		"a test that fails on main": {
			runs: []run{green, failing(0, wrong), failing(1, wrong)},
			want: failures.DefaultBranch,
		},
		"an error that main has": {
			runs: []run{green, failing(0, planted.CompileError), failing(1, planted.CompileError)},
			want: failures.DefaultBranch,
		},
		"main is red for another reason": {
			runs: []run{green, failing(0, wrong), failing(1, planted.CompileError)},
			want: failures.ThisChange,
		},
		"main has been mended": {
			runs: []run{failing(0, wrong), green, failing(1, wrong)},
			want: failures.ThisChange,
		},
		"the push that broke main": {runs: []run{green, failing(0, wrong)}, want: failures.ThisChange},
		"an error that other branches have too": {
			runs: []run{green, failing(1, wrong), failing(2, wrong), failing(3, wrong)},
			want: failures.Unknown,
		},
		"an error that re-runs cure": {
			runs: []run{
				failing(0, planted.CompileError, ""),
				failing(0, planted.CompileError, ""),
				failing(1, planted.CompileError),
			},
			want: failures.KnownFlake,
		},
	} {
		h := planted.New(t)
		for _, r := range c.runs {
			var attempts []planted.Attempt
			for _, output := range r.outputs {
				attempts = append(attempts, planted.Printing(output))
			}
			if r.pull == 0 {
				h.Add(data.Run{}, attempts...)
			} else {
				h.Add(pull(r.pull), attempts...)
			}
		}
		job := whyNewest(t, h).Jobs[0]
		same(t, name+": "+job.Reason, c.want, job.Blame)
	}
}

func TestNoChangeIsBlamedWithoutACause(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, passes)
	h.Add(pull(1), noLog)
	same(t, "a job with no log", failures.Unknown, whyNewest(t, h).Jobs[0].Blame)

	h.Add(data.Run{SHA: "same"}, passes)
	h.Add(data.Run{SHA: "same", Event: history.Schedule}, planted.Printing(planted.CompileError))
	same(t, "a commit that passed before", failures.Unknown, whyNewest(t, h).Jobs[0].Blame)
}

func TestAFailureOfMainNamesItsSuspects(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{SHA: "a"}, passes)
	h.Add(data.Run{SHA: "b", Title: "Round totals"}, planted.Attempt{Conclusion: data.Cancelled})
	h.Add(data.Run{SHA: "c"}, planted.Printing(wrong))
	h.Add(pull(1), planted.Printing(wrong))
	job := whyNewest(t, h).Jobs[0]
	same(t, "tests", []testid.ID{"shop::TestCart"}, job.Tests)
	same(t, "suspects", []history.Commit{{SHA: "b", Title: "Round totals"}, {SHA: "c"}}, job.Suspects)
}

func TestReportsExcuseATestWithNoLog(t *testing.T) {
	why := whyNewest(t, planted.New(t).Tell("p y pr:f"))
	same(t, "blame", failures.KnownFlake, why.Jobs[0].Blame)
	same(t, "tests", []testid.ID{planted.StoryTest}, why.Jobs[0].Tests)
	same(t, "a green run", nil, whyNewest(t, planted.New(t).Tell("p")).Jobs)
}
