package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/gh"
	"almanac/render/comment"
)

func ciCommand(ws *workspace.Workspace) *cobra.Command {
	parent := &cobra.Command{
		Use:     "ci",
		Short:   "Apply the report's rules as steps inside a workflow",
		Example: "  almanac ci tests junit.xml",
	}
	return group(parent,
		followCommand(ws),
		greenCommand(ws),
		headroomCommand(ws),
		memoryCommand(ws),
		needsCommand(ws),
		probeCommand(ws),
		releaseCommand(ws),
		routeCommand(ws),
		shardCommand(ws),
		testsCommand(ws),
		topologyCommand(ws),
		uniqueCommand(ws),
		verdictCommand(ws),
	)
}

func connector(ctx context.Context, ws *workspace.Workspace) ci.Connect {
	return func() (*gh.Client, error) { return ws.Client(ctx) }
}

func verdictCommand(ws *workspace.Workspace) *cobra.Command {
	var pull int
	var post bool
	c := &cobra.Command{
		Use:   "verdict",
		Short: "Print, and post, one verdict over all of a commit's workflows",
		Long: `Print the verdict comment for a pull request's head, and with --post add it unless it is there already.
Without --pr, judge the default branch, and open an incident if it is red.`,
		Example: "  almanac ci verdict --pr 412 --post",
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			client, err := ws.Client(c.Context())
			if err != nil {
				return err
			}
			step := ci.Verdict{
				Client:   client,
				Config:   ws.Config,
				Step:     ws.Step(),
				Checkout: workspace.Checkout(),
				Pull:     pull,
				Post:     post,
				Pause:    2 * time.Second,
				Reporter: comment.Reporter{
					RunID:   os.Getenv("GITHUB_RUN_ID"),
					Attempt: os.Getenv("GITHUB_RUN_ATTEMPT"),
				},
			}
			return step.Run(c.Context())
		}),
	}
	c.Flags().IntVar(&pull, "pr", 0, "the pull request's `NUMBER`")
	c.Flags().BoolVar(&post, "post", false, "write the comment or the incident")
	return c
}

func releaseCommand(ws *workspace.Workspace) *cobra.Command {
	var step ci.Release
	var patience, interval float64
	c := &cobra.Command{
		Use:   "release",
		Short: "Refuse to release a commit on which the scheduled full test run has not passed",
		Long: `Check that each [[verdicts.backstop]] ran its whole suite on this very commit, and passed. It waits for a
night that has begun, and exits 3 if one is missing, red, too slow or cannot be read.`,
		Example: "  almanac ci release",
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) (err error) {
			if interval <= 0 {
				return fault.Usagef("--interval must be above 0")
			}
			if step.Client, err = ws.Client(c.Context()); err != nil {
				return err
			}
			step.Config = ws.Config
			step.Step = ws.Step()
			step.SHA = cmp.Or(step.SHA, os.Getenv("GITHUB_SHA"))
			step.Patience = seconds(patience)
			step.Interval = seconds(interval)
			return step.Run(c.Context())
		}),
	}
	f := c.Flags()
	f.StringVar(&step.SHA, "sha", "", "the `COMMIT` to release (default: GITHUB_SHA)")
	f.StringArrayVar(&step.Workflows, "workflow", nil, "check only the backstop with this `FILE` name (default: all)")
	f.Float64Var(&patience, "max-seconds", 3600, "wait this many `SECONDS` for a night that has begun")
	f.Float64Var(&interval, "interval", 30, "the `SECONDS` between looks")
	return c
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
