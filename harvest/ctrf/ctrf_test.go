package ctrf

import (
	"errors"
	"strings"
	"testing"

	"almanac/data"
	"almanac/harvest/testreport"
	rt "almanac/harvest/testreport/reporttest"
)

func reportOf(tests string) string {
	return `{"results":{"tool":{"name":"x"},"tests":[` + tests + `]}}`
}

var examples = []rt.Example{
	{Name: "Playwright", File: "playwright.json", Want: rt.Want{Tests: []rt.Test{
		rt.Passed("chromium > locks/gate.spec.js > gate::opens"),
		{ID: "chromium > locks/gate.spec.js > gate::closes", Outcome: data.TestFlaky, Retries: 1},
		{ID: "webkit > locks/gate.spec.js > gate::opens", Outcome: data.TestFailed, Retries: 1},
		{ID: "webkit > locks/gate.spec.js > gate::closes", Outcome: data.TestFlaky, Retries: 1},
	}}},
	{Name: "Jest", File: "jest.json", Want: rt.Want{Tests: []rt.Test{
		{ID: "fare.test.js > fare::fare is even", Outcome: data.TestFailed, Retries: 1},
		rt.Passed("fare.test.js > fare::fare is even [no. 2]"),
		{ID: "fare.test.js > fare::fare settles", Outcome: data.TestFlaky, Retries: 1},
		rt.Skipped("fare.test.js > fare::fare refunds"),
	}}},
	{
		Name: "a serial group that was retried for one test",
		Text: reportOf(`{"name":"a","status":"passed","retries":1,"flaky":false},` +
			`{"name":"b","status":"passed","retries":1},` +
			`{"name":"c","status":"passed","retries":1,"flaky":false,"retryAttempts":[{"status":"failed"}]}`),
		Want: rt.Want{Tests: []rt.Test{
			rt.Passed("a"),
			{ID: "b", Outcome: data.TestFlaky, Retries: 1},
			{ID: "c", Outcome: data.TestFlaky, Retries: 1},
		}},
	},
	{
		Name: "flaky with no count of retries",
		Text: reportOf(`{"name":"a","status":"passed","flaky":true},{"name":"a","status":"pending"}`),
		Want: rt.Want{Tests: []rt.Test{{ID: "a", Outcome: data.TestFlaky, Retries: 1}, rt.Skipped("a")}},
	},
	{
		Name: "retries from the failed attempts",
		Text: reportOf(`{"name":"a","suite":["x","y"],"status":"passed","message":"own",` +
			`"retryAttempts":[{"status":"failed","trace":"first"},{"status":"passed"}]}`),
		Want: rt.Want{Tests: []rt.Test{{ID: "x > y::a", Outcome: data.TestFlaky, Retries: 1, Message: "first"}}},
	},
	{
		Name: "fields of the wrong type",
		Text: reportOf(`{"name":"a","status":"failed","retries":"2","duration":"soon","suite":{},"message":null}`),
		Want: rt.Want{Tests: []rt.Test{{ID: "a", Outcome: data.TestFailed, Retries: 2}}},
	},
	{
		Name: "two browsers, whatever their versions",
		Text: reportOf(`{"name":"a","status":"passed","browser":"chrome 131.0"},` +
			`{"name":"a","status":"failed","browser":"firefox 133"},{"name":"b","status":"passed","browser":"chrome"}`),
		Want: rt.Want{Tests: []rt.Test{rt.Passed("a [in chrome]"), rt.Failed("a [in firefox]"), rt.Passed("b")}},
	},
	{
		Name: "a status that CTRF does not define",
		Text: reportOf(`{"name":"a","status":"passed"},{"name":"b","status":"exploded"}`),
		Want: rt.Want{Tests: []rt.Test{rt.Passed("a")}, Incomplete: true},
	},
	{
		Name: "cut off in a test",
		Text: `{"results":{"tests":[{"name":"a","status":"passed"},{"na`,
		Want: rt.Want{Tests: []rt.Test{rt.Passed("a")}, Incomplete: true},
	},
	{Name: "cut off after the tests", Text: `{"results":{"tests":[]`, Want: rt.Want{Incomplete: true}},
}

func TestParse(t *testing.T) { rt.Run(t, Parse, examples) }

func FuzzParse(f *testing.F) { rt.Fuzz(f, Parse, examples) }

func TestJSONWithoutTestsIsNoReport(t *testing.T) {
	for _, text := range []string{`{"results":{"count":3}}`, `{"results":{"tests":3}}`, `[]`} {
		if _, err := Parse(strings.NewReader(text)); !errors.Is(err, testreport.ErrNotReport) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestAReportThatBreaksBeforeItsTestsIsUnreadable(t *testing.T) {
	_, err := Parse(strings.NewReader(`{"results":{"summary":{"start":NaN},"tests":[]}}`))
	if err == nil || !strings.Contains(err.Error(), "broken before its tests") {
		t.Errorf("got %v", err)
	}
}
