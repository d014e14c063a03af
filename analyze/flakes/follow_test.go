package flakes_test

import (
	"fmt"
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/testid"
)

func TestAForkCannotCrowdOutOurTests(t *testing.T) {
	const madeUp = 1500
	all := func(outcome data.Outcome) planted.Attempt {
		tests := make([]planted.Test, madeUp)
		for i := range tests {
			tests[i] = planted.Test{ID: testid.ID(fmt.Sprint("a", i)), Outcome: outcome}
		}
		return planted.Attempt{Reports: map[string][]planted.Test{"junit": tests}}
	}
	h := planted.New(t).Tell("y")
	h.Add(data.Run{Event: history.PullRequest, Fork: true}, all(data.TestFailed), all(data.TestPassed))
	f := judge(t, h, "").Figures
	same(t, "the worst test", planted.StoryTest, f.Tests[0].ID)
	same(t, "listed", 1001, len(f.Tests))
	same(t, "omitted", 500, f.TestsOmitted)
	same(t, "flaky executions", madeUp+1, f.Flaky)
}
