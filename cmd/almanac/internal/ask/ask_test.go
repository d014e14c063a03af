package ask_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"almanac/cmd/almanac/internal/ask"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
)

const (
	greenRun = cmdtest.FirstRun
	redRun   = cmdtest.FirstRun + 1
)

// redMain has a push that passes three tests, and then one that fails a fourth, which only its log names.
func redMain(t *testing.T) (*cmdtest.Sandbox, *fakehub.Server) {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", data.Success,
		cmdtest.Passed("tests.test_cart::test_total"),
		cmdtest.Passed("tests.test_mail::test_total"),
		cmdtest.Flaky("tests.test_cart::test_checkout", "timed out after 30 s"))
	red := cmdtest.AddPush(w, cmdtest.SHA(2), "ci.yml", data.Failure)
	red.Title = "Round the tax\x1b[2J"
	failed := cmdtest.Failed("shop::TestTax", "tax_test.go:9: the tax is 10.04, want 10.05")
	sample.FailWith(red.Attempts[0].Jobs[0], "go test ./...", sample.GoTestOutput([]sample.Test{failed}))
	hub := cmdtest.Serve(t, w)
	return cmdtest.NewSandbox(t, hub), hub
}

func harvested(t *testing.T) *cmdtest.Sandbox {
	s, hub := redMain(t)
	cmdtest.Must(t, night.Harvest(t.Context(), s.WS, night.Limits{}, 0))
	cmdtest.Refuse(hub, http.MethodGet, "", http.StatusUnauthorized)
	s.Stderr()
	return s
}

func TestWhyAnswersFromTheStore(t *testing.T) {
	s := harvested(t)
	cmdtest.Must(t, ask.Why(t.Context(), s.WS, redRun))
	text := s.Stdout()
	cmdtest.Contains(t, text, " of ci.yml is red", "the tax is 10.04", "Failed: shop::TestTax", "Whose: this change's.")
	cmdtest.Lacks(t, text, "\x1b")
	cmdtest.Equal(t, "progress", s.Stderr(), "")

	cmdtest.Must(t, ask.Why(t.Context(), s.WS, greenRun))
	cmdtest.Contains(t, s.Stdout(), "is yellow", "a test passed only on a retry")
	cmdtest.Fails(t, ask.Why(t.Context(), s.WS, 7), "run 7 is not in the store")
}

func TestWhyFetchesWhatTheStoreLacks(t *testing.T) {
	s, _ := redMain(t)
	s.WS.JSON = true
	cmdtest.Must(t, ask.Why(t.Context(), s.WS, redRun))
	type job struct {
		Name, Kind, Blame string
		Tests             []string
	}
	var answer struct {
		RunID  int64 `json:"run_id"`
		Colour string
		Jobs   []job
	}
	cmdtest.Must(t, json.Unmarshal([]byte(s.Stdout()), &answer))
	cmdtest.Equal(t, "run", answer.RunID, redRun)
	cmdtest.Equal(t, "colour", answer.Colour, "red")
	// With no other run to compare with, nobody is blamed.
	cmdtest.Equal(
		t,
		"jobs",
		answer.Jobs,
		[]job{{Name: "test", Kind: "test", Blame: "unknown", Tests: []string{"shop::TestTax"}}},
	)
}

func TestARunIsAnIDOrAnAddress(t *testing.T) {
	s, _ := redMain(t)
	address := fmt.Sprintf("https://github.example/%s/actions/runs/42", cmdtest.Repo)
	for _, text := range []string{"42", " 42\n", address, address + "/job/7?pr=1", address + "/attempts/2"} {
		id, err := s.WS.ParseRun(text)
		cmdtest.Must(t, err)
		cmdtest.Equal(t, text, id, 42)
	}
	for _, text := range []string{"", "-1", "run 42", "https://github.example/other/repo/actions/runs/42"} {
		_, err := s.WS.ParseRun(text)
		cmdtest.FailsAs(t, err, fault.ErrUsage)
	}
}

