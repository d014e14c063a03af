package pages

import "almanac/render/doc"

// The meanings that the glossary shares with columns and notes: those of runs and jobs.
const (
	redMeaning = "An attempt is red if it failed, or if a job timed out or failed before it was cancelled. " +
		"One whose only failure is a summary job's, after a cancellation, is cancelled."
	greenAtFirstAttemptMeaning = "The first attempt that was red or succeeded was a success, " +
		"with no test passing on a retry."
	headMeaning = "The verdict on all the runs of one commit under one event. It is red if a counted run is, " +
		"infra-error if all ended and one was cancelled, and superseded if a newer push caused that."
	cohortMeaning = "The runs of one event and, for pull requests, of one route. " +
		"Rates are only compared within one kind of run."
	failingMeaning = "A job is failing until it next succeeds on the default branch, or is no longer part of its " +
		"workflow. A run that skips it ends nothing, nor does another workflow's success."
	nightMeaning = "A night passes if its run succeeded, with no failed test and not far fewer tests than usual. " +
		"It is unknown if its reports have expired, or are still to be harvested."
	neverStartedMeaning = "A job that ended in the queue, and never had a runner. " +
		"It waited for all its length, and took no runner time."
	timedOutMeaning = "A job timed out if it ran, and its conclusion or its annotations say so. " +
		"Only where it has no annotations is that inferred from its times."
	shiftMeaning = "A lasting change in how long successes take, waits for a runner aside. " +
		"It lies between the two runs 95 times in 100. A steady creep is none."
	skewMeaning = "(slowest − fastest) / slowest, over the shards of one attempt."
)

// Those of tests.
const (
	laneMeaning      = "One variant of a test job, such as Linux, known by its workflow and its artifact's name."
	executionMeaning = "One run of one test, with its retries folded in. A re-run of its job adds none. " +
		"A skip is not an execution."
	missMeaning   = "A time that a test failed, or passed only on a retry."
	breachMeaning = "More of a test's last executions failed or were retried than the target allows, " +
		"and it shows flakiness. Without that sign it is only over. With too few executions it is undecided. " +
		"The past breach of a fixed or removed test raises no alert."
	massFailureMeaning = "A report in which many tests began to fail together is one event. " +
		"Its failures count in the rates, but make no test flaky or in breach."
	flakyMeaning      = "It passes on a retry, or keeps failing and recovering on the default branch."
	brokenMeaning     = "Its last executions on the default branch all failed, in a matrix leg that is still in use."
	fixedMeaning      = "It was flaky, and has since passed for too long for luck. One more flake makes it flaky again."
	failedMeaning     = "It failed with no sign of flakiness, or only in mass failures or in the runs of forks."
	onBranchMeaning   = "All its failures are of one pull request that is not merged, so they are that change's own."
	removedMeaning    = "Its matrix legs have gone on reporting on the default branch without it."
	regressionMeaning = "A pull request in which the test was flaky was merged, " +
		"and the test began to fail on the default branch soon after."
	quarantineMeaning = "A test in quarantine still runs, but for a limited time its failures fail no job."
	upperBoundMeaning = "The true rate may be lower, " +
		"because a first attempt's report was lost or the runner hides its retries."
)

// Those of clusters.
const (
	clusterP90Meaning = "The p90 of committed vCPUs as a share of the cluster's capacity, over a job-run's samples."
	gateMeaning       = "It fails a job-run whose cluster is oversubscribed, " +
		"unless the series is too thin or too degraded to trust."
	readyMeaning = "A gate is ready only if there are enough job-runs, " +
		"and each that it would have failed is known to have been bad anyway."
	jobRunMeaning = "A job-run is one run of a job that builds a cluster."
	bandMeaning   = "The band is the range of p90 in which a cluster has the right size. " +
		"Below it the cluster is oversized, and above it oversubscribed."
	retiredMeaning = "A topology is retired once its job has moved to another. Its figures are history."
)

// intervalNote ends the definition of a column of estimates.
const intervalNote = " Under it are its 95% interval and the number of observations."

type term struct {
	name    string
	meaning string
	// spellings are the words that stand for it in prose. A term with none is plain enough, or too common to mark.
	spellings []string
}

// Terms gives the spellings, in lower case, of each word that a newcomer may not know, by its meaning.
func Terms() map[string][]string {
	spellings := map[string][]string{}
	for _, t := range glossary {
		if len(t.spellings) > 0 {
			spellings[t.meaning] = t.spellings
		}
	}
	return spellings
}

