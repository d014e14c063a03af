package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/cmd/almanac/internal/ci"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/owners"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render"
	"almanac/render/pages"
	"almanac/site"
)

// question is what a report is asked, beyond the configuration.
type question struct {
	since, until, baseline, pin string
	filter                      history.Filter
	settings                    []string
	now                         utc.Time
}

func (a *app) reportCommand() *cobra.Command {
	var q question
	var format string
	var check bool
	c := &cobra.Command{
		Use: "report", Short: "Judge a window of the store, and write the site", Args: arguments(0, 0),
		Long: "Judge a window of the store by today's constants, and write the site. It needs no network.\nThe window is the 30 days up to now, unless --since or --until says otherwise.",
		Example: `  almanac report
  almanac report --since 2026-09-21 --until 2026-09-24 --event merge_group --format markdown
  almanac report --since 14d --baseline 28d..14d --set headroom.band_upper=0.6
  almanac report --since 2026-09-01 --until 2026-09-30 --pin adr-0042`,
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) (err error) {
			if !slices.Contains([]string{"site", "json", "markdown"}, format) || q.pin != "" && format != "site" {
				return usagef("--format must be site, json or markdown, and only site can go with --pin")
			}
			if q.now, err = a.now(); err != nil {
				return err
			}
			q.since, q.until = a.since, a.until
			record, err := a.report(c.Context(), cfg, &q, format)
			if err == nil && check {
				return a.check(record)
			}
			return err
		}),
	}
	f := c.Flags()
	f.StringVar(&format, "format", "site", "write the `site` to --out, or print json or markdown")
	f.StringVar(&q.pin, "pin", "", "also freeze this report for ever, at reports/`NAME`/")
	f.StringArrayVar(&q.settings, "set", nil, "try a constant, as `KEY=VALUE`, and list the verdicts that it changes")
	f.BoolVar(&check, "check", false, "exit 3 if an alert has the severity error")
	f.StringVar(&q.baseline, "baseline", "", "compare with the window `SINCE..UNTIL`")
	f.StringSliceVar(&q.filter.Events, "event", nil, "only the runs of this `EVENT`")
	f.StringSliceVar(&q.filter.Workflows, "workflow", nil, "only the runs of this workflow `FILE`")
	f.StringArrayVar(&q.filter.Branches, "branch", nil, "only the runs on this `BRANCH`")
	f.Int64SliceVar(&q.filter.Runs, "run", nil, "only the run with this `ID`, however old")
	_ = c.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"site", "json", "markdown"}, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (a *app) report(ctx context.Context, cfg *config.Config, q *question, format string) (record *analyze.Record, err error) {
	if format == "site" {
		if _, err := site.Check(a.outDir); err != nil {
			return nil, asUsage(err)
		}
	}
	if q.pin != "" {
		if err := a.reading(func(*data.Store) error { return asUsage(site.CheckPinName(q.pin)) }); err != nil {
			return nil, err
		}
		err = a.writing(ctx, "report --pin", func(store *data.Writer) error {
			if record, err = a.pin(ctx, cfg, store, q); err != nil {
				return err
			}
			return a.writeSite(store.Store, cfg, record)
		})
		return record, err
	}
	err = a.reading(func(store *data.Store) error {
		if record, err = a.judge(ctx, cfg, store, q); err != nil {
			return err
		}
		if format == "site" {
			return a.writeSite(store, cfg, record)
		}
		return nil
	})
	// The store is free again by now, however slowly the output is read.
	switch {
	case err != nil || format == "site":
	case format == "json":
		err = analyze.WriteJSON(a.stdout, record, true)
	default:
		_, err = fmt.Fprint(a.stdout, (&render.Site{Record: record, URL: siteURL(cfg)}).Markdown())
	}
	return record, err
}

func (a *app) judge(ctx context.Context, cfg *config.Config, store *data.Store, q *question) (*analyze.Record, error) {
	repo, err := a.storedRepo(ctx, cfg, store)
	if err == nil {
		err = store.CheckSizes(a.storeDir)
	}
	if err != nil {
		return nil, err
	}
	query := analyze.Query{Filter: q.filter, Now: q.now, Version: version}
	if query.Window, query.Baseline, err = q.windows(repo); err != nil {
		return nil, err
	}
	// Another repository's CODEOWNERS would name the wrong people.
	if o := owners.Load(ctx, checkout()); o != nil && strings.EqualFold(cmp.Or(originRepo(ctx), repo.Name), repo.Name) {
		query.Owner = o.Of
	}
	tried := cfg
	if len(q.settings) > 0 {
		if tried, err = a.config(); err == nil { // a copy that shares nothing
			err = asUsage(tried.Set(q.settings...))
		}
		if err != nil {
			return nil, err
		}
	}
	record, err := analyze.Build(repo, tried, query)
	if err != nil {
		return nil, err
	}
	if tried != cfg {
		configured, err := analyze.Build(repo, cfg, query)
		if err != nil {
			return nil, err
		}
		record.NoteTrial(q.settings, configured)
	}
	if q.filter.Any() && record.Runs.Total+len(record.Headroom.JobRuns) == 0 {
		a.logf("Note: no run in the window passes the filters. A workflow is named by its file, like ci.yml.")
	}
	return record, nil
}

