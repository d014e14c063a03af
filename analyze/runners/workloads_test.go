package runners_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/analyze/history/planted"
	"almanac/analyze/runners"
	"almanac/data"
	"almanac/internal/collect"
)

func attemptOn(runner, conclusion string) planted.Attempt {
	job := planted.Job{Name: "test", Runner: runner, Conclusion: conclusion, Seconds: 60}
	return planted.Attempt{Conclusion: conclusion, Jobs: []planted.Job{job}}
}

func TestAWorkloadSetsEachCommitAgainstTheOtherRunners(t *testing.T) {
	h := planted.New(t)
	for range 3 {
		h.Add(data.Run{}, attemptOn("good", data.Success))
	}
	h.Add(data.Run{}, attemptOn("bad", data.Failure), attemptOn("bad", data.Failure))
	h.Add(data.Run{}, attemptOn("bad", data.Success))
	// This commit fails on both, and so counts for neither.
	h.Add(data.Run{}, attemptOn("bad", data.Failure), attemptOn("good", data.Failure))

	bad := runners.Workloads(h.View(""))[0]

	// The job failed 1 of 4 times on the good runner, which is taken for 1.5 of 5.
	const usual = 0.3
	want := []runners.Work{{Day: planted.Start, Commits: 2, Failed: 1, Expected: 1 - (1-usual)*(1-usual) + usual}}
	if diff := cmp.Diff(want, bad.Days, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("the days of %s (-want +got):\n%s", bad.Runner, diff)
	}
	if len(bad.Failures) != 2 || bad.Failures[1].Attempt.Number != 2 {
		t.Errorf("got %d failures, want those of attempts 1 and 2", len(bad.Failures))
	}
}

func TestRunnersThatAreMadeForOneJobHaveNoWorkload(t *testing.T) {
	h := planted.New(t)
	for i := range 120 {
		h.Add(data.Run{}, attemptOn(fmt.Sprint("pod-", i), data.Success))
	}
	h.Add(data.Run{}, attemptOn("rack", data.Failure), attemptOn("rack", data.Success))

	names := collect.Map(runners.Workloads(h.View("")), func(w runners.Workload) string { return w.Runner })
	if diff := cmp.Diff([]string{"rack"}, names); diff != "" {
		t.Errorf("the runners (-want +got):\n%s", diff)
	}
}
