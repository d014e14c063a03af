package demo

import (
	"context"
	"fmt"
	"path/filepath"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sampleorg"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
	"almanac/render/pages"
)

// OrgDir has the store, the configuration and the site of the demo's organisation.
const OrgDir = Dir + "/org"

// playOrg harvests the organisation and writes its site. It prints only where that is.
func playOrg(ctx context.Context, demo *workspace.Workspace, now utc.Time) error {
	ws := demo.Silenced()
	ws.Flags.Store = filepath.Join(OrgDir, "store")
	ws.Flags.Config = filepath.Join(OrgDir, config.FileName)
	ws.Flags.Out = filepath.Join(OrgDir, "site")
	if err := reset(ws.Flags, sampleorg.Config); err != nil {
		return fmt.Errorf("prepare %s: %w", OrgDir, err)
	}
	if err := ws.Configure(); err != nil {
		return err
	}
	store, err := ws.OpenWriter(ctx, "demo")
	if err != nil {
		return err
	}
	defer store.Close()
	if err := harvestOrg(ctx, ws, store, now); err != nil {
		return err
	}
	whole, err := report.WriteOrgSite(ctx, ws, store.Store, report.Question{Now: now}, nil)
	if err != nil {
		return err
	}
	demo.Printf("An organisation's page is at %s", filepath.Join(ws.Flags.Out, pages.OverviewPath))
	return whole.Failure
}

func harvestOrg(ctx context.Context, ws *workspace.Workspace, store *data.Writer, now utc.Time) error {
	worlds := sampleorg.Worlds(now.UTC())
	hub := fakehub.Start(worlds[0], now.UTC(), worlds[1:]...)
	defer hub.Close()
	client, err := gh.New(hub.URL, "none-needed", sampleorg.Org, gh.Budget{})
	if err != nil {
		return err
	}
	for _, world := range worlds {
		if err := markSynthetic(store, world.Repo); err != nil {
			return err
		}
	}
	_, err = night.OrgFetch{Client: client, Now: now, Window: utc.Always}.Into(ctx, ws, store)
	return err
}
