package pages

// This file holds the words and the links of the two pages that scripts draw: a run, and the search.

import (
	"cmp"

	"almanac/analyze"
	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/analyze/waterfall"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/words"
	"almanac/render/doc"
)

// testsNamed is how many of a failed job's tests its run's page names.
const testsNamed = 20

// Entry is something that has a name, and perhaps a page.
type Entry struct {
	Text   string   `json:"text"`
	Detail string   `json:"detail,omitempty"`
	Link   string   `json:"link,omitempty"`
	Tone   doc.Tone `json:"tone,omitempty"`
}

// Explained is one failed job of a run.
type Explained struct {
	Run     int64  `json:"run"`
	Attempt int32  `json:"attempt"`
	Job     string `json:"job"`
	JobID   int64  `json:"jobID"`
	// Facts has its kind, its step and its runner, as far as they are known.
	Facts []string `json:"facts"`
	// Blame has its reason as its detail.
	Blame    Entry    `json:"blame"`
	SeeRuns  []int64  `json:"seeRuns"`
	Suspects []Entry  `json:"suspects"`
	Headline string   `json:"headline"`
	Excerpt  []string `json:"excerpt"`
	// LogNote says why its log is not shown, if there may be one.
	LogNote   string  `json:"logNote,omitempty"`
	Cause     string  `json:"cause,omitempty"` // the page of its group
	Tests     []Entry `json:"tests"`
	MoreTests bool    `json:"moreTests,omitzero"`
}

var blames = map[failures.Blame]Entry{
	failures.Infrastructure: {Text: "The infrastructure failed", Tone: doc.Warn},
	failures.KnownFlake:     {Text: "A known flake", Tone: doc.Warn},
	failures.DefaultBranch:  {Text: "It was failing on the default branch already", Tone: doc.Warn},
	failures.ThisChange:     {Text: "This change broke it", Tone: doc.Bad},
	failures.Unknown:        {Text: "Nothing shows whose failure it is", Tone: doc.Muted},
}

// Drawn lays out what scripts draw of a record, which must have its detail.
type Drawn struct {
	layout layout
}

// NewDrawn prepares a record. The result is safe for concurrent use.
func NewDrawn(record *analyze.Record) Drawn { return Drawn{layout: newLayout(record)} }

// Failures explains the failed jobs of some runs.
func (d Drawn) Failures(runs []waterfall.Run) []Explained {
	var all []Explained
	for _, run := range runs {
		for _, attempt := range run.Attempts {
			for i := range attempt.Failures {
				explained := d.layout.explain(&attempt.Failures[i])
				explained.Run = run.ID
				explained.Attempt = attempt.Number
				all = append(all, explained)
			}
		}
	}
	return all
}

func (l layout) explain(f *waterfall.Failure) Explained {
	explained := Explained{
		Job:       f.Name,
		JobID:     f.JobID,
		Facts:     failureFacts(f),
		Blame:     blames[f.Blame],
		SeeRuns:   f.SeeRuns,
		Headline:  f.Headline,
		Excerpt:   f.Excerpt,
		Cause:     l.groupLink(f.Group),
		MoreTests: f.MoreTests || len(f.Tests) > testsNamed,
	}
	explained.Blame.Detail = f.Reason
	for _, commit := range collect.Last(f.Suspects, testsNamed) {
		explained.Suspects = append(explained.Suspects, Entry{Text: commit.String(), Link: l.commit(commit.SHA).Link})
	}
	for _, id := range collect.First(f.Tests, testsNamed) {
		explained.Tests = append(explained.Tests, Entry{Text: string(id), Link: l.testLink(id)})
	}
	if len(f.Excerpt) == 0 && f.Headline != "" {
		explained.Excerpt = []string{f.Headline}
	}
	if l.LogText == history.LogTextWithheld {
		explained.LogNote = "The text of logs is withheld from this site."
	} else if f.Log == data.LogPending {
		explained.LogNote = "A harvest is still to fetch its log."
	}
	return explained
}

func failureFacts(f *waterfall.Failure) []string {
	var facts []string
	if f.Kind != joblog.Unknown {
		facts = append(facts, "Kind: "+string(f.Kind)+" ("+cmp.Or(f.Label, kindMeanings[f.Kind])+")")
	}
	if f.Step != "" {
		facts = append(facts, "Step: "+f.Step)
	}
	if f.Runner != "" {
		facts = append(facts, "Runner: "+f.Runner)
	}
	if f.Recovered {
		facts = append(facts, "It passed on a re-run")
	}
	return facts
}

// Jobs lists the workflows and the jobs that have a page. A job's detail is its workflow.
func (d Drawn) Jobs() []Entry {
	var entries []Entry
	for _, p := range profiles(d.layout.Record) {
		cell := profileName(p)
		entries = append(entries, Entry{Text: cell.Text, Detail: cell.Detail, Link: cell.Link})
	}
	return entries
}

// Causes lists the groups of failures.
func (d Drawn) Causes() []Entry {
	return collect.Map(d.layout.Failures.Groups, func(g *failures.Group) Entry {
		cell := groupCell(g)
		detail := words.Count(g.Jobs, "failure") + " " + cell.Detail
		return Entry{Text: groupName(g), Detail: detail, Link: cell.Link}
	})
}

// TroubledTests lists the tests that have a row in the record, each with its state.
func (d Drawn) TroubledTests() []Entry {
	var entries []Entry
	for _, t := range d.layout.Flakes.Tests {
		detail := string(t.State) + ": failed " + words.Count(t.Failed, "time") + " and passed on a retry " +
			words.Count(t.Flaky, "time") + " in this window"
		entries = append(entries, Entry{Text: string(t.ID), Detail: detail, Link: d.layout.testLink(t.ID)})
	}
	return entries
}
