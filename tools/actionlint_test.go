package tools

import (
	"fmt"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

// asWorkflow gives an action's steps a workflow of their own, because actionlint does not look into an action.
func asWorkflow(action string) string {
	_, steps, _ := strings.Cut(action, "\n  steps:\n")
	return `
on:
  workflow_dispatch:
    inputs:
      args: {type: string}
      token: {type: string}
      prebuilt: {type: string}
      server-url: {type: string}
      go-mirror: {type: string}
jobs:
  action:
    runs-on: ubuntu-latest
    steps:
` + steps
}

func TestActionlintPassesTheWorkflowsOfAnOrganisationAndOfABucket(t *testing.T) {
	t.Parallel()
	hub := cmdtest.Serve(t, recentWorld())
	m := cmdtest.NewMachine(t, hub)
	m.Run("git", "init", "--quiet")
	for i, scope := range []string{"--repo " + hub.World.Repo, "--org acme --legs 1", "--org acme --legs 3"} {
		for j, remote := range []string{"origin", "s3://history/ci"} {
			for _, pages := range []string{"deploy", "branch", "none"} {
				m.Almanac(fmt.Sprintf("init --upgrade --action acme/almanac@v1 %s --remote %s --pages %s",
					scope, remote, pages))
				kept := fmt.Sprintf(".github/workflows/%d-%d-%s.yml", i, j, pages)
				m.Write(kept, m.Read(".github/workflows/almanac.yml"))
			}
		}
	}
	m.Run("actionlint")
}

func TestActionlintPassesEveryWorkflow(t *testing.T) {
	t.Parallel()
	hub := cmdtest.Serve(t, cmdtest.RecentDays(2))
	action := cmdtest.ReadProject(t, "action.yml")
	manualsExample := cmdtest.Examples(cmdtest.ReadProject(t, "docs/steps.md"), "yaml")[0]
	for _, pages := range []string{"deploy", "branch", "none"} {
		t.Run(pages, func(t *testing.T) {
			m := cmdtest.NewMachine(t, hub)
			m.Run("git", "init", "--quiet")
			m.Almanac("init --each-run --verdicts --sweep --pages " + pages)
			m.Write(".github/actions/almanac/action.yml", action)
			m.Write(".github/workflows/action.yml", asWorkflow(action))
			m.Write(".github/workflows/manual.yml", manualsExample)
			m.Write(".github/workflows/release.yml", cmdtest.ReadProject(t, ".github/workflows/release.yml"))
			m.Run("actionlint")

			// The check can fail.
			misspelt := strings.Replace(m.Read(".github/workflows/almanac.yml"), "inputs.pin", "inputs.pun", 1)
			m.Write(".github/workflows/wrong.yml", misspelt)
			m.Exits(1, "actionlint")
		})
	}
}
