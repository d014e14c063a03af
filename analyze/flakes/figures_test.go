package flakes_test

import (
	"strings"
	"testing"

	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

func TestOnlyTheOpeningAttemptCounts(t *testing.T) {
	h := planted.New(t).Tell("pf py")
	held := planted.Attempt{Conclusion: data.ActionRequired}
	h.Add(data.Run{}, held, planted.AttemptOf('f', "junit"), planted.AttemptOf('p', "other-lane"))
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Failure}, planted.AttemptOf('p', "junit"))
	running := planted.AttemptOf('p', "junit")
	running.Running = true
	h.Add(data.Run{}, planted.AttemptOf('f', "junit"), running)

	f := judge(t, h, "").Figures
	type totals struct{ Executions, Passed, Flaky, Failed, LostLanes int }
	got := totals{
		Executions: f.Executions,
		Passed:     f.Passed,
		Flaky:      f.Flaky,
		Failed:     f.Failed,
		LostLanes:  f.LanesWithoutFirstAttempt,
	}
	same(t, "totals", totals{Executions: 4, Passed: 2, Failed: 2, LostLanes: 2}, got)
	same(t, "upper bound", "the first attempt's report is missing in 1 run", *f.Tests[0].UpperBound)
}

func TestRegressions(t *testing.T) {
	for story, want := range map[string]int{ // the bar is the merge
		"p pr:y | f f":    1,
		"p queue:y | p f": 1,
		"p pr:y | f p f":  1,
		"f pr:y | f":      0,
		"p pr:p | f":      0,
		"p pr:y | p*49 f": 0,
		"pr:y | f":        0,
	} {
		before, after, _ := strings.Cut(story, "|")
		h := planted.New(t).Tell(before)
		h.Merge(1)
		same(t, story, want, testNamed(t, judge(t, h.Tell(after), ""), planted.StoryTest).Regressions)
	}
}

func TestOnset(t *testing.T) {
	onsetOf := func(story string) *flakes.Onset {
		return testNamed(t, judge(t, planted.New(t).Tell(story), ""), planted.StoryTest).Onset
	}
	onset := onsetOf("p*100" + strings.Repeat(" y p", 15))
	first := planted.Start + 101*utc.Hour
	justBefore := utc.Span{Since: first - 8*utc.Hour, Until: first - utc.Second}
	justAfter := utc.Span{Since: first, Until: first + 4*utc.Hour}
	if onset == nil || !justBefore.Holds(onset.From) || !justAfter.Holds(onset.To) {
		t.Errorf("got %+v, want a few runs around %s", onset, first)
	}
	same(t, "a steady rate", nil, onsetOf(strings.Repeat(" y p*9", 20)))
	same(t, "a falling rate", nil, onsetOf(strings.Repeat(" y p", 15)+" p*30"))
}

func TestCausesParentsAndHarm(t *testing.T) {
	failing := func(id testid.ID, message string) planted.Test {
		return planted.Test{ID: id, Outcome: data.TestFailed, Message: message}
	}
	red := func(job string, tests ...planted.Test) planted.Attempt {
		return planted.Attempt{
			Conclusion: data.Failure,
			Jobs:       []planted.Job{{Name: job, Conclusion: data.Failure, Seconds: 60}},
			Reports:    map[string][]planted.Test{"go": tests},
		}
	}
	green := planted.Attempt{
		Jobs:    []planted.Job{{Name: "test", Seconds: 120}},
		Reports: map[string][]planted.Test{"go": {{ID: "p::TestA"}, {ID: "p::TestA/x"}, {ID: "p::TestB"}}},
	}
	parent := failing("p::TestA", "")
	refusedInA := failing("p::TestA/x", "a_test.go:9: dial 127.0.0.1:4001 in /tmp/x1: refused")
	refusedInB := failing("p::TestB", "b_test.go:7: dial 127.0.0.1:52 in /tmp/y: refused")
	pull := data.Run{Event: history.PullRequest, Branch: "topic", Pull: 4}
	h := planted.New(t)
	h.Add(pull, red("test", parent, refusedInA), green)
	h.Add(pull, red("test", parent, failing("p::TestA/x", "other"), refusedInB), green)
	h.Add(data.Run{}, red("build"), planted.Attempt{Jobs: []planted.Job{{Name: "build", Seconds: 30}}})
	h.Merge(4)

	result := judge(t, h, "")
	f := result.Figures
	same(t, "the top cause", "dial N in TMP: refused", f.Causes[0].Pattern)
	same(t, "its tests", 2, f.Causes[0].Tests)
	same(t, "its share", 2.0/3, *f.Causes[0].Share)
	same(t, "the parent's subtest", "p::TestA/x", testNamed(t, result, "p::TestA").FoldedUnder)

	type entry struct {
		Name         string
		RerunSeconds float64
		Pulls        int
	}
	var ranked []entry
	for _, fix := range f.Ranked {
		ranked = append(ranked, entry{Name: fix.Name, RerunSeconds: fix.Harm.RerunSeconds, Pulls: fix.Harm.Pulls})
	}
	same(t, "what to fix", []entry{
		{Name: "p::TestA/x", RerunSeconds: 180, Pulls: 1},
		{Name: "p::TestB", RerunSeconds: 60, Pulls: 1},
		{Name: "ci.yml / build", RerunSeconds: 30},
	}, ranked)
	same(t, "the failed steps of build", map[string]int{"work": 1}, f.Jobs[1].Steps)
}

