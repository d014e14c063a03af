package verdict

import (
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
)

// UnmatchedAlerts warns of each required workflow and each summary job in the configuration that no run of the
// look-back has. A misspelt name would otherwise leave a rule with nothing to judge, and pass for good news.
func UnmatchedAlerts(v history.View) alert.List {
	namesAny := len(v.Config.Verdicts.Required)+len(v.Config.Verdicts.SummaryJobs) > 0
	if !namesAny || !v.Settled() {
		return nil
	}
	recent := v.Recent()
	var alerts alert.List
	raise := func(name, key, message string) {
		alerts.Raise(alert.Alert{
			Rule:    alert.ConfigUnmatched,
			Subject: name,
			Detail:  key,
			Message: message,
			Since:   recent[0].Created,
		})
	}
	harvested := recent.ByWorkflow()
	passedOver := v.Unselected.Within(v.Last(history.LookBack)).ByWorkflow()
	for _, workflow := range v.Config.Verdicts.Required {
		switch {
		case harvested[workflow] != nil:
		case passedOver[workflow] != nil:
			raise(
				workflow,
				"verdicts.required",
				"verdicts.required names this workflow, but [harvest] leaves out its runs.",
			)
		default:
			raise(
				workflow,
				"verdicts.required",
				"verdicts.required names this workflow, but it has no run. Name it by its file, like ci.yml.",
			)
		}
	}
	if len(v.Config.Verdicts.SummaryJobs) == 0 {
		return alerts
	}
	jobs := jobNames(recent)
	for _, glob := range v.Config.Verdicts.SummaryJobs {
		if !slices.ContainsFunc(jobs, glob.Match) {
			raise(
				string(glob),
				"verdicts.summary_jobs",
				"verdicts.summary_jobs has this pattern, but no job matches it.",
			)
		}
	}
	return alerts
}

func jobNames(runs history.Runs) []string {
	names := map[string]bool{}
	for _, j := range runs.Jobs() {
		names[j.Name] = true
	}
	return collect.SortedKeys(names)
}
