package pages

import "almanac/render/doc"

// The meanings that the glossary shares with columns.
const (
	greenAtFirstAttemptMeaning = "The first attempt that was red or succeeded was a success, " +
		"with no test passing on a retry."
	headMeaning = "One commit under one event. It is red if a counted run failed, " +
		"infra-error if all ended and one was cancelled, and superseded if a newer push caused that."
	cohortMeaning = "The runs of one event and, for pull requests, of one route. " +
		"Rates are only compared within a cohort."
	laneMeaning      = "One leg of a matrix: a workflow and an artifact name."
	executionMeaning = "One test in one report of a run's opening attempt, with its retries folded in. " +
		"A skip is not an execution."
	missMeaning   = "An execution that failed, or passed only on a retry. A retry never adds a pass."
	breachMeaning = "A rolling set has more misses than the target allows, and shows flakiness. " +
		"A set that is not full and has not breached is undecided."
	flakyMeaning      = "It passes on a retry, or keeps failing and recovering on the default branch."
	brokenMeaning     = "Its last executions on the default branch all failed, in some lane."
	fixedMeaning      = "It was flaky, and has since passed for too long for luck."
	failedMeaning     = "It failed, with no sign of flakiness."
	regressionMeaning = "A pull request in which the test was flaky was merged, " +
		"and the test began to fail on the default branch soon after."
	upperBoundMeaning = "The true rate may be lower, " +
		"because a first attempt's report was lost or the runner hides its retries."
	skewMeaning       = "(slowest − fastest) / slowest, over the shards of one attempt."
	clusterP90Meaning = "The p90 of committed vCPUs as a share of the ledger, over a job-run's samples."
	gateMeaning       = "It fails a job-run whose cluster is oversubscribed, " +
		"unless the series is too thin or too degraded to trust."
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
		meaning: "A run belongs to it by its creation time, with all its attempts. Times are in UTC. " +
			"A dash is a value that was not measured, which is never the same as zero.",
	},
	{
		name: "Red, yellow, green",
		meaning: "A run is red if its latest attempt failed. " +
			"It is yellow if it succeeded after a red attempt, or with a test that passed on a retry. " +
			"Any other success is green.",
	},
	{name: "Green at first attempt", meaning: greenAtFirstAttemptMeaning},
	{name: "Head", meaning: headMeaning},
	{name: "Cohort", meaning: cohortMeaning},
	{name: "Lane", meaning: laneMeaning},
	{name: "Execution", meaning: executionMeaning},
	{name: "Miss", meaning: missMeaning},
	{
		name: "Rolling set",
		meaning: "A test's last executions, without forks and without failures on pull requests. " +
			"It has one over all lanes, and one for each.",
	},
	{name: "Breach", meaning: breachMeaning},
	{name: "Flaky", meaning: flakyMeaning},
	{name: "Broken", meaning: brokenMeaning},
	{name: "Fixed", meaning: fixedMeaning},
	{name: "Failed", meaning: failedMeaning},
	{name: "Regression", meaning: regressionMeaning},
	{name: "Upper bound", meaning: upperBoundMeaning},
	{
		name:    "Interval",
		meaning: "Holds the true value 95 times in 100: Wilson's for a rate, and two ranks for a median.",
	},
	{name: "p50, p90", meaning: "The value at rank ceil(p × n). Headroom's p90 is at index round(0.9 × (n − 1))."},
	{name: "Skew", meaning: skewMeaning},
	{name: "Cluster p90", meaning: clusterP90Meaning},
	{name: "Gate", meaning: gateMeaning},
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
