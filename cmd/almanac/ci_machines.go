package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cluster"
	"almanac/cmd/almanac/internal/memory"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/words"
)

func (a *app) ciHeadroom() *cobra.Command {
	var h ci.Headroom
	var limit int
	c := &cobra.Command{
		Use: "headroom", Short: "Judge this job's cluster against the band", Args: arguments(0, 0), Annotations: map[string]string{neverFails: ci.InstrumentTitle},
		Long:    "Judge a headroom series. It exits 3 only if the cluster is oversubscribed and the gate is not withheld.\nAny fault of the instrument, a usage error included, is a warning and exits 0.",
		Example: "  almanac ci headroom --series traces/headroom.jsonl --census traces/headroom-census.json --json summary.json",
		RunE: a.configured(func(_ *cobra.Command, cfg *config.Config, _ []string) (err error) {
			defer func() {
				if crash := recover(); crash != nil {
					err = fmt.Errorf("almanac crashed: %v", crash)
				}
			}()
			if h.Series == "" || limit < 0 {
				return usagef("--series is required, and --census-limit cannot be negative")
			}
			h.Config, h.Step = &cfg.Headroom, a.step()
			h.Config.CensusLimit = cmp.Or(limit, h.Config.CensusLimit)
			return h.Run()
		}),
	}
	f := c.Flags()
	f.StringVar(&h.Series, "series", "", "the probe's `FILE`")
	f.StringVar(&h.Census, "census", "", "the `FILE` with the scheduler's log")
	f.IntVar(&limit, "census-limit", 0, "the `N` of records at which the census was cut off (default: headroom.census_limit)")
	f.StringVar(&h.Waits, "waits", "", "the `FILE` of waits for capacity")
	f.StringVar(&h.Label, "label", "", "a `TEXT` that names this cluster")
	f.StringVar(&h.JSON, "json", "", "write the summary record to this `FILE`")
	return c
}

const clusterHelp = "\nThe cluster is that of SHAKENFIST_API_URL, SHAKENFIST_NAMESPACE and SHAKENFIST_KEY."

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

func (a *app) ciTopology() *cobra.Command {
	var patience, interval float64
	c := &cobra.Command{
		Use: "topology", Short: "Wait for the cluster to meet the structural minimum", Args: arguments(0, 0),
		Long: "Wait for the cluster to meet the structural minimum, and exit 3 if it does not or cannot be read." + clusterHelp, Example: "  almanac ci topology",
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) error {
			return ci.Topology(c.Context(), cluster.FromEnv(), &cfg.Headroom.Minimum, seconds(patience), seconds(max(interval, 0.01)), a.step())
		}),
	}
	c.Flags().Float64Var(&patience, "max-seconds", 420, "give up after this many `SECONDS`")
	c.Flags().Float64Var(&interval, "interval", 10, "the `SECONDS` between tries")
	return c
}

func (a *app) ciProbe() *cobra.Command {
	var limit, interval float64
	c := &cobra.Command{
		Use: "probe OUTPUT", Short: "Sample the cluster's resources into a headroom series", Args: arguments(1, 1),
		Long:    "Append a sample of the cluster to OUTPUT at fixed intervals. A poll that fails gives an error line." + clusterHelp,
		Example: "  almanac ci probe traces/headroom.jsonl --max-seconds 3600 &",
		RunE: func(c *cobra.Command, args []string) error {
			if limit <= 0 {
				return usagef("give --max-seconds, so that the probe ends even if nothing stops it")
			}
			if err := os.MkdirAll(filepath.Dir(args[0]), 0o755); err != nil {
				return err
			}
			written, lost := cluster.FromEnv().Probe(c.Context(), args[0], seconds(limit), seconds(interval))
			if written == 0 && lost > 0 {
				return fmt.Errorf("cannot write to %s; check the path and the disk", args[0])
			}
			a.logf("Wrote %s to %s, and lost %d.", words.Count(written, "line"), args[0], lost)
			return nil
		},
	}
	c.Flags().Float64Var(&limit, "max-seconds", 0, "stop after this many `SECONDS`")
	c.Flags().Float64Var(&interval, "interval", cluster.DefaultInterval.Seconds(), "the `SECONDS` between polls")
	return c
}

func (a *app) ciMemory() *cobra.Command {
	sampler := memory.Sampler{Dir: filepath.Join(cmp.Or(os.Getenv("RUNNER_TEMP"), os.TempDir()), "almanac-memory"), Meminfo: "/proc/meminfo"}
	harmless := map[string]string{neverFails: ci.MemoryTitle}
	start := &cobra.Command{
		Use: "start", Short: "Start sampling in the background", Args: arguments(0, 0), Annotations: harmless, Example: "  almanac ci memory start",
		RunE: func(*cobra.Command, []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			session, err := sampler.Begin()
			if err != nil {
				return err
			}
			return exec.Command(self, "ci", "memory", "watch", session).Start() // it outlives this command
		},
	}
	watch := &cobra.Command{
		Use: "watch SESSION", Hidden: true, Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return sampler.Watch(args[0], memory.Interval) },
	}
	m := data.Measurement{Runner: os.Getenv("RUNNER_NAME")}
	var path string
	stop := &cobra.Command{
		Use: "stop", Short: "Stop sampling, print the peak, and write it for the harvest", Args: arguments(0, 0), Annotations: harmless,
		Long:    "Stop sampling and print the peak. Upload the file that it writes in an artifact whose name starts with\n" + config.MeasurementsArtifact + ". It always exits 0.",
		Example: "  almanac ci memory stop --workers 4",
		RunE: func(*cobra.Command, []string) error {
			cfg, err := a.config()
			m.Job = cmp.Or(m.Job, os.Getenv("GITHUB_JOB"))
			return cmp.Or(ci.ReportMemory(sampler.End(), m, path, &cmp.Or(cfg, config.Default()).Memory, a.step()), err)
		},
	}
	stop.Flags().StringVar(&path, "file", config.MeasurementsArtifact+".json", "the `FILE` to write")
	stop.Flags().StringVar(&m.Job, "job", "", "the job's `NAME` (default: GITHUB_JOB)")
	stop.Flags().Int32Var(&m.Workers, "workers", 0, "the `N` of test workers that the job used")
	return group("memory", "Measure the machine's peak memory during a job", "  almanac ci memory start\n  almanac ci memory stop", start, watch, stop)
}
