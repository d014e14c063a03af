package budget_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/alert"
	"almanac/analyze/budget"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

const p90Of15m = "[[budget]]\njob='test'\np90='15m'\n"

var (
	forkRun   = data.Run{Event: history.PullRequest, Fork: true, HeadRepo: "visitor/widgets"}
	unfetched = planted.Attempt{Unfetched: true}
)

func taking(seconds int) planted.Attempt {
	return planted.Attempt{Jobs: []planted.Job{{Name: "test", Seconds: seconds}}}
}

func timingOutAfter(seconds int) planted.Attempt {
	job := planted.Job{Name: "test", Conclusion: data.Cancelled, Seconds: seconds, Notes: []string{planted.TimeoutNote}}
	return planted.Attempt{Conclusion: data.Cancelled, Jobs: []planted.Job{job}}
}

func repeat(h *planted.History, times int, run data.Run, attempt planted.Attempt) {
	for range times {
		h.Add(run, attempt)
	}
}

func judge(t *testing.T, v history.View) ([]*budget.Budget, alert.List) {
	t.Helper()
	budgets, alerts, err := budget.Judge(v)
	if err != nil {
		t.Fatal(err)
	}
	return budgets, alerts
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func rulesOf(alerts alert.List) []alert.Rule {
	var rules []alert.Rule
	for _, a := range alerts {
		rules = append(rules, a.Rule)
	}
	return rules
}

func TestEachMeasure(t *testing.T) {
	shards := func(first, second int) []planted.Job {
		return []planted.Job{
			{Name: "t (1/2)", Seconds: first},
			{Name: "t (2/2)", Seconds: second},
			{Name: "other", Seconds: 9999},
		}
	}
	h := planted.New(t)
	h.Add(data.Run{}, planted.Attempt{Jobs: shards(100, 80)})
	reports := map[string][]planted.Test{"junit": {{ID: "quick"}, {ID: "slow", Seconds: 4}}}
	h.Add(data.Run{}, planted.Attempt{Jobs: shards(150, 200), Reports: reports})
	partial := []planted.Job{{Name: "t (1/2)", Seconds: 900}, {Name: "t (2/2)", CarriedOver: true}}
	rerun := h.Add(data.Run{}, planted.Attempt{Jobs: shards(300, 100)}, planted.Attempt{Jobs: partial})

	budgets, alerts := judge(t, h.View(`[[budget]]
		job = 't (*)'
		slowest_median = '200s'
		p90 = '299s'
		skew = 0.25
		from_pipeline_start = '5m'
		pipeline_median = '210s'
		longest = '5m'
		slowest_test = '1s'`))

	results := map[string]budget.Result{}
	for _, b := range budgets {
		results[b.Measure] = b.Result
	}
	worstShard := &budget.Shard{Job: "t (1/2)", N: 3}
	check(t, "results", results, map[string]budget.Result{
		"slowest_median":      {Value: new(200.0), Status: budget.Met, N: 3},
		"p90":                 {Value: new(300.0), Status: budget.Missed, N: 3, WorstShard: worstShard},
		"skew":                {Value: new(0.25), Status: budget.Met, N: 3},
		"from_pipeline_start": {Value: new(310.0), Status: budget.Missed, N: 3},
		"pipeline_median":     {Value: new(210.0), Status: budget.Met, N: 3},
		"longest":             {Value: new(300.0), Status: budget.Met, N: 3},
		"slowest_test":        {Status: budget.TooFewRuns, N: 1},
	})
	check(t, "slowest test", budgets[0].Evidence[1].SlowestTestName, "slow")
	check(t, "left out", budgets[0].LeftOut, []budget.LeftOut{
		{RunID: rerun.ID, Attempt: 2, Reason: "t (2/2) was carried over from an earlier attempt"},
	})
	check(t, "different ids", len(alert.Unite(alerts)), 2)
	check(t, "message", alerts[0].Message, "p90 of t (1/2) is 5m 00s over 3 attempts of ci.yml; the limit is 4m 59s.")
}

func TestAP90NamesTheShardThatItIsOf(t *testing.T) {
	h := planted.New(t)
	repeat(h, 20, data.Run{}, taking(600))
	h.Add(data.Run{Branch: "1.x"}, planted.Attempt{Jobs: []planted.Job{{Name: "test (old)", Seconds: 1200}}})
	_, alerts := judge(t, h.View("[[budget]]\njob='test*'\np90='15m'"))
	check(t, "message", alerts[0].Message,
		"p90 of test (old) is 20m 00s over 1 attempt of ci.yml; the limit is 15m 00s.")
}

func TestStatus(t *testing.T) {
	cancelled := planted.Attempt{
		Conclusion: data.Cancelled,
		Jobs:       []planted.Job{{Name: "test", Conclusion: data.Cancelled, Seconds: 100}},
	}
	quick := taking(600)
	slow := taking(1200)
	for _, c := range []struct {
		name    string
		measure string
		runs    []planted.Attempt
		want    budget.Status
	}{
		{name: "two runs", runs: []planted.Attempt{slow, slow}, want: budget.TooFewRuns},
		{
			name: "the newest timed out",
			runs: []planted.Attempt{quick, quick, quick, timingOutAfter(1800)},
			want: budget.Missed,
		},
		{name: "it has only timed out", runs: []planted.Attempt{timingOutAfter(1800)}, want: budget.Missed},
		{
			name: "a cancellation mends no timeout",
			runs: []planted.Attempt{timingOutAfter(1800), cancelled},
			want: budget.Missed,
		},
		{name: "a success does", runs: []planted.Attempt{quick, quick, timingOutAfter(1800), quick}, want: budget.Met},
		{
			name: "a timeout within the limit",
			runs: []planted.Attempt{quick, quick, quick, timingOutAfter(700)},
			want: budget.Met,
		},
		{
			name:    "a timeout counts from the pipeline's start",
			measure: "pipeline_median='15m'",
			runs:    []planted.Attempt{quick, quick, quick, timingOutAfter(895)},
			want:    budget.Missed,
		},
		{
			name:    "a timeout says nothing of skew",
			measure: "skew=0.2",
			runs:    []planted.Attempt{quick, quick, quick, timingOutAfter(1800)},
			want:    budget.Met,
		},
		{
			name: "an unfetched run may mend a timeout",
			runs: []planted.Attempt{timingOutAfter(1800), unfetched},
			want: budget.Unknown,
		},
		{
			name: "an unfetched run may be the p90",
			runs: []planted.Attempt{unfetched, quick, quick, quick},
			want: budget.Unknown,
		},
		{name: "one cannot lower it", runs: []planted.Attempt{slow, slow, slow, unfetched}, want: budget.Missed},
		{
			name:    "one cannot raise the median",
			measure: "slowest_median='15m'",
			runs:    []planted.Attempt{unfetched, quick, quick, quick},
			want:    budget.Met,
		},
		{
			name:    "three may lower it",
			measure: "slowest_median='15m'",
			runs:    []planted.Attempt{unfetched, unfetched, unfetched, slow, slow, slow},
			want:    budget.Unknown,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := planted.New(t)
			for _, attempt := range c.runs {
				h.Add(data.Run{}, attempt)
			}
			configuration := p90Of15m
			if c.measure != "" {
				configuration = "[[budget]]\njob='test'\n" + c.measure
			}
			budgets, alerts := judge(t, h.View(configuration))
			check(t, "status", budgets[0].Status, c.want)
			check(t, "has an alert", len(alerts) == 1, c.want == budget.Missed)
		})
	}
}

