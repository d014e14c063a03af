package main

import (
	"strings"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/ask"
	"almanac/cmd/almanac/internal/workspace"
)

const pullsHelp = `
It answers from the store, and first pulls the nightly's if this machine's is missing or over a day old.`

func whyCommand(ws *workspace.Workspace) *cobra.Command {
	c := &cobra.Command{
		Use:   "why RUN",
		Short: "Say why a run failed, and whose failure it is",
		Long: `Say why each job of a run failed, and whose failure it is: the infrastructure's, a flake,
the default branch's, or this change's. RUN is an id or an address. It is fetched if the store lacks it.
In an organisation, an id is looked for in every repository of the store.` +
			pullsHelp,
		Example: `  almanac why 18574057201
  almanac why https://github.com/acme/widgets/actions/runs/18574057201 --json`,
		Args: showingForm(cobra.ExactArgs(1)),
	}
	addJSONFlag(c, ws)
	c.RunE = configured(ws, func(c *cobra.Command, args []string) error {
		run, err := ws.ParseRun(args[0])
		if err != nil {
			return err
		}
		return ask.Why(c.Context(), ws, run)
	})
	return c
}

func testCommand(ws *workspace.Workspace) *cobra.Command {
	c := &cobra.Command{
		Use:   "test NAME",
		Short: "Say how one test has done",
		Long:  "Say how one test has done. NAME is any part of its id, or its runner's own spelling of it." + pullsHelp,
		Example: `  almanac test test_checkout
  almanac test tests/test_cart.py::test_checkout --since 90d --json`,
		Args: someArguments,
	}
	addJSONFlag(c, ws)
	c.RunE = configured(ws, func(c *cobra.Command, args []string) error {
		return ask.Test(c.Context(), ws, strings.Join(args, " "))
	})
	return c
}

func statusCommand(ws *workspace.Workspace) *cobra.Command {
	c := &cobra.Command{
		Use:     "status",
		Short:   "Say how things stand, in one screen",
		Long:    "Say how things stand: the default branch, the cost, the alerts, and what to fix first." + pullsHelp,
		Example: `  almanac status`,
		Args:    noArguments,
	}
	addJSONFlag(c, ws)
	c.RunE = configured(ws, func(c *cobra.Command, _ []string) error {
		return ask.Status(c.Context(), ws)
	})
	return c
}
