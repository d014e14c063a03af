package main

import (
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/workspace"
)

// The new run falls on the one day of the first release's store, so the harvest rewrites that store's own files.
func TestAStoreOfFormat1IsHarvestedIntoAndMerged(t *testing.T) {
	t.Parallel()
	world := cmdtest.NewWorld()
	world.Repo = "synthetic/shop"
	cmdtest.AddPush(world, cmdtest.SHA(1), "new.yml", "success", cmdtest.Passed("cart::total"))
	harvested := cmdtest.NewMachine(t, cmdtest.Serve(t, world))
	harvested.CopyFirstStore()
	want := harvested.Figures()
	want.Runs.Total++
	want.Runs.Green++
	want.Heads.Green++
	want.Tests.Executions++
	want.Tests.Passed++
	want.Runtime.JobSeconds += 60
	want.Coverage.ArtifactsRead++

	harvested.Almanac("harvest")
	cmdtest.Contains(t, harvested.Almanac("store verify"), "The store is whole")
	cmdtest.Equal(t, "the figures after a harvest", harvested.Figures(), want)

	merged := cmdtest.NewMachine(t, nil)
	merged.CopyFirstStore()
	merged.Almanac("store merge " + harvested.Path(workspace.DefaultStore))
	cmdtest.Equal(t, "what a merge holds", merged.Almanac("store verify"), harvested.Almanac("store verify"))
	cmdtest.Equal(t, "the figures after a merge", merged.Figures(), want)
}
