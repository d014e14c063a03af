// Package demo runs the whole pipeline on a synthetic repository and a synthetic organisation, which it serves itself
// on loopback.
package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// Dir keeps the demo's files apart from a real store and site.
const Dir = workspace.Home + "/demo"

// pastNights is how many nights are played before tonight's, so that the site has an archive.
const pastNights = 4

// Run makes the demo's stores anew, and writes their sites.
func Run(ctx context.Context, ws *workspace.Workspace) error {
	if err := moveToDir(&ws.Flags); err != nil {
		return err
	}
	if err := report.CheckOut(ws); err != nil {
		return err
	}
	now, err := ws.Now()
	if err != nil {
		return err
	}
	if err := reset(ws.Flags, sample.Config(now.UTC())); err != nil {
		return fmt.Errorf("prepare %s: %w", Dir, err)
	}
	if err := ws.Configure(); err != nil {
		return err
	}
	if err := play(ctx, ws, now); err != nil {
		return err
	}
	if err := playOrg(ctx, ws, now); err != nil {
		return err
	}
	ws.Logf("All of it is synthetic. Ask it a question with:\n"+
		"  almanac report --config %s --store %s --since 7d --format markdown", ws.Flags.Config, ws.Flags.Store)
	return nil
}

// moveToDir points the flags at the demo's own files. It refuses another store, because it would delete that one.
func moveToDir(flags *workspace.Flags) error {
	if flags.Store != workspace.DefaultStore {
		return fault.Usagef("the demo makes its store anew in %s; leave out --store", Dir)
	}
	flags.Store = filepath.Join(Dir, "store")
	flags.Config = filepath.Join(Dir, config.FileName)
	// The demo's configurations name these.
	flags.Repo = ""
	flags.Org = ""
	if flags.Out == workspace.DefaultOut {
		flags.Out = filepath.Join(Dir, "site")
	}
	return nil
}

// reset deletes the store of an earlier demo, and writes the configuration.
func reset(flags workspace.Flags, configuration string) error {
	if err := os.RemoveAll(flags.Store); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(flags.Config), 0o755); err != nil {
		return err
	}
	return os.WriteFile(flags.Config, []byte(configuration), 0o644)
}

func play(ctx context.Context, ws *workspace.Workspace, now utc.Time) error {
	store, err := ws.OpenWriter(ctx, "demo")
	if err != nil {
		return err
	}
	defer store.Close()
	if err := harvestSample(ctx, ws, store, now); err != nil {
		return err
	}
	for ago := utc.Time(pastNights); ago > 0; ago-- {
		if _, err := judgeNight(ctx, ws, store, report.Question{Now: now - ago*utc.Day}); err != nil {
			return err
		}
	}
	tonight, err := judgeNight(ctx, ws, store, report.Question{Now: now, ForSite: true})
	if err != nil {
		return err
	}
	return report.WriteSite(ws, store.Store, report.Edition{Record: tonight})
}

// harvestSample marks the store as synthetic before anything is in it.
func harvestSample(ctx context.Context, ws *workspace.Workspace, store *data.Writer, now utc.Time) error {
	hub := fakehub.Start(sample.World(now.UTC()), now.UTC())
	defer hub.Close()
	client, err := gh.New(hub.URL, "none-needed", sample.Repo, gh.Budget{})
	if err != nil {
		return err
	}
	if err := markSynthetic(store, sample.Repo); err != nil {
		return err
	}
	_, err = night.Fetch{Client: client, Now: now, Window: utc.Always}.Into(ctx, ws, store)
	return err
}

func markSynthetic(store *data.Writer, repo string) error {
	return store.Commit(repo, nil, func(state *data.State) { state.Synthetic = true })
}

// judgeNight reports as a night at the question's time would have, and keeps its snapshot.
func judgeNight(
	ctx context.Context,
	ws *workspace.Workspace,
	store *data.Writer,
	q report.Question,
) (*analyze.Record, error) {
	record, err := report.Judge(ctx, ws, store.Store, q)
	if err != nil {
		return nil, err
	}
	return record, report.KeepNight(ws, store, record)
}
