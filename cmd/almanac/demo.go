package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/demo"
	"almanac/cmd/almanac/internal/workspace"
)

func demoCommand(ws *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Run the whole pipeline on a synthetic repository and organisation, with no token or network",
		Example: `  almanac demo
  almanac demo --out /tmp/almanac-demo`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error { return demo.Run(c.Context(), ws) },
	}
}
