package main

import (
	"cmp"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/memory"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
)

func memoryCommand(ws *workspace.Workspace) *cobra.Command {
	parent := &cobra.Command{
		Use:   "memory",
		Short: "Measure the machine's peak memory during a job",
		Example: `  almanac ci memory start
  almanac ci memory stop`,
	}
	return group(parent, memoryStartCommand(), memoryWatchCommand(), memoryStopCommand(ws))
}

func memoryStartCommand() *cobra.Command {
	return &cobra.Command{
		Use:         "start",
		Short:       "Start sampling in the background",
		Example:     "  almanac ci memory start",
		Args:        noArguments,
		Annotations: onlyWarns(ci.MemoryTitle),
		RunE: func(*cobra.Command, []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			session, err := memory.ForThisJob().Begin()
			if err != nil {
				return err
			}
			return exec.Command(self, "ci", "memory", "watch", session).Start()
		},
	}
}

// memoryWatchCommand is the process that `start` leaves behind.
func memoryWatchCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "watch SESSION",
		Hidden: true,
		Args:   oneArgument,
		RunE: func(_ *cobra.Command, args []string) error {
			return memory.ForThisJob().Watch(args[0], memory.Interval)
		},
	}
}

func memoryStopCommand(ws *workspace.Workspace) *cobra.Command {
	var step ci.Memory
	c := &cobra.Command{
		Use:   "stop",
		Short: "Stop sampling, print the peak, and write it for the harvest",
		Long: "Stop sampling and print the peak. Upload the file that it writes " +
			"in an artifact whose name starts with\n" + config.MeasurementsArtifact + ". It always exits 0.",
		Example:     "  almanac ci memory stop --workers 4",
		Args:        noArguments,
		Annotations: onlyWarns(ci.MemoryTitle),
		RunE: func(*cobra.Command, []string) error {
			// With a broken configuration, the peak is still reported, by the default limits.
			configErr := ws.Configure()
			step.Limits = &ws.Config.Memory
			step.Step = ws.Step()
			step.Job = cmp.Or(step.Job, os.Getenv("GITHUB_JOB"))
			step.Runner = os.Getenv("RUNNER_NAME")
			if err := step.Report(memory.ForThisJob().End()); err != nil {
				return err
			}
			return configErr
		},
	}
	f := c.Flags()
	f.StringVar(&step.File, "file", config.MeasurementsArtifact+".json", "the `FILE` to write")
	f.StringVar(&step.Job, "job", "", "the job's `NAME` (default: GITHUB_JOB)")
	f.Int32Var(&step.Workers, "workers", 0, "the `N` of test workers that the job used")
	return c
}
