package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/scaffold"
	"almanac/cmd/almanac/internal/workspace"
)

func initCommand(ws *workspace.Workspace) *cobra.Command {
	var options scaffold.Options
	var pages string
	c := &cobra.Command{
		Use:   "init",
		Short: "Write almanac.toml and the nightly workflow",
		Long: `Look at the repository's recent runs and a sample of each artifact, and write almanac.toml and the
nightly workflow. It sets up nothing that would replace a Pages site.
With --org, the one workflow covers a whole organisation, and is best kept in a private repository.
With --remote s3://BUCKET/PREFIX, the workflows keep the store there.
Run again, it shows how its workflows would change, and changes them only with --upgrade.`,
		Example: `  almanac init
  almanac init --action acme/almanac@v1 --verdicts --sweep
  almanac init --org acme --legs 4
  almanac init --upgrade`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			options.OwnSource = source
			options.EachRunIsGiven = c.Flags().Changed("each-run")
			options.Pages = scaffold.Pages(pages)
			return scaffold.Run(c.Context(), ws, options)
		},
	}
	f := c.Flags()
	f.StringVar(&options.Action, "action", "",
		"where workflows get almanac, as `OWNER/REPO@REF` or ./PATH "+
			"(default: the repository that this binary was built from)")
	f.StringVar(&pages, "pages", "",
		"the `WAY` to publish: deploy (replaces the whole Pages site), branch or none (default: whichever is safe)")
	f.BoolVar(&options.EachRun, "each-run", true,
		"harvest each failed run as it ends, before a re-run can delete its reports")
	f.BoolVar(&options.Verdicts, "verdicts", false, "also comment on each pull request with its overall result")
	f.BoolVar(&options.Sweep, "sweep", false, "also look for such comments that are stuck, every four hours")
	f.IntVar(&options.Legs, "legs", 0, "with --org, spread the harvest over a matrix of `N` jobs (default: one job)")
	f.BoolVar(&options.Upgrade, "upgrade", false, "replace the workflows that an earlier init wrote")
	addJSONFlag(c, ws)
	return c
}
