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
	"almanac/analyze/history"
	"almanac/data"
	"almanac/harvest"
	"almanac/harvest/artifact"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

// Tests judges the reports of the running job.
type Tests struct {
	Config  *config.Config
	Step    actions.Step
	Files   []string
	History string // the path or address of the last report.json, or ""
	Now     utc.Time
}

const (
	testsTitle   = "almanac ci tests"
	listedMisses = 50
	maxHistory   = 256 << 20
)

// Run is violated by a failure, and by a flaky pass of a blocking test.
func (t *Tests) Run(ctx context.Context) error {
	var reports []artifact.File
	var faults []string
	for _, path := range t.Files {
		contents, err := artifact.ReadPath(path, harvest.Repeats(&t.Config.Harvest, path))
		if err != nil {
			return err
		}
		reports, faults = append(reports, contents.Reports...), append(faults, contents.Damage...)
	}
	for _, f := range reports {
		for _, problem := range f.Problems {
			faults = append(faults, problem.File+" failed outside any test: "+problem.Message)
		}
	}
	cases := artifact.Cases(reports)
	if len(cases)+len(faults) == 0 {
		return fmt.Errorf("there are no test results in %s; check the path with `almanac inspect`", words.List(t.Files, 3))
	}
	breaches, err := t.breaches(ctx)
	if err != nil {
		t.Step.Annotate(actions.Warning, testsTitle, "History is missing, so only expired allowlist entries block: %v", err)
	}
	failed, flaky, blocking := len(faults), 0, 0
	var lines []string
	note := func(level, subject, text string) {
		if len(lines) < listedMisses || level == actions.Error && len(lines) < 2*listedMisses {
			t.Step.Annotate(level, testsTitle, "%s", strings.TrimSpace(subject+" "+text))
			lines = append(lines, "- "+md.Code(subject)+" "+md.Text(text))
		}
	}
	for _, fault := range faults {
		note(actions.Error, "", fault)
	}
	allowlist := flakes.Entries(&t.Config.Flakes)
	for _, c := range cases {
		if c.Outcome == data.TestFailed {
			failed++
			note(actions.Error, string(c.ID), "failed. "+c.Message)
		} else if c.Outcome != data.TestFlaky {
			continue
		} else if why := flakes.Blocks(allowlist[c.ID], breaches[c.ID], t.Now, &t.Config.Flakes); why != "" {
			flaky, blocking = flaky+1, blocking+1
			note(actions.Error, string(c.ID), "passed only on a retry, which blocks because "+why+".")
		} else if flaky++; len(allowlist) > 0 && allowlist[c.ID] == nil {
			note(actions.Warning, string(c.ID), "passed only on a retry, and is not on the allowlist.")
		} else {
			note(actions.Warning, string(c.ID), "passed only on a retry.")
		}
	}
	colour := history.ColourOfTests(failed, flaky)
	headline := fmt.Sprintf("%s: %s, %d failed, %d passed on a retry, %d of those blocking", colour, words.Count(len(cases), "test"), failed, flaky, blocking)
	t.Step.Printf("%s", headline)
	t.Step.Summary("### Tests are " + headline + "\n\n" + strings.Join(lines, "\n"))
	if err := t.Step.Output("colour", string(colour), "flaky", fmt.Sprint(flaky), "failed", fmt.Sprint(failed), "blocking", fmt.Sprint(blocking)); err != nil {
		return err
	}
	if failed+blocking > 0 {
		return Violation("%s and %s", words.Count(failed, "failure"), words.Count(blocking, "blocking flaky pass"))
	}
	return nil
}

// breaches finds the tests that were in breach in the last report.
func (t *Tests) breaches(ctx context.Context) (map[testid.ID]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	source, err := open(ctx, t.History)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	var record struct {
		Version int `json:"record_version"`
		Flakes  struct {
			Tests []struct {
				ID     testid.ID `json:"id"`
				Breach bool      `json:"breach"`
			} `json:"tests"`
		} `json:"flakes"`
	}
	if err := json.UnmarshalRead(clean.Reader(io.LimitReader(source, maxHistory)), &record); err != nil || record.Version == 0 {
		return nil, errors.New("it is not a report.json")
	}
	breaches := map[testid.ID]bool{}
	for _, test := range record.Flakes.Tests {
		breaches[test.ID] = test.Breach
	}
	return breaches, nil
}

func open(ctx context.Context, source string) (io.ReadCloser, error) {
	if source == "" {
		return nil, errors.New("give --history the path or address of report.json, or set publish.url")
	}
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
		return nil, errors.Join(errors.New(req.URL.Host+" answered "+resp.Status), resp.Body.Close())
	}
	return resp.Body, nil
}
