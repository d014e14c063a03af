package ci_test

import (
	"cmp"
	"fmt"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

func TestAQuarantineForgivesOnlyItsOwnFailure(t *testing.T) {
	const subtest = "shop::TestCart/empty"
	failedA := junit(cmdtest.Failed("c::a", "wrong"), cmdtest.Passed("c::b"))
	for name, c := range map[string]struct {
		entry    string // c::a if empty
		until    string // today if empty
		report   string
		exitCode *int
		colour   string
		says     string
	}{
		"on its last day":   {report: failedA, exitCode: new(1), colour: "yellow", says: "1 failed in quarantine"},
		"under nextest":     {report: failedA, exitCode: new(100), colour: "yellow", says: "(@ann, issue 4)"},
		"with no exit code": {report: failedA, colour: "yellow", says: "Give --exit-code"},
		"when it passes":    {report: junit(cmdtest.Passed("c::a")), exitCode: new(0), colour: "green"},
		"the day after":     {until: "2026-11-14", report: failedA, colour: "red", says: "ended on 2026-11-14"},
		"for too long":      {until: "2027-11-14", report: failedA, colour: "red", says: "more than 30 days ahead"},
		"when interrupted":  {report: failedA, exitCode: new(2), colour: "red", says: "exited with 2"},
		"when only the runner fails": {
			report:   junit(cmdtest.Passed("c::a")),
			exitCode: new(1),
			colour:   "red",
			says:     "its reports show no failure",
		},
		"beside another failure": {
			report: junit(cmdtest.Failed("c::a", "wrong"), cmdtest.Failed("c::b", "wrong")),
			colour: "red",
			says:   "::error title=almanac ci tests::c::b failed.",
		},
		"when it crashes": {
			report: junit(cmdtest.Failed("c::a", "process aborted with signal 11 (SIGSEGV)")),
			colour: "red",
			says:   "crashed",
		},
		"in a report that is cut off": {report: failedA[:len(failedA)-20], colour: "red"},
		"as a Go subtest": {
			entry:  subtest,
			report: junit(cmdtest.Failed("shop::TestCart", "Failed"), cmdtest.Failed(subtest, "wrong")),
			colour: "yellow",
		},
		"beside another subtest": {
			entry: subtest,
			report: junit(cmdtest.Failed("shop::TestCart", "Failed"), cmdtest.Failed(subtest, "wrong"),
				cmdtest.Failed("shop::TestCart/full", "wrong")),
			colour: "red",
			says:   "2 failed,",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure(fmt.Sprintf(
				"[[flakes.quarantine]]\ntest = '%s'\nowner = '@ann'\nissue = 4\nadded = 2026-11-01\nuntil = %s",
				cmp.Or(c.entry, "c::a"), cmp.Or(c.until, "2026-11-15")))
			step := testsStep(t, s, c.report, "")
			step.ExitCode = c.exitCode
			err := step.Run(t.Context())
			cmdtest.Equal(t, "whether it failed", err != nil, c.colour == "red")
			cmdtest.Equal(t, "the colour", s.Outputs()["colour"], c.colour)
			cmdtest.Contains(t, s.Stdout(), c.says)
		})
	}
}
