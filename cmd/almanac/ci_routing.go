package main

// The commands in this file are the steps of a workflow that runs only the jobs which a change needs.

import (
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
)

func needsCommand(ws *workspace.Workspace) *cobra.Command {
	var route, skip string
	c := &cobra.Command{
		Use:     "needs",
		Short:   "Be the one required check: pass only if every selected job succeeded",
		Example: `  almanac ci needs --route "$ROUTE" --skip "$SKIP"`,
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			client, err := ws.Client(c.Context())
			if err != nil {
				return err
			}
			step := ci.Needs{
				Client:   client,
				Config:   ws.Config,
				Event:    ci.EventFromEnv(),
				Step:     ws.Step(),
				Checkout: workspace.Checkout(),
				Pause:    time.Second,
				Route:    route,
				Covered:  skip == "true",
			}
			return step.Run(c.Context())
		}),
	}
	c.Flags().StringVar(&route, "route", "", "the route output of ci route, which is `JSON`")
	c.Flags().StringVar(&skip, "skip", "", "the skip `OUTPUT` of ci green")
	return c
}

func routeCommand(ws *workspace.Workspace) *cobra.Command {
	var lint bool
	c := &cobra.Command{
		Use:   "route",
		Short: "Decide which jobs this change needs; in any doubt, all",
		Example: `  almanac ci route
  almanac ci route --lint`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			configErr := ws.Configure()
			if lint && configErr != nil {
				return configErr
			}
			if lint {
				return ci.LintRoute(c.Context(), &ws.Config.Route, ws.Step())
			}
			step := ci.Route{
				Config:      &ws.Config.Route,
				ConfigFile:  ws.ConfigFile(),
				ConfigError: configErr,
				Checkout:    workspace.Checkout(),
				Event:       ci.EventFromEnv(),
				Step:        ws.Step(),
				Connect:     connector(c.Context(), ws),
			}
			return step.Run(c.Context())
		},
	}
	c.Flags().BoolVar(&lint, "lint", false, "instead, check the routing against the tracked files")
	return c
}

func greenCommand(ws *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:         "green",
		Short:       "Skip the jobs of a draft that is marked ready, if the same code has passed",
		Example:     "  almanac ci green",
		Args:        noArguments,
		Annotations: onlyWarns(ci.GreenTitle),
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			step := ci.Green{
				Connect:    connector(c.Context(), ws),
				Config:     ws.Config,
				ConfigFile: ws.ConfigFile(),
				Checkout:   workspace.Checkout(),
				Event:      ci.EventFromEnv(),
				Step:       ws.Step(),
			}
			return step.Run(c.Context())
		}),
	}
}

func followCommand(ws *workspace.Workspace) *cobra.Command {
	var attempt int
	c := &cobra.Command{
		Use:   "follow RUN",
		Short: "Find the run that has the reports of one that ci green let skip",
		Long: `Find the run that has the reports of a run: the one that it skipped for, or else itself.
RUN is an id or an address. It exits 1 in any doubt.`,
		Example: "  almanac ci follow 18234567890",
		Args:    oneArgument,
		RunE: configured(ws, func(c *cobra.Command, args []string) error {
			id, err := ws.ParseRun(args[0])
			if err != nil {
				return err
			}
			if attempt < 0 {
				return fault.Usagef("--attempt counts from 1")
			}
			client, err := ws.Client(c.Context())
			if err != nil {
				return err
			}
			step := ci.Follow{Client: client, Step: ws.Step(), RunID: id, Attempt: attempt}
			return step.Run(c.Context())
		}),
	}
	c.Flags().IntVar(&attempt, "attempt", 0, "the `NUMBER` of the run's attempt (default: its latest)")
	return c
}