func TestATimeoutCanBeFlakyButASummaryJobCannot(t *testing.T) {
	gate := func(conclusion string) planted.Job {
		return planted.Job{Name: "gate", Conclusion: conclusion, After: 11 * utc.Minute, Seconds: 3}
	}
	timedOut := planted.Job{
		Name:       "test",
		Conclusion: data.Cancelled,
		Seconds:    600,
		Notes:      []string{planted.TimeoutNote},
	}
	h := planted.New(t)
	h.Add(data.Run{},
		planted.Attempt{Conclusion: data.Failure, Jobs: []planted.Job{timedOut, gate(data.Failure)}},
		planted.Attempt{Jobs: []planted.Job{{Name: "test", Seconds: 60}, gate(data.Success)}})
	var names []string
	for _, job := range judge(t, h, "[verdicts]\nsummary_jobs = ['gate']").Figures.Jobs {
		names = append(names, job.Job)
	}
	same(t, "flaky jobs", []string{"test"}, names)
}

func TestEvidence(t *testing.T) {
	evidence := testNamed(t, judge(t, planted.New(t).Tell("p y f s fp"), ""), planted.StoryTest).Evidence
	same(t, "grid", []flakes.GridRow{{Lane: "ci.yml/junit", Outcomes: "pyfy"}}, evidence.Grid)
	same(t, "executions by day", []int{4}, evidence.Executions)
	same(t, "misses by day", []int{3}, evidence.Misses)
	same(t, "the newest miss", planted.Start+5*utc.Hour, evidence.RecentMisses[0].At)
}

func TestFailuresOutsideAnyTestAreGrouped(t *testing.T) {
	h := planted.New(t)
	for _, message := range []string{"exit status 2", "exit status 137"} {
		run := h.Add(data.Run{}, planted.AttemptOf('p', "junit"))
		rows := h.RowsOn(run.Created)
		report := rows.Artifacts[len(rows.Artifacts)-1]
		rows.Misses = append(
			rows.Misses,
			data.Miss{RunID: run.ID, ArtifactID: report.ID, File: "pkg", Message: message},
		)
	}
	problems := judge(t, h, "").Figures.Problems
	same(t, "problems", 1, len(problems))
	same(t, "count", 2, problems[0].Count)
}

func TestAForksTextIsNeverATestsOwn(t *testing.T) {
	h := planted.New(t)
	miss := func(run data.Run, outcome data.Outcome, message string) {
		test := planted.Test{ID: planted.StoryTest, Outcome: outcome, Message: message}
		h.Add(run, planted.Attempt{Reports: map[string][]planted.Test{"junit": {test}}})
	}
	fork := data.Run{Event: history.PullRequest, Fork: true, HeadRepo: "visitor/widgets"}
	miss(data.Run{Event: history.PullRequest, Branch: "topic", Pull: 7}, data.TestFlaky, "took 1 ms")
	miss(fork, data.TestFailed, "took 2 ms")
	for range 3 {
		miss(fork, data.TestFailed, "visit my site")
	}
	test := testNamed(t, judge(t, h, ""), planted.StoryTest)
	for i := range test.Causes {
		test.Causes[i].ID = ""
	}
	same(t, "causes", []flakes.TestCause{
		{Pattern: "took N ms", Example: "took 1 ms", Misses: 2, Recovered: 1},
		{Pattern: "visit my site", Example: "visit my site", Misses: 3, ForksOnly: true},
	}, test.Causes)
	oldest := test.Evidence.RecentMisses[4]
	same(t, "the oldest miss's message", "took 1 ms", oldest.Message)
	same(t, "its pull request", 7, oldest.Pull)
	same(t, "why it has no owner", flakes.NoCodeowners, test.NoOwner)
}
