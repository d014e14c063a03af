package main

import (
	"github.com/spf13/cobra"

	"almanac/analyze/allowlist"
	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/retries"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/cmd/almanac/internal/workspace"
)

func testsCommand(ws *workspace.Workspace) *cobra.Command {
	var step ci.Tests
	var history string
	var exitCode int
	c := &cobra.Command{
		Use:   "tests FILE...",
		Short: "Judge this job's test reports as green, yellow or red",
		Long: `Judge this job's test reports. It exits 3 on a failure of a test that is not in quarantine, and on
a flaky pass of a test that is in breach or has been retried for too long.`,
		Example: `  almanac ci tests junit.xml
  almanac ci tests junit.xml --exit-code "$code"`,
		Args: someArguments,
		RunE: configured(ws, func(c *cobra.Command, files []string) (err error) {
			ctx := c.Context()
			step.Now, err = ws.Now()
			if err != nil {
				return err
			}
			if c.Flags().Changed("exit-code") {
				step.ExitCode = &exitCode
			}
			event := ci.EventFromEnv()
			step.Config = ws.Config
			step.Step = ws.Step()
			step.Files = files
			step.Repo, _ = ws.Repo(ctx) // outside a checkout and a workflow, it need not be known
			step.Allowlist = allowlist.New(&ws.Config.Flakes, retries.Read(ctx, ws), step.Now)
			step.History = ci.HistorySources(ctx, ws, history, step.Now)
			step.Uploads = workflows.Uploads(workspace.Checkout(), event.Workflow, event.Job)
			return step.Run(ctx)
		}),
	}
	f := c.Flags()
	f.StringVar(&history, "history", "",
		"a site's history.json or report.json, as a `PATH` or a URL (default: the store, the site or the remote)")
	f.StringVar(&step.Artifact, "artifact", "",
		"the `NAME` under which the reports are uploaded (default: the one in the workflow)")
	f.IntVar(&exitCode, "exit-code", 0, "the test runner's exit `CODE`, which the reports must account for")
	f.IntSliceVar(&step.FailureCodes, "failure-codes", []int{1, 100},
		"the exit `CODES` by which the runner says only that a test failed")
	f.BoolVar(&step.AllowSkipped, "allow-skipped", false, "be yellow, and not red, if every test was skipped")
	return c
}
