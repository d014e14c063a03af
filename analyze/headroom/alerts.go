package headroom

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/words"
)

// rule finds the problems of one kind that stand at a moment. It sets Since to the time of the oldest job-run that
// shows the problem, if any does. When the problem really began is found afterwards.
type rule func(*moment) []alert.Alert

var rules = []rule{
	oversubscribedClusters,
	unknownBundles,
	clustersBelowMinimum,
	unmeasuredGates,
	faultyInstrument,
	unmatchedGitHubJobs,
}

// oversubscribedClusters finds each job with a job-run that would fail the gate, on the topology that it now runs on.
func oversubscribedClusters(m *moment) []alert.Alert {
	var found []alert.Alert
	groups := groupJobRuns(collect.Filter(m.current, (*JobRun).trusted), (*JobRun).cluster)
	for _, key := range sortedClusters(groups) {
		judged := groups[key]
		failing := collect.Filter(judged, func(j *JobRun) bool {
			return j.gates() && !mendedByResizing(j, newest(judged))
		})
		if len(failing) == 0 {
			continue
		}
		found = append(found, alert.Alert{
			Rule:    alert.HeadroomOversubscribed,
			Subject: key.job,
			Detail:  key.topology,
			Message: fmt.Sprintf("%d of %s had a cluster p90 above %g, and would fail the gate. The last was on %s.",
				len(failing), words.Count(len(judged), "job-run"), m.constants.BandUpper, newest(failing).At.Date()),
			Since: failing[0].At,
		})
	}
	return found
}

// mendedByResizing reports whether a topology has kept its name, but has grown enough to hold an old job-run.
func mendedByResizing(old, latest *JobRun) bool {
	if !old.showsDemand() || !latest.showsDemand() {
		return false
	}
	return latest.ledger() > old.ledger() && old.demand()/latest.ledger() <= old.Summary.Verdict.BandUpper
}

// unknownBundles finds the bundles that the configuration does not name, if it names any.
func unknownBundles(m *moment) []alert.Alert {
	if len(m.constants.Bundles) == 0 {
		return nil
	}
	var found []alert.Alert
	unnamed := collect.Filter(m.current, func(j *JobRun) bool { return j.entry == nil })
	groups := groupJobRuns(unnamed, func(j *JobRun) string { return j.ArtifactName })
	for _, name := range collect.SortedKeys(groups) {
		found = append(found, alert.Alert{
			Rule:    alert.UnknownBundle,
			Subject: name,
			Message: "No [[headroom.bundle]] entry names this bundle. Add one, or list it in headroom.uninstrumented.",
			Since:   groups[name][0].At,
		})
	}
	return found
}

// clustersBelowMinimum finds each configured job whose newest cluster is smaller than the tests need.
func clustersBelowMinimum(m *moment) []alert.Alert {
	var found []alert.Alert
	known := collect.Filter(m.current, func(j *JobRun) bool { return j.entry != nil && j.hasStructure() })
	groups := groupJobRuns(known, (*JobRun).cluster)
	for _, key := range sortedClusters(groups) {
		small := lastStreak(groups[key], func(j *JobRun) bool { return !j.Structure.Met })
		if len(small) == 0 {
			continue
		}
		found = append(found, alert.Alert{
			Rule:    alert.StructuralMinimum,
			Subject: key.job,
			Detail:  key.topology,
			Message: fmt.Sprintf("Its cluster has been below the structural minimum for %s (%s).",
				words.Count(len(small), "job-run"), newest(small).Structure.describeUnmet()),
			Since: small[0].At,
		})
	}
	return found
}

// lastStreak is the job-runs at the end of a list that all match.
func lastStreak(jobRuns []*JobRun, match func(*JobRun) bool) []*JobRun {
	start := len(jobRuns)
	for start > 0 && match(jobRuns[start-1]) {
		start--
	}
	return jobRuns[start:]
}

