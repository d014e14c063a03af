package verdict_test

import (
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/utc"
)

const backstop = "[[verdicts.backstop]]\nworkflow = 'nightly.yml'\n"

var nightly = data.Run{Workflow: "nightly.yml", Event: history.Schedule}

func TestANightThatSkipsMostOfItsTests(t *testing.T) {
	night := nightOf(20)
	for i := range 11 {
		night.Reports["junit"][i].Outcome = data.TestSkipped
	}
	h := planted.New(t)
	h.Add(nightly, night)
	first := verdict.JudgeBackstops(h.View(backstop))[0].Nights[0]
	same(t, "the status", verdict.NightFailed, first.Status)
	same(t, "the problem", "succeeded, but skipped 11 of its 20 tests", first.Problem)
	same(t, "with min_tests", verdict.NightPassed, verdict.JudgeBackstops(h.View(backstop + "min_tests = 9"))[0].Status)
}

func TestASmallerNightBecomesUsualUnlessItsJobIsSkipped(t *testing.T) {
	for battery, want := range map[string]verdict.NightStatus{
		data.Success: verdict.NightPassed,
		data.Skipped: verdict.NightFailed,
	} {
		h := planted.New(t)
		h.Pace = utc.Day
		whole := nightOf(20)
		whole.Jobs = []planted.Job{{Name: "smoke"}, {Name: "battery (1)"}}
		h.Add(nightly, whole)
		for range 20 {
			small := nightOf(1)
			small.Jobs = []planted.Job{{Name: "smoke"}, {Name: "battery", Conclusion: battery}}
			h.Add(nightly, small)
		}
		same(t, "with the battery's "+battery, want, verdict.JudgeBackstops(h.View(backstop))[0].Status)
	}
}
