package main

// These tests check that each step's flags and variables reach it, and that its answer becomes the exit code.
// What the steps decide is tested beside them, under internal.

import (
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
)

const routing = "[route.groups]\napi = ['src/**']\n[route.jobs]\nlint = []\nunit = ['api']\n"

func TestRouteRunsEverythingWithABrokenConfiguration(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, nil)
	m.Run("git", "init", "--quiet")
	m.Configure(routing)
	m.Commit()
	cmdtest.Contains(t, m.AlmanacExits(exitViolated, "ci route --lint").Stdout, "src/** matches no tracked file")

	m.Configure("[route")
	cmdtest.Contains(t, m.AlmanacExits(exitUsage, "ci route").Stderr, "no job can be named", "almanac.toml")
	m.Write(".github/workflows/ci.yml", "jobs: {unit: {}}")
	m.Setenv("GITHUB_WORKFLOW_REF", "acme/widgets/.github/workflows/ci.yml@refs/heads/main")
	cmdtest.Contains(t, m.Almanac("ci route"), "::warning", "full (error). Jobs: unit.")
	cmdtest.Contains(t, m.AlmanacExits(exitUsage, "ci route --lint").Stderr, "almanac.toml")
}

func TestGreenNeverFailsAJob(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, nil)
	m.Setenv("GITHUB_EVENT_NAME", "push")
	cmdtest.Contains(t, m.Almanac("ci green"), "skip=false")
	m.Configure("[route")
	cmdtest.Contains(t, m.Almanac("ci green"), "::warning title=almanac ci green::")
}

func TestNeedsTakesTheOutputsOfRouteAndGreen(t *testing.T) {
	t.Parallel()
	w := cmdtest.NewWorld()
	labels := []string{"ubuntu-latest"}
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "").Attempts[0].Jobs = []*fakehub.Job{
		{Name: "lint", Conclusion: "success", Labels: labels},
		{Name: "unit", Conclusion: "skipped", Labels: labels},
	}
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, w))
	m.Configure(routing)
	m.Setenv("GITHUB_RUN_ID", "100")
	m.Almanac(`ci needs --route {"mode":"scoped","jobs":["lint"]}`)
	m.Almanac(`ci needs --route {"mode":"full"} --skip true`)
	cmdtest.Contains(t, m.AlmanacExits(exitViolated, `ci needs --route {"mode":"full"} --skip=`).Stdout, "unit=skipped")
}

func TestNothingIsPostedWithoutPost(t *testing.T) {
	t.Parallel()
	w := cmdtest.NewWorld()
	cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", "success")
	cmdtest.AddPush(w, cmdtest.SHA(9), "ci.yml", "success", cmdtest.Flaky("c::a", "late"))
	hub := cmdtest.Serve(t, w)
	m := cmdtest.NewMachine(t, hub)
	m.Configure("[verdicts]\nrequired = ['ci.yml']")
	cmdtest.Contains(t, m.Almanac("notify --sweep-only --post"), "No head is newly stale")
	m.Almanac("harvest")
	for command, want := range map[string]string{"ci verdict --pr 1": "[ci] green", "notify": "Flaky test: c::a"} {
		cmdtest.Contains(t, m.Almanac(command), want)
		cmdtest.WantWrites(t, hub, 0)
		cmdtest.Contains(t, m.Almanac(command+" --post"), want)
		cmdtest.WantWrites(t, hub, 1)
	}
}

func TestAClusterThatCannotBeRead(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, nil)
	cmdtest.Contains(t, m.AlmanacExits(exitViolated, "ci topology --max-seconds 0").Stdout, "cannot be read")
	m.AlmanacExits(exitUsage, "ci probe series.jsonl")
	m.Almanac("ci probe series.jsonl --max-seconds 0.05 --interval 1")
	cmdtest.Contains(t, m.Read("series.jsonl"), "404 Not Found")
	cmdtest.Contains(t, m.Almanac("ci headroom --series series.jsonl --label tier"), "NO VERDICT", "-- tier")
}

func TestPeakMemoryReachesABudget(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/meminfo"); err != nil {
		t.Skip("memory is sampled on Linux only")
	}
	runner := cmdtest.NewMachine(t, nil)
	runner.Configure("[memory]\nwarn = '1MiB'\nerror = '100TiB'")
	runner.Setenv("GITHUB_JOB", "its-id")
	runner.Setenv("RUNNER_NAME", "GitHub Actions 0")
	cmdtest.Contains(t, runner.Almanac("ci memory stop"), "peak_rss_bytes=0 source=unavailable")
	runner.Almanac("ci memory start")
	stopped := runner.Almanac("ci memory stop --workers 4")
	cmdtest.Contains(t, stopped, "source=meminfo", "::warning title=memory sampler::")

	const file = "almanac-measurements.json"
	w := cmdtest.NewWorld()
	for i := range 3 {
		run := cmdtest.AddPush(w, cmdtest.SHA(i), "ci.yml", "success")
		cmdtest.Upload(run, file, []byte(runner.Read(file)))
	}
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, w))
	m.Configure("[[budget]]\njob = 'test'\npeak_memory = '1MiB'")
	m.Almanac("harvest")
	var report struct {
		Runtime struct {
			Budgets []struct {
				Status   string `json:"status"`
				Evidence []struct {
					Workers int `json:"workers"`
				} `json:"evidence"`
			} `json:"budgets"`
		} `json:"runtime"`
	}
	cmdtest.Must(t, json.Unmarshal([]byte(m.Almanac("report --format json")), &report))
	budget := report.Runtime.Budgets[0]
	cmdtest.Equal(t, "the status", budget.Status, "missed")
	cmdtest.Equal(t, "the workers", budget.Evidence[0].Workers, 4)
}
