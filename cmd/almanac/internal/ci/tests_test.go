package ci_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/utc"
)

const breachOfA = `{"record_version": 1, "flakes": {"tests": [{"id": "c::a", "breach": true}]}}`

func junit(tests ...sample.Test) string { return string(sample.JUnit(tests)) }

func testsStep(s *cmdtest.Sandbox, report string) *ci.Tests {
	s.Write("junit.xml", report)
	return &ci.Tests{Config: s.WS.Config, Step: s.WS.Step(), Files: []string{"junit.xml"}, Now: utc.At(cmdtest.Now)}
}

func TestTestsColoursTheJob(t *testing.T) {
	flakyA := junit(cmdtest.Flaky("c::a", "late"))
	for _, c := range []struct {
		name     string
		report   string
		config   string
		history  string
		colour   string
		flaky    int
		failed   int
		blocking int
		says     string
	}{
		{name: "all pass", report: junit(cmdtest.Passed("c::a")), colour: "green", says: "green: 1 test"},
		{name: "a retry", report: flakyA, colour: "yellow", flaky: 1, says: "::c::a passed only on a retry."},
		{
			name:   "a failure",
			report: junit(cmdtest.Failed("c::a", "want 2")),
			colour: "red",
			failed: 1,
			says:   "::error title=almanac ci tests::c::a failed. want 2",
		},
		{
			name:   "a report that is cut off",
			report: `<testsuite><testcase classname="c" name="a"/><testc`,
			colour: "red",
			failed: 1,
			says:   "::error",
		},
		{
			name:     "a retry of a test in breach",
			report:   flakyA,
			history:  breachOfA,
			colour:   "yellow",
			flaky:    1,
			blocking: 1,
			says:     "below the first-attempt target",
		},
		{
			name:     "a retry on an expired entry",
			report:   flakyA,
			config:   "[[flakes.allowlist]]\ntest = 'c::a'\nadded = 2026-10-01",
			colour:   "yellow",
			flaky:    1,
			blocking: 1,
			says:     "its allowlist entry is 45 days old",
		},
		{
			name:   "a retry that the allowlist lacks",
			report: flakyA,
			config: "[[flakes.allowlist]]\ntest = 'c::b'\nadded = 2026-11-14",
			colour: "yellow",
			flaky:  1,
			says:   "is not on the allowlist",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure(c.config)
			step := testsStep(s, c.report)
			if c.history != "" {
				step.History = "report.json"
				s.Write(step.History, c.history)
			}
			err := step.Run(t.Context())
			if c.failed > 0 || c.blocking > 0 {
				cmdtest.FailsAs(t, err, fault.ErrViolated)
			} else {
				cmdtest.Must(t, err)
			}
			cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{
				"colour":   c.colour,
				"flaky":    fmt.Sprint(c.flaky),
				"failed":   fmt.Sprint(c.failed),
				"blocking": fmt.Sprint(c.blocking),
			})
			cmdtest.Contains(t, s.Stdout(), c.says)
			cmdtest.Contains(t, s.Summary(), "### Tests are "+c.colour)
		})
	}
}

func TestTestsNeverPassesOnNothing(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	step := testsStep(s, "no report")
	cmdtest.Fails(t, step.Run(t.Context()), "there are no test results in junit.xml")
	step.Files = []string{"absent.xml"}
	cmdtest.Fails(t, step.Run(t.Context()), "absent.xml")
}

func TestTestsReadsItsHistoryFromTheSite(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("site/report.json", breachOfA)
	s.Write("site/other.json", `{"flakes": {}}`)
	site := httptest.NewServer(http.FileServer(http.Dir(s.Path("site"))))
	t.Cleanup(site.Close)
	step := testsStep(s, junit(cmdtest.Flaky("c::a", "late")))

	step.History = site.URL + "/report.json"
	cmdtest.FailsAs(t, step.Run(t.Context()), fault.ErrViolated, "1 blocking flaky pass")
	for history, why := range map[string]string{
		site.URL + "/absent.json": "answered 404 Not Found",
		site.URL + "/other.json":  "it is not a report.json",
		"":                        "give --history",
	} {
		step.History = history
		cmdtest.Must(t, step.Run(t.Context()))
		cmdtest.Contains(t, s.Stdout(), "History is missing", why)
	}
}

func TestWarningsDoNotCrowdOutErrors(t *testing.T) {
	var tests []sample.Test
	for i := range 60 {
		tests = append(tests, cmdtest.Flaky(fmt.Sprint("a::flaky", i), "late"))
	}
	for i := range 60 {
		tests = append(tests, cmdtest.Failed(fmt.Sprint("b::failed", i), "wrong"))
	}
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.FailsAs(t, testsStep(s, junit(tests...)).Run(t.Context()), fault.ErrViolated, "60 failures")
	printed := s.Stdout()
	cmdtest.Equal(t, "the flaky tests listed", strings.Count(printed, "a::flaky"), 50)
	cmdtest.Equal(t, "the failed tests listed", strings.Count(printed, "b::failed"), 50)
}
