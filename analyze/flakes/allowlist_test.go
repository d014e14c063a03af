package flakes_test

import (
	"fmt"
	"testing"

	"almanac/analyze/alert"
	"almanac/analyze/allowlist"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

func allowlisted(test string, ageInDays utc.Time) string {
	added := planted.Start - ageInDays*utc.Day
	return fmt.Sprintf("[[flakes.allowlist]]\ntest = '%s'\nowner = '@a'\nissue = 1\nadded = %s\n", test, added.Date())
}

func TestAllowlist(t *testing.T) {
	until := func(day utc.Time) string { return "exception_until = " + day.Date() }
	for name, c := range map[string]struct {
		story, configuration string
		want                 allowlist.Listing
		alerts               []alert.Rule
	}{
		"on its last day": {story: "y", configuration: allowlisted("t", 14), want: allowlist.Listing{AgeDays: 14}},
		"expired": {
			story:         "y",
			configuration: allowlisted("t", 15),
			want:          allowlist.Listing{AgeDays: 15, Expired: true, Blocking: true},
			alerts:        []alert.Rule{alert.AllowlistExpired},
		},
		"in breach": {
			story:         "y y y",
			configuration: allowlisted("t", 0),
			want:          allowlist.Listing{Blocking: true},
			alerts:        breachAlert,
		},
		"in breach, but fixed": {story: "y*5 p*15", configuration: allowlisted("t", 0)},
		"excepted through today": {
			story:         "y y y",
			configuration: allowlisted("t", 30) + until(planted.Start),
			want:          allowlist.Listing{AgeDays: 30, Expired: true, Excepted: true},
		},
		"excepted through yesterday": {
			story:         "y",
			configuration: allowlisted("t", 30) + until(planted.Start-utc.Day),
			want:          allowlist.Listing{AgeDays: 30, Expired: true, Blocking: true},
			alerts:        []alert.Rule{alert.AllowlistExpired},
		},
		"excepted for too long": {
			story:         "y",
			configuration: allowlisted("t", 0) + until(planted.Start+40*utc.Day),
			alerts:        []alert.Rule{alert.DateTooFarAhead},
		},
		"under a glob": {story: "y", configuration: allowlisted("t*", 3), want: allowlist.Listing{AgeDays: 3}},
		"with no owner": {
			story:         "p",
			configuration: "[[flakes.allowlist]]\ntest = 't'\nadded = " + planted.Start.Date(),
			alerts:        []alert.Rule{alert.AllowlistUnowned},
		},
		"missing more than last week": {
			story:         "p*330 y y",
			configuration: allowlisted("t", -5),
			want:          allowlist.Listing{AgeDays: 8},
			alerts:        []alert.Rule{alert.TestRising},
		},
		"in no report": {story: "- -", configuration: allowlisted("t", 0), alerts: []alert.Rule{alert.ConfigUnmatched}},
		"only skipped": {story: "s s", configuration: allowlisted("t", 0)},
	} {
		result := judge(t, planted.New(t).Tell(c.story), c.configuration)
		got := testNamed(t, result, planted.StoryTest).Allowlist
		same(
			t,
			name,
			c.want,
			allowlist.Listing{
				AgeDays:  got.AgeDays,
				Expired:  got.Expired,
				Excepted: got.Excepted,
				Blocking: got.Blocking,
			},
		)
		same(t, name+": alerts", c.alerts, rulesOf(result.Alerts))
	}
}

func TestARetryNeedsAnEntry(t *testing.T) {
	for story, want := range map[string][]alert.Rule{
		"- y":             {alert.RetryNotAllowlisted},
		"- fp":            nil,
		"- fork:y":        nil,
		"- p*9 y p*30":    {alert.RetryNotAllowlisted},
		"p*500 y p*170 -": nil,
	} {
		result := judge(t, planted.New(t).Tell(story), "[flakes]\nallowlist_days = 99\n"+allowlisted("another", 0))
		same(t, story, want, rulesOf(result.Alerts))
	}
}

func TestAnEntryMatchesItsTestUnderAnySpellingAndCoversItsNamesakes(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Attempt{Reports: map[string][]planted.Test{"junit": {
		{ID: "locks/gate.spec.js::opens [in chromium]"},
		{ID: "locks/gate.spec.js::opens [in webkit]", Outcome: data.TestFlaky},
		{ID: "locks/gate.spec.js::closes [in webkit]"},
	}}})
	result := judge(t, h, allowlisted(`locks\gate.spec.js::opens`, 0))
	listed := map[testid.ID]bool{}
	for _, test := range result.Figures.Tests {
		listed[test.ID] = test.Allowlist != nil
	}
	want := map[testid.ID]bool{
		"locks/gate.spec.js::opens [in chromium]": true,
		"locks/gate.spec.js::opens [in webkit]":   true,
	}
	same(t, "allowlisted tests", want, listed)
	same(t, "alerts", nil, rulesOf(result.Alerts))
}

