package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/s3/s3test"
)

var tableName = regexp.MustCompile(`\{(\w+)\}`)

// query asks DuckDB about the machine's store, and returns the rows as CSV. {NAME} stands for a table's files.
func query(m *cmdtest.Machine, sql string) string {
	const options = "hive_partitioning = true, union_by_name = true"
	files := "read_parquet('" + workspace.DefaultStore + "/$1/*/*/*.parquet', " + options + ")"
	return m.Run("duckdb", "-csv", "-noheader", "-c", tableName.ReplaceAllString(sql, files))
}

// ofFirstAttempts selects the results that were uploaded before any re-run began.
const ofFirstAttempts = `artifact_id IN (
	SELECT artifact_id FROM {artifacts} a WHERE NOT EXISTS (
		FROM {attempts} b WHERE b.run_id = a.run_id AND b.attempt > 1 AND b.started_at <= a.created_at))`

func TestDuckDBGetsTheReportsCounts(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, cmdtest.RecentDays(9)))
	// Windows that overlap, so that a fact stored twice would show.
	m.Almanac("harvest --since 6d --until 2d")
	m.Almanac("harvest")
	m.Almanac("harvest")
	report := m.Figures()

	cmdtest.Equal(t, "the repository", query(m, "SELECT DISTINCT repo FROM {runs}"), report.Repo)
	for _, c := range []struct {
		name string
		sql  string
		want int
	}{
		{name: "rows of runs", sql: "SELECT count(*) FROM {runs}", want: report.Runs.Total},
		{name: "runs", sql: "SELECT count(DISTINCT run_id) FROM {runs}", want: report.Runs.Total},
		{
			name: "artifacts read",
			sql:  "SELECT count(*) FROM {artifacts} WHERE state = 'read'",
			want: report.Coverage.ArtifactsRead,
		},
		{name: "bundles", sql: "SELECT count(*) FROM {bundles}", want: report.JobRuns},
		{
			name: "passes",
			sql:  "SELECT count(*) FROM {results} WHERE outcome = 'passed' AND " + ofFirstAttempts,
			want: report.Tests.Passed,
		},
		{
			name: "misses",
			sql:  "SELECT count(*) FROM {results} WHERE outcome IN ('flaky', 'failed') AND " + ofFirstAttempts,
			want: report.Tests.Flaky + report.Tests.Failed,
		},
		{
			name: "job seconds",
			sql: `SELECT sum(epoch(completed_at - started_at))::INT FROM {jobs}
				WHERE NOT carried_over AND conclusion <> 'skipped'
				AND (runner <> '' OR job_id IN (SELECT job_id FROM {steps}))`,
			want: int(report.Runtime.JobSeconds),
		},
	} {
		if c.want == 0 {
			t.Errorf("the report has no %s, so the comparison proves nothing", c.name)
		}
		cmdtest.Equal(t, c.name, query(m, c.sql), strconv.Itoa(c.want))
	}
}

func TestTheManualsQueriesWorkOnFilesOfBothFormats(t *testing.T) {
	t.Parallel()
	// DuckDB takes a table's columns from its first file, so each format must have a turn at being the first.
	for name, repo := range map[string]string{"new files first": "acme/shop", "old files first": "zenith/shop"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world := cmdtest.RecentDays(30)
			world.Repo = repo
			m := cmdtest.NewMachine(t, cmdtest.Serve(t, world))
			m.CopyFirstStore()
			m.Almanac("harvest")

			for _, example := range cmdtest.Examples(cmdtest.ReadProject(t, "docs/store.md"), "sql") {
				if m.Run("duckdb", "-csv", "-noheader", "-c", example) == "" {
					t.Errorf("no rows from %s", example)
				}
			}
			const runsOfFormat1 = "21"
			untitled := query(m, "SELECT count(*) FROM {runs} WHERE title IS NULL")
			cmdtest.Equal(t, "runs with no title", untitled, runsOfFormat1)
		})
	}
}

