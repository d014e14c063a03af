package suites

import (
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
)

func addReport(h *planted.History, run data.Run, conclusion string, tests ...planted.Test) {
	h.Add(run, planted.Attempt{Conclusion: conclusion, Reports: map[string][]planted.Test{"junit": tests}})
}

func timeTests(t *testing.T, h *planted.History) Tests {
	t.Helper()
	tests, err := TimeTests(h.View(""))
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

func TestATestIsSlowingOnlyIfEveryNewPassIsClearlySlower(t *testing.T) {
	h := planted.New(t)
	for i := range comparedRuns {
		addReport(h, data.Run{}, data.Success,
			planted.Test{ID: "slowing", Seconds: 2},
			planted.Test{ID: "noisy", Seconds: float64(1 + i)},
			planted.Test{ID: "tiny", Seconds: 0.01},
			planted.Test{ID: "long", Seconds: 100},
		)
	}
	for i := range comparedRuns {
		addReport(h, data.Run{}, data.Success,
			planted.Test{ID: "slowing", Seconds: 5},
			planted.Test{ID: "noisy", Seconds: float64(3 + i)},
			planted.Test{ID: "tiny", Seconds: 0.1},
			planted.Test{ID: "long", Seconds: 102},
		)
	}
	addReport(h, data.Run{Fork: true}, data.Success, planted.Test{ID: "tiny", Seconds: 900})
	tests := timeTests(t, h)
	if got := tests.Slowing; len(got) != 1 || got[0].Test != "slowing" || got[0].Seconds != 5 || *got[0].Earlier != 2 {
		t.Errorf("want only the test that went from 2 to 5 seconds, got %+v", got)
	}
	if got := tests.Slowest; len(got) != 4 || got[0].Test != "long" || got[3].Test != "tiny" {
		t.Errorf("the slowest are %+v", got)
	}
}

func TestTooFewRunsAreNotComparedWithThemselves(t *testing.T) {
	h := planted.New(t)
	addReport(h, data.Run{}, data.Success, planted.Test{ID: "a", Seconds: 1})
	addReport(h, data.Run{}, data.Success, planted.Test{ID: "a", Seconds: 9})
	addReport(h, data.Run{}, data.Failure, planted.Test{ID: "only in a red run"})
	tests := timeTests(t, h)
	if len(tests.Slowing) != 0 || tests.Slowest[0].Earlier != nil {
		t.Errorf("got %+v", tests)
	}
	if seconds, known := tests.Seconds["only in a red run"]; !known || seconds != nil {
		t.Errorf("want a test that is known and not timed, got %v", tests.Seconds)
	}
}

func TestATestOfARunThatIsNotCountedIsNotNamed(t *testing.T) {
	h := planted.New(t)
	addReport(h, data.Run{}, data.Success, planted.Test{ID: "counted"})
	addReport(h, data.Run{Workflow: "other.yml"}, data.Success, planted.Test{ID: "filtered out"})
	tests, err := TimeTests(h.Load("", history.Filter{Workflows: []string{"ci.yml"}}).At(h.Window()))
	if err != nil || len(tests.Seconds) != 1 || tests.Seconds["counted"] == nil {
		t.Errorf("got %v and %v", tests.Seconds, err)
	}
}
