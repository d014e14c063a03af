package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"almanac/data"
	"almanac/harvest"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/suggest"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// errResumable marks a harvest that stopped at its budget.
var errResumable = errors.New("run it again to go on")

type budgetFlags struct {
	maxRequests int
	maxTime     time.Duration
}

func (b *budgetFlags) add(f *pflag.FlagSet) {
	f.IntVar(&b.maxRequests, "max-requests", 0, "stop after `N` API requests")
	f.DurationVar(&b.maxTime, "max-time", 0, "stop after this long, like 50m, and until then wait out rate limits")
}

func (b *budgetFlags) start(cfg *config.Config) (gh.Budget, error) {
	budget := gh.Budget{MaxRequests: b.maxRequests, Reserve: cfg.Harvest.RateReserve}
	if b.maxRequests < 0 || b.maxTime < 0 {
		return budget, usagef("--max-requests and --max-time cannot be negative; leave one out for no limit")
	}
	if b.maxTime > 0 {
		budget.Deadline = time.Now().Add(b.maxTime)
	}
	return budget, nil
}

func (a *app) harvestCommand() *cobra.Command {
	var limits budgetFlags
	var run int64
	c := &cobra.Command{
		Use: "harvest", Short: "Fetch from GitHub what the store lacks", Args: arguments(0, 0),
		Long: "Fetch from GitHub what the store lacks: by default, all that GitHub still has.\nIt can be stopped at any point, and the next harvest goes on from there.",
		Example: `  almanac harvest --repo acme/widgets
  almanac harvest --since 2026-09-01 --until 2026-09-07 --max-requests 500`,
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) (err error) {
			o := harvest.Options{Config: cfg, Run: run}
			if o.Now, err = a.now(); err != nil {
				return err
			}
			if o.Window, err = parseWindow(a.since, a.until, o.Now, o.Now, utc.Always.Until); err != nil {
				return err
			}
			budget, err := limits.start(cfg)
			if err != nil {
				return err
			}
			client, err := a.client(c.Context(), cfg, budget)
			if err != nil {
				return err
			}
			return a.writing(c.Context(), "harvest", func(store *data.Writer) error { return a.harvest(c.Context(), client, store, o, budget.Deadline) })
		}),
	}
	limits.add(c.Flags())
	c.Flags().Int64Var(&run, "run", 0, "harvest only the run with this `ID`")
	return c
}

func (a *app) harvest(ctx context.Context, client *gh.Client, store *data.Writer, o harvest.Options, deadline time.Time) error {
	limited, cancel := harvest.WithDeadline(ctx, deadline)
	defer cancel()
	var finish func()
	o.Progress, finish = a.progress()
	s, err := harvest.Harvest(limited, client, store, o)
	finish()
	if errors.Is(err, gh.ErrNoRepository) {
		return usagef("%w%s", err, cmp.Or(suggest.Hint(client.Repo(), append(store.Repos(), o.Config.Repo, originRepo(ctx))), "; check --repo and the token"))
	}
	if err == nil || s.Runs+s.Downloads > 0 {
		a.logf("Harvested %s: %s and %s (%d expired, %d unreadable) in %s.", client.Repo(), words.Count(s.Runs, "run"),
			words.Count(s.Downloads, "artifact"), s.Expired, s.Unreadable, words.Count(s.Requests, "request"))
	}
	for _, note := range slices.Concat(s.Notes, unmatched(o.Config, s)) {
		a.logf("Note: %s", note)
	}
	if errors.Is(err, gh.ErrBudget) {
		left := fmt.Sprintf("%s with %s left", words.Count(s.RunsLeft, "run"), words.Count(s.DownloadsLeft, "download"))
		if s.Unlisted {
			left = "the listing is not finished, and there are at least " + left
		}
		return fmt.Errorf("the harvest %v; %s; %w", err, left, errResumable) //nolint:errorlint // only the exit code matters
	}
	return err
}

// unmatched points out a selection that is probably mistyped.
func unmatched(cfg *config.Config, s harvest.Summary) []string {
	var notes []string
	for _, name := range cfg.Harvest.Workflows {
		if len(s.Workflows) > 0 && !slices.Contains(s.Workflows, name) {
			notes = append(notes, "harvest.workflows names "+name+", which has no run"+suggest.Hint(name, s.Workflows))
		}
	}
	if globs := cfg.Harvest.Artifacts; len(globs) > 0 && len(s.Artifacts) > 0 && !slices.ContainsFunc(s.Artifacts, globs.Match) {
		notes = append(notes, "harvest.artifacts matches none of "+words.List(s.Artifacts, 5))
	}
	return notes
}

// progress shows a bar on a terminal, and elsewhere a line now and then.
func (a *app) progress() (update func(done, total int), finish func()) {
	if file, ok := a.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		var last time.Time
		return func(done, total int) {
			if time.Since(last) > 10*time.Second {
				last = time.Now()
				a.logf("Fetching: %d of %s", done, words.Count(total, "run"))
			}
		}, func() {}
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("Listing"), progressbar.OptionClearOnFinish())
	listing := true
	return func(done, total int) {
		if listing {
			_, listing = bar.Finish(), false
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("Fetching runs"),
				progressbar.OptionShowCount(), progressbar.OptionThrottle(80*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set(done) // a bar that cannot be drawn is no reason to stop
	}, func() { _ = bar.Finish() }
}
