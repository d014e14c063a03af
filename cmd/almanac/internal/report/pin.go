package report

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/words"
	"almanac/render"
	"almanac/render/pages"
	"almanac/site"
)

// writePinned is Write for a question with a pin. The site that shows the pin has the usual report.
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
	pinning := ws
	if org := OrgIn(ws); org != "" { // the pin's link then leads into the repository's folder
		repo, err := ws.StoredRepo(ctx, store.Store)
		if err != nil {
			return nil, err
		}
		whole := ws.ForOrg(org)
		if !slices.Contains(whole.OrgRepos(store.Store), repo.Name) {
			return nil, RefuseToReplaceOrg(ws)
		}
		pinning = whole.ForRepo(repo.Name)
	}
	record, err := Pin(ctx, pinning, store, q)
	if err != nil {
		return nil, err
	}
	if ws.WithNightlysRemote().HasRemote() {
		ws.Logf("The pin is only on this machine. After `almanac store push`, every night's site has it.")
	}
	return record, Rewrite(ctx, ws, store.Store, q.Now)
}

// Pin answers a question, freezes the answer in the store under q.Pin, and prints a link to cite it by.
func Pin(ctx context.Context, ws *workspace.Workspace, store *data.Writer, q Question) (*analyze.Record, error) {
	repo, err := ws.StoredRepo(ctx, store.Store)
	if err != nil {
		return nil, err
	}
	if err := site.CheckPinIsFree(store.Store, repo.Name, q.Pin); err != nil {
		return nil, err
	}
	// A pin outlasts today's configuration, so it is made fit to publish even if nothing is published yet.
	q.withoutLogText = !privacy.MayQuoteLogs(ws.Config, repo.State)
	q.ForSite = true
	record, err := Judge(ctx, ws, store.Store, q)
	if err != nil {
		return nil, err
	}
	if err := checkPinnable(repo, record); err != nil {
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
	label, err := labelOf(store.Store, record)
	if err != nil {
		return nil, err
	}
	if err := site.Pin(store, label, q.Pin, files); err != nil {
		return nil, err
	}
	if q.Window.Until == "" && record.Window.Until < q.Now {
		ws.Logf("The pin ends at the last harvest, %s.", record.Window.Until)
	}
	printLink(ws, frozen)
	if frozen.URL != "" && ws.Config.Publish.IsSetUp() && !privacy.MayPublish(ws.Config, repo.State) {
		ws.Logf("Note: the repository is not public, so that link leads nowhere until %s.", privacy.DataConsent)
	}
	return record, nil
}

// listGaps names the first few things that a window lacks.
func listGaps(missing []string) string { return words.List(missing, 3) }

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