// unmeasuredGates finds each job whose gate is armed, and had nothing to judge although CI ran.
// A bundle that expired may have held a measurement.
func unmeasuredGates(m *moment) []alert.Alert {
	if !m.settled || len(m.history.Runs.Within(m.window)) == 0 {
		return nil
	}
	unmeasured := map[string]bool{}
	for _, entry := range m.constants.Bundles {
		if entry.Armed() {
			unmeasured[entry.Job] = true
		}
	}
	for _, j := range m.current {
		if j.expired || j.summarised() && j.Summary.Verdict.Band != nil {
			delete(unmeasured, j.Job)
		}
	}
	var found []alert.Alert
	for _, job := range collect.SortedKeys(unmeasured) {
		found = append(found, alert.Alert{
			Rule:    alert.GateUnmeasured,
			Subject: job,
			Message: "Its gate is armed, but the window has no measurement of it.",
		})
	}
	return found
}

// faultyInstrument finds whether any check of the probe's health fails.
func faultyInstrument(m *moment) []alert.Alert {
	failed := collect.Filter(m.checkHealth(), Check.Failed)
	if len(failed) == 0 {
		return nil
	}
	names := collect.Map(failed, func(c Check) string { return c.Name })
	return []alert.Alert{{
		Rule:    alert.HeadroomInstrument,
		Subject: "probe",
		Message: fmt.Sprintf("These checks of the instrument failed: %s.", strings.Join(names, ", ")),
	}}
}

// unmatchedGitHubJobs finds each github_job that does not lead from a bundle to one job.
func unmatchedGitHubJobs(m *moment) []alert.Alert {
	if !m.settled {
		return nil
	}
	var names []string
	for _, entry := range m.constants.Bundles {
		if entry.GitHubJob != "" {
			names = append(names, entry.GitHubJob)
		}
	}
	sought := collect.Filter(m.current, func(j *JobRun) bool { return j.match != notSought })
	groups := groupJobRuns(sought, func(j *JobRun) string { return j.entry.GitHubJob })
	var found []alert.Alert
	for _, name := range collect.Distinct(names) {
		if fault, faulty := m.findNameFault(name, groups[name]); faulty {
			fault.Rule = alert.ConfigUnmatched
			fault.Subject = name
			fault.Detail = "github_job"
			found = append(found, fault)
		}
	}
	return found
}

// findNameFault goes by a github_job's newest bundles, as the job may have been renamed. If it has no bundles, any job
// of the look-back will do.
func (m *moment) findNameFault(name string, jobRuns []*JobRun) (fault alert.Alert, faulty bool) {
	if len(jobRuns) == 0 {
		recent := m.history.Runs.Within(history.Ending(m.window.Until, history.LookBack))
		fault.Message = "No job's name starts with this github_job."
		return fault, len(recent) > 0 && !anyJobStartsWith(recent, name)
	}
	if unmatched := lastStreak(jobRuns, func(j *JobRun) bool { return j.match == matchedNone }); len(unmatched) > 0 {
		fault.Message = "This github_job matches no job of the run that uploaded its bundle, " +
			"so the job's conclusion is unknown."
		fault.Since = unmatched[0].At
		return fault, true
	}
	several := lastStreak(jobRuns, func(j *JobRun) bool { return j.match != matchedOne })
	untied := collect.Filter(several, func(j *JobRun) bool { return j.match == ambiguous })
	if len(untied) == 0 {
		return fault, false
	}
	fault.Message = fmt.Sprintf("This github_job matches several jobs, and %s could not be tied to one of them. "+
		"Give the job's whole name.", words.Count(len(untied), "bundle"))
	fault.Since = untied[0].At
	return fault, true
}

func anyJobStartsWith(runs history.Runs, prefix string) bool {
	for _, r := range slices.Backward(runs) {
		for _, attempt := range r.Attempts {
			if len(jobsNamed(attempt.Jobs, prefix)) > 0 {
				return true
			}
		}
	}
	return false
}
