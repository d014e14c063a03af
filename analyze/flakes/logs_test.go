package flakes_test

import (
	"testing"

	"almanac/analyze/flakes"
	"almanac/analyze/history/planted"
	"almanac/data"
)

var failsInLog = planted.Printing(planted.GoTestsFail("boom", "TestCart"))

func TestATestThatOnlyLogsName(t *testing.T) {
	attempts := map[rune]planted.Attempt{
		'p': planted.Printing(""),
		'f': failsInLog,
		'o': planted.Printing(planted.GoTestsFail("boom", "TestOther")),
		'c': planted.Printing(planted.CompileError),
	}
	type standing struct {
		State                     flakes.State
		Executions, Flaky, Failed int
	}
	for _, c := range []struct {
		runs []string // a letter for each attempt
		want standing
	}{
		{runs: []string{"p", "fp", "fp", "fp"}, want: standing{State: flakes.Flaky, Executions: 4, Flaky: 3}},
		{runs: []string{"p", "f", "o"}, want: standing{State: flakes.Failed, Executions: 3, Failed: 1}},
		{runs: []string{"p", "f", "f", "c", "f"}, want: standing{State: flakes.Broken, Executions: 4, Failed: 3}},
	} {
		h := planted.New(t)
		for _, letters := range c.runs {
			var own []planted.Attempt
			for _, letter := range letters {
				own = append(own, attempts[letter])
			}
			h.Add(data.Run{}, own...)
		}
		result := judge(t, h, "")
		test := testNamed(t, result, "shop::TestCart")
		got := standing{State: test.State, Executions: test.Executions, Flaky: test.Flaky, Failed: test.Failed}
		same(t, test.Explanation, c.want, got)
		same(t, "source", flakes.FromLog, test.Source)
		same(t, "breach", false, test.Breach)
		same(t, "executions in reports", 0, result.Figures.Executions)
	}
}

func withReport(attempt planted.Attempt, outcome data.Outcome) planted.Attempt {
	attempt.Reports = map[string][]planted.Test{"junit": {{ID: "example/shop::TestCart", Outcome: outcome}}}
	return attempt
}

func TestALogRecoversTheFirstAttemptOfAReportedTest(t *testing.T) {
	passing := withReport(planted.Printing(""), data.TestPassed)
	h := planted.New(t)
	h.Add(data.Run{}, withReport(failsInLog, data.TestFailed), passing)
	h.Add(data.Run{}, failsInLog, passing) // the re-run deleted the first report
	h.Add(data.Run{}, passing)
	f := judge(t, h, "").Figures
	same(t, "tests", 1, len(f.Tests))
	same(t, "source", flakes.FromReport, f.Tests[0].Source)
	same(t, "executions", 3, f.Tests[0].Executions)
	same(t, "flaky", 2, f.Tests[0].Flaky)
	same(t, "lanes without a first attempt", 1, f.LanesWithoutFirstAttempt)
}

func TestAMissOfTheInfrastructureIsNotTheTests(t *testing.T) {
	for kind, want := range map[string]flakes.State{"network": flakes.Failed, "test": flakes.Flaky} {
		rule := "[[failures.rule]]\npattern = 'boom'\nkind = '" + kind + "'"
		test := testNamed(t, judge(t, planted.New(t).Tell("p y y y f f"), rule), planted.StoryTest)
		same(t, kind, want, test.State)
		same(t, kind+": breach", want == flakes.Flaky, test.Breach)
	}
}
