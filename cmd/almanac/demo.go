package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
	"almanac/site"
)

// demoDir keeps the demo apart from a real store and site.
const demoDir = ".almanac/demo"

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Run the whole pipeline on a synthetic repository, with no token or network", Args: arguments(0, 0),
		Example: "  almanac demo\n  almanac demo --out /tmp/almanac-demo",
		RunE: func(c *cobra.Command, _ []string) error {
			if a.storeDir != defaultStore {
				return usagef("the demo makes its store anew in %s; leave out --store", demoDir)
			}
			if a.storeDir, a.configFlag, a.repoFlag = filepath.Join(demoDir, "store"), filepath.Join(demoDir, config.FileName), ""; a.outDir == defaultOut {
				a.outDir = filepath.Join(demoDir, "site")
			}
			if _, err := site.Check(a.outDir); err != nil {
				return asUsage(err)
			}
			now, err := a.now()
			if err != nil {
				return err
			}
			if err := a.demo(c.Context(), now); err != nil {
				return err
			}
			a.logf("All of it is synthetic. Ask it a question with:\n  almanac report --config %s --store %s --since 7d --format markdown", a.configFlag, a.storeDir)
			return nil
		},
	}
}

func (a *app) demo(ctx context.Context, now utc.Time) error {
	if err := errors.Join(os.RemoveAll(a.storeDir), os.MkdirAll(demoDir, 0o755), os.WriteFile(a.configFlag, []byte(sample.Config(now.UTC())), 0o644)); err != nil {
		return fmt.Errorf("prepare %s: %w", demoDir, err)
	}
	cfg, err := a.config()
	if err != nil {
		return err
	}
	hub := fakehub.Start(sample.World(now.UTC()), now.UTC())
	defer hub.Close()
	client, err := gh.New(hub.URL, "none-needed", sample.Repo, gh.Budget{})
	if err != nil {
		return err
	}
	return a.writing(ctx, "demo", func(store *data.Writer) error {
		if err := store.Commit(sample.Repo, nil, func(s *data.State) { s.Synthetic = true }); err != nil {
			return err
		}
		if err := a.harvest(ctx, client, store, harvest.Options{Config: cfg, Window: utc.Always, Now: now}, time.Time{}); err != nil {
			return err
		}
		n := &night{app: a, cfg: cfg, store: store}
		for ago := utc.Time(4); ; ago-- { // a few nights, so that there is an archive
			record, err := a.judge(ctx, cfg, store.Store, &question{now: now - ago*utc.Day})
			if err == nil {
				err = n.keepSnapshot(record)
			}
			if err != nil {
				return err
			}
			if ago == 0 {
				return a.writeSite(store.Store, cfg, record)
			}
		}
	})
}
