package ci_test

import (
	"net/http"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
)

const ciRequired = "[verdicts]\nrequired = ['ci.yml']\n"

func failWith(run *fakehub.Run, output string) {
	sample.FailWith(run.Attempts[0].Jobs[0], "make", output)
}

// brokenMain has a push that passed, one that was cancelled, and one whose test fails.
func brokenMain() (w *fakehub.World, output string) {
	w = cmdtest.NewWorld()
	output = sample.GoTestOutput(
		[]sample.Test{cmdtest.Failed("shop::TestTax", "tax_test.go:9: @team, the tax is wrong")},
	)
	cmdtest.AddPush(w, cmdtest.SHA(101), "ci.yml", data.Success)
	cmdtest.AddPush(w, "abc1234"+cmdtest.SHA(0)[7:], "ci.yml", data.Cancelled).Title = "Round the tax"
	red := cmdtest.AddPush(w, "def5678"+cmdtest.SHA(0)[7:], "ci.yml", data.Failure)
	failWith(red, output)
	return w, output
}

func printedVerdict(t *testing.T, hub *fakehub.Server, pull int, configuration string) string {
	t.Helper()
	s := cmdtest.NewSandbox(t, hub)
	s.Configure(configuration)
	cmdtest.Must(t, verdictOn(s, pull).Run(t.Context()))
	return s.Stdout()
}

func TestAnIncidentSaysWhyAndNamesTheSuspects(t *testing.T) {
	w, _ := brokenMain()
	cmdtest.Contains(t, printedVerdict(t, cmdtest.Serve(t, w), 0, ciRequired),
		"[ci] red @",
		"  - `test` (test): `",
		"    - Failed: `shop::TestTax`\n",
		"    - It began with one of abc1234 “Round the tax”, def5678")
}

func TestAVerdictSaysWhoseAFailureIs(t *testing.T) {
	const (
		ofMain         = "The default branch was failing in the same way already."
		infrastructure = "This is the infrastructure's failure"
	)
	w, failingOnMain := brokenMain()
	const fullDisk = "cp: error writing 'a.tar': No space left on device"
	for _, output := range []string{failingOnMain, fullDisk, "a.go:1:2: undefined: b"} {
		failWith(cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", data.Failure), output)
	}
	hub := cmdtest.Serve(t, w)
	cmdtest.Contains(t, printedVerdict(t, hub, 1, ciRequired), ofMain)
	cmdtest.Contains(t, printedVerdict(t, hub, 2, ciRequired), "(disk): `cp: error writing", infrastructure)
	own := printedVerdict(t, hub, 3, ciRequired)
	cmdtest.Contains(t, own, "(build): `a.go:1:2: undefined: b`")
	cmdtest.Lacks(t, own, ofMain, infrastructure)
	cmdtest.Lacks(t, printedVerdict(t, hub, 3, ciRequired+"[harvest]\nlogs = false"), "undefined")
}

func TestAVerdictStandsWithoutItsCauses(t *testing.T) {
	w, _ := brokenMain()
	hub := cmdtest.Serve(t, w)
	cmdtest.Refuse(hub, http.MethodGet, "/ci.yml/runs", http.StatusUnprocessableEntity)
	cmdtest.Contains(t, printedVerdict(t, hub, 0, ciRequired), "[ci] red @", "::warning", "Could not find out why")
}
