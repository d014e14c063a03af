package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/notify"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
)

func notifyCommand(ws *workspace.Workspace) *cobra.Command {
	var post, sweepOnly bool
	c := &cobra.Command{
		Use:   "notify",
		Short: "Open and close issues about flaky tests and failures, and tell Slack",
		Long: `Plan issues for flaky tests, flaky jobs, recurring causes and each [[verdicts.backstop]] that does not
pass, and comments on pull requests whose verdict is stuck at running.
With a webhook's address in ALMANAC_SLACK_WEBHOOK, also tell Slack which alerts began and ended.
It prints the plan, and writes only with --post. It never posts a verdict.`,
		Example: `  almanac notify
  almanac notify --post`,
		Args: noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			mode := notify.DryRun
			if post {
				mode = notify.Post
			}
			if sweepOnly {
				return notify.Sweep(c.Context(), ws, mode)
			}
			storage.PullIfMissing(c.Context(), ws)
			return notify.Run(c.Context(), ws, mode)
		}),
	}
	c.Flags().BoolVar(&post, "post", false, "carry out the plan")
	c.Flags().BoolVar(&sweepOnly, "sweep-only", false, "only look for verdicts that are stuck, which needs no store")
	addJSONFlag(c, ws)
	return c
}
