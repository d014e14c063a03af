package flakes_test

import (
	"fmt"
	"testing"

	"almanac/analyze/alert"
	"almanac/analyze/flakes"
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
		want                 flakes.Listing
		alerts               []alert.Rule
	}{
		"on its last day": {story: "y", configuration: allowlisted("t", 14), want: flakes.Listing{AgeDays: 14}},
		"expired": {
			story:         "y",
			configuration: allowlisted("t", 15),
			want:          flakes.Listing{AgeDays: 15, Expired: true, Blocking: true},
			alerts:        []alert.Rule{alert.AllowlistExpired},
		},
		"in breach": {
			story:         "y y y",
			configuration: allowlisted("t", 0),
			want:          flakes.Listing{Blocking: true},
			alerts:        breachAlert,
		},
		"in breach, but fixed": {story: "y*5 p*15", configuration: allowlisted("t", 0)},
		"excepted through today": {
			story:         "y y y",
			configuration: allowlisted("t", 30) + until(planted.Start),
			want:          flakes.Listing{AgeDays: 30, Expired: true, Excepted: true},
		},
		"excepted through yesterday": {
			story:         "y",
			configuration: allowlisted("t", 30) + until(planted.Start-utc.Day),
			want:          flakes.Listing{AgeDays: 30, Expired: true, Blocking: true},
			alerts:        []alert.Rule{alert.AllowlistExpired},
		},
		"with no owner": {
			story:         "p",
			configuration: "[[flakes.allowlist]]\ntest = 't'\nadded = " + planted.Start.Date(),
			alerts:        []alert.Rule{alert.AllowlistUnowned},
		},
		"missing more than last week": {
			story:         "p*330 y y",
			configuration: allowlisted("t", -5),
			want:          flakes.Listing{AgeDays: 8},
			alerts:        []alert.Rule{alert.TestRising},
		},
		"in no report": {story: "- -", configuration: allowlisted("t", 0), alerts: []alert.Rule{alert.ConfigUnmatched}},
		"only skipped": {story: "s s", configuration: allowlisted("t", 0)},
	} {
		result := judge(t, planted.New(t).Tell(c.story), c.configuration)
		same(t, name, c.want, *testNamed(t, result, planted.StoryTest).Allowlist)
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
