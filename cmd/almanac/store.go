package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
)

func storeCommand(ws *workspace.Workspace) *cobra.Command {
	parent := &cobra.Command{
		Use:     "store",
		Short:   "Check, move and unite stores",
		Example: "  almanac store pull --remote origin",
	}
	return group(parent, verifyCommand(ws), mergeCommand(ws), forgetCommand(ws), pullCommand(ws), pushCommand(ws))
}

func verifyCommand(ws *workspace.Workspace) *cobra.Command {
	c := &cobra.Command{
		Use:     "verify",
		Short:   "Check every file of the store",
		Example: "  almanac store verify",
		Args:    noArguments,
		RunE:    configured(ws, func(c *cobra.Command, _ []string) error { return storage.Verify(c.Context(), ws) }),
	}
	addJSONFlag(c, ws)
	return c
}

func mergeCommand(ws *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:     "merge DIR...",
		Short:   "Add other stores to this one",
		Example: "  almanac store merge legs/*",
		Args:    someArguments,
		RunE:    func(c *cobra.Command, dirs []string) error { return storage.Merge(c.Context(), ws, dirs) },
	}
}

func forgetCommand(ws *workspace.Workspace) *cobra.Command {
	var unwanted forget.Unwanted
	var runs []string
	c := &cobra.Command{
		Use:   "forget",
		Short: "Remove a run, an artifact or a pin for good",
		Long: `Remove a run, an artifact or a pin for good: no harvest, merge or pull brings it back.
It first pulls the nightly's store, so that all of that is searched.
Its text also leaves the past nights and the site in --out, and a pin that quotes it is withdrawn.
The next push and publication drop it from the remote's ref and the Pages branch, and from their history.`,
		Example: "  almanac store forget --artifact 9966437168",
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			var err error
			if unwanted.Runs, err = ws.ParseRuns(runs); err != nil {
				return err
			}
			return storage.Forget(c.Context(), ws, unwanted)
		}),
	}
	c.Flags().StringSliceVar(&runs, "run", nil, "the `ID` or address of a run")
	c.Flags().Int64SliceVar(&unwanted.Artifacts, "artifact", nil, "the `ID` of an artifact")
	c.Flags().StringSliceVar(&unwanted.Pins, "pin", nil, "the `NAME` of a pinned report, to withdraw it")
	addJSONFlag(c, ws)
	return c
}

const transferHelp = ` Neither side loses anything.
A git remote keeps it in refs/almanac/store, which an ordinary clone does not fetch.
With --remote s3://BUCKET/PREFIX it is kept in S3, by way of the AWS_* variables.
With no remote given, it is the one that the checkout's nightly uses.`

const someDaysHelp = `
With --since or --until it takes only those days. The usual report reads the last 92.`

func pullCommand(ws *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:     "pull",
		Short:   "Add the remote's store to the local one",
		Long:    "Add the remote's store to the local one." + transferHelp + someDaysHelp,
		Example: "  almanac store pull --remote origin\n  almanac store pull --remote origin --since 100d",
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			return storage.Pull(c.Context(), ws.WithNightlysRemote())
		}),
	}
}

const pushHelp = `
It sends every day, and also takes in the remote's. With --since or --until it takes in only those days.`

func pushCommand(ws *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:     "push",
		Short:   "Add the local store to the remote's",
		Long:    "Add the local store to the remote's." + transferHelp + pushHelp,
		Example: "  almanac store push --remote origin",
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			return storage.Push(c.Context(), ws.WithNightlysRemote())
		}),
	}
}
