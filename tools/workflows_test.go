package tools

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/collect"
)

// redPush is the last run of a recentWorld.
const redPush = cmdtest.FirstRun + 2

// recentWorld has, in the last hours by the real clock, a pull request's cancelled run, a green push and a red one.
func recentWorld() *fakehub.World {
	w := cmdtest.NewWorld()
	pull := cmdtest.AddPull(w)
	pull.Created = time.Now().Add(-cmdtest.Day)
	cmdtest.AddPullRun(w, pull, "ci.yml", "cancelled")
	cmdtest.AddPush(w, cmdtest.SHA(10), "ci.yml", "success", cmdtest.Passed("cart::test_checkout"))
	cmdtest.AddPush(w, cmdtest.SHA(11), "ci.yml", "failure", cmdtest.Failed("cart::test_checkout", "no total"))
	for i, run := range w.Runs {
		cmdtest.Move(run, time.Now().Add(time.Duration(i-8)*time.Hour).Truncate(time.Second))
	}
	return w
}

const watchedWorkflow = `name: ci
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: "true"
`

// newWatchedRunner has a recentWorld, and the workflow that made its runs.
func newWatchedRunner(t *testing.T) *runner {
	r := newRunner(t, recentWorld())
	r.clone.Write(".github/workflows/ci.yml", watchedWorkflow)
	return r
}

func (r *runner) runInit(options string) {
	r.t.Helper()
	r.clone.Run("almanac", strings.Fields("init --action "+actionRepo+"@v1 "+options)...)
	r.push()
}

var (
	onSchedule   = trigger{event: "schedule"}
	afterRedPush = trigger{event: "workflow_run", payload: fmt.Sprintf(`"action": "completed", "workflow_run": {
		"id": %d, "run_attempt": 1, "name": "ci", "event": "push", "conclusion": "failure",
		"head_branch": "main", "head_sha": %q, "pull_requests": []
	}`, redPush, cmdtest.SHA(11))}
)

// checks has, for each workflow that init can write, a play of it and a look at what it is there to do.
var checks = map[string]func(*runner, string){
	"almanac.yml":         checkNightly,
	"almanac-harvest.yml": checkHarvest,
	"almanac-verdict.yml": checkVerdict,
	"almanac-sweep.yml":   checkSweep,
}

// checkEveryWorkflow wants a check for each workflow of the clone. The harvest's comes before the nightly's.
func checkEveryWorkflow(r *runner) {
	entries, err := os.ReadDir(r.clone.Path(".github/workflows"))
	cmdtest.Must(r.t, err)
	files := collect.SortedKeys(checks)
	cmdtest.Equal(r.t, "the workflows", collect.Map(entries, os.DirEntry.Name), append(files, "ci.yml"))
	for _, file := range files {
		checks[file](r, file)
	}
}

// storedReport is the report on what the host has in the store's ref.
func storedReport(r *runner) string {
	m := cmdtest.NewMachine(r.t, r.hub)
	m.Run("almanac", "store", "pull", "--remote", r.gitDir(cmdtest.Repo))
	return m.Run("almanac", "report", "--format", "json")
}

func checkHarvest(r *runner, file string) {
	r.passes(file, afterRedPush)
	cmdtest.Contains(r.t, storedReport(r), "test_checkout")
}

func checkNightly(r *runner, file string) {
	r.passes(file, trigger{event: "workflow_dispatch", payload: `"inputs": {"since": "3d", "pin": "a-decision"}`})
	r.passes(file, onSchedule)
	cmdtest.Contains(r.t, r.storage.Read("pages/report.json"), "test_checkout")
	cmdtest.Contains(r.t, r.storage.Read("pages/reports/a-decision/index.html"), cmdtest.Repo)
}

func checkVerdict(r *runner, file string) {
	r.passes(file, afterRedPush)
	var issues string
	r.hub.Do(func() {
		for _, issue := range r.hub.Issues {
			issues += issue.Body
		}
	})
	cmdtest.Contains(r.t, issues, "almanac-main-incident")
}

func checkSweep(r *runner, file string) {
	var thread *fakehub.Issue
	r.hub.Do(func() {
		thread = r.hub.Thread(1)
		running := "[ci] running @" + cmdtest.SHA(1) + " on github-actions"
		thread.Comments = []fakehub.Comment{{User: fakehub.Bot, Body: running}}
	})
	r.passes(file, onSchedule)
	r.hub.Do(func() {
		cmdtest.Contains(r.t, thread.Comments[len(thread.Comments)-1].Body, "stale-running watch for pr#1")
	})
}

func TestTheWorkflowsOfInitDoTheirWork(t *testing.T) {
	t.Parallel()
	r := newWatchedRunner(t)
	r.runInit("--pages deploy --each-run --verdicts --sweep")
	checkEveryWorkflow(r)
}

