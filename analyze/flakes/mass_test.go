package flakes_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
)

const suiteSize = 100

// suite is an attempt that runs the whole suite. The tests at some indexes have an outcome, and the rest pass.
func suite(outcome data.Outcome, indexes ...int) planted.Attempt {
	tests := make([]planted.Test, suiteSize)
	for i := range tests {
		tests[i] = planted.Test{ID: testid.ID(fmt.Sprint("t", i)), Message: fmt.Sprint("no database on port ", i)}
	}
	for _, i := range indexes {
		tests[i].Outcome = outcome
	}
	return planted.Attempt{Reports: map[string][]planted.Test{"junit": tests}}
}

func firstOf(count int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

func calmRuns(h *planted.History, count int) {
	for range count {
		h.Add(data.Run{}, suite(data.TestPassed))
	}
}

func statesOf(result flakes.Result) map[flakes.State]int {
	states := map[flakes.State]int{}
	for _, test := range result.Figures.Tests {
		states[test.State]++
	}
	return states
}

func TestAnOutageIsOneEvent(t *testing.T) {
	h := planted.New(t)
	run := h.Add(data.Run{}, suite(data.TestFailed, firstOf(40)...), suite(data.TestPassed))
	result := judge(t, h, "")
	want := &flakes.MassFailure{
		RunID:      run.ID,
		At:         run.Created,
		Branch:     "main",
		Lanes:      []string{"ci.yml/junit"},
		Misses:     40,
		Recovered:  40,
		Executions: suiteSize,
		Pattern:    "no database on port N",
	}
	same(t, "events", []*flakes.MassFailure{want}, result.Figures.MassFailures)
	same(t, "flaky executions", 40, result.Figures.Flaky)
	same(t, "states", map[flakes.State]int{flakes.Failed: 40}, statesOf(result))
	same(t, "causes", 0, len(result.Figures.Causes))
	same(t, "alerts", nil, result.Alerts)
}

func TestStormsBackToBackBreachNothing(t *testing.T) {
	for _, outcome := range []data.Outcome{data.TestFlaky, data.TestFailed} {
		rng := rand.New(rand.NewPCG(1, 1))
		h := planted.New(t)
		calmRuns(h, 15)
		for range 25 {
			h.Add(data.Run{}, suite(outcome, rng.Perm(suiteSize)[:20]...))
		}
		calmRuns(h, 1)
		result := judge(t, h, "")
		same(t, "events", 25, len(result.Figures.MassFailures))
		same(t, "flaky tests", 0, statesOf(result)[flakes.Flaky])
		same(t, "alerts", []alert.Rule{alert.MassFailures}, rulesOf(result.Alerts))
	}
}

func TestNineTestsTogetherAreNoEvent(t *testing.T) {
	for count, events := range map[int]int{9: 0, 10: 1} {
		h := planted.New(t)
		calmRuns(h, 10)
		h.Add(data.Run{}, suite(data.TestFlaky, firstOf(count)...))
		same(t, fmt.Sprint(count, " tests"), events, len(judge(t, h, "").Figures.MassFailures))
	}
}

func TestAUsualCountOfMissesIsNoEvent(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	h := planted.New(t)
	for range 40 {
		h.Add(data.Run{}, suite(data.TestFlaky, rng.Perm(30)[:10+rng.IntN(6)]...))
	}
	result := judge(t, h, "")
	same(t, "events", 0, len(result.Figures.MassFailures))
	same(t, "breaches", 30, result.Alerts.Count(alert.Error))
}

func TestAForkCannotMakeStormsUsual(t *testing.T) {
	h := planted.New(t)
	fork := data.Run{Event: history.PullRequest, Fork: true, HeadRepo: "visitor/widgets"}
	for range 50 {
		h.Add(fork, suite(data.TestFlaky, firstOf(30)...))
	}
	calmRuns(h, 5)
	for range 3 {
		h.Add(data.Run{}, suite(data.TestFlaky, firstOf(30)...))
	}
	same(t, "breaches", 0, judge(t, h, "").Alerts.Count(alert.Error))
}

func TestTestsThatStayDownAreOneProblem(t *testing.T) {
	h := planted.New(t)
	calmRuns(h, 5)
	for range 4 {
		h.Add(data.Run{}, suite(data.TestFailed, firstOf(30)...))
	}
	result := judge(t, h, "")
	same(t, "events", 1, len(result.Figures.MassFailures))
	same(t, "states", map[flakes.State]int{flakes.Broken: 30}, statesOf(result))
	same(
		t,
		"groups",
		1,
		len(collect.Distinct(collect.Map(result.Alerts, func(a alert.Alert) string { return a.Group }))),
	)
	same(t, "entries to fix", 1, len(result.Figures.Ranked))
	same(t, "tests folded into it", 29, result.Figures.Ranked[0].Others)
}
