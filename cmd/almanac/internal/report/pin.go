package report

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/words"
	"almanac/render"
	"almanac/render/pages"
	"almanac/site"
)

// writePinned is Write for a question with a pin. It needs the store's writer, as pins are kept in the store.
func writePinned(ctx context.Context, ws *workspace.Workspace, q Question) (*analyze.Record, error) {
	if err := ws.RequireStore(); err != nil {
		return nil, err
	}
	if err := site.CheckPinName(q.Pin); err != nil {
		return nil, fault.AsUsage(err)
	}
	store, err := ws.OpenWriter(ctx, "report --pin")
	if err != nil {
		return nil, err
	}
	defer store.Close()
	record, err := Pin(ctx, ws, store, q)
	if err != nil {
		return nil, err
	}
	return record, WriteSite(ws, store.Store, record)
}

// Pin answers a question, freezes the answer in the store under q.Pin, and prints a link to cite it by.
func Pin(ctx context.Context, ws *workspace.Workspace, store *data.Writer, q Question) (*analyze.Record, error) {
	record, err := Judge(ctx, ws, store.Store, q)
	if err != nil {
		return nil, err
	}
	if err := checkPinnable(record); err != nil {
		return nil, err
	}
	frozen := &render.Site{Record: record, Pin: q.Pin, Command: commandFor(record)}
	if ws.SiteURL() != "" {
		frozen.URL = ws.SiteURL() + site.PinPath(q.Pin)
	}
	files, err := frozen.Files()
	if err != nil {
		return nil, err
	}
	if err := site.Pin(store, record.Repo, q.Pin, files); err != nil {
		return nil, err
	}
	printLink(ws, frozen)
	return record, nil
}

// checkPinnable refuses a record with gaps, because a pin can never be corrected.
func checkPinnable(record *analyze.Record) error {
	if !record.Coverage.Complete {
		return fmt.Errorf(
			"cannot pin a window that is not fully harvested: %s; run `almanac harvest`, or narrow --since and --until",
			gaps(record))
	}
	if record.Comparison.Asked && !record.Comparison.Complete {
		return errors.New(
			"cannot pin a baseline that is not fully harvested; run `almanac harvest`, or narrow --baseline",
		)
	}
	return nil
}

// gaps names the first few things that a record's window lacks.
func gaps(record *analyze.Record) string { return words.List(record.Coverage.Missing(), 3) }

func printLink(ws *workspace.Workspace, frozen *render.Site) {
	const link = "Pinned: [CI report %s](%s)"
	if frozen.URL != "" {
		ws.Printf(link, frozen.Pin, frozen.URL)
		return
	}
	ws.Printf(link, frozen.Pin, filepath.Join(ws.Flags.Out, site.PinPath(frozen.Pin), pages.OverviewPath))
	ws.Logf("That link works only here. Set publish.url to get the published one.")
}

// commandFor is the shell command that makes a record again.
func commandFor(record *analyze.Record) string {
	command := []string{"almanac", "report"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			command = append(command, flag, shellWord(value))
		}
	}
	add("--repo", record.Repo)
	add("--since", record.Window.Since.String())
	add("--until", record.Window.Until.String())
	add("--now", record.Generated.String())
	if record.Comparison.Asked {
		baseline := record.Comparison.Baseline
		add("--baseline", baseline.Since.String()+".."+baseline.Until.String())
	}
	add("--branch", record.Filter.Branches...)
	add("--event", record.Filter.Events...)
	for _, id := range record.Filter.Runs {
		add("--run", strconv.FormatInt(id, 10))
	}
	if record.Trial != nil {
		add("--set", record.Trial.Settings...)
	}
	add("--workflow", record.Filter.Workflows...)
	return strings.Join(command, " ")
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:=,-]+$`)

// shellWord writes text so that a POSIX shell reads it as one word, and runs none of it.
func shellWord(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
