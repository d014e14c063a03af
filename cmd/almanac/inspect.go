package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/inspect"
	"almanac/cmd/almanac/internal/workspace"
)

func inspectCommand(ws *workspace.Workspace) *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Show what almanac reads in a report, a job's log, a bundle or a folder",
		Example: `  almanac inspect junit.xml
  almanac inspect job.log
  almanac inspect --json build/test-results bundle.zip`,
		Args: someArguments,
		RunE: configured(ws, func(_ *cobra.Command, paths []string) error {
			return inspect.Run(ws.Console, ws.Config, paths, asJSON)
		}),
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each file")
	return c
}
