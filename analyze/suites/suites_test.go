package suites_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/suites"
	"almanac/analyze/unique"
	"almanac/data"
	"almanac/internal/utc"
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// sharded runs four tests in two shards, one of them on Windows too, and a fast lane with the given test.
func sharded(fast planted.Test) planted.Attempt {
	return planted.Attempt{
		Jobs: []planted.Job{{Name: "all", Seconds: 60}},
		Reports: map[string][]planted.Test{
			"junit-1":       {{ID: "a::one", Seconds: 6}, {ID: "a::two", Seconds: 6}},
			"junit-2":       {{ID: "b::three", Seconds: 6}, {ID: "c::four", File: "c.py", Seconds: 2}},
			"junit-windows": {{ID: "a::one"}},
			"fast":          {fast},
		},
	}
}

var (
	withDuplicate    = sharded(planted.Test{ID: "a::one", Seconds: 5})
	withoutDuplicate = sharded(planted.Test{ID: "d::five"})
)

func addRuns(h *planted.History, times int, run data.Run, attempt planted.Attempt) {
	for range times {
		h.Add(run, attempt)
	}
}

func alertsOf(t *testing.T, v history.View) alert.List {
	t.Helper()
	alerts, err := suites.NewDuplicateFinder(v).Alerts()
	if err != nil {
		t.Fatal(err)
	}
	return alerts
}

func TestShardsAreOneSuite(t *testing.T) {
	h := planted.New(t)
	addRuns(h, 5, data.Run{}, withoutDuplicate)
	all, err := suites.Time(h.View(""))
	if err != nil {
		t.Fatal(err)
	}
	suite := all[1]
	check(t, "name", suite.Name, "ci.yml/junit")
	check(t, "lanes", suite.Lanes, 2)
	check(t, "runs", len(suite.RunIDs), 3)
	check(t, "seconds", suite.Seconds, 20)
	timings, err := json.Marshal(suite.Timings)
	if err != nil {
		t.Fatal(err)
	}
	check(t, "timings", string(timings), `{"a::one":6,"a::two":6,"b::three":6,"c.py::c::four":2}`)
	check(t, "two shards", suite.WhatIf[0], suites.Split{Shards: 2, ByFile: 12, ByTest: 12})
	check(t, "four shards", suite.WhatIf[2], suites.Split{Shards: 4, ByFile: 12, ByTest: 6})
}

func TestDuplicatesAreOfOneTier(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, withDuplicate)
	found, err := suites.NewDuplicateFinder(h.View("")).Counted()
	if err != nil {
		t.Fatal(err)
	}
	check(t, "overlaps", found.Overlaps, []*unique.Overlap{{
		Jobs:     [2]string{"ci.yml/fast", "ci.yml/junit-1"},
		Tier:     "linux",
		Tests:    1,
		Seconds:  5,
		Examples: []string{"a::one"},
	}})
}

func TestTheAlertKnowsWhenDuplicatesBegan(t *testing.T) {
	h := planted.New(t)
	addRuns(h, 30, data.Run{}, withoutDuplicate)
	first := h.Add(data.Run{}, withDuplicate)
	addRuns(h, 30, data.Run{}, withDuplicate)
	loaded := h.Load("", history.Filter{Branches: []string{"other"}})
	now := alertsOf(t, loaded.At(h.Window()))
	check(t, "since", now[0].Since, first.Created)
	check(t, "id a day earlier", alertsOf(t, loaded.At(history.Ending(h.Now-utc.Day, utc.Hour)))[0].ID, now[0].ID)
}

func TestNoAlertOfDuplicates(t *testing.T) {
	for name, plant := range map[string]func(h *planted.History){
		"mended": func(h *planted.History) {
			h.Add(data.Run{}, withDuplicate)
			h.Add(data.Run{}, withoutDuplicate)
		},
		"a fork's": func(h *planted.History) {
			h.Add(data.Run{Event: history.PullRequest, Fork: true}, withDuplicate)
		},
		"no longer run": func(h *planted.History) {
			h.Add(data.Run{}, withDuplicate)
			h.Wait(10 * utc.Day)
		},
	} {
		h := planted.New(t)
		plant(h)
		check(t, name, alertsOf(t, h.View("")), nil)
	}
}
