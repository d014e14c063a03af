package ci_test

import (
	"fmt"
	"strings"
	"testing"

	"almanac/analyze/allowlist"
	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/utc"
)

const breachOfA = `{"almanac_history": 1, "repo": "acme/widgets", "as_of": "2026-11-14T00:00:00Z", "trial": false,
	"tests": {"c::a": {"breach": true}}}`

var flakyA = junit(cmdtest.Flaky("c::a", "late"))

func junit(tests ...sample.Test) string { return string(sample.JUnit(tests)) }

// testsStep judges one report. history is the value of --history.
func testsStep(t *testing.T, s *cmdtest.Sandbox, report, history string) *ci.Tests {
	s.Write("junit.xml", report)
	now := utc.At(cmdtest.Now)
	return &ci.Tests{
		Config:       s.WS.Config,
		Step:         s.WS.Step(),
		Allowlist:    allowlist.New(&s.WS.Config.Flakes, allowlist.Checkout{}, now),
		Now:          now,
		Repo:         cmdtest.Repo,
		History:      ci.HistorySources(t.Context(), s.WS, history, now),
		Files:        []string{"junit.xml"},
		FailureCodes: []int{1, 100},
	}
}

func TestTestsColoursTheJob(t *testing.T) {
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
		{
			name:     "a retry that the allowlist has lacked for too long",
			report:   flakyA,
			config:   "[[flakes.allowlist]]\ntest = 'c::b'\nadded = 2026-11-14",
			history:  strings.Replace(breachOfA, `"breach": true`, `"first_retry": "2026-10-26T12:00:00Z"`, 1),
			colour:   "yellow",
			flaky:    1,
			blocking: 1,
			says:     "was first retried 20 days ago",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure(c.config)
			s.Write("history.json", c.history)
			err := testsStep(t, s, c.report, "history.json").Run(t.Context())
			if c.failed > 0 || c.blocking > 0 {
				cmdtest.FailsAs(t, err, fault.ErrViolated)
			} else {
				cmdtest.Must(t, err)
			}
			cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{
				"colour":      c.colour,
				"flaky":       fmt.Sprint(c.flaky),
				"failed":      fmt.Sprint(c.failed),
				"blocking":    fmt.Sprint(c.blocking),
				"quarantined": "0",
			})
			cmdtest.Contains(t, s.Stdout(), c.says)
			cmdtest.Contains(t, s.Summary(), "### Tests are "+c.colour)
		})
	}
}

func TestTestsNeverPassesOnNothing(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	step := testsStep(t, s, "<testsuites/>", "")
	cmdtest.Fails(t, step.Run(t.Context()), "there are no test results in junit.xml")
	step.Files = []string{"absent.xml"}
	cmdtest.Fails(t, step.Run(t.Context()), "absent.xml")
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
	cmdtest.FailsAs(t, testsStep(t, s, junit(tests...), "").Run(t.Context()), fault.ErrViolated, "60 failures")
	printed := s.Stdout()
	cmdtest.Equal(t, "the flaky tests listed", strings.Count(printed, "a::flaky"), 50)
	cmdtest.Equal(t, "the failed tests listed", strings.Count(printed, "b::failed"), 60)
}
