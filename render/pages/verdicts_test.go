package pages

import (
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/branch"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/internal/utc"
)

var twoSuspects = []history.Commit{
	{SHA: "bbb", Title: "Merge pull request", Pull: 12, PullTitle: "Cache the index"},
	{SHA: "ccc", Title: "Fix a typo"},
}

const twoSuspectsShown = "One of 2. Compare on GitHub; bbb Cache the index #12; ccc Fix a typo"

// redRecord has a default branch that turned red before the window, and has had no run in it.
func redRecord() *analyze.Record {
	record := quietRecord()
	since := today - 10*utc.Day
	record.Heads.DefaultBranch = branch.DefaultBranch{
		Name:   "main",
		Latest: new(verdict.Red),
		Failing: []branch.FailingJob{
			{
				Workflow:     "ci.yml",
				Job:          "test",
				Since:        since,
				SHA:          "ccc",
				LastGreenSHA: new("aaa"),
				Suspects:     twoSuspects,
			},
			{Workflow: "lint.yml", Since: today, SHA: "ddd"},
		},
		RedPeriods: []branch.RedPeriod{{
			From:           since,
			Seconds:        7 * 24 * 3600,
			Jobs:           []string{"test", "lint.yml"},
			LastGreenSHA:   new("aaa"),
			SuspectCommits: twoSuspects,
		}},
	}
	return record
}

func TestARedBranchIsShownJobByJob(t *testing.T) {
	l := newLayout(redRecord())
	wantRows(t, l.failingJobsSection(),
		row{"Job": "test (ci.yml)", "Since": "2026-08-25 00:00", "Last green": "aaa", "Suspects": twoSuspectsShown},
		row{"Job": "lint.yml (the run as a whole)", "Last green": "–", "Suspects": "– (no earlier success is known)"},
	)
	wantRows(t, l.redPeriodsSection(), row{
		"To":       "[bad] still red",
		"Red for":  "7d 0h (of this window)",
		"Jobs":     "test; lint.yml",
		"Suspects": twoSuspectsShown,
	})
	if page := l.verdictsPage(); page.IsOff() {
		t.Errorf("the page hides the red branch, and says: %s", page.Off)
	}
}

func TestSuspectsLinkToGitHub(t *testing.T) {
	lines := newLayout(quietRecord()).suspectsAfter(new("aaa"), twoSuspects).Lines
	links := map[string]string{
		"/compare/aaa...ccc": lines[0][1].Link,
		"/commit/bbb":        lines[1][0].Link,
		"/issues/12":         lines[1][2].Link,
	}
	for want, got := range links {
		if got != repoURL+want {
			t.Errorf("got %q, want %q", got, repoURL+want)
		}
	}
}

func TestABranchThatIsNotKnownIsNotCalledRed(t *testing.T) {
	record := redRecord()
	record.Heads.DefaultBranch.Latest = nil
	l := newLayout(record)
	wantRows(t, l.redPeriodsSection(), row{"To": "[muted] unknown (red when last seen)"})
	if title := l.failingJobsSection().Title; !strings.Contains(title, "were failing") {
		t.Errorf("the title is %q", title)
	}
}

func TestAnUnknownNightIsNeitherAPassNorAFailure(t *testing.T) {
	record := quietRecord()
	record.Heads.Backstops = []verdict.Backstop{{
		Workflow: "nightly.yml",
		Status:   verdict.NightUnknown,
		Passed:   1,
		Nights: []verdict.Night{
			{RunID: 1, Status: verdict.NightPassed},
			{RunID: 2, Status: verdict.NightFailed, Problem: "concluded failure"},
			{RunID: 3, Status: verdict.NightUnknown, Problem: "has no reports"},
		},
	}}
	l := newLayout(record)
	wantRows(t, l.backstopsSection(),
		row{"Latest night": "[muted] unknown", "Nights": "3", "Passed": "1", "Failed": "1", "Unknown": "1"},
	)
	wantRows(t, l.backstopNightsSection(),
		row{"Run": "3", "Night": "[muted] unknown", "Why": "It has no reports."},
		row{"Run": "2", "Night": "[bad] failed", "Why": "It concluded failure."},
	)
}

func TestHowJobsEnded(t *testing.T) {
	record := quietRecord()
	record.Runs.ByJob = []*verdict.JobOutcomes{
		{Workflow: "ci.yml", Job: "test", Failed: 5, Rate: stats.Rate(5, 10), NeverStarted: 1},
		{Workflow: "ci.yml", Job: "gpu", NeverStarted: 9},
		{Workflow: "ci.yml", Job: "all green", Summary: true},
	}
	record.Runs.Timeouts = []verdict.Timeout{{RunID: 1}, {RunID: 2, Inferred: true}}
	l := newLayout(record)
	wantRows(t, l.jobFailuresSection(),
		row{"Job": "test (ci.yml)", "Failed": "5", "Failure rate": "50.0% (23.7% to 76.3%, of 10)"},
		row{"Job": "gpu (ci.yml)", "Failure rate": "–"},
		row{"Job": "all green (ci.yml, a summary job)"},
	)
	wantRows(t, l.neverStartedSection(),
		row{"Job": "gpu (ci.yml)", "Never started": "9"},
		row{"Job": "test (ci.yml)", "Never started": "1"},
	)
	wantRows(t, l.timeoutsSection(),
		row{"Run": "2", "Evidence": "inferred from times"},
		row{"Run": "1", "Evidence": "GitHub says so"},
	)
}
