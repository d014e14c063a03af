package main

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/locate"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
)

// The values of --format.
const (
	formatSite     = "site"
	formatJSON     = "json"
	formatMarkdown = "markdown"
)

var formats = []string{formatSite, formatJSON, formatMarkdown}

type reportFlags struct {
	question report.Question
	runs     []string
	format   string
	check    bool
}

func reportCommand(ws *workspace.Workspace) *cobra.Command {
	var flags reportFlags
	c := &cobra.Command{
		Use:   "report",
		Short: "Analyse the stored history, and write the site",
		Long: `Analyse the stored history with today's configuration, and write the site. The period, or window, is
the 30 days up to now, unless --since or --until says otherwise.
It needs no network, except to pull the nightly's store if this machine has none.`,
		Example: `  almanac report
  almanac report --since 2026-09-21 --until 2026-09-24 --event merge_group --format markdown
  almanac report --org acme
  almanac report --since 14d --baseline 28d..14d --set headroom.band_upper=0.6
  almanac report --since 2026-09-01 --until 2026-09-30 --pin adr-0042`,
		Args: noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			return runReport(c.Context(), ws, flags)
		}),
	}
	f := c.Flags()
	f.StringVar(&flags.format, "format", formatSite, "the `FORMAT`: site, in --out; or json or markdown, on stdout")
	f.BoolVar(&flags.check, "check", false, "exit 3 if a limit is broken, that is, if an alert is an error")
	q := &flags.question
	f.StringVar(&q.Pin, "pin", "", "freeze this report for ever at reports/`NAME`/, beside the usual one")
	f.StringArrayVar(&q.Settings, "set", nil, "try a setting, as `KEY=VALUE`, and list the conclusions that it changes")
	f.StringVar(&q.Baseline, "baseline", "", "compare with the window `SINCE..UNTIL`")
	f.StringSliceVar(&q.Filter.Events, "event", nil, "only the runs of this `EVENT`")
	f.StringSliceVar(&q.Filter.Workflows, "workflow", nil, "only the runs of this workflow `FILE`")
	f.StringArrayVar(&q.Filter.Branches, "branch", nil, "only the runs on this `BRANCH`")
	f.StringSliceVar(&flags.runs, "run", nil, "only the run with this `ID` or address, however old")
	addPublicFlag(f, &q.Public)
	addJSONFlag(c, ws)
	// This fails only for a flag that does not exist.
	_ = c.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func runReport(ctx context.Context, ws *workspace.Workspace, flags reportFlags) error {
	question := flags.question
	if ws.JSON {
		flags.format = formatJSON
	}
	pinsWithoutSite := question.Pin != "" && flags.format != formatSite
	if !slices.Contains(formats, flags.format) || pinsWithoutSite {
		return fault.Usagef("--format must be site, json or markdown, and only site can go with --pin")
	}
	now, err := ws.Now()
	if err != nil {
		return err
	}
	question.Filter.Runs, err = ws.ParseRuns(flags.runs)
	if err != nil {
		return err
	}
	question.Now = now
	question.Window = ws.Flags.Window
	storage.PullIfMissing(ctx, ws)
	locate.Org(ctx, ws)
	if err := locate.Runs(ctx, ws, question.Filter.Runs...); err != nil {
		return err
	}
	if ws.Org() != "" {
		return reportOnOrg(ctx, ws, question, flags)
	}
	record, err := answer(ctx, ws, question, flags.format)
	if err != nil {
		return err
	}
	if flags.check {
		return report.Check(ws.Console, record)
	}
	return nil
}

func addPublicFlag(f *pflag.FlagSet, public *bool) {
	f.BoolVar(public, "public", false,
		"leave out an organisation's private repositories (default: if publish.enabled or publish.url is set)")
}

func reportOnOrg(ctx context.Context, ws *workspace.Workspace, q report.Question, flags reportFlags) error {
	ask := report.ReadOrg
	if flags.format == formatSite {
		ask = report.WriteOrg
	}
	whole, err := ask(ctx, ws, q)
	if err != nil {
		return err
	}
	switch flags.format {
	case formatJSON:
		err = analyze.WriteJSON(ws.Stdout, whole.Record, true)
	case formatMarkdown:
		_, err = io.WriteString(ws.Stdout, whole.View(ws).Markdown())
	}
	if err == nil && flags.check {
		return whole.Check(ws)
	}
	return cmp.Or(err, whole.Failure)
}

// answer writes the site, or prints the report in another format.
func answer(ctx context.Context, ws *workspace.Workspace, q report.Question, format string) (*analyze.Record, error) {
	if format == formatSite {
		return report.Write(ctx, ws, q)
	}
	record, err := report.Read(ctx, ws, q)
	if err != nil {
		return nil, err
	}
	if format == formatJSON {
		return record, analyze.WriteJSON(ws.Stdout, record, true)
	}
	_, err = io.WriteString(ws.Stdout, report.View(ws, record).Markdown())
	return record, err
}