func TestDaysThatAreNotListedLeaveAMedianUnknown(t *testing.T) {
	h := planted.New(t)
	h.Pace = utc.Day
	repeat(h, 5, data.Run{}, taking(1200))
	hole := utc.Span{Since: h.Now - 20*utc.Hour, Until: h.Now - utc.Hour}
	h.State.Listed = utc.Spans{hole}.Gaps(utc.Always)
	budgets, _ := judge(t, h.View("[[budget]]\njob='test'\nslowest_median='15m'\nlongest='15m'"))
	check(t, "median", budgets[0].Status, budget.Unknown)
	check(t, "longest", budgets[1].Status, budget.Missed)
}

func TestWorkflowsAreNeverPooled(t *testing.T) {
	h := planted.New(t)
	repeat(h, 40, data.Run{}, taking(600))
	repeat(h, 3, data.Run{Workflow: "nightly.yml"}, taking(3000))
	statuses := func(budgets []*budget.Budget) map[string]budget.Status {
		byWorkflow := map[string]budget.Status{}
		for _, b := range budgets {
			byWorkflow[b.Workflow] = b.Status
		}
		return byWorkflow
	}

	budgets, alerts := judge(t, h.View(p90Of15m))
	check(
		t,
		"statuses",
		statuses(budgets),
		map[string]budget.Status{"ci.yml": budget.Met, "nightly.yml": budget.Missed},
	)
	check(t, "rules", rulesOf(alerts), []alert.Rule{alert.ConfigUnmatched, alert.Budget})
	check(t, "ambiguous since", alerts[0].Since, h.Now-2*h.Pace)

	budgets, alerts = judge(t, h.View(p90Of15m+"workflow='ci.yml'"))
	check(t, "statuses with the workflow named", statuses(budgets), map[string]budget.Status{"ci.yml": budget.Met})
	check(t, "rules with the workflow named", rulesOf(alerts), nil)
}

