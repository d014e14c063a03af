package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/site"
)

func (a *app) publishCommand() *cobra.Command {
	var branch, dir string
	var check bool
	c := &cobra.Command{
		Use: "publish", Short: "Push the site to a Pages branch", Args: arguments(0, 0),
		Long:    "Push the site in --out to a Pages branch. Other people's files on that branch stay.\nA report is refused unless its repository is known to be public, or the configuration consents.",
		Example: "  almanac publish --remote origin --dir ci",
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) (err error) {
			if check {
				return a.mayPublish(c.Context(), cfg)
			}
			cfg.Publish.Branch = cmp.Or(branch, cfg.Publish.Branch)
			if cfg.Publish.Dir, err = config.SubFolder(cmp.Or(dir, cfg.Publish.Dir)); err != nil {
				return usagef("--dir: %w", err)
			}
			return a.publish(c.Context(), cfg)
		}),
	}
	c.Flags().StringVar(&branch, "branch", "", "the Pages `BRANCH` (default: publish.branch, which is gh-pages)")
	c.Flags().StringVar(&dir, "dir", "", "the `SUB`-folder of that branch (default: publish.dir)")
	c.Flags().BoolVar(&check, "check", false, "only check that the site may be made public, before a Pages deployment")
	return c
}

// mayPublish asks about the repository that the site itself describes, and asks now, as visibility can change.
func (a *app) mayPublish(ctx context.Context, cfg *config.Config) error {
	var record struct {
		Repo string `json:"repo"`
	}
	text, err := os.ReadFile(filepath.Join(a.outDir, "report.json"))
	if err != nil || json.Unmarshal(text, &record) != nil || record.Repo == "" {
		return fmt.Errorf("there is no site in %s; run `almanac report` first", a.outDir)
	}
	if cfg.Publish.MakePrivateDataPublic {
		return nil
	}
	var repo *gh.Repository
	client, err := a.clientFor(ctx, record.Repo, gh.Budget{})
	if err == nil {
		repo, err = client.Repository(ctx)
	}
	why := "is private"
	if err != nil {
		why = fmt.Sprintf("may be private (%v)", gh.Explain(err))
	} else if repo.Public() {
		return nil
	}
	return usagef("%s %s, and a Pages site is usually public; to publish its test names and failure messages all the same, set publish.make_private_data_public = true", record.Repo, why)
}

func (a *app) publish(ctx context.Context, cfg *config.Config) error {
	remote, err := a.remote(ctx, cfg)
	if err != nil {
		return err
	}
	if err := a.mayPublish(ctx, cfg); err != nil {
		return err
	}
	changed, err := site.Publish(ctx, remote, a.outDir, cfg.Publish.Branch, cfg.Publish.Dir)
	if err == nil && changed {
		a.logf("Published the site to %s of %s.", cfg.Publish.Branch, remote)
	} else if err == nil {
		a.logf("%s of %s has this site already.", cfg.Publish.Branch, remote)
	}
	return err
}
