package pages

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"almanac/data"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) coverage() doc.Page {
	c := &l.Coverage
	p := doc.Page{Path: CoveragePath, Title: "Coverage", Lead: "The whole window is harvested.", Tone: doc.Good, Tiles: []doc.Tile{
		{Label: "Artifacts read", Value: words.Int(c.ArtifactsRead), Detail: words.Int(c.ArtifactsPending) + " still to download"},
		{Label: "Expired before they were read", Value: words.Int(c.ArtifactsExpired), Tone: either(c.ArtifactsExpired > 0, doc.Warn, "")},
		{Label: "Unreadable", Value: words.Int(c.ArtifactsUnreadable), Tone: either(c.ArtifactsUnreadable > 0, doc.Warn, "")},
		{Label: "Runs without their reports", Value: words.Int(c.RunsWithoutReports), Tone: either(c.RunsWithoutReports > 0, doc.Warn, "")},
		{Label: "Runs still to fetch", Value: words.Int(c.RunsPending), Detail: words.Int(c.RunsGone) + " deleted before they were fetched"},
	}}
	if !c.Complete {
		p.Lead, p.Tone = fmt.Sprintf("The window is not wholly harvested: %s.", words.List(c.Missing(), 4)), doc.Warn
	}
	gaps := doc.NewTable("From", "To", "Length")
	for _, gap := range c.Gaps {
		gaps.Add(doc.When(gap.Since), doc.When(gap.Until), doc.Seconds(new((gap.Until - gap.Since + utc.Second).Seconds())))
	}
	problems := doc.NewTable("Run", "Created", "Artifact", "State", "Reason")
	for _, x := range c.Problems {
		problems.Add(doc.Runs(x.RunID), doc.When(x.At), doc.Name(x.Name), doc.Status(string(x.State), either(x.State == data.Read, doc.Muted, doc.Warn)), doc.Text(x.Reason))
	}
	without := doc.NewTable("Run")
	for _, id := range slices.Backward(c.RunIDsWithoutReports) {
		without.Add(doc.Runs(id))
	}
	passedOver := doc.NewTable("Name", "Artifacts", "Size")
	for _, x := range c.PassedOver {
		passedOver.Add(doc.Name(x.Name), doc.Int(x.Count), doc.Number(new(float64(x.Bytes)), func(v float64) string { return humanize.IBytes(uint64(v)) }))
	}
	p.Sections = []doc.Section{
		{ID: "gaps", Title: "Times that are not harvested", Table: gaps},
		{ID: "artifact-problems", Title: "Artifacts that gave no rows, or not all", Table: problems},
		{ID: "without-reports", Title: "Runs without their reports", Half: true, Table: without, Note: "They ran a job that usually uploads one. GitHub does not list an artifact once it has expired."},
		{ID: "passed-over", Title: "Artifacts passed over", Half: true, Table: passedOver, Note: "To read one, add its name to harvest.artifacts. The next harvest fetches all that GitHub still has."},
	}
	return p
}

var definitions = [][2]string{
	{"Window", "A run belongs to it by its creation time, with all its attempts. Times are in UTC. A dash is a value that was not measured, which is never the same as zero."},
	{"Red, yellow, green", "A run is red if its latest attempt failed. It is yellow if it succeeded after a red attempt, or with a test that passed on a retry. Any other success is green."},
	{"Green at first attempt", "The first attempt that was red or succeeded was a success, with no test passing on a retry."},
	{"Head", "One commit under one event. It is red if a counted run failed, infra-error if all ended and one was cancelled, and superseded if a newer push caused that."},
	{"Cohort", "The runs of one event and, for pull requests, of one route. Rates are only compared within a cohort."},
	{"Lane", "One leg of a matrix: a workflow and an artifact name."},
	{"Execution", "One test in one report of a run's opening attempt, with its retries folded in. A skip is not an execution."},
	{"Miss", "An execution that failed, or passed only on a retry. A retry never adds a pass."},
	{"Rolling set", "A test's last executions, without forks and without failures on pull requests. It has one over all lanes, and one for each."},
	{"Breach", "A rolling set has more misses than the target allows, and shows flakiness. A set that is not full and has not breached is undecided."},
	{"Flaky", "It passes on a retry, or keeps failing and recovering on the default branch."},
	{"Broken", "Its last executions on the default branch all failed, in some lane."},
	{"Fixed", "It was flaky, and has since passed for too long for luck."},
	{"Failed", "It failed, with no sign of flakiness."},
	{"Regression", "A pull request in which the test was flaky was merged, and the test began to fail on the default branch soon after."},
	{"Upper bound", "The true rate may be lower, because a first attempt's report was lost or the runner hides its retries."},
	{"Interval", "Holds the true value 95 times in 100: Wilson's for a rate, and two ranks for a median."},
	{"p50, p90", "The value at rank ceil(p × n). Headroom's p90 is at index round(0.9 × (n − 1))."},
	{"Skew", "(slowest − fastest) / slowest, over the shards of one attempt."},
	{"Cluster p90", "The p90 of committed vCPUs as a share of the ledger, over a job-run's samples."},
	{"Gate", "It fails a job-run whose cluster is oversubscribed, unless the series is too thin or too degraded to trust."},
}

func (l layout) constants() doc.Page {
	constants, terms := doc.NewTable("Key", "Value", "Meaning"), doc.NewTable("Term", "Meaning")
	for _, c := range l.Constants.List() {
		constants.AddAt("key-"+c.Key, doc.Name(c.Key), doc.Name(c.Value), doc.Text(c.Meaning))
	}
	for _, d := range definitions {
		terms.Add(doc.Text(d[0]), doc.Text(d[1]))
	}
	return doc.Page{Path: ConstantsPath, Title: "Constants", Lead: "The store holds facts, so every verdict here was recomputed with these numbers. Try another with almanac report --set KEY=VALUE.",
		Sections: []doc.Section{{ID: "definitions", Title: "What the figures mean", Table: terms, Whole: true}, {ID: "constants", Title: "Constants", Table: constants, Whole: true}}}
}
