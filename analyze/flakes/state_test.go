package flakes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

func judgeView(t *testing.T, v history.View) flakes.Result {
	t.Helper()
	result, err := flakes.Judge(v, flakes.Options{Earlier: v.Present() - utc.Day})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func judge(t *testing.T, h *planted.History, configuration string) flakes.Result {
	t.Helper()
	return judgeView(t, h.View(configuration))
}

func testNamed(t *testing.T, result flakes.Result, id testid.ID) *flakes.Test {
	t.Helper()
	i := slices.IndexFunc(result.Figures.Tests, func(test *flakes.Test) bool { return test.ID == id })
	if i < 0 {
		t.Fatalf("the record has no test %s", id)
	}
	return result.Figures.Tests[i]
}

func rulesOf(alerts alert.List) []alert.Rule {
	var rules []alert.Rule
	for _, a := range alerts {
		rules = append(rules, a.Rule)
	}
	return rules
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var (
	breachAlert = []alert.Rule{alert.TestBreach}
	brokenAlert = []alert.Rule{alert.TestBroken}
)

func TestStates(t *testing.T) {
	type standing struct {
		State         flakes.State
		Flaky, Failed int
		Breach        bool
		Alerts        []alert.Rule
	}
	for story, want := range map[string]standing{
		"p y p":      {State: flakes.Flaky, Flaky: 1},
		"p fp p":     {State: flakes.Flaky, Flaky: 1},
		"p ffy s pf": {State: flakes.Flaky, Flaky: 1},
		"y p*40":     {State: flakes.Flaky, Flaky: 1},
		"p fs ff p":  {State: flakes.Failed, Failed: 2},

		"y p*99 y p*98 y":   {State: flakes.Flaky, Flaky: 3, Breach: true, Alerts: breachAlert},
		"y p*99 y p*99 y":   {State: flakes.Flaky, Flaky: 3},
		"p f p f f p f p":   {State: flakes.Flaky, Failed: 4, Breach: true, Alerts: breachAlert},
		"p*197 f f f p":     {State: flakes.Failed, Failed: 3},
		"p fork:y*5 p":      {State: flakes.Failed, Flaky: 5},
		"p queue:f*3 p":     {State: flakes.Failed, Failed: 3},
		"p pr:f*2 pr2:f p":  {State: flakes.Failed, Failed: 3},
		"p pr:y*2 pr2:y p":  {State: flakes.Flaky, Flaky: 3, Breach: true, Alerts: breachAlert},
		"p pr:f*5 p":        {State: flakes.OnBranch, Failed: 5},
		"p pr:y*5 p":        {State: flakes.OnBranch, Flaky: 5},
		"p pr:y*5 fork:y p": {State: flakes.OnBranch, Flaky: 6},

		"p f f f":             {State: flakes.Broken, Failed: 3, Alerts: brokenAlert},
		"p f f f pr:p fork:p": {State: flakes.Broken, Failed: 3, Alerts: brokenAlert},
		"p f f f -*24":        {State: flakes.Broken, Failed: 3, Alerts: brokenAlert},
		"p f f f -*170":       {State: flakes.Removed, Failed: 3},
		"y y y s*170":         {State: flakes.Removed, Flaky: 3, Breach: true},
		"y y y -*170 pr:p":    {State: flakes.Removed, Flaky: 3, Breach: true},

		"y p y p y p y p y p*40":   {State: flakes.Fixed, Flaky: 5, Breach: true},
		"y p y p y p y p y p*40 y": {State: flakes.Flaky, Flaky: 6, Breach: true, Alerts: breachAlert},
	} {
		result := judge(t, planted.New(t).Tell(story), "")
		test := testNamed(t, result, planted.StoryTest)
		got := standing{
			State:  test.State,
			Flaky:  test.Flaky,
			Failed: test.Failed,
			Breach: test.Breach,
			Alerts: rulesOf(result.Alerts),
		}
		same(t, story, want, got)
	}
}

func TestRollingSets(t *testing.T) {
	for story, want := range map[string]flakes.Rolling{
		"p y p":           {Executions: 3, Misses: 1, Status: flakes.Undecided},
		"y p*99 y p*98 y": {Executions: 200, Misses: 3, Status: flakes.Breach},
		"y p*99 y p*99 y": {Executions: 200, Misses: 2, Status: flakes.Met},
		"p*197 f f f p":   {Executions: 200, Misses: 3, Status: flakes.Over},
		"p pr:f*5 p":      {Executions: 2, Status: flakes.Undecided},
		"p fork:y*5 p":    {Executions: 2, Status: flakes.Undecided},
		"p pr:y*5 p":      {Executions: 7, Misses: 5, Status: flakes.Over},
	} {
		same(t, story, want, testNamed(t, judge(t, planted.New(t).Tell(story), ""), planted.StoryTest).Rolling)
	}
}

func TestAMergeMakesAPullRequestsFlakesTheTests(t *testing.T) {
	h := planted.New(t).Tell("p pr:y*5")
	h.Merge(1)
	result := judge(t, h, "")
	same(t, "state", flakes.Flaky, testNamed(t, result, planted.StoryTest).State)
	same(t, "alerts", breachAlert, rulesOf(result.Alerts))
}

func TestALaneBreachesOnItsOwn(t *testing.T) {
	h := planted.New(t)
	for i := range 200 {
		onLinux := planted.Test{ID: "t"}
		if i%80 == 0 {
			onLinux.Outcome = data.TestFlaky
		}
		id := 500 + int64(i)
		linux := fmt.Sprintf("linux-%d-%040x-attempt-1-seed%d", id, i, i)
		reports := map[string][]planted.Test{linux: {onLinux}, "macos": {{ID: "t"}}}
		h.Add(data.Run{ID: id}, planted.Attempt{Reports: reports})
	}
	test := testNamed(t, judge(t, h, "[flakes]\nlane_strip = ['-seed\\d+']"), "t")
	same(t, "over all lanes", flakes.Rolling{Executions: 200, Misses: 1, Status: flakes.Met}, test.Rolling)
	inLinux := flakes.Rolling{Executions: 200, Misses: 3, Status: flakes.Breach}
	same(t, "lanes", []flakes.LaneRolling{{Lane: "ci.yml/linux", Rolling: inLinux}}, test.Lanes)
	same(t, "breach", true, test.Breach)
}

func TestALaneIsInUseForTwiceItsInterval(t *testing.T) {
	for _, c := range []struct {
		pace, idle utc.Time
		want       flakes.State
	}{
		{pace: utc.Day, idle: 6 * utc.Day, want: flakes.Broken},
		{pace: utc.Day, idle: 8 * utc.Day, want: flakes.Failed},
		{pace: 7 * utc.Day, idle: 13 * utc.Day, want: flakes.Broken},
		{pace: 7 * utc.Day, idle: 15 * utc.Day, want: flakes.Failed},
	} {
		h := planted.New(t)
		h.Pace = c.pace
		h.Tell("p night:f*4").Wait(c.idle)
		what := fmt.Sprintf("every %d days, idle for %d", c.pace/utc.Day, c.idle/utc.Day)
		same(t, what, c.want, testNamed(t, judge(t, h, ""), planted.StoryTest).State)
	}
}

func TestATestThatPassesInItsNewShardIsNotBroken(t *testing.T) {
	h := planted.New(t).Tell("p f f f")
	h.Add(
		data.Run{},
		planted.Attempt{Reports: map[string][]planted.Test{"junit": {{ID: "other"}}, "shard2": {{ID: "t"}}}},
	)
	same(t, "state", flakes.Failed, testNamed(t, judge(t, h, ""), "t").State)
}

func TestSinceIsTheFirstMiss(t *testing.T) {
	for story, hour := range map[string]utc.Time{
		"p*10 y p y p y":            11,
		"p*10 f f f":                11,
		"p y p*9 f f f":             12,
		"y y y p*250 y p y p y":     254,
		"y p y p y p y p y p*40 y":  1,
		"p*5 pr:f pr2:f p*5 y y y ": 13,
	} {
		result := judge(t, planted.New(t).Tell(story), "")
		want := planted.Start + hour*utc.Hour
		test := testNamed(t, result, planted.StoryTest)
		same(t, story, want, test.Since)
		same(t, story+": the alert", want, result.Alerts[len(result.Alerts)-1].Since)
		if !strings.Contains(test.Explanation, want.Date()) {
			t.Errorf("%s: %q does not name %s", story, test.Explanation, want.Date())
		}
	}
}

func TestAnAlertKeepsItsIDUntilTheTestIsMended(t *testing.T) {
	for _, c := range []struct{ trouble, more, mended string }{
		{trouble: "p y p y p y p y p y", more: "p y p y", mended: "p*60 y"},
		{trouble: "p f f f", more: "f f", mended: "p f f f"},
	} {
		h := planted.New(t)
		first := judge(t, h.Tell(c.trouble), "").Alerts[0].ID
		same(t, c.trouble+", going on", first, judge(t, h.Tell(c.more), "").Alerts[0].ID)
		if again := judge(t, h.Tell(c.mended), "").Alerts[0].ID; again == first {
			t.Errorf("%s: a new problem has the old id %s", c.trouble, first)
		}
	}
}

func TestTheWindowAndTheFilterChangeNoState(t *testing.T) {
	h := planted.New(t)
	h.Pace = utc.Day
	h.Tell("p y p y p y p p")
	newest := h.Add(data.Run{}, planted.AttemptOf('p', "junit"))
	whole := judge(t, h, "")
	lastDay := history.Ending(h.Window().Until, utc.Day)
	for name, v := range map[string]history.View{
		"one day": h.Load("", history.Filter{}).At(lastDay),
		"one run": h.Load("", history.Filter{Runs: []int64{newest.ID}}).At(h.Window()),
	} {
		result := judgeView(t, v)
		test := testNamed(t, result, planted.StoryTest)
		same(t, name+": alerts", whole.Alerts, result.Alerts)
		same(t, name+": state", flakes.Flaky, test.State)
		same(t, name+": executions", 1, test.Executions)
	}
}

func TestReportsStillToBeFetchedRaiseNothing(t *testing.T) {
	unfetched := planted.Attempt{Unfetched: true}
	for story, awaited := range map[string]int{"p f f f": 1, "y p y p y p y p y": 40} {
		h := planted.New(t).Tell(story)
		for range awaited {
			h.Add(data.Run{}, unfetched)
		}
		result := judge(t, h, "")
		same(t, story, nil, rulesOf(result.Alerts))
		same(t, story+": breach", false, testNamed(t, result, planted.StoryTest).Breach)
	}
}

func TestEarlierAlertsAreThoseOfADayBefore(t *testing.T) {
	result := judge(t, planted.New(t).Tell("p f*30 p*3"), "")
	same(t, "now", nil, rulesOf(result.Alerts))
	same(t, "a day before", brokenAlert, rulesOf(result.EarlierAlerts))
}
