package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/workspace"
)

func addLimitFlags(f *pflag.FlagSet, limits *night.Limits) {
	f.IntVar(&limits.MaxRequests, "max-requests", 0, "stop after `N` API requests")
	f.DurationVar(&limits.MaxTime, "max-time", 0, "stop after this long, like 50m, and until then wait out rate limits")
}

func harvestCommand(ws *workspace.Workspace) *cobra.Command {
	var limits night.Limits
	var run string
	c := &cobra.Command{
		Use:   "harvest",
		Short: "Fetch from GitHub what the store lacks",
		Long: `Fetch from GitHub what the store lacks: by default, all that GitHub still has.
It can be stopped at any point, and the next harvest goes on from there.`,
		Example: `  almanac harvest --repo acme/widgets
  almanac harvest --org acme --max-time 50m
  almanac harvest --since 2026-09-01 --until 2026-09-07 --max-requests 500`,
		Args: noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			var id int64
			if run != "" {
				var err error
				if id, err = ws.ParseRun(run); err != nil {
					return err
				}
			}
			return night.Harvest(c.Context(), ws, limits, id)
		}),
	}
	addLimitFlags(c.Flags(), &limits)
	c.Flags().StringVar(&run, "run", "", "harvest only the run with this `ID` or address")
	addJSONFlag(c, ws)
	return c
}

func runCommand(ws *workspace.Workspace) *cobra.Command {
	var options night.Options
	c := &cobra.Command{
		Use:   "run",
		Short: "Fetch the history and write the site, as the nightly does",
		Long: `Harvest, and then report. With a remote, the store is pulled first and pushed after the harvest, even one
that stopped part-way. Publishing and notifying happen if the configuration enables them.
--since and --until choose the window of the pin if there is one, and otherwise of an answer that is not published.`,
		Example: `  almanac run --remote origin --max-time 2h
  almanac run --org acme --remote origin`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			return night.Run(c.Context(), ws, options)
		},
	}
	addLimitFlags(c.Flags(), &options.Limits)
	c.Flags().StringVar(&options.Pin, "pin", "", "also freeze a report for ever, at reports/`NAME`/")
	c.Flags().Var(&options.Leg, "leg",
		"as one job of a matrix, only pull, harvest and push part `I/N` of an organisation's repositories")
	c.Flags().BoolVar(&options.SkipHarvest, "skip-harvest", false, "do all but the harvest, as after the legs")
	addPublicFlag(c.Flags(), &options.Public)
	return c
}

func scheduleCommand(ws *workspace.Workspace) *cobra.Command {
	var limits night.Limits
	c := &cobra.Command{
		Use:   "schedule",
		Short: "Do `run` on a cron schedule, on a host of your own",
		Long: "Do `run` at the times that schedule and timezone in the configuration give, until SIGTERM or Ctrl-C.\n" +
			"A night that was missed is caught up at the start, and one that fails is logged.",
		Example: "  almanac schedule --config /etc/almanac.toml --store /var/lib/almanac/store --out /var/www/ci",
		Args:    noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			return night.Schedule(c.Context(), ws, limits)
		},
	}
	addLimitFlags(c.Flags(), &limits)
	return c
}