// testdata/init-v1 is what the first release wrote for a recentWorld, with the options of the test above.
func TestTheWorkflowsOfTheFirstReleaseStillDoTheirWork(t *testing.T) {
	t.Parallel()
	r := newWatchedRunner(t)
	cmdtest.Must(t, os.CopyFS(r.clone.Dir, os.DirFS("testdata/init-v1")))
	r.push()
	checkEveryWorkflow(r)
}

func TestTheNightlyPublishesInTheOtherWays(t *testing.T) {
	t.Parallel()
	for way, report := range map[string]string{
		"branch": "pages/ci/report.json",
		"none":   "artifacts/almanac-site/report.json",
	} {
		t.Run(way, func(t *testing.T) {
			r := newWatchedRunner(t)
			r.runInit("--pages " + way)
			r.passes("almanac.yml", onSchedule)
			cmdtest.Contains(t, r.storage.Read(report), "test_checkout")
		})
	}
}

func TestTheNightlyDatesTheAllowlistFromCommitsThatItHasNoFilesOf(t *testing.T) {
	t.Parallel()
	r := newWatchedRunner(t)
	const override = "[[profile.ci.overrides]]\nfilter = 'test(/checkout/)'\nretries = %d\n"
	listed := time.Now().UTC().AddDate(0, 0, -40)
	r.clone.Write(".config/nextest.toml", fmt.Sprintf(override, 1))
	r.clone.Setenv("GIT_COMMITTER_DATE", cmdtest.Stamp(listed))
	r.clone.Commit()
	r.clone.Write(".config/nextest.toml", fmt.Sprintf(override, 2))
	r.clone.Setenv("GIT_COMMITTER_DATE", cmdtest.Stamp(time.Now()))
	r.runInit("--pages none")

	r.passes("almanac.yml", onSchedule)
	cmdtest.Contains(t, r.storage.Read("artifacts/almanac-site/report.json"), `"age_days":40`)
}

// newExampleRunner has the example of docs/steps.md, but for its job that needs a real cluster, and one file of tests.
func newExampleRunner(t *testing.T) *runner {
	w := cmdtest.NewWorld()
	own := cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "")
	own.ID = ownRunID
	own.Attempts[0].Jobs = nil
	cmdtest.Move(own, time.Now().Add(-time.Hour))
	r := newRunner(t, w)

	page := cmdtest.ReadProject(t, "docs/steps.md")
	page = strings.ReplaceAll(page, "https://acme.github.io/widgets/", r.url+"/pages/")
	page = regexp.MustCompile(`(?m)^  cluster:\n(    .*\n)+|^cluster = .*\n|, cluster\b`).ReplaceAllString(page, "")
	r.clone.Write(".github/workflows/ci.yml", cmdtest.Examples(page, "yaml")[0])
	r.clone.Configure(cmdtest.Examples(page, "toml")[0])
	r.clone.Write("tests/test_cart.py", "def test_it(): pass\n")
	return r
}

var everyJobPassed = map[string]string{
	"plan":     "success",
	"test (1)": "success",
	"test (2)": "success",
	"unique":   "success",
	"required": "success",
}

func TestTheManualsExamplePassesAPushWithTimingsFromACustomDomain(t *testing.T) {
	t.Parallel()
	r := newExampleRunner(t)
	const timings = `{"tests/test_cart.py::test_it": 2, "tests/test_export.py::test_it": 60}`
	r.storage.Write("pages/timings.json", timings)
	before := r.push()
	r.clone.Write("tests/test_export.py", "def test_it(): pass\n")
	payload := fmt.Sprintf(`"ref": "refs/heads/main", "before": %q, "after": %q`, before, r.push())

	result := r.passes("ci.yml", trigger{event: "push", payload: payload})
	cmdtest.Equal(t, "the jobs", result.jobs, everyJobPassed)
	cmdtest.Equal(t, "the timings", r.storage.Read("artifacts/timings/timings.json"), timings)
	cmdtest.Contains(t, result.printed["unique"], "No two of the 2 jobs select the same test")
	cmdtest.Contains(t, result.printed["required"], "Every selected job succeeded.")
}

func TestTheManualsExamplePassesAMergeQueueWithAnEmptyShard(t *testing.T) {
	t.Parallel()
	r := newExampleRunner(t)
	payload := fmt.Sprintf(`"action": "checks_requested", "merge_group": {"head_sha": %q}`, r.push())

	result := r.passes("ci.yml", trigger{event: "merge_group", payload: payload})
	cmdtest.Equal(t, "the jobs", result.jobs, everyJobPassed)
	cmdtest.Contains(t, result.log, "Shard 2/2 is empty")
	cmdtest.Contains(t, result.printed["required"], "Every selected job succeeded.")
}