func TestOnlyAGlobThatCoversNoTestIsUnmatched(t *testing.T) {
	result := judge(t, planted.New(t).Tell("p p"), allowlisted("t*", 0)+allowlisted("u*", 0))
	same(t, "alerts", []alert.Rule{alert.ConfigUnmatched}, rulesOf(result.Alerts))
	same(t, "its subject", "u*", result.Alerts[0].Subject)
}

func TestTheClockOfAnUnlistedTestStartsAtItsFirstRetrySinceItWasFixed(t *testing.T) {
	// A story has a run an hour. want is the number of the run, counted from 1, or 0 for none.
	for story, want := range map[string]int{
		"p y p y":      2,
		"p fp y":       3,
		"fork:y p y":   3,
		"y*5 p*15":     0,
		"y*5 p*15 y p": 21,
		"p*99 y p*200": 100,
	} {
		h := planted.New(t).Tell(story)
		past := judge(t, h, allowlisted("another", 0)).Figures.Past[planted.StoryTest]
		got := 0
		if past.FirstRetry != 0 {
			got = int((past.FirstRetry - planted.Start) / utc.Hour)
		}
		same(t, story, want, got)
	}
}

func TestAQuarantinedTestEarnsItsRelease(t *testing.T) {
	release := []alert.Rule{alert.QuarantineRelease}
	for name, c := range map[string]struct {
		story  string
		days   utc.Time
		passes int
		earned bool
		alerts []alert.Rule
	}{
		"soon after a failure":        {story: "f p*19", days: 9, passes: 19},
		"long after a failure":        {story: "f p*20", days: 9, passes: 20, earned: true, alerts: release},
		"failing on a pull request":   {story: "f p*20 pr:f p", days: 9, passes: 1},
		"failing on a fork":           {story: "f p*9 fork:f p", days: 9, passes: 10},
		"still flaky":                 {story: "p*100 y p*30", days: 9, passes: 30},
		"fixed":                       {story: "y*5 p*20", days: 9, passes: 20, earned: true, alerts: release},
		"past its last day":           {story: "f p", days: -1, passes: 1, alerts: []alert.Rule{alert.QuarantineEnded}},
		"with a last day too far off": {story: "f p", days: 40, passes: 1, alerts: []alert.Rule{alert.DateTooFarAhead}},
		"in no report":                {story: "- -", days: 9, alerts: []alert.Rule{alert.ConfigUnmatched}},
	} {
		entry := fmt.Sprintf("[[flakes.quarantine]]\ntest = 't'\nowner = '@q'\nissue = 7\nadded = %s\nuntil = %s",
			(planted.Start - 2*utc.Day).Date(), (planted.Start + c.days*utc.Day).Date())
		result := judge(t, planted.New(t).Tell(c.story), entry)
		test := testNamed(t, result, planted.StoryTest)
		same(t, name+": passes", c.passes, test.Quarantine.Passes)
		same(t, name+": earned", c.earned, test.Quarantine.Earned)
		same(t, name+": alerts", c.alerts, rulesOf(result.Alerts))
		same(t, name+": owner", "@q", *test.Owner)
	}
}
