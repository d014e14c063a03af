package pages

// This file holds where links lead: those of runs, of tests and of alerts.

import (
	"slices"
	"strconv"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/testid"
	"almanac/render/doc"
)

// runViewPrefix is the address of a run's view, but for its id.
const runViewPrefix = RunPath + "?id="

// RunLink is where every link to a run leads: to its view if the site has one, and else to GitHub.
// It is "" if the run has no address.
func RunLink(record *analyze.Record, id int64) string {
	if record.Detail != nil && record.Detail.Runs.Has(id) {
		return runViewPrefix + strconv.FormatInt(id, 10)
	}
	return runOnGitHub(record, strconv.FormatInt(id, 10))
}

// AwayFromSite is a link for text that is read elsewhere. It leads to GitHub in place of a run's view.
func AwayFromSite(record *analyze.Record, link string) string {
	if id, isView := strings.CutPrefix(link, runViewPrefix); isView {
		return runOnGitHub(record, id)
	}
	return link
}

func runOnGitHub(record *analyze.Record, id string) string {
	if !strings.HasPrefix(record.RepoURL, "https://") && !strings.HasPrefix(record.RepoURL, "http://") {
		return ""
	}
	return record.RepoURL + "/actions/runs/" + id
}

// runLink is "" for the id 0, which stands for no run.
func (l layout) runLink(id int64) string {
	if id == 0 {
		return ""
	}
	return RunLink(l.Record, id)
}

// rowAnchor is the anchor of a row, from a word for its table and the names that tell it from the other rows.
func rowAnchor(table string, names ...string) string { return table + "-" + doc.Slug(names...) }

// noteShown records the addresses of the sections and the rows that some pages show.
func (l layout) noteShown(pages ...doc.Page) {
	for _, page := range pages {
		for _, section := range page.Sections {
			if !page.Shows(&section) {
				continue
			}
			l.shown[page.Path+"#"+section.ID] = true
			for _, row := range orZero(section.Table).Rows {
				if row.ID != "" {
					l.shown[page.Path+"#"+row.ID] = true
				}
			}
		}
	}
}

// firstShown is the address of the first of some anchors that a page shows, or "".
func (l layout) firstShown(path string, anchors ...string) string {
	for _, anchor := range anchors {
		if address := path + "#" + anchor; l.shown[address] {
			return address
		}
	}
	return ""
}

// evidenceLink is the address of the row that an alert rests on, or else of its table. An alert can also rest on runs
// outside the window, of which no table has anything. It then leads to its own row.
func (l layout) evidenceLink(a alert.Alert) string {
	if evidence := l.evidenceOf(a); evidence != "" {
		return evidence
	}
	if slices.ContainsFunc(l.Alerts, func(standing alert.Alert) bool { return standing.ID == a.ID }) {
		return AlertsPath + "#" + alertAnchor(a)
	}
	return AlertsPath + "#changed-alerts"
}

func (l layout) evidenceOf(a alert.Alert) string {
	switch a.Place {
	case alert.InDefaultBranch:
		return l.firstShown(VerdictsPath, "failing-jobs", "default-branch")
	case alert.InPullRequests:
		return l.firstShown(VerdictsPath, rowAnchor("cohort", history.PullRequest), "cohorts")
	case alert.InBackstops:
		return l.firstShown(VerdictsPath, rowAnchor("backstop", a.Subject))
	case alert.InWorkflows:
		return l.firstShown(VerdictsPath, rowAnchor("runs-of", a.Subject))
	case alert.InTests:
		return l.testLink(testid.ID(a.Subject))
	case alert.InMassFailures:
		return l.massFailuresLink(a.Subject)
	case alert.InBudgets:
		return l.firstShown(RuntimePath, rowAnchor("limit", a.Subject, a.Detail), "budgets")
	case alert.InDurations:
		if a.Detail == "" {
			return l.firstShown(RuntimePath, rowAnchor("shift", a.Subject, "", ""))
		}
		return l.firstShown(RuntimePath, rowAnchor("shift", a.Detail, a.Subject, ""))
	case alert.InQueues:
		return l.firstShown(RuntimePath, rowAnchor("queue", a.Subject))
	case alert.InRunners:
		return l.firstShown(RuntimePath, rowAnchor("runner", a.Subject))
	case alert.InPullCosts:
		return l.firstShown(RuntimePath, "pull-requests")
	case alert.InMergeQueue:
		return l.firstShown(RuntimePath, "queue-failures")
	case alert.InDuplicates:
		return l.firstShown(RuntimePath, "duplicates")
	case alert.InClusterJobs:
		return l.firstShown(HeadroomPath, rowAnchor("size", a.Subject), "job-runs")
	case alert.InProbeHealth:
		return l.firstShown(HeadroomPath, l.failedCheckAnchor(), "instrument")
	case alert.InConstants:
		// The key of a list's entry, such as budget.job, is in the row of the list.
		list := a.Detail[:max(strings.LastIndex(a.Detail, "."), 0)]
		return l.firstShown(ConstantsPath, constantAnchor(a.Detail), constantAnchor(list), "constants")
	}
	return ""
}

// testLink is the address of a test's page, or else of its row, or "" if the record does not have the test.
func (l layout) testLink(id testid.ID) string {
	t := l.tests[id]
	switch {
	case t == nil:
		return ""
	case hasPage(t):
		return TestPath(id)
	}
	return FlakesPath + "#" + testAnchor(id)
}

// massFailuresLink is the address of a workflow's newest mass failure, or "".
func (l layout) massFailuresLink(workflow string) string {
	for _, event := range slices.Backward(l.Flakes.MassFailures) {
		if slices.ContainsFunc(event.Lanes, func(lane string) bool { return strings.HasPrefix(lane, workflow+"/") }) {
			return FlakesPath + "#" + massFailureAnchor(event)
		}
	}
	return ""
}
