package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/render/actions"
)

func shardCommand(ws *workspace.Workspace) *cobra.Command {
	var step ci.Shard
	var shard, granularity string
	var count int
	var parts []string
	c := &cobra.Command{
		Use:   "shard",
		Short: "Print one shard's share of the items on stdin",
		Long: `Read files or test ids from stdin, one a line, and print those of one shard. Every item lands in exactly
one shard, whatever is wrong with the timings. With --prove, check a whole split instead.`,
		Example: `  git ls-files 'tests/test_*.py' | almanac ci shard --timings timings.json --shard 2/4
  almanac ci shard --prove 2 --part 1/2=one.txt --part 2/2=two.txt < all.txt`,
		Args: noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			step.Config = &ws.Config.Shards
			step.Step = actions.FromEnv(ws.Stderr)
			step.Input = c.InOrStdin()
			step.Granularity = ci.Granularity(granularity)
			if c.Flags().Changed("prove") {
				if count < 1 || count > ci.MaxShards || shard != "" {
					return fault.Usagef("--prove takes the number of shards, and no --shard")
				}
				return step.Prove(count, parts)
			}
			position, err := ci.ParsePosition(shard)
			if err != nil {
				return err
			}
			return step.Select(ws.Stdout, position)
		}),
	}
	f := c.Flags()
	f.StringVar(&step.TimingsFile, "timings", "",
		"a `FILE` of timings: the site's timings.json, or one of pytest-split or Knapsack")
	f.StringVar(&step.Suite, "suite", "", "the `SUITE` to take from timings.json (default: all)")
	f.StringVar(&shard, "shard", "", "this shard, as `I/N`")
	f.StringVar(&granularity, "granularity", "", "the `KIND` of item: file or test (default: test if an item has ::)")
	f.StringVar(&step.RosterFile, "roster", "", "a `FILE` of items that the fast job runs, and no shard does")
	f.BoolVar(&step.Strict, "strict", false, "exit 3 if the timings have drifted past shards.max_drift")
	f.IntVar(&count, "prove", 0, "check that `N` shards and the roster are disjoint, and cover stdin")
	f.StringArrayVar(&parts, "part", nil, "for --prove, what a job really selects, as `NAME=FILE`; NAME is I/N or fast")
	return c
}

func uniqueCommand(ws *workspace.Workspace) *cobra.Command {
	var baseConfig string
	c := &cobra.Command{
		Use:   "unique JOB@RUNS-ON=FILE...",
		Short: "Check that no two jobs of one OS tier select the same test",
		Long: `Check that no two jobs of one OS tier select the same test. A FILE is a job's test reports, or a list of
its tests, as its runner prints it or one id or file a line.
A check that would prove nothing fails.`,
		Example: "  almanac ci unique fast@ubuntu-latest=fast.txt battery@ubuntu-latest=battery.xml",
		Args:    someArguments,
		RunE: configured(ws, func(_ *cobra.Command, jobs []string) error {
			step := ci.Unique{Config: &ws.Config.Unique, Step: ws.Step(), Jobs: jobs, BaseConfigFile: baseConfig}
			return step.Run()
		}),
	}
	c.Flags().StringVar(&baseConfig, "base-config", "",
		"the base branch's configuration `FILE`, to check that the allowlist has not grown")
	return c
}
