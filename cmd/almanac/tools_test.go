//go:build tools

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/workspace"
)

func (m *machine) duckdb(query string) string {
	m.Helper()
	return strings.TrimSpace(m.exec(0, "duckdb", "-csv", "-noheader", "-c", query))
}

func table(name string) string {
	return fmt.Sprintf("read_parquet('%s/%s/*/*/*.parquet', hive_partitioning = true)", workspace.DefaultStore, name)
}

func TestToolDuckDBGetsTheReportsCounts(t *testing.T) {
	t.Parallel()
	m := newMachine(t, serve(t, recentDays(9)), "")
	// Windows that overlap, so that a fact stored twice would show.
	m.almanac(0, "harvest --since 6d --until 2d")
	m.almanac(0, "harvest")
	m.almanac(0, "harvest")
	r := m.record()
	opening := "artifact_id IN (SELECT artifact_id FROM " + table("artifacts") + " a WHERE NOT EXISTS (FROM " + table("attempts") +
		" b WHERE b.run_id = a.run_id AND b.attempt > 1 AND b.started_at <= a.created_at))"
	for query, want := range map[string]string{
		"SELECT count(*), count(DISTINCT run_id), min(repo) FROM " + table("runs"):                                                        fmt.Sprintf("%[1]d,%[1]d,%s", r.Runs.Total, r.Repo),
		"SELECT count(*) FROM " + table("artifacts") + " WHERE state = 'read'":                                                            fmt.Sprint(r.Coverage.ArtifactsRead),
		"SELECT count(*) FROM " + table("bundles"):                                                                                        fmt.Sprint(len(r.Headroom.JobRuns)),
		"SELECT count(*) FROM " + table("results") + " WHERE outcome = 'passed' AND " + opening:                                           fmt.Sprint(r.Flakes.Passed),
		"SELECT count(*) FROM " + table("results") + " WHERE outcome IN ('flaky', 'failed') AND " + opening:                               fmt.Sprint(r.Flakes.Flaky + r.Flakes.Failed),
		"SELECT sum(epoch(completed_at - started_at))::INT FROM " + table("jobs") + " WHERE NOT carried_over AND conclusion <> 'skipped'": fmt.Sprint(int(r.Runtime.JobSeconds)),
	} {
		if got := m.duckdb(query); got != want || want == "0" {
			t.Errorf("%s\ngives %s, and the report %s", query, got, want)
		}
	}
	for _, query := range examples(manual(t)["docs/store.md"], "sql") {
		if m.duckdb(query) == "" {
			t.Errorf("no rows from %s", query)
		}
	}
}

func TestToolDuckDBSeesTheDocumentedSchema(t *testing.T) {
	t.Parallel()
	m, page := newMachine(t, serve(t, recentDays(30)), ""), manual(t)["docs/store.md"]
	m.must(os.CopyFS(filepath.Join(m.dir, workspace.DefaultStore), os.DirFS(filepath.Join(root, "testdata/store-v1"))))
	m.almanac(0, "harvest --since 60d")
	rows := regexp.MustCompile("(?m)^\\| `(\\w+)` \\|.*\\| (`.*`) \\|$").FindAllStringSubmatch(page, -1)
	for _, row := range rows {
		got := m.duckdb("SELECT column_name FROM (DESCRIBE FROM " + table(row[1]) + ") WHERE column_name NOT IN ('repo', 'day')")
		if got = "`" + strings.ReplaceAll(got, "\n", "`, `") + "`"; got != row[2] {
			t.Errorf("%s has %s", row[1], got)
		}
	}
	if tables, _ := filepath.Glob(filepath.Join(m.dir, workspace.DefaultStore, "*/repo=*")); len(tables) != len(rows) {
		t.Errorf("the manual has %d tables, and the store %q", len(rows), tables)
	}
}

func TestToolActionlintPassesEveryWorkflow(t *testing.T) {
	t.Parallel()
	hub := serve(t, recentDays(2))
	action, err := os.ReadFile(filepath.Join(root, "action.yml"))
	for _, pages := range []string{"deploy", "branch", "none"} {
		m := newMachine(t, hub, "")
		m.must(err)
		m.exec(0, "git", "init", "-q")
		m.almanac(0, "init --each-run --verdicts --sweep --pages "+pages)
		m.write(".github/actions/almanac/action.yml", string(action))
		m.write(".github/workflows/manual.yml", examples(manual(t)["docs/steps.md"], "yaml")[0])
		// actionlint does not look into an action's steps, so they get a workflow of their own.
		_, steps, _ := strings.Cut(string(action), "\n  steps:\n")
		m.write(".github/workflows/action.yml", "on:\n  workflow_dispatch:\n    inputs: {args: {type: string}, token: {type: string}}\n"+
			"jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:\n"+steps)
		m.exec(0, "actionlint")
		m.write(".github/workflows/wrong.yml", strings.Replace(m.read(".github/workflows/almanac.yml"), "inputs.pin", "inputs.pun", 1))
		m.exec(1, "actionlint")
	}
}

func TestToolPythonRunsTheHeadroomShim(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil, "")
	m.write("report.py", examples(manual(t)["docs/headroom.md"], "python")[0])
	var series strings.Builder
	for i := range 30 {
		fmt.Fprintf(&series, `{"sampled_at":%d,"resources":{"total":{"capacity_degraded":false},"per_node":{"a":{"cpu_measured":9,"cpu_limit":10,"cpu_committed_row_present":true}}}}`+"\n", 15*i)
	}
	m.write("series.jsonl", series.String())
	contains(t, m.exec(exitViolated, "python3", "report.py", "--series", "series.jsonl", "--census-limit", "5000"), "OVERSUBSCRIBED")
}
