package main

import (
	"strconv"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/workspace"
)

func TestACloneWorksWithTheNightlysStoreWithoutNamingItsRemote(t *testing.T) {
	t.Parallel()
	hub := cmdtest.Serve(t, cmdtest.GreenPushes(2))
	origin := cmdtest.NewRemote(t)
	nightly := cmdtest.NewMachine(t, hub)
	nightly.Run("git", "clone", "--quiet", origin.Dir, ".")
	nightly.Almanac("init")
	said := nightly.AlmanacExits(0, "run --remote origin").Stderr
	cmdtest.Equal(t, "the times that a night says it pushed", strings.Count(said, "Pushed the store"), 1)

	clone := func() *cmdtest.Machine {
		m := cmdtest.NewMachine(t, hub)
		m.Run("git", "clone", "--quiet", origin.Dir, ".")
		m.Write(workspace.NightlyFile, nightly.Read(workspace.NightlyFile))
		return m
	}
	forget := "store forget --run " + strconv.Itoa(cmdtest.FirstRun)
	for _, line := range []string{"report", "notify", "store pull", forget} {
		cmdtest.Contains(t, clone().AlmanacExits(0, line).Stderr, "Pulled the store")
	}

	laptop := clone()
	cmdtest.Lacks(t, laptop.AlmanacExits(0, "run").Stderr, "Pulled", "Pushed")
	cmdtest.Contains(t, laptop.AlmanacExits(0, "report --pin adr-1").Stderr, "After `almanac store push`")
	cmdtest.Contains(t, laptop.AlmanacExits(0, "store push").Stderr, "Pushed the store")
	cmdtest.Contains(t, laptop.AlmanacExits(0, "publish").Stderr, "Published the site")

	laptop.Configure("[publish]\nenabled = true")
	cmdtest.Contains(t, laptop.AlmanacExits(2, "run").Stderr, "publish.enabled is set", "and `almanac report`")
}
