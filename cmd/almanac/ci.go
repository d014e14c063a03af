package main

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/ci"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/render/actions"
	"almanac/render/comment"
)

func (a *app) ciCommand() *cobra.Command {
	return group("ci", "Apply the report's rules as steps inside a workflow", "  almanac ci tests junit.xml",
		a.ciTests(), a.ciVerdict(), a.ciNeeds(), a.ciRoute(), a.ciGreen(), a.ciShard(), a.ciUnique(), a.ciHeadroom(), a.ciTopology(), a.ciProbe(), a.ciMemory())
}

func (a *app) ciTests() *cobra.Command {
	var history string
	c := &cobra.Command{
		Use: "tests FILE...", Short: "Judge this job's test reports as green, yellow or red", Args: arguments(1, -1),
		Long:    "Judge this job's test reports. It exits 3 on a failure, and on a flaky pass of a test that is in breach\nor whose allowlist entry has expired.",
		Example: "  almanac ci tests junit.xml --history https://acme.github.io/widgets/report.json",
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, files []string) error {
			now, err := a.now()
			if err != nil {
				return err
			}
			if history == "" && siteURL(cfg) != "" {
				history = siteURL(cfg) + "report.json"
			}
			return (&ci.Tests{Config: cfg, Step: a.step(), Files: files, History: history, Now: now}).Run(c.Context())
		}),
	}
	c.Flags().StringVar(&history, "history", "", "the last report.json, as a `PATH` or a URL (default: the one under publish.url)")
	return c
}

func (a *app) ciVerdict() *cobra.Command {
	v := ci.Verdict{Pause: 2 * time.Second}
	c := &cobra.Command{
		Use: "verdict", Short: "Print, and post, the verdict on a head", Args: arguments(0, 0),
		Long:    "Print the verdict comment for a pull request's head, and with --post add it unless it is there already.\nWithout --pr, judge the default branch, and open an incident if it is red.",
		Example: "  almanac ci verdict --pr 412 --post",
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) (err error) {
			if v.Client, err = a.client(c.Context(), cfg, gh.Budget{}); err != nil {
				return err
			}
			if len(cfg.Verdicts.Required) == 0 {
				a.logf("Note: verdicts.required names no workflow, so every head stays at running.")
			}
			v.Config, v.Step, v.Checkout = &cfg.Verdicts, a.step(), checkout()
			v.Reporter = comment.Reporter{Repo: v.Client.Repo(), RunID: os.Getenv("GITHUB_RUN_ID"), Attempt: os.Getenv("GITHUB_RUN_ATTEMPT")}
			return v.Run(c.Context())
		}),
	}
	c.Flags().IntVar(&v.Pull, "pr", 0, "the pull request's `NUMBER`")
	c.Flags().BoolVar(&v.Post, "post", false, "write the comment or the incident")
	return c
}

func (a *app) ciNeeds() *cobra.Command {
	var n ci.Needs
	var skip string
	c := &cobra.Command{
		Use: "needs", Short: "Be the one required check: pass only if every selected job succeeded", Args: arguments(0, 0),
		Example: `  almanac ci needs --route "$ROUTE" --skip "$SKIP"`,
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) (err error) {
			if n.Client, err = a.client(c.Context(), cfg, gh.Budget{}); err != nil {
				return err
			}
			n.Config, n.Event, n.Step, n.Covered = cfg, ci.EventFromEnv(), a.step(), skip == "true"
			return n.Run(c.Context())
		}),
	}
	c.Flags().StringVar(&n.Route, "route", "", "the route output of ci route, which is `JSON`")
	c.Flags().StringVar(&skip, "skip", "", "the skip `OUTPUT` of ci green")
	return c
}

func (a *app) ciRoute() *cobra.Command {
	var lint bool
	c := &cobra.Command{
		Use: "route", Short: "Decide which jobs this change needs; in any doubt, all", Args: arguments(0, 0),
		Example: "  almanac ci route\n  almanac ci route --lint",
		RunE: func(c *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if lint {
				if err != nil {
					return err
				}
				return ci.LintRoute(c.Context(), &cfg.Route, a.step())
			}
			r := ci.Route{Event: ci.EventFromEnv(), Step: a.step(), ConfigFile: filepath.ToSlash(filepath.Clean(a.configFile()))}
			if err != nil {
				r.Step.Annotate(actions.Warning, "almanac ci route", "Everything runs: %v", err)
			} else {
				r.Config = &cfg.Route
			}
			r.Client = func() (*gh.Client, error) { return a.client(c.Context(), cmp.Or(cfg, config.Default()), gh.Budget{}) }
			return r.Run(c.Context())
		},
	}
	c.Flags().BoolVar(&lint, "lint", false, "instead, check the routing against the tracked files")
	return c
}

func (a *app) ciGreen() *cobra.Command {
	return &cobra.Command{
		Use: "green", Short: "Let a pull request marked ready skip a merge that has passed already", Args: arguments(0, 0),
		Example: "  almanac ci green", Annotations: map[string]string{neverFails: "almanac ci green"},
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) error {
			client := func() (*gh.Client, error) { return a.client(c.Context(), cfg, gh.Budget{}) }
			return (&ci.Green{Client: client, FullLabel: cfg.Route.FullLabel, Event: ci.EventFromEnv(), Step: a.step()}).Run(c.Context())
		}),
	}
}
