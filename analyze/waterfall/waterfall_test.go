package waterfall

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

func describe(t *testing.T, v history.View) Runs {
	t.Helper()
	runs, err := Describe(v, v.Last(history.LookBack).Since)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func TestThePathGoesBackThroughTheJobsThatWereWaitedFor(t *testing.T) {
	const s = utc.Second
	h := planted.New(t)
	h.Add(data.Run{}, planted.Attempt{Jobs: []planted.Job{
		{Name: "docs", Conclusion: data.Skipped},
		{Name: "test", After: 312 * s, Wait: 60 * s, Seconds: 600},
		{Name: "build", Wait: 10 * s, Seconds: 300},
		{Name: "lint", Wait: 10 * s, Seconds: 500},
	}})
	want := []Job{
		{Name: "build", State: Passed, Waited: 10 * s, Ran: 300 * s, OnPath: true},
		{Name: "lint", State: Passed, Waited: 10 * s, Ran: 500 * s},
		{Name: "test", State: Passed, Queued: 312 * s, Waited: 60 * s, Ran: 600 * s, OnPath: true},
		{Name: "docs", State: Skipped},
	}
	got := describe(t, h.View("")).Days[0].Runs[0].Attempts[0].Jobs
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAJobsState(t *testing.T) {
	for want, job := range map[State]planted.Job{
		Failed:      {Conclusion: data.Failure, Seconds: 5},
		TimedOut:    {Conclusion: data.Cancelled, Seconds: 600, Notes: []string{planted.TimeoutNote}},
		NoRunner:    {Conclusion: data.Failure, Seconds: 90, NeverStarted: true},
		Cancelled:   {Conclusion: data.Cancelled, Seconds: 5, Notes: []string{}},
		CarriedOver: {CarriedOver: true, Seconds: 5},
		Other:       {Conclusion: "neutral", Seconds: 5},
	} {
		h := planted.New(t)
		job.Name = "test"
		h.Add(data.Run{}, planted.Attempt{Conclusion: job.Conclusion, Jobs: []planted.Job{job}})
		got := describe(t, h.View("")).Days[0].Runs[0].Attempts[0].Jobs[0]
		if got.State != want {
			t.Errorf("got %q, want %q", got.State, want)
		}
		if want == NoRunner && (got.Waited != 90*utc.Second || got.Ran != 0) {
			t.Errorf("a job with no runner only waits, got %+v", got)
		}
	}
}

func TestEachAttemptHasItsOwnFailures(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Printing(planted.DiskFull), planted.Printing(""))
	run := describe(t, h.View("")).Days[0].Runs[0]
	if run.Colour != history.Yellow || len(run.Attempts[1].Failures) != 0 {
		t.Errorf("want a yellow run whose second attempt has no failure, got %+v", run)
	}
	got := run.Attempts[0].Failures[0]
	if got.Headline != planted.DiskFull || got.Blame != failures.Infrastructure || got.Runner != "GitHub Actions 1" {
		t.Errorf("got %+v", got)
	}
}

func TestRunsBeforeTheWindowAreDescribedAndFilteredOnesAreNot(t *testing.T) {
	h := planted.New(t)
	ancient := h.Add(data.Run{}, planted.Printing(""))
	h.Wait(history.LookBack)
	before := h.Add(data.Run{}, planted.Printing(""))
	h.Wait(5 * utc.Day)
	filtered := h.Add(data.Run{Workflow: "docs.yml"}, planted.Printing(""))
	inWindow := h.Add(data.Run{}, planted.Printing(""))
	later := h.Add(data.Run{}, planted.Printing(""))

	loaded := h.Load("", history.Filter{Workflows: []string{"ci.yml"}})
	runs := describe(t, loaded.At(history.Ending(inWindow.Created, utc.Day)))
	want := map[int64]bool{ancient.ID: false, before.ID: true, filtered.ID: false, inWindow.ID: true, later.ID: false}
	for id, described := range want {
		if runs.Has(id) != described {
			t.Errorf("run %d: want described to be %t", id, described)
		}
	}
}
