package storage_test

import (
	"path/filepath"
	"testing"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/internal/utc"
)

const (
	firstRun  = cmdtest.FirstRun
	secondRun = cmdtest.FirstRun + 1
	everyRun  = 0
)

// twoRuns is a sandbox whose GitHub has two runs of one test each.
func twoRuns(t *testing.T) *cmdtest.Sandbox {
	return cmdtest.NewSandbox(t, cmdtest.Serve(t, cmdtest.GreenPushes(2)))
}

// harvest makes a store the sandbox's, and fetches a run into it.
func harvest(t *testing.T, s *cmdtest.Sandbox, store string, run int64) {
	t.Helper()
	s.WS.Flags.Store = store
	cmdtest.Must(t, night.Harvest(t.Context(), s.WS, night.Limits{}, run))
}

// holdings is what a report finds in a store.
type holdings struct {
	Runs       int
	Executions int
}

func held(t *testing.T, s *cmdtest.Sandbox) holdings {
	t.Helper()
	_, err := report.Write(t.Context(), s.WS, report.Question{Now: utc.At(cmdtest.Now)})
	cmdtest.Must(t, err)
	figures := s.SiteFigures()
	return holdings{Runs: figures.Runs.Total, Executions: figures.Tests.Executions}
}

func TestVerifyNamesADamagedFile(t *testing.T) {
	s := twoRuns(t)
	cmdtest.Fails(t, storage.Verify(t.Context(), s.WS), "there is no store")
	harvest(t, s, "store", everyRun)
	cmdtest.Must(t, storage.Verify(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stdout(), "The store is whole")

	files, err := filepath.Glob("store/jobs/*/*/*.parquet")
	cmdtest.Must(t, err)
	s.Write(files[0], "not Parquet")
	cmdtest.Fails(t, storage.Verify(t.Context(), s.WS), "jobs/")
}

func TestMergePassesOverTheStoreItself(t *testing.T) {
	s := twoRuns(t)
	harvest(t, s, "legs/1", firstRun)
	harvest(t, s, "legs/2", secondRun)
	cmdtest.Must(t, storage.Merge(t.Context(), s.WS, []string{"legs/1", s.Path("legs/2"), "legs/1"}))
	cmdtest.Lacks(t, s.Stderr(), "legs/2")
	cmdtest.Equal(t, "the store", held(t, s), holdings{Runs: 2, Executions: 2})
	cmdtest.Fails(t, storage.Merge(t.Context(), s.WS, []string{"legs/3"}), "merge legs/3")
}

func TestARemoteUnitesWhatIsPushed(t *testing.T) {
	s := twoRuns(t)
	s.WS.Flags.Remote = cmdtest.NewRemote(t).Dir
	cmdtest.Must(t, storage.Pull(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stderr(), "has no store in refs/almanac/store yet")
	cmdtest.Fails(t, storage.Push(t.Context(), s.WS), "nothing to push")

	for store, run := range map[string]int64{"a": firstRun, "b": secondRun} {
		harvest(t, s, store, run)
		cmdtest.Must(t, storage.Push(t.Context(), s.WS))
		cmdtest.Contains(t, s.Stderr(), "Pushed the store")
	}
	cmdtest.Must(t, storage.Push(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stderr(), "has the whole store already")

	s.WS.Flags.Store = "fresh"
	cmdtest.Must(t, storage.Pull(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stderr(), "Pulled the store")
	cmdtest.Equal(t, "the store", held(t, s), holdings{Runs: 2, Executions: 2})
}

func TestARemoteThatCannotBeReadIsNotAnEmptyOne(t *testing.T) {
	s := twoRuns(t)
	harvest(t, s, "store", everyRun)
	cmdtest.FailsAs(t, storage.Pull(t.Context(), s.WS), fault.ErrUsage, "no git remote is given")
	s.WS.Flags.Remote = s.Path("absent.git")
	cmdtest.Fails(t, storage.Pull(t.Context(), s.WS), "absent.git")
	cmdtest.Fails(t, storage.Push(t.Context(), s.WS), "absent.git")
}

func TestWhatIsForgottenIsNotHarvestedAgain(t *testing.T) {
	const firstArtifact = firstRun * 1000 // as the hub numbers them
	for _, c := range []struct {
		name     string
		unwanted forget.Unwanted
		left     holdings
	}{
		{name: "a run", unwanted: forget.Unwanted{Runs: []int64{firstRun}}, left: holdings{Runs: 1, Executions: 1}},
		{
			name:     "an artifact",
			unwanted: forget.Unwanted{Artifacts: []int64{firstArtifact}},
			left:     holdings{Runs: 2, Executions: 1},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := twoRuns(t)
			harvest(t, s, "store", everyRun)
			cmdtest.Must(t, forget.Run(t.Context(), s.WS, c.unwanted))
			cmdtest.Contains(t, s.Stdout(), "will not harvest them again")
			harvest(t, s, "store", everyRun)
			cmdtest.Equal(t, "the store", held(t, s), c.left)
		})
	}
}

func TestForgetNeedsAnID(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.FailsAs(t, forget.Run(t.Context(), s.WS, forget.Unwanted{}), fault.ErrUsage, "say what to forget")
	zero := forget.Unwanted{Runs: []int64{firstRun}, Artifacts: []int64{0}}
	cmdtest.FailsAs(t, forget.Run(t.Context(), s.WS, zero), fault.ErrUsage, "0 is not the id")
}

func TestTwoPinsOfOneNameAreReportedOnce(t *testing.T) {
	s := twoRuns(t)
	s.WS.Flags.Remote = cmdtest.NewRemote(t).Dir
	pin := func(store, since string) {
		harvest(t, s, store, everyRun)
		question := report.Question{Now: utc.At(cmdtest.Now), Window: clock.Window{Since: since}, Pin: "adr-1"}
		_, err := report.Write(t.Context(), s.WS, question)
		cmdtest.Must(t, err)
	}
	pin("a", "1d")
	cmdtest.Must(t, storage.Push(t.Context(), s.WS))
	pin("b", "2d")
	cmdtest.Fails(t, storage.Push(t.Context(), s.WS), "adr-1")
	cmdtest.Must(t, storage.Push(t.Context(), s.WS)) // the store now has both
}
