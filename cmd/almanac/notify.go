package main

import (
	"context"
	"errors"
	"maps"
	"os"

	"github.com/spf13/cobra"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/notify"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/comment"
)

func (a *app) notifyCommand() *cobra.Command {
	var post, sweepOnly bool
	c := &cobra.Command{
		Use: "notify", Short: "Open flake issues, watch for stale heads, and escalate nightlies", Args: arguments(0, 0),
		Long:    "Plan flake issues, comments on heads stuck at running, and issues for nightlies that do not pass.\nIt prints the plan, and writes only with --post. It never posts a verdict.",
		Example: "  almanac notify\n  almanac notify --post",
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) error {
			ctx := c.Context()
			now, err := a.now()
			if err != nil {
				return err
			}
			if sweepOnly {
				return a.sweep(ctx, cfg, now, post)
			}
			if err := a.reading(func(*data.Store) error { return nil }); err != nil {
				return err
			}
			return a.writing(ctx, "notify", func(store *data.Writer) error {
				record, err := a.judge(ctx, cfg, store.Store, &question{since: a.since, until: a.until, now: now})
				if err != nil {
					return err
				}
				return a.notify(ctx, cfg, store, record, post)
			})
		}),
	}
	c.Flags().BoolVar(&post, "post", false, "carry out the plan")
	c.Flags().BoolVar(&sweepOnly, "sweep-only", false, "only watch for stale heads, which needs no store")
	return c
}

func (a *app) sweep(ctx context.Context, cfg *config.Config, now utc.Time, post bool) error {
	client, err := a.client(ctx, cfg, gh.Budget{})
	if err != nil {
		return err
	}
	repo, err := client.Repository(ctx)
	if err != nil {
		return err
	}
	n := &notify.Notifier{Client: client, Config: cfg, Step: a.step(), Now: now}
	if err := n.PlanSweep(ctx, repo.DefaultBranch); err != nil {
		return err
	}
	return a.carryOut(ctx, n, post)
}

func (a *app) notify(ctx context.Context, cfg *config.Config, store *data.Writer, record *analyze.Record, post bool) error {
	client, err := a.clientFor(ctx, record.Repo, gh.Budget{})
	if err != nil {
		return err
	}
	repo := store.Repo(record.Repo)
	n := &notify.Notifier{Client: client, Config: cfg, Step: a.step(), Now: record.Generated, Links: comment.Links{Repo: repo.URL, Site: siteURL(cfg)}}
	if err := n.PlanFlakes(ctx, record, repo.Issues); err != nil {
		return err
	}
	if len(cfg.Verdicts.Required) > 0 { // otherwise no reporter posts verdicts
		if err := n.PlanSweep(ctx, repo.DefaultBranch); err != nil {
			return err
		}
	}
	// A nightly that is not harvested yet would look like one that did not run.
	if ref := os.Getenv("GITHUB_REF"); (ref == "" || ref == "refs/heads/"+repo.DefaultBranch) && record.Coverage.RunsPending+record.Coverage.ArtifactsPending == 0 {
		n.PlanEscalation(ctx, record)
	}
	err = a.carryOut(ctx, n, post)
	if post && len(n.Issues) > 0 {
		err = errors.Join(err, store.Commit(repo.Name, nil, func(s *data.State) {
			if s.Issues == nil {
				s.Issues = map[testid.ID]int{}
			}
			maps.Copy(s.Issues, n.Issues)
		}))
	}
	return err
}

func (a *app) carryOut(ctx context.Context, n *notify.Notifier, post bool) error {
	for _, write := range n.Plan {
		a.printf("Plan: %s", write.Summary)
	}
	switch {
	case len(n.Plan) == 0:
		a.printf("There is nothing to post.")
	case !post:
		a.printf("Nothing was written. Add --post to make %s.", words.Count(len(n.Plan), "change"))
	default:
		return n.Apply(ctx)
	}
	return nil
}
