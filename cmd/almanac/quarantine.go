package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/quarantine"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/testid"
)

func quarantineCommand(ws *workspace.Workspace) *cobra.Command {
	var request quarantine.Request
	var release bool
	c := &cobra.Command{
		Use:   "quarantine TEST",
		Short: "Keep a test's failures from blocking merges, until a date",
		Long: `Write an entry for a test into the configuration, with an owner, an issue and a last day.
The test still runs and still counts. Until that day, its failure makes "ci tests" yellow, not red.
TEST is an id, as almanac or the test's runner spells it, or a glob.`,
		Example: `  almanac quarantine tests/test_cart.py::test_total --owner @acme/cart --issue 412
  almanac quarantine tests/test_cart.py::test_total --release`,
		Args: someArguments,
		RunE: configured(ws, func(c *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fault.Usagef("give one test, in quotes if its id has a space")
			}
			request.Test = testid.ID(args[0])
			if release {
				return quarantine.Release(ws, request.Test)
			}
			storage.PullIfMissing(c.Context(), ws)
			return quarantine.Add(c.Context(), ws, request)
		}),
	}
	f := c.Flags()
	f.StringVar(&request.Owner, "owner", "", "who will fix it, as `@NAME` (default: its owner in the report)")
	f.IntVar(&request.Issue, "issue", 0, "the `NUMBER` of its issue (default: the one that notify opened)")
	f.StringVar(&request.Until, "until", "", "its last day, as a `DATE` (default: flakes.allowlist_days from today)")
	f.BoolVar(&release, "release", false, "take it out of quarantine")
	addJSONFlag(c, ws)
	return c
}