func (q *question) windows(repo *data.Repo) (window utc.Span, baseline *utc.Span, err error) {
	end, length := q.now, reportDays*utc.Day
	if q.pin != "" && repo.Harvested != 0 { // what came after the last harvest could not be pinned
		end = min(end, repo.Harvested)
	}
	if days := repo.Days(utc.Spans{utc.Always}); len(q.filter.Runs) > 0 && len(days) > 0 {
		length = max(length, end-days[0]+utc.Second)
	}
	if window, err = parseWindow(q.since, q.until, q.now, end, length); err != nil || q.baseline == "" {
		return window, nil, err
	}
	since, until, found := strings.Cut(q.baseline, "..")
	if !found || since == "" || until == "" {
		return window, nil, usagef("--baseline %q is not a window; write it like 2026-09-01..2026-09-14 or 28d..14d", q.baseline)
	}
	other, err := parseWindow(since, until, q.now, 0, 0)
	if err != nil {
		err = fmt.Errorf("--baseline: %w", err)
	}
	return window, &other, err
}

func siteURL(cfg *config.Config) string {
	if cfg.Publish.URL == "" {
		return ""
	}
	return strings.TrimSuffix(cfg.Publish.URL, "/") + "/"
}

// siteOf surrounds a record with the store's nights and pins.
func siteOf(store *data.Store, cfg *config.Config, record *analyze.Record) (*render.Site, error) {
	s := &render.Site{Record: record, URL: siteURL(cfg)}
	for _, name := range site.PinNames(store, record.Repo) {
		s.Pins = append(s.Pins, pages.Pin{Name: name, Path: site.PinPath(name) + pages.OverviewPath})
	}
	snapshots, err := site.Nights(store, record.Repo)
	s.Nights = make([]analyze.Night, len(snapshots))
	for i := 0; i < len(snapshots) && err == nil; i++ {
		err = json.Unmarshal(snapshots[i], &s.Nights[i])
	}
	return s, err
}

func (a *app) writeSite(store *data.Store, cfg *config.Config, record *analyze.Record) error {
	s, err := siteOf(store, cfg, record)
	if err != nil {
		return err
	}
	files, err := s.Files()
	if err != nil {
		return err
	}
	if err := site.AddPins(store, record.Repo, files); err != nil {
		return err
	}
	if err := site.Write(a.outDir, files); err != nil {
		return err
	}
	_, health, _ := pages.Health(&record.Headline)
	a.logf("%s", health)
	if record.Trial != nil {
		a.logf("--set changes %s, listed in %s.", words.Count(len(record.Trial.Differences), "verdict"), pages.AlertsPath)
	}
	a.printf("The site is at %s", filepath.Join(a.outDir, pages.OverviewPath))
	return nil
}

func (a *app) pin(ctx context.Context, cfg *config.Config, store *data.Writer, q *question) (*analyze.Record, error) {
	record, err := a.judge(ctx, cfg, store.Store, q)
	if err != nil {
		return nil, err
	}
	if !record.Coverage.Complete {
		return nil, fmt.Errorf("cannot pin a window that is not fully harvested: %s; run `almanac harvest`, or narrow --since and --until", words.List(record.Coverage.Missing(), 3))
	}
	if record.Comparison.Asked && !record.Comparison.Complete {
		return nil, errors.New("cannot pin a baseline that is not fully harvested; run `almanac harvest`, or narrow --baseline")
	}
	frozen := &render.Site{Record: record, Pin: q.pin, Command: reproduce(record)}
	link := filepath.Join(a.outDir, site.PinPath(q.pin), pages.OverviewPath)
	if url := siteURL(cfg); url != "" {
		frozen.URL, link = url+site.PinPath(q.pin), url+site.PinPath(q.pin)
	}
	files, err := frozen.Files()
	if err == nil {
		err = site.Pin(store, record.Repo, q.pin, files)
	}
	if err == nil {
		a.printf("Pinned: [CI report %s](%s)", q.pin, link)
	}
	if err == nil && frozen.URL == "" {
		a.logf("That link works only here. Set publish.url to get the published one.")
	}
	return record, err
}

var plainWord = regexp.MustCompile(`^[\w./:=,-]+$`)

// reproduce is the command that makes a record again.
func reproduce(r *analyze.Record) string {
	args := []string{"almanac", "report", "--repo", r.Repo, "--since", r.Window.Since.String(), "--until", r.Window.Until.String(), "--now", r.Generated.String()}
	if b := r.Comparison.Baseline; r.Comparison.Asked {
		args = append(args, "--baseline", b.Since.String()+".."+b.Until.String())
	}
	lists := map[string][]string{"--event": r.Filter.Events, "--workflow": r.Filter.Workflows, "--branch": r.Filter.Branches}
	for _, id := range r.Filter.Runs {
		lists["--run"] = append(lists["--run"], fmt.Sprint(id))
	}
	if r.Trial != nil {
		lists["--set"] = r.Trial.Settings
	}
	for _, flag := range collect.SortedKeys(lists) {
		for _, value := range lists[flag] {
			if !plainWord.MatchString(value) {
				value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
			}
			args = append(args, flag, value)
		}
	}
	return strings.Join(args, " ")
}

func (a *app) check(record *analyze.Record) error {
	for _, raised := range collect.First(record.Alerts, min(record.Headline.Errors, 20)) {
		a.logf("%s %s: %s: %s", alert.Error, raised.Rule, raised.Subject, raised.Message)
	}
	if record.Headline.Errors > 0 {
		return ci.Violation("%s broken", words.Count(record.Headline.Errors, "limit"))
	}
	if !record.Coverage.Complete {
		a.logf("Note: no limit is broken in what is harvested, but %s.", words.List(record.Coverage.Missing(), 3))
	}
	return nil
}
