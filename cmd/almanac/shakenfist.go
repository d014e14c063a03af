package main

// The commands in this file are for CI that runs on Shaken Fist clusters. Nothing else needs them.

import (
	"os"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/shakenfist"
	"almanac/cmd/almanac/internal/workspace"
)

const clusterHelp = "\nThe cluster is that of SHAKENFIST_API_URL, SHAKENFIST_NAMESPACE and SHAKENFIST_KEY."

func headroomCommand(ws *workspace.Workspace) *cobra.Command {
	var step shakenfist.Headroom
	c := &cobra.Command{
		Use:   "headroom",
		Short: "Fail if this job's Shaken Fist cluster was too full",
		Long: `Judge a headroom series. It exits 3 only if the cluster is oversubscribed and the gate is not withheld.
CI_HEADROOM_GATE=false turns the gate off, and so does gate_armed = false in the job's [[headroom.bundle]].
Any fault of the instrument, a usage error included, is a warning and exits 0.`,
		Example: "  almanac ci headroom --series traces/headroom.jsonl --census traces/headroom-census.json " +
			"--json summary.json",
		Args:        noArguments,
		Annotations: onlyWarns(shakenfist.InstrumentTitle),
		RunE: configured(ws, func(*cobra.Command, []string) error {
			step.Config = &ws.Config.Headroom
			step.Step = ws.Step()
			step.Job = os.Getenv("GITHUB_JOB")
			step.GateSetting = os.Getenv(shakenfist.GateVariable)
			return step.Run()
		}),
	}
	f := c.Flags()
	f.StringVar(&step.SeriesFile, "series", "", "the probe's `FILE`")
	f.StringVar(&step.CensusFile, "census", "", "the `FILE` with the scheduler's log")
	f.IntVar(&step.CensusLimit, "census-limit", 0,
		"the `N` of records at which the census was cut off (default: headroom.census_limit)")
	f.StringVar(&step.WaitsFile, "waits", "", "the `FILE` of waits for capacity")
	f.StringVar(&step.Label, "label", "", "a `TEXT` that names this cluster")
	f.StringVar(&step.Bundle, "bundle", "",
		"the `NAME` of the artifact that this job uploads (default: found by the label and the job's key)")
	f.StringVar(&step.RecordFile, "json", "", "write the summary record to this `FILE`")
	return c
}

func topologyCommand(ws *workspace.Workspace) *cobra.Command {
	var patience, interval float64
	c := &cobra.Command{
		Use:   "topology",
		Short: "Wait until a Shaken Fist cluster is large enough",
		Long: "Wait for the cluster to meet the structural minimum, and exit 3 if it does not or cannot be read." +
			clusterHelp,
		Example: "  almanac ci topology",
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			step := shakenfist.Topology{
				Cluster:  shakenfist.ClusterFromEnv(),
				Minimum:  &ws.Config.Headroom.Minimum,
				Step:     ws.Step(),
				Patience: seconds(patience),
				Interval: seconds(interval),
			}
			return step.Run(c.Context())
		}),
	}
	c.Flags().Float64Var(&patience, "max-seconds", 420, "give up after this many `SECONDS`")
	c.Flags().Float64Var(&interval, "interval", 10, "the `SECONDS` between tries")
	return c
}

func probeCommand(ws *workspace.Workspace) *cobra.Command {
	var limit, interval float64
	c := &cobra.Command{
		Use:   "probe OUTPUT",
		Short: "Sample a Shaken Fist cluster's resources",
		Long: "Append a sample of the cluster to OUTPUT at fixed intervals. A poll that fails gives an error line." +
			clusterHelp,
		Example: "  almanac ci probe traces/headroom.jsonl --max-seconds 3600 &",
		Args:    oneArgument,
		RunE: func(c *cobra.Command, args []string) error {
			probe := shakenfist.Probe{
				Cluster:  shakenfist.ClusterFromEnv(),
				Console:  ws.Console,
				File:     args[0],
				Limit:    seconds(limit),
				Interval: seconds(interval),
			}
			return probe.Run(c.Context())
		},
	}
	f := c.Flags()
	f.Float64Var(&limit, "max-seconds", 0, "stop after this many `SECONDS`")
	f.Float64Var(&interval, "interval", shakenfist.DefaultProbeInterval.Seconds(), "the `SECONDS` between polls")
	return c
}

func importCommand(ws *workspace.Workspace) *cobra.Command {
	c := &cobra.Command{
		Use:   "import FILE...",
		Short: "Add summaries of Shaken Fist clusters that another harvester wrote",
		Long: `Add JSON Lines of headroom summary records, of versions 1 to 4.
Each goes to the repository that it names. If any line is bad, nothing is added.`,
		Example: "  almanac import records.jsonl",
		Args:    someArguments,
		RunE:    func(c *cobra.Command, paths []string) error { return shakenfist.Import(c.Context(), ws, paths) },
	}
	addJSONFlag(c, ws)
	return c
}
