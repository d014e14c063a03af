package main

import (
	"errors"
	"flag"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// TestMain puts the test's own binary on the PATH, as almanac.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"almanac": main}) }

func TestScripts(t *testing.T) {
	isolation := cmdtest.Isolation(t)
	nowhere := cmdtest.Nowhere(t)
	testscript.Run(t, testscript.Params{
		Dir:           cmdtest.Project("testdata/scripts"),
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolation...)
			env.Setenv("NOW", cmdtest.Stamp(cmdtest.Now))
			env.Setenv("NOWHERE", nowhere)
			env.Setenv("TESTDATA", cmdtest.Project("testdata"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "hub": scriptHub},
	})
}

// scriptExits is `exits CODE ARGS...`, which runs almanac and wants that exit code.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := exitDone
	err := ts.Exec("almanac", args[1:]...)
	if failure, exited := errors.AsType[*exec.ExitError](err); exited {
		code = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d", code)
	}
}

// scriptHub is `hub [private] [workflow|legacy]`, which serves the last four days of the demo's repository.
// The second word is the build type of its Pages site.
func scriptHub(ts *testscript.TestScript, _ bool, args []string) {
	w := cmdtest.RecentDays(4)
	for _, arg := range args {
		if arg == "private" {
			w.Private = true
		} else {
			w.Pages = arg
		}
	}
	hub := fakehub.Start(w, cmdtest.Now)
	ts.Defer(hub.Close)
	ts.Setenv("GITHUB_API_URL", hub.URL)
	ts.Setenv("GITHUB_REPOSITORY", w.Repo)
}
