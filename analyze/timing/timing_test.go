package timing_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/data"
	"almanac/internal/utc"
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(timing.Shift{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// judge also checks that Alerts agrees with Judge.
func judge(t *testing.T, v history.View) (timing.Runtime, alert.List) {
	t.Helper()
	runtime, alerts, err := timing.Judge(v)
	if err != nil {
		t.Fatal(err)
	}
	alone, err := timing.Alerts(v)
	if err != nil {
		t.Fatal(err)
	}
	check(t, "the alerts alone", alone, alerts)
	return runtime, alerts
}

// ending is an attempt of one job, which both end in the same way.
func ending(conclusion string, seconds int) planted.Attempt {
	job := planted.Job{Name: "test", Conclusion: conclusion, Seconds: seconds}
	return planted.Attempt{Conclusion: conclusion, Jobs: []planted.Job{job}}
}

func taking(seconds int) planted.Attempt {
	return ending(data.Success, seconds)
}

func TestOnlyJobsThatRanTakeRunnerTime(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Cancelled, Jobs: []planted.Job{
		{Name: "lint", Seconds: 20},
		{Name: "test", Conclusion: data.Cancelled, Seconds: 11 * 3600, NeverStarted: true},
	}})
	h.Wait(utc.Day)
	rerun := planted.Attempt{
		Jobs: []planted.Job{{Name: "test", Seconds: 50}, {Name: "lint", Seconds: 20, CarriedOver: true}},
	}
	costliest := h.Add(data.Run{}, ending(data.Failure, 100), rerun)
	runtime, _ := judge(t, h.View(""))
	check(t, "job seconds", runtime.JobSeconds, 170)
	check(t, "of re-runs", runtime.RerunJobSeconds, 50)
	check(t, "daily", runtime.Daily, []timing.Day{
		{Day: planted.Start, JobSeconds: 20, CostliestRun: h.View("").Counted[0].ID},
		{Day: planted.Start + utc.Day, JobSeconds: 150, RerunJobSeconds: 50, CostliestRun: costliest.ID},
	})
}

func TestDurationsAreOfSuccesses(t *testing.T) {
	h := planted.New(t)
	var slowest data.Run
	for _, seconds := range []int{100, 100, 100, 150, 150, 400} {
		attempt := taking(seconds)
		attempt.Jobs = append(attempt.Jobs, planted.Job{Name: "lint", Seconds: 5})
		slowest = h.Add(data.Run{}, attempt)
	}
	h.Add(data.Run{}, ending(data.Failure, 900))
	runtime, _ := judge(t, h.View(""))
	job := runtime.Jobs[0]
	check(t, "job", job.Spread, stats.Spread{N: 6, P50: new(100.0), P90: new(400.0)})
	check(t, "trend", job.Trend, new(0.5))
	check(t, "slowest run", job.SlowestRun, slowest.ID)
	check(t, "workflow, with its wait", runtime.Workflows[0].Daily, []*float64{new(110.0)})
	check(t, "slow steps", len(runtime.Steps), 1)
	check(t, "the slow step's job", runtime.Steps[0].Job, "test")
}

func TestASummaryJobNeverFinishesLast(t *testing.T) {
	h := planted.New(t)
	for range 5 {
		h.Add(data.Run{}, planted.Attempt{Jobs: []planted.Job{
			{Name: "lint", Seconds: 100},
			{Name: "test", Seconds: 300},
			{Name: "all-green", After: 310 * utc.Second, Seconds: 4},
		}})
	}
	runtime, _ := judge(t, h.View(""))
	finishedLast := map[string]int{}
	for _, job := range runtime.Jobs {
		finishedLast[job.Job] = job.FinishedLast
	}
	check(t, "finished last", finishedLast, map[string]int{"lint": 0, "test": 5, "all-green": 0})
}

func TestEveryPartCanBeWrittenAsJSON(t *testing.T) {
	h := planted.New(t).Tell("p*3 pr:fp queue:p")
	runtime, _ := judge(t, h.View("[[budget]]\njob='test'\np90='15m'"))
	text, err := json.Marshal(runtime)
	if err != nil {
		t.Fatal(err)
	}
	if want := `"limit":900,"value":60,"status":"met","n":5,"evidence":[{"run_id":`; !strings.Contains(
		string(text),
		want,
	) {
		t.Errorf("%s lacks %s", text, want)
	}
}
