package pages

import "almanac/render/doc"

// The meanings that the glossary shares with columns and notes: those of runs and jobs.
const (
	redMeaning = "An attempt is red if it failed, or if a job timed out or failed before it was cancelled. " +
		"One whose only failure is a summary job's, after a cancellation, is cancelled."
	greenAtFirstAttemptMeaning = "The first attempt that was red or succeeded was a success, " +
		"with no test passing on a retry."
	headMeaning = "One commit under one event. It is red if a counted run is, " +
		"infra-error if all ended and one was cancelled, and superseded if a newer push caused that."
	cohortMeaning = "The runs of one event and, for pull requests, of one route. " +
		"Rates are only compared within a cohort."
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
	laneMeaning      = "One leg of a matrix: a workflow and an artifact name."
	executionMeaning = "One test in one report of a run's opening attempt, with its retries folded in. " +
		"A skip is not an execution."
	missMeaning   = "An execution that failed, or passed only on a retry. A retry never adds a pass."
	breachMeaning = "A rolling set has more misses than the target allows, and shows flakiness. " +
		"Without that sign it is only over. A set that is not full and has not breached is undecided. " +
		"The past breach of a fixed or removed test raises no alert."
	massFailureMeaning = "A report in which many tests began to miss together is one event. " +
		"Its misses count in the rates, but make no test flaky or in breach."
	flakyMeaning      = "It passes on a retry, or keeps failing and recovering on the default branch."
	brokenMeaning     = "Its last executions on the default branch all failed, in a lane that is still in use."
	fixedMeaning      = "It was flaky, and has since passed for too long for luck. One more flake makes it flaky again."
	failedMeaning     = "It failed with no sign of flakiness, or missed only in mass failures or in the runs of forks."
	onBranchMeaning   = "All its misses are of one pull request that is not merged, so they are that change's own."
	removedMeaning    = "Its lanes have gone on reporting on the default branch without it."
	regressionMeaning = "A pull request in which the test was flaky was merged, " +
		"and the test began to fail on the default branch soon after."
	upperBoundMeaning = "The true rate may be lower, " +
		"because a first attempt's report was lost or the runner hides its retries."
)

// Those of clusters.
const (
	clusterP90Meaning = "The p90 of committed vCPUs as a share of the ledger, over a job-run's samples."
	gateMeaning       = "It fails a job-run whose cluster is oversubscribed, " +
		"unless the series is too thin or too degraded to trust."
	readyMeaning = "A gate is ready only if there are enough job-runs, " +
		"and each that it would have failed is known to have been bad anyway."
	retiredMeaning = "A topology is retired once its job has moved to another. Its figures are history."
)

// intervalNote ends the definition of a column of estimates.
const intervalNote = " Under it are its 95% interval and the number of observations."

type term struct {
	name    string
	meaning string
}

var glossary = []term{
	{
		name: "Window",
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
		name: "Red, yellow, green",
		meaning: "A run is red if its latest attempt is. " + redMeaning +
			" A run is yellow if it succeeded after a red attempt, or with a test that passed on a retry. " +
			"Any other success is green.",
	},
	{name: "Green at first attempt", meaning: greenAtFirstAttemptMeaning},
	{name: "Head", meaning: headMeaning},
	{name: "Cohort", meaning: cohortMeaning},
	{name: "Red default branch", meaning: "It is red while one of its jobs is failing. " + failingMeaning},
	{name: "Suspects", meaning: suspectsMeaning},
	{name: "Backstop", meaning: backstopMeaning + " " + nightMeaning},
	{
		name: "Summary job",
		meaning: "A job that only reports on the others, as a required check does. " +
			"It is never flaky, never the job that finished last, and never a failure's cause.",
	},
	{name: "Never started", meaning: neverStartedMeaning},
	{name: "Timed out", meaning: timedOutMeaning},
	{name: "Change of level", meaning: shiftMeaning},
	{name: "Lane", meaning: laneMeaning},
	{name: "Execution", meaning: executionMeaning},
	{name: "Miss", meaning: missMeaning},
	{name: "Mass failure", meaning: massFailureMeaning},
	{
		name: "Rolling set",
		meaning: "A test's last executions, without forks, failures on pull requests and the misses of " +
			"mass failures. It has one over all lanes, and one for each.",
	},
	{name: "Breach", meaning: breachMeaning},
	{name: "Broken", meaning: brokenMeaning},
	{name: "Flaky", meaning: flakyMeaning},
	{name: "Failed", meaning: failedMeaning},
	{name: "On-branch", meaning: onBranchMeaning},
	{name: "Fixed", meaning: fixedMeaning},
	{name: "Removed", meaning: removedMeaning},
	{name: "Regression", meaning: regressionMeaning},
	{name: "Upper bound", meaning: upperBoundMeaning},
	{
		name:    "Interval",
		meaning: "Holds the true value 95 times in 100: Wilson's for a rate, and two ranks for a median.",
	},
	{name: "p50, p90", meaning: "The value at rank ceil(p × n). Headroom's p90 is at index round(0.9 × (n − 1))."},
	{name: "Skew", meaning: skewMeaning},
	{name: "Cluster p90", meaning: clusterP90Meaning},
	{name: "Gate", meaning: gateMeaning + " " + readyMeaning},
	{name: "Retired", meaning: retiredMeaning},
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
		Length: doc.Whole,
		Table:  columns.Table(glossary),
	}
}
