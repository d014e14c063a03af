package history_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func attempt(conclusion string, jobs ...planted.Job) planted.Attempt {
	return planted.Attempt{Conclusion: conclusion, Jobs: jobs}
}

func job(name, conclusion string, seconds int) planted.Job {
	return planted.Job{Name: name, Conclusion: conclusion, Seconds: seconds}
}

// gate is a brief job that starts after the others have ended.
func gate(conclusion string) planted.Job {
	return planted.Job{Name: "gate", Conclusion: conclusion, After: utc.Hour / 2, Seconds: 4}
}

// afterUsualRuns adds a run to a history in which the job test takes 500 seconds, and returns it as judged.
func afterUsualRuns(t *testing.T, configuration string, attempts ...planted.Attempt) *history.Run {
	t.Helper()
	h := planted.New(t)
	for range 5 {
		h.Add(data.Run{}, attempt(data.Success, job("test", data.Success, 500), gate(data.Success)))
	}
	h.Add(data.Run{}, attempts...)
	runs := h.View(configuration).Runs
	return runs[len(runs)-1]
}

func TestColours(t *testing.T) {
	timedOut := job("test", data.Cancelled, 610)
	timedOut.Notes = []string{planted.TimeoutNote}
	for name, c := range map[string]struct {
		attempts []planted.Attempt
		colour   history.Colour
		reruns   int
	}{
		"a success":       {attempts: []planted.Attempt{{}}, colour: history.Green},
		"a pass on retry": {attempts: []planted.Attempt{planted.AttemptOf('y', "junit")}, colour: history.Yellow},
		"a re-run":        {attempts: []planted.Attempt{attempt(data.Failure), {}}, colour: history.Yellow, reruns: 1},
		"a red re-run":    {attempts: []planted.Attempt{{}, attempt(data.TimedOut)}, colour: history.Red, reruns: 1},
		"re-running": {
			attempts: []planted.Attempt{attempt(data.Failure), {Running: true}},
			colour:   history.Running,
		},
		"held": {attempts: []planted.Attempt{attempt(data.ActionRequired)}, colour: history.Other},
		"cancelled, then run again": {
			attempts: []planted.Attempt{attempt(data.Cancelled, job("test", data.Cancelled, 100)), {}},
			colour:   history.Green,
		},
		"failed, then cancelled": {
			attempts: []planted.Attempt{
				attempt(data.Cancelled, job("lint", data.Failure, 30), job("test", data.Cancelled, 100)),
			},
			colour: history.Red,
		},
		"cancelled, which made a job fail": {
			attempts: []planted.Attempt{
				attempt(data.Cancelled, job("lint", data.Failure, 105), job("test", data.Cancelled, 100)),
			},
			colour: history.Cancelled,
		},
		"cancelled, which the summary job reported": {
			attempts: []planted.Attempt{attempt(data.Failure, job("test", data.Cancelled, 100), gate(data.Failure))},
			colour:   history.Cancelled,
		},
		"timed out, which the summary job reported": {
			attempts: []planted.Attempt{attempt(data.Failure, timedOut, gate(data.Failure))},
			colour:   history.Red,
		},
		"timed out": {attempts: []planted.Attempt{attempt(data.Cancelled, timedOut)}, colour: history.Red},
	} {
		run := afterUsualRuns(t, "", c.attempts...)
		same(t, name, c.colour, run.Colour())
		same(t, name+": re-runs", c.reruns, len(run.Reruns()))
	}
}

func TestTimeouts(t *testing.T) {
	byHand := []string{"The run was canceled by @someone."}
	for name, c := range map[string]struct {
		job  planted.Job
		want history.Timeout
	}{
		"an annotation says so": {
			job:  planted.Job{Seconds: 130, Notes: []string{planted.TimeoutNote}},
			want: history.TimeoutStated,
		},
		"whole minutes, longer than ever": {job: planted.Job{Seconds: 909}, want: history.TimeoutInferred},
		"an annotation says otherwise":    {job: planted.Job{Seconds: 909, Notes: byHand}},
		"shorter than a success":          {job: planted.Job{Seconds: 300}},
		"no whole number of minutes":      {job: planted.Job{Seconds: 710}},
		"a day in the queue":              {job: planted.Job{Seconds: 86_400, NeverStarted: true}},
	} {
		c.job.Name = "test"
		c.job.Conclusion = data.Cancelled
		same(t, name, c.want, afterUsualRuns(t, "", attempt(data.Cancelled, c.job)).Latest().Jobs[0].Timeout)
	}
}

func TestAJobThatNeverStartedWaitedAndCostNothing(t *testing.T) {
	queued := planted.Job{Name: "test", Conclusion: data.Cancelled, Seconds: 7200, NeverStarted: true}
	a := afterUsualRuns(t, "", attempt(data.Cancelled, queued)).Latest()
	waited, _ := a.Jobs[0].Wait()
	same(t, "seconds waited", 7200, waited)
	same(t, "runner seconds", 0, a.JobSeconds())
}

func TestSummaryJobs(t *testing.T) {
	broken := job("test", data.Failure, 100)
	slow := gate(data.Failure)
	slow.Seconds = 900
	for name, c := range map[string]struct {
		jobs          []planted.Job
		configuration string
		want          bool
	}{
		"it reports a failure":       {jobs: []planted.Job{broken, gate(data.Failure)}, want: true},
		"it is skipped on a failure": {jobs: []planted.Job{broken, gate(data.Skipped)}},
		"it fails by itself":         {jobs: []planted.Job{job("test", data.Success, 100), gate(data.Failure)}},
		"it is named": {
			jobs:          []planted.Job{job("test", data.Success, 100), slow},
			configuration: "[verdicts]\nsummary_jobs = ['ga*']",
			want:          true,
		},
	} {
		a := afterUsualRuns(t, c.configuration, attempt(data.Failure, c.jobs...)).Latest()
		same(t, name, c.want, a.Jobs[1].Summary)
		if c.want {
			same(t, name+": the job that finished last", "test", a.LastJob().Name)
		}
	}
}

