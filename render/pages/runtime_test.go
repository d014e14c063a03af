package pages

import (
	"testing"

	"almanac/analyze/alert"
	"almanac/analyze/budget"
	"almanac/analyze/runners"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/internal/utc"
	"almanac/render/doc"
)

func TestShiftsAreRanges(t *testing.T) {
	record := quietRecord()
	slower := timing.Shift{FromRun: 1, ToRun: 3, From: today - 3*utc.Day, To: today - 2*utc.Day, Before: 60, After: 300}
	faster := timing.Shift{FromRun: 7, ToRun: 9, From: today, To: today, Before: 300, After: 120}
	faster.OnDefault = true
	faster.Suspects = twoSuspects
	faster.Commits = 5
	record.Runtime.Jobs = []*timing.Timed{{Workflow: "ci.yml", Job: "test", Shifts: []timing.Shift{slower, faster}}}
	l := newLayout(record)

	wantRows(t, l.shiftsSection(),
		row{
			"Median":                "[good] 5m 00s to 2m 00s",
			"Commits in that range": "bbb Cache the index #12; ccc Fix a typo (and 3 later commits)",
		},
		row{
			"Median":                "1m 00s to 5m 00s (has changed again since)",
			"After":                 "1 (2026-09-01 00:00)",
			"No later than":         "3 (2026-09-02 00:00)",
			"Commits in that range": "– (not found on the default branch)",
		},
	)
	wantRows(t, l.jobsSection(), row{
		"Lasting change": "1m 00s to 5m 00s (2026-09-01 to 2026-09-02); [good] 5m 00s to 2m 00s (2026-09-04)",
	})
}

func TestWasteIsSplitWithTheLargestShareFirst(t *testing.T) {
	record := quietRecord()
	record.Runtime.Waste.Reruns = timing.Lost{
		Seconds:    180,
		ByWorkflow: []timing.Share{{Workflow: "ci.yml", Seconds: 180}},
		ByJob:      []timing.Share{{Job: "test", Seconds: 120}, {Job: "lint", Seconds: 60}},
	}
	record.Runtime.Waste.Timeouts = timing.Lost{
		Seconds:    600,
		ByWorkflow: []timing.Share{{Workflow: "e2e.yml", Seconds: 600}},
		ByJob:      []timing.Share{{Job: "browser", Seconds: 600}},
	}
	l := newLayout(record)
	wantRows(t, l.wasteSection(), row{"Minutes": "3"}, row{"Minutes": "10"})
	wantRows(t, l.wasteByWorkflowSection(),
		row{"Workflow": "e2e.yml", "Spent on": "Timeouts", "Minutes": "10"},
		row{"Workflow": "ci.yml", "Spent on": "Re-runs", "Minutes": "3"},
	)
	wantRows(t, l.wasteByJobSection(), row{"Job": "browser"}, row{"Job": "test"}, row{"Job": "lint"})
}

func TestAQueueIsShownEvenIfNoJobEverRan(t *testing.T) {
	record := quietRecord()
	waits := stats.Spread{N: 4, P90: new(11 * 3600.0)}
	record.Runtime.Queues = []runners.Queue{{Labels: "gpu", Spread: waits, NeverStarted: 4}}
	l := newLayout(record)
	wantRows(t, l.queueTimeSection(), row{"Runner labels": "gpu", "p90": "11h 00m", "Never started": "4"})
	if page := l.runtimePage(); page.IsOff() {
		t.Errorf("the page hides the queue, and says: %s", page.Off)
	}
}

func TestARunnerIsShownBesideTheOthers(t *testing.T) {
	record := quietRecord()
	spell := runners.Spell{From: today, To: today, Runs: 36, Failed: 36, OthersRuns: 90, OthersFailed: 1}
	record.Runtime.Runners = []runners.Runner{
		{Runner: "rack-5", State: runners.Failing, Spell: spell},
		{Runner: "rack-6", State: runners.Retired},
	}
	wantRows(t, newLayout(record).runnersSection(),
		row{"State": "[bad] failing", "Failed on it": "36 (of 36)", "Failed on others": "1 (of 90)"},
		row{"State": "[muted] retired"},
	)
}

func TestBudgets(t *testing.T) {
	record := quietRecord()
	missed := budget.Result{Status: budget.Missed, Value: new(90.0)}
	record.Runtime.Budgets = []*budget.Budget{
		{Unit: budget.Seconds, Result: missed, Selected: &budget.Result{Value: new(60.0)}},
		{Result: missed, Timeout: &budget.Timeout{Job: "test", RunID: 7, Seconds: 600}},
		{Result: missed, Retired: true},
		{Result: budget.Result{Status: budget.Unknown}},
	}
	wantRows(t, newLayout(record).budgetsSection(),
		row{"Status": "[bad] missed", "Value": "1m 30s (1m 00s in the filter's runs)"},
		row{"Status": "[bad] missed (test timed out after 10m 00s in run 7)"},
		row{"Status": "[muted] missed (history: its jobs no longer run)"},
		row{"Status": "[muted] unknown", "Value": "–"},
	)
}

func TestEachWorkflowOfABudgetHasItsOwnEvidence(t *testing.T) {
	record := quietRecord()
	for i, workflow := range []string{"ci.yml", "ci.yml", "nightly.yml"} {
		b := &budget.Budget{Job: "test", Workflow: workflow, Evidence: []*budget.Evidence{{RunID: int64(i)}}}
		record.Runtime.Budgets = append(record.Runtime.Budgets, b)
	}
	sections := newLayout(record).budgetEvidenceSections()
	if len(sections) != 4 || sections[0].ID != "budget-"+doc.Slug("test") || sections[2].ID == sections[0].ID {
		t.Fatalf("want two sections for each workflow, the first at its published address, got %+v", sections)
	}
	wantRows(t, sections[0], row{"Run": "0"})
	wantRows(t, sections[2], row{"Run": "2"})
}

func TestAQueuesAlertIsShownBesideTheWindowsFigures(t *testing.T) {
	record := quietRecord()
	record.Runtime.Queues = []runners.Queue{{Labels: "gpu"}, {}}
	record.Alerts.Raise(alert.Alert{Rule: alert.QueueWait, Subject: "gpu", Message: "This week, the p90 is 2h."})
	wantRows(t, newLayout(record).queueTimeSection(),
		row{"Runner labels": "[warn] gpu (This week, the p90 is 2h.)"},
		row{"Runner labels": "no labels"},
	)
}

func TestJobsAreInOrderOfWhatTheyCost(t *testing.T) {
	record := quietRecord()
	record.Runtime.Jobs = []*timing.Timed{{Job: "rare", TotalSeconds: 600}, {Job: "busy", TotalSeconds: 6000}}
	wantRows(t, newLayout(record).jobsSection(), row{"Name": "busy", "Minutes in all": "100"}, row{"Name": "rare"})
}
