package ci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/analyze/flakes"
	"almanac/internal/clean"
	"almanac/internal/testid"
)

const (
	historyTimeout = 30 * time.Second
	maxHistorySize = 256 << 20
)

// lastReport is the part of report.json that Tests reads.
type lastReport struct {
	Version int `json:"record_version"`
	Flakes  struct {
		Tests []struct {
			ID     testid.ID    `json:"id"`
			State  flakes.State `json:"state"`
			Breach bool         `json:"breach"`
		} `json:"tests"`
	} `json:"flakes"`
}

// readBreaches finds the tests that were below the first-attempt target in the report.json at a path or an address.
func readBreaches(ctx context.Context, source string) (map[testid.ID]bool, error) {
	if source == "" {
		return nil, errors.New("give --history the path or address of report.json, or set publish.url")
	}
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	content, err := openPathOrURL(ctx, source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	var report lastReport
	err = json.UnmarshalRead(clean.Reader(io.LimitReader(content, maxHistorySize)), &report)
	if err != nil || report.Version == 0 {
		return nil, errors.New("it is not a report.json")
	}
	inBreach := map[testid.ID]bool{}
	for _, test := range report.Flakes.Tests {
		inBreach[test.ID] = flakes.BreachStands(test.Breach, test.State)
	}
	return inBreach, nil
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