func TestWorkLeavesOutTheWaitForARunner(t *testing.T) {
	build := planted.Job{Name: "build", Wait: utc.Hour, Seconds: 100}
	lint := planted.Job{Name: "lint", Seconds: 20}
	test := planted.Job{Name: "test", After: utc.Hour + 101*utc.Second, Wait: utc.Hour, Seconds: 300}
	same(t, "seconds", 400, afterUsualRuns(t, "", attempt(data.Success, build, lint, test)).Latest().WorkSeconds())
}

func lanesOf(runs history.Runs) []string {
	var lanes []string
	for _, r := range runs {
		for _, a := range r.Artifacts {
			lanes = append(lanes, a.Lane)
		}
	}
	return collect.Distinct(lanes)
}

func TestLanes(t *testing.T) {
	for pattern, want := range map[string][]string{
		"junit-RUN":             {"ci.yml/junit"},
		"junit-SHA-linux":       {"ci.yml/junit-linux"},
		"junit-attempt-ATTEMPT": {"ci.yml/junit"},
		"junit-3.12-ATTEMPT":    {"ci.yml/junit-3.12"},
		"junit-1":               {"ci.yml/junit-1"},
	} {
		h := planted.New(t)
		for id := range int64(2) {
			id += 9000
			named := func(number int) planted.Attempt {
				parts := strings.NewReplacer(
					"RUN", fmt.Sprint(id), "SHA", fmt.Sprintf("%040x", id), "ATTEMPT", fmt.Sprint(number))
				return planted.AttemptOf('p', parts.Replace(pattern))
			}
			h.Add(data.Run{ID: id}, named(1), named(2))
		}
		same(t, pattern, want, lanesOf(h.View("").Runs))
	}
}

func TestAReportThatIsUploadedTwiceCountsOnce(t *testing.T) {
	const linux, macos = "aaaaaaaaaa", "bbbbbbbbbb"
	report := func(name, sums string, after utc.Time) data.Artifact {
		created := planted.Start + utc.Hour + after
		passed := int32(len(sums) / data.ReportSumLength)
		return data.Artifact{Name: name, State: data.Read, ReportSums: sums, Passed: passed, Created: created}
	}
	legs := []planted.Job{job("linux", data.Success, 60), job("macos", data.Success, 70)}
	merge := planted.Job{Name: "merge", After: 2 * utc.Minute, Seconds: 30}
	for name, c := range map[string]struct {
		artifacts  []data.Artifact
		executions int
	}{
		"a merge of both legs": {
			artifacts: []data.Artifact{
				report("junit-linux", linux, utc.Minute),
				report("junit-macos", macos, utc.Minute),
				report("junit-all", linux+macos, 150*utc.Second),
			},
			executions: 2,
		},
		"two legs that wrote the same bytes": {
			artifacts: []data.Artifact{
				report("junit-linux", linux, utc.Minute),
				report("junit-macos", linux, utc.Minute),
			},
			executions: 2,
		},
	} {
		h := planted.New(t)
		h.Add(data.Run{}, planted.Attempt{Jobs: append(legs, merge), Artifacts: c.artifacts})
		executions, _ := h.View("").Runs[0].Tests()
		same(t, name, c.executions, executions)
	}
}

func TestAForksRunFindsItsPullRequestByBranchAndTime(t *testing.T) {
	h := planted.New(t)
	fork := data.Run{Event: history.PullRequest, Fork: true, HeadRepo: "visitor/widgets", Branch: "patch-1"}
	reopened := planted.Start + 90*utc.Minute
	h.AddPull(data.Pull{Number: 5, HeadRepo: fork.HeadRepo, Branch: fork.Branch, Closed: reopened})
	h.AddPull(data.Pull{Number: 6, HeadRepo: fork.HeadRepo, Branch: fork.Branch, Created: reopened})
	h.Add(fork, planted.Attempt{})
	h.Add(fork, planted.Attempt{})
	h.Tell("queue:p p")
	numbers := collect.Map(h.View("").Runs, func(r *history.Run) int { return r.PullNumber })
	same(t, "pull requests", []int{5, 6, 1, 0}, numbers)
}

func TestAFilterAdmitsNoForksBranch(t *testing.T) {
	h := planted.New(t).Tell("p fork:p pr:p")
	counted := h.Load("", history.Filter{Branches: []string{"main"}}).At(h.Window()).Counted
	same(t, "runs", 1, len(counted))
}

func TestTheHourAfterAHarvestIsNoGap(t *testing.T) {
	for later, gaps := range map[utc.Time]int{30 * utc.Second: 0, 2 * utc.Hour: 1} {
		h := planted.New(t).Tell("p p")
		h.State.Harvested = h.Now + utc.Hour
		h.State.Listed = utc.Spans{{Since: planted.Start, Until: h.State.Harvested}}
		v := h.Load("", history.Filter{}).At(utc.Span{Since: planted.Start, Until: h.State.Harvested + later})
		same(t, "gaps", gaps, len(v.Gaps(v.Window)))
		same(t, "settled", true, v.Settled())
	}
}