func TestAGlobThatMatchesNothing(t *testing.T) {
	const misspelt = "[[budget]]\njob='tset'\np90='15m'"
	h := planted.New(t)
	repeat(h, 3, data.Run{}, taking(600))
	budgets, alerts := judge(t, h.View(misspelt))
	check(t, "status", budgets[0].Status, budget.TooFewRuns)
	check(t, "rules", rulesOf(alerts), []alert.Rule{alert.ConfigUnmatched})
	check(t, "subject", alerts[0].Subject, "tset")
	check(t, "since", alerts[0].Since, planted.Start+h.Pace)

	_, alerts = judge(t, h.View(p90Of15m+"workflow='CI'"))
	check(t, "with a misspelt workflow", alerts[0].Message, "This budget matches no job of CI in the last 90 days.")

	h = planted.New(t)
	h.Add(data.Run{}, unfetched)
	_, alerts = judge(t, h.View(misspelt))
	check(t, "rules while jobs are still to be fetched", rulesOf(alerts), nil)
}

func TestARemovedJobRaisesNothing(t *testing.T) {
	h := planted.New(t)
	repeat(h, 3, data.Run{}, taking(1200))
	h.Wait(10 * utc.Day)
	h.Add(data.Run{}, planted.Attempt{Jobs: []planted.Job{{Name: "lint", Seconds: 5}}})
	budgets, alerts := judge(t, h.View(p90Of15m))
	check(t, "status", budgets[0].Status, budget.Missed)
	check(t, "retired", budgets[0].Retired, true)
	check(t, "rules", rulesOf(alerts), nil)
}

func TestWhatAForkUploadsMissesNoBudget(t *testing.T) {
	const limits = "[[budget]]\njob='test'\nlongest='15m'\nslowest_test='1m'\npeak_memory='1GiB'"
	for _, c := range []struct {
		name          string
		run           data.Run
		wantOfUploads budget.Status
	}{
		{name: "our own", wantOfUploads: budget.Missed},
		{name: "a fork's", run: forkRun, wantOfUploads: budget.TooFewRuns},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := planted.New(t)
			for range 3 {
				attempt := taking(1200)
				attempt.Reports = map[string][]planted.Test{"junit": {{ID: "slow", Seconds: 500}}}
				attempt.Artifacts = []data.Artifact{{ID: h.NewID(), Name: "memory", State: data.Read}}
				run := h.Add(c.run, attempt)
				rows := h.RowsOn(run.Created)
				rows.Measurements = append(rows.Measurements, data.Measurement{
					RunID:      run.ID,
					ArtifactID: attempt.Artifacts[0].ID,
					Runner:     "GitHub Actions 1",
					PeakBytes:  1 << 30,
					Workers:    4,
				})
			}
			budgets, _ := judge(t, h.View(limits))
			statuses := collect.Map(budgets, func(b *budget.Budget) budget.Status { return b.Status })
			check(t, "statuses", statuses, []budget.Status{budget.Missed, c.wantOfUploads, c.wantOfUploads})
		})
	}
}

func TestAFilterChangesNoStatus(t *testing.T) {
	h := planted.New(t)
	repeat(h, 3, data.Run{}, taking(1200))
	repeat(h, 3, data.Run{Branch: "quicker"}, taking(600))
	budgets, alerts := judge(t, h.Load(p90Of15m, history.Filter{Branches: []string{"quicker"}}).At(h.Window()))
	check(t, "result", budgets[0].Result, budget.Result{Value: new(1200.0), Status: budget.Missed, N: 6})
	check(t, "selected", budgets[0].Selected, &budget.Result{Value: new(600.0), Status: budget.Met, N: 3})
	check(t, "evidence", len(budgets[0].Evidence), 3)
	check(t, "rules", rulesOf(alerts), []alert.Rule{alert.Budget})
}

func TestAMissKeepsItsIDWhileItLasts(t *testing.T) {
	h := planted.New(t)
	h.Pace = utc.Day
	repeat(h, 3, data.Run{}, taking(600))
	first := h.Add(data.Run{}, timingOutAfter(1800))
	repeat(h, 3, data.Run{}, timingOutAfter(1800))
	h.Add(data.Run{}, taking(600))
	again := h.Add(data.Run{}, timingOutAfter(1800))
	loaded := h.Load(p90Of15m, history.Filter{})
	alertAt := func(at utc.Time) alert.Alert {
		_, alerts := judge(t, loaded.At(history.Ending(at, 30*utc.Day)))
		return alerts[0]
	}

	began := alertAt(first.Created + utc.Hour)
	check(t, "since", began.Since, first.Created+31*utc.Minute)
	check(t, "id three days later", alertAt(first.Created+3*utc.Day+utc.Hour).ID, began.ID)
	if alertAt(again.Created+utc.Hour).ID == began.ID {
		t.Error("a second miss has the id of the first")
	}
}

func TestGatherGoesByWorkflow(t *testing.T) {
	h := planted.New(t)
	run := h.Add(data.Run{}, taking(600))
	h.Add(data.Run{Workflow: "nightly.yml"}, taking(3000))
	v := h.View(p90Of15m)
	evidence := budget.Gather(v.Counted, &v.Config.Budgets[0])
	check(t, "workflows", collect.SortedKeys(evidence), []string{"ci.yml", "nightly.yml"})
	check(t, "run", evidence["ci.yml"][0].Run().ID, run.ID)
}
