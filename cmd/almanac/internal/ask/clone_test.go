package ask_test

import (
	"os"
	"testing"

	"almanac/cmd/almanac/internal/ask"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
)

const pulled = "Pulled the store"

// freshClone has a nightly that keeps the store of redMain in origin, and no store of its own.
func freshClone(t *testing.T) *cmdtest.Sandbox {
	s := harvested(t)
	s.Run("git", "init", "--quiet")
	s.Run("git", "remote", "add", "origin", cmdtest.NewRemote(t).Dir)
	s.Write(workspace.NightlyFile, "        run: almanac run --remote origin --max-time 2h\n")
	cmdtest.Must(t, storage.Push(t.Context(), s.WS.WithNightlysRemote()))
	cmdtest.Must(t, os.RemoveAll(workspace.Home))
	s.Stderr()
	return s
}

func TestAQuestionInAFreshCloneIsAnsweredFromTheNightlysStore(t *testing.T) {
	s := freshClone(t)
	cmdtest.Must(t, ask.Why(t.Context(), s.WS, redRun))
	cmdtest.Contains(t, s.Stdout(), "Whose: this change's.")
	cmdtest.Contains(t, s.Stderr(), pulled)

	cmdtest.Must(t, ask.Status(t.Context(), s.WS))
	cmdtest.Equal(t, "the progress of a second question", s.Stderr(), "")

	s.WS.Flags.Now = cmdtest.Stamp(cmdtest.Now.Add(2 * cmdtest.Day))
	cmdtest.Must(t, ask.Test(t.Context(), s.WS, "checkout"))
	cmdtest.Contains(t, s.Stderr(), pulled)
}

func TestAnOldStoreAnswersIfTheRemoteCannotBeReached(t *testing.T) {
	s := freshClone(t)
	cmdtest.Must(t, ask.Status(t.Context(), s.WS))
	s.Stdout()
	s.Run("git", "remote", "set-url", "origin", s.Path("gone"))
	s.WS.Flags.Now = cmdtest.Stamp(cmdtest.Now.Add(2 * cmdtest.Day))
	cmdtest.Must(t, ask.Status(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stderr(), "Note: the store could not be pulled")
	cmdtest.Contains(t, s.Stdout(), "main was red at the last harvest.")
}

func TestNothingIsPulledIntoAFolderThatTheUserNamed(t *testing.T) {
	s := freshClone(t)
	s.WS.Flags.Store = "mistyped"
	cmdtest.Fails(t, ask.Status(t.Context(), s.WS), "there is no store in mistyped")
}

func TestAQuestionInASubFolderUsesTheStoreAtTheTop(t *testing.T) {
	s := freshClone(t)
	t.Chdir(s.Path(".github"))
	cmdtest.Must(t, ask.Status(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stdout(), "main is red.")
	cmdtest.Equal(t, "whether the sub-folder has a store", s.Has(".github/"+workspace.Home), false)
	cmdtest.Lacks(t, s.Run("git", "status", "--short"), workspace.Home)
}

func TestAQuestionIsAboutTheStoresOnlyRepository(t *testing.T) {
	s, _ := redMain(t)
	cmdtest.Must(t, night.HarvestRun(t.Context(), s.WS, greenRun))
	t.Setenv("GITHUB_REPOSITORY", "")
	s.Run("git", "init", "--quiet")
	s.Run("git", "remote", "add", "origin", "https://github.example/someone/almanac.git")
	cmdtest.Must(t, ask.Why(t.Context(), s.WS, redRun))
	cmdtest.Contains(t, s.Stdout(), " of ci.yml is red")
	cmdtest.Contains(t, s.Stderr(), "this is about "+cmdtest.Repo+", as the store has nothing of someone/almanac",
		"no history to compare this run with. `almanac harvest`")
}
