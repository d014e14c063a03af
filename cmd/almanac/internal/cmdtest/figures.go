package cmdtest

import (
	"testing"

	"almanac/cmd/almanac/internal/workspace"

	"github.com/go-json-experiment/json"
)

// Figures is the totals of a report.json, read by their documented keys. They change if a row is lost or doubled.
type Figures struct {
	Repo     string          `json:"repo"`
	Runs     RunFigures      `json:"runs"`
	Heads    HeadFigures     `json:"heads"`
	Tests    TestFigures     `json:"flakes"`
	Runtime  RuntimeFigures  `json:"runtime"`
	Coverage CoverageFigures `json:"coverage"`
	// JobRuns counts the headroom bundles.
	JobRuns int `json:"-"`
}

// RunFigures counts runs by colour.
type RunFigures struct {
	Total     int `json:"total"`
	Green     int `json:"green"`
	Yellow    int `json:"yellow"`
	Red       int `json:"red"`
	Cancelled int `json:"cancelled"`
	Running   int `json:"running"`
	Other     int `json:"other"`
}

// HeadFigures counts heads by verdict.
type HeadFigures struct {
	Green      int `json:"green"`
	Red        int `json:"red"`
	InfraError int `json:"infra_error"`
	Running    int `json:"running"`
	Superseded int `json:"superseded"`
}

// TestFigures counts the executions of tests by outcome.
type TestFigures struct {
	Executions int `json:"executions"`
	Passed     int `json:"passed"`
	Flaky      int `json:"flaky"`
	Failed     int `json:"failed"`
}

// RuntimeFigures is the time that the jobs took.
type RuntimeFigures struct {
	JobSeconds float64 `json:"job_seconds"`
}

// CoverageFigures says how much was harvested.
type CoverageFigures struct {
	ArtifactsRead int  `json:"artifacts_read"`
	Complete      bool `json:"complete"`
}

// ParseFigures reads the text of a report.json.
func ParseFigures(t testing.TB, report string) Figures {
	t.Helper()
	var figures Figures
	Must(t, json.Unmarshal([]byte(report), &figures))
	var rest struct {
		Headroom struct {
			JobRuns []struct{} `json:"job_runs"`
		} `json:"headroom"`
	}
	Must(t, json.Unmarshal([]byte(report), &rest))
	figures.JobRuns = len(rest.Headroom.JobRuns)
	return figures
}

// Figures is those of the usual report on the machine's store.
func (m *Machine) Figures() Figures {
	m.t.Helper()
	return ParseFigures(m.t, m.Almanac("report --format json"))
}

// SiteFigures is those of the site in the machine's default folder.
func (m *Machine) SiteFigures() Figures {
	m.t.Helper()
	return ParseFigures(m.t, m.Read(workspace.DefaultOut+"/report.json"))
}
