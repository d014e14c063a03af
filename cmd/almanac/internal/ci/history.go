package ci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/analyze"
	"almanac/analyze/allowlist"
	"almanac/analyze/flakes"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/clean"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render"
)

const (
	downloadTimeout = 30 * time.Second
	pullTimeout     = 5 * time.Minute
	maxHistorySize  = 256 << 20
)

// HistorySource is a place that may have the history of the tests.
type HistorySource struct {
	Name string
	Read func(context.Context) (analyze.TestHistory, error)
}

// HistorySources lists the places to try, in order: the path or address that was given, if one was, the store,
// the site and the remote.
func HistorySources(ctx context.Context, ws *workspace.Workspace, given string, now utc.Time) []HistorySource {
	var sources []HistorySource
	if given != "" {
		sources = append(sources, fileSource("--history", given))
	}
	if _, err := os.Stat(ws.Flags.Store); err == nil {
		read := func(ctx context.Context) (analyze.TestHistory, error) { return judgeStore(ctx, ws, now) }
		sources = append(sources, HistorySource{Name: "the store", Read: read})
	}
	if site := ws.SiteURL(); site != "" {
		sources = append(sources, fileSource("the site", site+render.HistoryPath))
	}
	withRemote := *ws
	// The nightly that init writes keeps the store there, and says so in a flag rather than in the configuration.
	if !ws.HasRemote() && os.Getenv("GITHUB_ACTIONS") == "true" && ws.OriginRepo(ctx) != "" {
		withRemote.Flags.Remote = "origin"
	}
	if withRemote.HasRemote() {
		read := func(ctx context.Context) (analyze.TestHistory, error) { return judgeRemote(ctx, withRemote, now) }
		sources = append(sources, HistorySource{Name: "the remote", Read: read})
	}
	return sources
}

func judgeStore(ctx context.Context, ws *workspace.Workspace, now utc.Time) (analyze.TestHistory, error) {
	record, err := report.Read(ctx, ws, report.Question{Now: now})
	if err != nil {
		return analyze.TestHistory{}, err
	}
	return record.TestHistory(), nil
}

// judgeRemote pulls into a folder of its own, so that it leaves nothing in the checkout.
func judgeRemote(ctx context.Context, ws workspace.Workspace, now utc.Time) (analyze.TestHistory, error) {
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "almanac-history-")
	if err != nil {
		return analyze.TestHistory{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ws.Flags.Store = dir
	record, err := storage.PullAndJudge(ctx, &ws, report.Question{Now: now})
	if err != nil {
		return analyze.TestHistory{}, err
	}
	return record.TestHistory(), nil
}

// historyFile has the keys of history.json, and those of report.json that say the same.
type historyFile struct {
	HistoryVersion int                          `json:"almanac_history"`
	AsOf           utc.Time                     `json:"as_of"`
	Tests          map[testid.ID]allowlist.Past `json:"tests"`

	Repo string `json:"repo"`
	// Trial is true or false in the one, and an object or null in the other.
	Trial any `json:"trial"`

	RecordVersion int      `json:"record_version"`
	Generated     utc.Time `json:"generated_at"`
	Window        utc.Span `json:"window"`
	Coverage      struct {
		Harvested utc.Time `json:"harvested_until"`
	} `json:"coverage"`
	Flakes struct {
		Past  map[testid.ID]allowlist.Past `json:"past"`
		Tests []struct {
			ID     testid.ID    `json:"id"`
			State  flakes.State `json:"state"`
			Breach bool         `json:"breach"`
		} `json:"tests"`
	} `json:"flakes"`
}

func (f *historyFile) history() analyze.TestHistory {
	h := analyze.TestHistory{Repo: f.Repo, AsOf: f.AsOf, Trial: f.Trial != nil && f.Trial != false, Tests: f.Tests}
	if f.HistoryVersion != 0 {
		return h
	}
	h.AsOf = min(f.Generated, f.Window.Until, f.Coverage.Harvested)
	h.Tests = map[testid.ID]allowlist.Past{}
	for _, test := range f.Flakes.Tests { // a report.json of the first release has only these
		h.Tests[test.ID] = allowlist.Past{Breach: flakes.BreachStands(test.Breach, test.State)}
	}
	maps.Copy(h.Tests, f.Flakes.Past)
	return h
}

func fileSource(name, pathOrURL string) HistorySource {
	read := func(ctx context.Context) (analyze.TestHistory, error) { return readHistory(ctx, pathOrURL) }
	return HistorySource{Name: name, Read: read}
}

func readHistory(ctx context.Context, source string) (analyze.TestHistory, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	content, err := openPathOrURL(ctx, source)
	if err != nil {
		return analyze.TestHistory{}, err
	}
	defer func() { _ = content.Close() }()
	var file historyFile
	err = json.UnmarshalRead(clean.Reader(io.LimitReader(content, maxHistorySize)), &file)
	if err != nil || file.HistoryVersion == 0 && file.RecordVersion == 0 {
		return analyze.TestHistory{}, errors.New("it is not a history.json or a report.json")
	}
	return file.history(), nil
}

func openPathOrURL(ctx context.Context, source string) (io.ReadCloser, error) {
	if !strings.HasPrefix(source, "https://") && !strings.HasPrefix(source, "http://") {
		return os.Open(source)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		_ = resp.Body.Close()
		return nil, fmt.Errorf("%s answered %s", req.URL.Host, resp.Status)
	}
	return resp.Body, nil
}