// documentedTable is a row of the manual's list of tables. Its first cell is the name, and its last the columns.
var documentedTable = regexp.MustCompile("(?m)^\\| `(\\w+)` \\|.*\\| (`.*`) \\|$")

func TestDuckDBSeesTheDocumentedSchema(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, nil)
	sample := cmdtest.Project(fmt.Sprintf("testdata/store-v%d", data.Format))
	cmdtest.Must(t, os.CopyFS(m.Path(workspace.DefaultStore), os.DirFS(sample)))

	rows := documentedTable.FindAllStringSubmatch(cmdtest.ReadProject(t, "docs/store.md"), -1)
	for _, row := range rows {
		table, documented := row[1], row[2]
		columns := query(m, fmt.Sprintf(
			"SELECT column_name FROM (DESCRIBE FROM {%s}) WHERE column_name NOT IN ('repo', 'day')", table))
		cmdtest.Equal(t, "the columns of "+table, "`"+strings.ReplaceAll(columns, "\n", "`, `")+"`", documented)
	}
	stored, err := filepath.Glob(m.Path(workspace.DefaultStore + "/*/repo=*"))
	cmdtest.Must(t, err)
	if len(stored) != len(rows) {
		t.Errorf("the manual has %d tables, and the store %q", len(rows), stored)
	}
}

// Spark is too heavy for these tests, so this keeps the files to what Spark 4.1 was seen to read. It refuses, for one,
// times in nanoseconds, and a column whose type differs between files.
func TestTheStoreUsesNothingThatSparkWasNotTriedOn(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, nil)
	files := "'" + cmdtest.Project("testdata") + "/store-v*/*/*/*/*.parquet'"
	columns := `(SELECT split_part(file_name, '/', -4) AS folder, name, concat_ws(' ', type, converted_type) AS kind
		FROM parquet_schema(` + files + `) WHERE type IS NOT NULL)`
	for _, c := range []struct {
		name string
		sql  string
		want string
	}{
		{
			name: "the types",
			sql:  "SELECT DISTINCT kind FROM " + columns + " ORDER BY kind",
			want: "BOOLEAN\nBYTE_ARRAY UTF8\nDOUBLE\nINT32 INT_32\nINT64 INT_64\nINT64 TIMESTAMP_MILLIS",
		},
		{
			name: "the compression",
			sql:  "SELECT DISTINCT compression FROM parquet_metadata(" + files + ")",
			want: "ZSTD",
		},
		{
			name: "columns of two types",
			sql:  "SELECT folder, name FROM " + columns + " GROUP BY ALL HAVING count(DISTINCT kind) > 1",
		},
		{name: "columns that a path also gives", sql: "FROM " + columns + " WHERE name IN ('repo', 'day')"},
	} {
		cmdtest.Equal(t, c.name, query(m, c.sql), c.want)
	}
}

// The objects are copied to a folder, as DuckDB can read a bucket only with an extension that it would download.
func TestTheManualsQueryOfABucketCountsEachRowOnce(t *testing.T) {
	server := s3test.Serve(t)
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, cmdtest.RecentDays(3)))
	for name, value := range s3test.Variables(server.URL) {
		m.Setenv(name, value)
	}
	m.CopyFirstStore()
	// The second push replaces a day's files, which stay in the bucket as an earlier version.
	for _, window := range []string{"--until 36h", ""} {
		m.Almanac("harvest " + window)
		m.Almanac("store push " + remoteFlag("copy"))
	}
	for key, content := range server.Objects() {
		m.Write(key, string(content))
	}
	example := cmdtest.Examples(cmdtest.ReadProject(t, "docs/s3.md"), "sql")[0]
	got := query(m, strings.ReplaceAll(example, "s3://acme-ci/almanac/", "copy/"))
	cmdtest.Equal(t, "the runs", got, query(m, "SELECT repo, count(*) FROM {runs} GROUP BY repo ORDER BY repo"))
}
