package suites

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/testid"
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
	if len(tests.Known) != 2 || tests.Known[1] != (KnownTest{ID: "only in a red run"}) {
		t.Errorf("want a test that is known and not timed, got %v", tests.Known)
	}
}

func TestATestOfARunThatIsNotCountedIsNotNamed(t *testing.T) {
	h := planted.New(t)
	addReport(h, data.Run{}, data.Success, planted.Test{ID: "counted"})
	addReport(h, data.Run{Workflow: "other.yml"}, data.Success, planted.Test{ID: "filtered out"})
	tests, err := TimeTests(h.Load("", history.Filter{Workflows: []string{"ci.yml"}}).At(h.Window()))
	if err != nil || len(tests.Known) != 1 || tests.Known[0].ID != "counted" || tests.Known[0].Seconds == nil {
		t.Errorf("got %v and %v", tests.Known, err)
	}
}

func TestTheSlowestOfManyTestsAreListedOnceEachByTheirSlowestSuite(t *testing.T) {
	const count = 5 * testsListed
	rng := rand.New(rand.NewPCG(1, 1))
	reports := map[string][]planted.Test{}
	var want []TestTime
	for i := range count {
		slowest := TestTime{Test: testid.ID(fmt.Sprint("test ", i))}
		for _, suite := range []string{"linux", "windows"} {
			seconds := float64(1 + rng.IntN(30)) // with many ties
			reports[suite] = append(reports[suite], planted.Test{ID: slowest.Test, Seconds: seconds})
			if seconds > slowest.Seconds {
				slowest.Seconds = seconds
				slowest.Suite = "ci.yml/" + suite
			}
		}
		want = append(want, slowest)
	}
	h := planted.New(t)
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Success, Reports: reports})
	tests := timeTests(t, h)

	slices.SortFunc(want, slowestFirst)
	same := func(a, b TestTime) bool { return slowestFirst(a, b) == 0 }
	if !slices.EqualFunc(tests.Slowest, want[:testsListed], same) {
		t.Errorf("the slowest are %+v", tests.Slowest)
	}
	slices.SortFunc(want, func(a, b TestTime) int { return cmp.Compare(a.Test, b.Test) })
	hasItsTime := func(got KnownTest, want TestTime) bool { return got.ID == want.Test && *got.Seconds == want.Seconds }
	if !slices.EqualFunc(tests.Known, want, hasItsTime) {
		t.Error("some test is not known by its slowest suite")
	}
}