func TestATestIsFoundByAnySpelling(t *testing.T) {
	s := harvested(t)
	for typed, want := range map[string][]string{
		"tests/test_cart.py::test_total": {"tests.test_cart::test_total is healthy.", "it ran 1 time"},
		"checkout":                       {"test_checkout is flaky.", "1 × timed out after N s", "flaky on main"},
		"TestTax":                        {"shop::TestTax has failed.", "Only logs name it", "pf  ci.yml/test (log)"},
	} {
		cmdtest.Must(t, ask.Test(t.Context(), s.WS, typed))
		cmdtest.Contains(t, s.Stdout(), want...)
	}
	cmdtest.FailsAs(t, ask.Test(t.Context(), s.WS, "test_total"), fault.ErrUsage, "more than one test")
	cmdtest.Contains(t, s.Stdout(), "2 tests fit", "tests.test_mail::test_total")
	s.WS.JSON = true
	cmdtest.Fails(t, ask.Test(t.Context(), s.WS, "refund"), `a test like "refund"`)
}

func TestStatus(t *testing.T) {
	s := harvested(t)
	cmdtest.Must(t, ask.Status(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stdout(), "needs attention", "main is red.", "test has been failing since", "Round the tax",
		"warning  Default branch is red: main", "New since yesterday:", "Fix first:\n  broken job: test (")
	s.WS.JSON = true
	cmdtest.Must(t, ask.Status(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stdout(), `"health": "attention"`, `"latest": "red"`)
}

func TestWhyAndTestGoAroundDamageThatKeepsAFilesSize(t *testing.T) {
	w := cmdtest.GreenPushes(2)
	cmdtest.Move(w.Runs[0], cmdtest.Now.Add(-3*cmdtest.Day))
	s := harvestedOffline(t, w)
	files, err := filepath.Glob(s.Path(workspace.DefaultStore + "/jobs/*/*/*.parquet"))
	cmdtest.Must(t, err)
	content, err := os.ReadFile(files[0])
	cmdtest.Must(t, err)
	content[len(content)/2] ^= 1
	cmdtest.Must(t, os.WriteFile(files[0], content, 0o644))

	cmdtest.Must(t, ask.Test(t.Context(), s.WS, "c::t"))
	cmdtest.Contains(t, s.Stderr(), "its checksum has changed")
	cmdtest.Must(t, ask.Why(t.Context(), s.WS, w.Runs[1].ID))
	cmdtest.Contains(t, s.Stdout(), " of ci.yml is green")
	cmdtest.Contains(t, s.Stderr(), "its checksum has changed")
}

func TestWhyAndTestSayHowToGetDaysThatAreNotPulled(t *testing.T) {
	w := cmdtest.GreenPushes(2)
	cmdtest.Move(w.Runs[0], cmdtest.Now.Add(-5*cmdtest.Day))
	s := harvestedOffline(t, w)
	s.WS.Flags.Remote = cmdtest.NewRemote(t).Dir
	s.Configure("repo = \"" + cmdtest.Repo + "\"\n")
	cmdtest.Must(t, storage.Push(t.Context(), s.WS))
	s.WS.Flags.Store = t.TempDir()
	s.WS.Flags.Window.Since = "2d"
	cmdtest.Must(t, storage.Pull(t.Context(), s.WS))
	s.WS.Flags.Window.Since = ""
	cmdtest.Must(t, os.RemoveAll(filepath.Join(s.WS.Flags.Store, data.WorkFolder)))

	const advice = "not pulled, between 2026-11-10 and 2026-11-10; run `almanac store pull`"
	cmdtest.Fails(t, ask.Why(t.Context(), s.WS, w.Runs[0].ID), advice)
	cmdtest.Fails(t, ask.Test(t.Context(), s.WS, "c::t"), advice)
}

// harvestedOffline is a sandbox with the store of a world, whose GitHub then refuses every request.
func harvestedOffline(t *testing.T, w *fakehub.World) *cmdtest.Sandbox {
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	cmdtest.Must(t, night.Harvest(t.Context(), s.WS, night.Limits{}, 0))
	cmdtest.Refuse(hub, http.MethodGet, "", http.StatusUnauthorized)
	s.Stderr()
	return s
}
