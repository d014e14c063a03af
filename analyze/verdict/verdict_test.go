package verdict_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// raised writes each alert as its rule and its subject.
func raised(alerts alert.List) []string {
	var lines []string
	for _, a := range alerts {
		lines = append(lines, fmt.Sprint(a.Rule, " ", a.Subject))
	}
	return lines
}

func ended(conclusion string) planted.Attempt {
	return planted.Attempt{
		Conclusion: conclusion,
		Jobs:       []planted.Job{{Name: "style", Conclusion: conclusion, Seconds: 40}},
	}
}

func TestHeads(t *testing.T) {
	h := planted.New(t)
	on := func(branch string, after utc.Time) data.Run {
		return data.Run{Event: history.PullRequest, Branch: branch, Created: planted.Start + after}
	}
	h.Add(on("superseded", 0), ended(data.Cancelled))
	h.Add(on("superseded", 10*utc.Minute), ended(data.Success))
	h.Add(on("cancelled", 0), ended(data.Cancelled))
	h.Add(on("cancelled", 10*utc.Minute+utc.Second), ended(data.Skipped))
	twice := data.Run{Event: history.PullRequest, Branch: "twice", SHA: "twice"}
	for id, conclusion := range map[int64]string{8: data.Failure, 9: data.Success} {
		run := twice
		run.ID = id
		h.Add(run, ended(conclusion))
	}
	twice.Workflow = "lint.yml"
	h.Add(twice, ended(data.Failure))

	heads := verdict.JudgeHeads(h.View(""))
	same(t, "verdicts", verdict.Verdicts{Green: 1, Red: 1, InfraError: 1, Superseded: 1}, heads.Verdicts)
	same(t, "judged pull request heads", 2, heads.PullRequest.Judged)
	same(t, "green at the first attempt", 1, heads.PullRequest.Green)
	same(t, "reason", "lint.yml: failure (style)", heads.NotGreen[0].Reason)
	for _, configuration := range []string{"required = ['ci.yml']", "advisory = ['lint*']"} {
		heads := verdict.JudgeHeads(h.View("[verdicts]\n" + configuration))
		same(t, configuration, verdict.Verdicts{Green: 2, InfraError: 1, Superseded: 1}, heads.Verdicts)
	}
}

func TestAHeadWhoseTestsWereCancelledIsNotGreen(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{Event: history.PullRequest, SHA: "a", Workflow: "lint.yml"}, ended(data.Success))
	h.Add(data.Run{Event: history.PullRequest, SHA: "a"}, ended(data.Cancelled))
	same(t, "judged", 0, verdict.JudgeHeads(h.View("")).PullRequest.Judged)
}

func TestThePullRequestAlertBeginsWhenTheRateFell(t *testing.T) {
	v := planted.New(t).Tell("pr:p*30 pr:f pr:f pr:p").View("")
	alerts := verdict.PullAlerts(v, verdict.FindHeads(v.Runs, &v.Config.Verdicts))
	same(t, "alerts", []string{"pr-first-attempt-green pull requests"}, raised(alerts))
	same(t, "since", planted.Start+32*utc.Hour, alerts[0].Since)
}

func TestFailuresByJob(t *testing.T) {
	h := planted.New(t).Tell("p f pr:f pr:fp")
	queued := planted.Job{Name: "test", Conclusion: data.Cancelled, Seconds: 900, NeverStarted: true}
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Cancelled, Jobs: []planted.Job{queued}})
	runs := verdict.JudgeRuns(h.View("").Counted)
	same(t, "colours", verdict.Colours{Total: 5, Green: 1, Yellow: 1, Red: 2, Cancelled: 1}, runs.Colours)
	job := runs.ByJob[0]
	same(t, "failure rate", 0.6, *job.Rate.Value)
	same(t, "on the default branch", 0.5, *job.DefaultRate.Value)
	same(t, "never started", 1, job.NeverStarted)
	same(t, "runner seconds", 300, job.Seconds)
}

func TestFailingWorkflows(t *testing.T) {
	for story, want := range map[string][]string{
		"night:p night:f":             nil,
		"night:f*3 night:p":           nil,
		"night:p night:f*2 p":         {"scheduled-failing ci.yml"},
		"p pr:f*9":                    nil,
		"p pr:f pr2:f fork:f queue:f": nil,
		"p pr:f pr2:f fork:f f f":     {"workflow-failing ci.yml"},
	} {
		same(t, story, want, raised(verdict.WorkflowAlerts(planted.New(t).Tell(story).View(""), nil)))
	}
	retired := planted.New(t).Tell("night:f*5")
	retired.Wait(8 * utc.Day)
	same(t, "a schedule that was removed", nil, raised(verdict.WorkflowAlerts(retired.View(""), nil)))
}

func nightOf(tests int) planted.Attempt {
	night := planted.AttemptOf('p', "junit")
	night.Reports["junit"] = nil
	for i := range tests {
		night.Reports["junit"] = append(night.Reports["junit"], planted.Test{ID: testid.ID(fmt.Sprint("t", i))})
	}
	return night
}

func TestBackstop(t *testing.T) {
	hiddenFailure := planted.AttemptOf('f', "junit")
	hiddenFailure.Conclusion = data.Success
	expired := planted.Attempt{Artifacts: []data.Artifact{{Name: "junit", State: data.Expired}}}
	for name, c := range map[string]struct {
		night planted.Attempt
		idle  utc.Time
		want  verdict.NightStatus
	}{
		"nearly all tests":    {night: nightOf(19), want: verdict.NightPassed},
		"far fewer tests":     {night: nightOf(1), want: verdict.NightFailed},
		"no report":           {want: verdict.NightFailed},
		"a hidden failure":    {night: hiddenFailure, want: verdict.NightFailed},
		"cancelled":           {night: ended(data.Cancelled), want: verdict.NightFailed},
		"its report expired":  {night: expired, want: verdict.NightUnknown},
		"not yet fetched":     {night: planted.Attempt{Unfetched: true}, want: verdict.NightUnknown},
		"no run for two days": {night: nightOf(20), idle: 2 * utc.Day, want: verdict.NightMissing},
	} {
		h := planted.New(t)
		h.Pace = utc.Day
		nightly := data.Run{Workflow: "nightly.yml", Event: history.Schedule}
		h.Add(nightly, nightOf(20))
		h.Add(nightly, c.night)
		h.Wait(c.idle)
		v := h.View("[[verdicts.backstop]]\nworkflow = 'nightly.yml'")
		same(t, name, c.want, verdict.JudgeBackstops(v)[0].Status)
		broken := c.want == verdict.NightFailed || c.want == verdict.NightMissing
		same(t, name+": an alert", broken, len(verdict.BackstopAlerts(v)) == 1)
	}
}

func TestNamesThatMatchNothing(t *testing.T) {
	const configuration = "[verdicts]\nrequired = ['ci.yml', 'CI']\nsummary_jobs = ['te*', 'all-green']"
	h := planted.New(t).Tell("p p")
	subjects := collect.Map(
		verdict.UnmatchedAlerts(h.View(configuration)),
		func(a alert.Alert) string { return a.Subject },
	)
	same(t, "subjects", []string{"CI", "all-green"}, subjects)
	h.Add(data.Run{}, planted.Attempt{Unfetched: true})
	same(t, "while the harvest is behind", nil, verdict.UnmatchedAlerts(h.View(configuration)))
}