var glossary = []term{
	{
		name:      "Window",
		spellings: []string{"window"},
		meaning: "The time that the counts are of. A run belongs to it by its creation time, with all its attempts. " +
			"Times are in UTC. A dash is a value that is not known, which is never the same as zero.",
	},
	{
		name: "The present",
		meaning: "The window's end, or the time of the report if that is earlier. Alerts and states are about it. " +
			"How a test or the default branch stands depends neither on the window's start nor on a filter.",
	},
	{
		name: "Health",
		meaning: "Attention if there is an alert. Otherwise unknown if the present is not known, " +
			"and healthy only if it is.",
	},
	{
		name: "Alert",
		meaning: "A problem that stands at the present. What was mended, removed or resized is history: " +
			"it stays in the tables, marked, and raises nothing. A rule that cannot tell raises nothing either.",
	},
	{
		name: "New, resolved",
		meaning: "An alert that stands at the present and did not 24 hours earlier, and the reverse. " +
			"Both moments are judged with today's constants.",
	},
	{
		name:      "Red, yellow, green",
		spellings: []string{"yellow"},
		meaning: "A run is red if its latest attempt is. " + redMeaning +
			" A run is yellow if it succeeded after a red attempt, or with a test that passed on a retry. " +
			"Any other success is green.",
	},
	{name: "Green at first attempt", meaning: greenAtFirstAttemptMeaning},
	{name: "Commit, head", meaning: headMeaning, spellings: []string{"head", "heads"}},
	{name: "Kind of run, cohort", meaning: cohortMeaning, spellings: []string{"cohort", "cohorts", "kind of run"}},
	{name: "Red default branch", meaning: "It is red while one of its jobs is failing. " + failingMeaning},
	{name: "Suspects", meaning: suspectsMeaning, spellings: []string{"suspect", "suspects"}},
	{name: "Backstop", meaning: backstopMeaning + " " + nightMeaning, spellings: []string{"backstop", "backstops"}},
	{
		name:      "Summary job",
		spellings: []string{"summary job"},
		meaning: "A job that only reports on the others, as a required check does. " +
			"It is never flaky, never the job that finished last, and never a failure's cause.",
	},
	{name: "Never started", meaning: neverStartedMeaning},
	{name: "Timed out", meaning: timedOutMeaning},
	{name: "Lasting change", meaning: shiftMeaning},
	{name: "Matrix leg, lane", meaning: laneMeaning, spellings: []string{"lane", "lanes", "matrix leg", "matrix legs"}},
	{name: "Execution", meaning: executionMeaning, spellings: []string{"execution", "executions"}},
	{name: "Miss", meaning: missMeaning, spellings: []string{"miss", "misses", "missed"}},
	{name: "Mass failure", meaning: massFailureMeaning, spellings: []string{"mass failure", "mass failures"}},
	{
		name:      "Rolling set",
		spellings: []string{"rolling set", "rolling sets"},
		meaning: "A test's last executions, without forks, failures on pull requests and " +
			"mass failures. It has one over all matrix legs, and one for each.",
	},
	{name: "Breach", meaning: breachMeaning, spellings: []string{"breach"}},
	{name: "Broken", meaning: brokenMeaning},
	{name: "Flaky", meaning: flakyMeaning, spellings: []string{"flaky"}},
	{name: "Failed", meaning: failedMeaning},
	{name: "On-branch", meaning: onBranchMeaning},
	{name: "Fixed", meaning: fixedMeaning},
	{name: "Removed", meaning: removedMeaning},
	{name: "Quarantine", meaning: quarantineMeaning, spellings: []string{"quarantine"}},
	{name: "Regression", meaning: regressionMeaning},
	{name: "Upper bound", meaning: upperBoundMeaning, spellings: []string{"upper bound"}},
	{
		name:      "Interval",
		spellings: []string{"95% interval", "95% intervals"},
		meaning:   "Holds the true value 95 times in 100: Wilson's for a rate, and two ranks for a median.",
	},
	{
		name: "p50, p90",
		meaning: "Half of the values are no higher than p50, and nine in ten no higher than p90. " +
			"Each is the value at rank ceil(p × n). Headroom's p90 is at index round(0.9 × (n − 1)).",
		spellings: []string{"p50", "p90"},
	},
	{name: "Skew", meaning: skewMeaning, spellings: []string{"skew"}},
	{name: "Superseded", meaning: "Cancelled because a newer push overtook it.", spellings: []string{"superseded"}},
	{
		name:      "Infra-error",
		meaning:   "No run of the commit is red, but one was cancelled, and no newer push explains that.",
		spellings: []string{"infra-error"},
	},
	{
		name:      "Allowlist",
		meaning:   "The tests that the configuration allows to be retried, each for a limited time.",
		spellings: []string{"allowlist", "allowlisted"},
	},
	{
		name:      "Harvest",
		meaning:   "The step in which almanac copies runs from GitHub into its store.",
		spellings: []string{"harvest", "harvested"},
	},
	{name: "Shard", meaning: "One of several jobs that share a suite's tests.", spellings: []string{"shard", "shards"}},
	{name: "Job-run", meaning: jobRunMeaning, spellings: []string{"job-run", "job-runs"}},
	{name: "Band", meaning: bandMeaning, spellings: []string{"band", "oversized", "oversubscribed"}},
	{
		name:      "Capacity, ledger",
		meaning:   "The vCPUs that a cluster or a node can commit to instances.",
		spellings: []string{"ledger"},
	},
	{
		name:      "Scheduler's log, census",
		meaning:   "The scheduler's own record of the nodes and placements that it refused.",
		spellings: []string{"census"},
	},
	{
		name:      "Topology",
		meaning:   "A cluster's layout: its nodes, their sizes and their roles.",
		spellings: []string{"topology", "topologies"},
	},
	{name: "Cluster p90", meaning: clusterP90Meaning},
	{name: "Gate", meaning: gateMeaning + " " + readyMeaning, spellings: []string{"the gate", "gated"}},
	{name: "Retired", meaning: retiredMeaning, spellings: []string{"retired"}},
}

func glossarySection() doc.Section {
	columns := doc.Columns[term]{
		{
			Heading:    "Term",
			Definition: "A word that the pages use in a sense of their own.",
			Cell:       func(t term) doc.Cell { return doc.Text(t.name) },
		},
		{
			Heading:    "Meaning",
			Definition: "What the term means on every page.",
			Cell:       func(t term) doc.Cell { return doc.Text(t.meaning) },
		},
	}
	return doc.Section{
		ID:     "definitions",
		Title:  "What the figures mean",
		Note:   "On every page, a word with a dotted line or a heading's question mark shows its meaning.",
		Length: doc.Whole,
		Table:  columns.Table(glossary),
	}
}
