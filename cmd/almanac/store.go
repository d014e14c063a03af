package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"almanac/analyze/headroom"
	"almanac/data"
	storeremote "almanac/data/remote"
	"almanac/harvest/headroom/records"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/git"
	"almanac/internal/words"
)

func (a *app) storeCommand() *cobra.Command {
	verify := &cobra.Command{
		Use: "verify", Short: "Check every file of the store", Args: arguments(0, 0), Example: "  almanac store verify",
		RunE: func(*cobra.Command, []string) error {
			return a.reading(func(store *data.Store) error {
				files, rows, err := store.Verify(a.storeDir)
				if err == nil {
					a.printf("The store is whole: %s in %s.", words.Count(rows, "row"), words.Count(files, "file"))
				}
				return err
			})
		},
	}
	merge := &cobra.Command{
		Use: "merge DIR...", Short: "Add other stores to this one", Args: arguments(1, -1), Example: "  almanac store merge legs/*",
		RunE: func(c *cobra.Command, dirs []string) error {
			return a.writing(c.Context(), "store merge", func(store *data.Writer) error { return a.merge(store, dirs) })
		},
	}
	return group("store", "Check, move and unite stores", "  almanac store pull --remote origin", verify, merge, a.forgetCommand(),
		a.transferCommand("pull", "Add the remote's store to the local one", a.pull), a.transferCommand("push", "Add the local store to the remote's", a.push))
}

func (a *app) transferCommand(name, short string, transfer func(context.Context, *data.Writer, git.Remote, *config.Config) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: arguments(0, 0), Example: "  almanac store " + name + " --remote origin",
		Long: short + ". Neither side loses anything.\nThe remote keeps it in refs/almanac/store, which an ordinary clone does not fetch.",
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) error {
			remote, err := a.remote(c.Context(), cfg)
			if err != nil {
				return err
			}
			return a.writing(c.Context(), "store "+name, func(store *data.Writer) error { return transfer(c.Context(), store, remote, cfg) })
		}),
	}
}

func (a *app) pull(ctx context.Context, store *data.Writer, remote git.Remote, cfg *config.Config) error {
	found, err := storeremote.Pull(ctx, store, remote, cfg.StoreRef)
	if err == nil && found {
		a.logf("Pulled the store from %s.", remote)
	} else if err == nil {
		a.logf("%s has no store in %s yet.", remote, cfg.StoreRef)
	}
	return err
}

func (a *app) push(ctx context.Context, store *data.Writer, remote git.Remote, cfg *config.Config) error {
	if len(store.Repos()) == 0 {
		return fmt.Errorf("the store in %s is empty, so there is nothing to push; run `almanac harvest` first", a.storeDir)
	}
	sent, err := storeremote.Push(ctx, store, remote, cfg.StoreRef)
	if err == nil && sent {
		a.logf("Pushed the store to %s.", remote)
	} else if err == nil {
		a.logf("%s has the whole store already.", remote)
	}
	return err
}

func (a *app) merge(store *data.Writer, dirs []string) error {
	own, err := os.Stat(a.storeDir)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && os.SameFile(own, info) {
			continue
		}
		other, err := data.Open(dir)
		if err == nil {
			err = store.Merge(other, false)
			other.Close()
		}
		if err != nil {
			return fmt.Errorf("merge %s: %w", dir, err)
		}
		a.logf("Merged %s.", dir)
	}
	return nil
}

func (a *app) forgetCommand() *cobra.Command {
	var runs, artifacts []int64
	c := &cobra.Command{
		Use: "forget", Short: "Remove a run or an artifact for good", Args: arguments(0, 0), Example: "  almanac store forget --artifact 9966437168",
		Long: "Remove a run or an artifact for good: it is not harvested again, and no merge or pull brings it back.\nThe next push also drops it from the history of the remote's ref. Pinned reports do not change.",
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) error {
			for _, id := range append(runs, artifacts...) {
				if id <= 0 {
					return usagef("%d is not the id of a run or an artifact", id)
				}
			}
			if len(runs)+len(artifacts) == 0 {
				return usagef("say what to forget, with --run ID or --artifact ID")
			}
			return a.writing(c.Context(), "store forget", func(store *data.Writer) error {
				repo, err := a.storedRepo(c.Context(), cfg, store.Store)
				if err != nil {
					return err
				}
				removed, err := store.Forget(repo.Name, runs, artifacts)
				if err = errors.Join(err, storeremote.DropCache(store)); err == nil {
					a.printf("Removed %s, and will not harvest them again.", words.Count(removed, "row"))
				}
				return err
			})
		}),
	}
	c.Flags().Int64SliceVar(&runs, "run", nil, "the `ID` of a run")
	c.Flags().Int64SliceVar(&artifacts, "artifact", nil, "the `ID` of an artifact")
	return c
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE...", Short: "Add headroom summary records that another harvester wrote", Args: arguments(1, -1), Example: "  almanac import records.jsonl",
		Long: "Add JSON Lines of headroom summary records, of versions 1 to 4.\nEach goes to the repository that it names. If any line is bad, nothing is added.",
		RunE: func(c *cobra.Command, paths []string) error {
			batches := map[string]data.Batch{}
			for _, path := range paths {
				if err := readRecords(path, batches); err != nil {
					return fmt.Errorf("%s: %w; nothing was imported", path, err)
				}
			}
			return a.writing(c.Context(), "import", func(store *data.Writer) error {
				for _, repo := range collect.SortedKeys(batches) {
					n, days := 0, collect.SortedKeys(batches[repo])
					for _, rows := range batches[repo] {
						n += len(rows.Imported)
					}
					if err := store.Commit(repo, batches[repo], nil); err != nil {
						return err
					}
					a.printf("Imported %s of %s. See them with `almanac report --repo %[2]s --since %s --until %s`.", words.Count(n, "record"), repo, days[0].Date(), days[len(days)-1].Date())
				}
				return nil
			})
		},
	}
}

func readRecords(path string, batches map[string]data.Batch) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	found, err := records.Parse(f, func(summary string) error {
		_, err := headroom.ParseSummary(summary)
		return err
	})
	for _, r := range found {
		if batches[r.Repo] == nil {
			batches[r.Repo] = data.Batch{}
		}
		rows := batches[r.Repo].On(r.RunCreated)
		rows.Imported = append(rows.Imported, r.Imported)
	}
	return err
}
