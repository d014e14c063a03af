package pages

// This file holds the page on why jobs failed.

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/failures"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

var kindMeanings = map[joblog.Kind]string{
	joblog.Test:       "tests failed, or could not be collected",
	joblog.Build:      "the code did not compile, link or package",
	joblog.Lint:       "a linter, a formatter or another policy objected",
	joblog.Dependency: "a package or a tool could not be installed",
	joblog.Network:    "a connection failed, or a server refused",
	joblog.Disk:       "the runner was out of disk space",
	joblog.Memory:     "the job was out of memory",
	joblog.Runner:     "the runner was lost, or none took the job",
	joblog.Timeout:    "the job or a step reached its time limit",
	joblog.Config:     "a secret, a permission, a file or a command was missing",
	joblog.Other:      "the log shows a failure that no rule knows",
	joblog.Unknown:    "no log or annotation says why",
}

const (
	kindMeaning      = "What sort of failure it was. Network, disk, memory and runner are the infrastructure's."
	failedJobMeaning = "Jobs that failed, timed out or never got a runner, in any attempt."
	onlyForksNote    = "only in the runs of forks, which can print anything"
)

func (l layout) failuresPage() doc.Page {
	page := doc.Page{
		Path:  FailuresPath,
		Title: "Failures",
		Lead:  l.describeFailures(),
		Sections: []doc.Section{
			l.failureKindsSection(),
			l.kindTotalsSection(),
			l.groupsSection(),
			l.toFixSection(),
		},
	}
	if !page.HasContent() {
		page.Off = "No job is known to have failed in this window."
	}
	return page
}

func (l layout) describeFailures() string {
	f := &l.Failures
	text := words.Count(f.Jobs, "job") + " failed"
	if f.Infrastructure > 0 {
		text += ", " + words.Int(f.Infrastructure) + " through the infrastructure"
	}
	text += "."
	if unknown := f.ByKind[joblog.Unknown]; unknown != nil {
		text += " For " + words.Int(unknown.Jobs) + ", no log or annotation says why."
	}
	if f.LogsPending > 0 {
		text += " A harvest is still to fetch " + words.Count(f.LogsPending, "log") + "."
	}
	return text
}

// kindTotals lists the kinds that occurred, the commonest first.
func (l layout) kindTotals() []joblog.Kind {
	kinds := collect.SortedKeys(l.Failures.ByKind)
	slices.SortStableFunc(kinds, func(a, b joblog.Kind) int {
		return cmp.Compare(l.Failures.ByKind[b].Jobs, l.Failures.ByKind[a].Jobs)
	})
	return kinds
}

// kindLink leads to the causes of one kind. The failures that have none are only counted by job.
func (l layout) kindLink(kind joblog.Kind) string {
	if kind == joblog.Unknown {
		return l.firstShown(VerdictsPath, "job-failures")
	}
	return doc.SearchLink(FailuresPath, "failure-groups", "kind:"+string(kind))
}

func (l layout) failureKindsSection() doc.Section {
	bars := dailyBars[failures.Day]{unit: doc.UnitCount, date: func(d failures.Day) utc.Time { return d.Day }}
	for _, kind := range l.kindTotals() {
		layer := layer[failures.Day]{
			name:  string(kind),
			value: func(d failures.Day) float64 { return float64(d.ByKind[kind]) },
			link:  func(failures.Day) string { return l.kindLink(kind) },
		}
		if kind == joblog.Unknown {
			layer.tone = doc.Muted
		}
		bars.layers = append(bars.layers, layer)
	}
	return doc.Section{
		ID:    "failure-kinds",
		Title: "Failed jobs by kind",
		Note:  "By the day of their run. A bar leads to the causes of its kind.",
		Half:  true,
		Chart: bars.chart(l.Failures.Daily),
	}
}

func (l layout) kindTotalsSection() doc.Section {
	columns := doc.Columns[joblog.Kind]{
		{
			Heading:    "Kind",
			Definition: kindMeaning,
			Cell:       func(kind joblog.Kind) doc.Cell { return doc.Text(string(kind)).To(l.kindLink(kind)) },
		},
		{
			Heading:    "Meaning",
			Definition: "What happened in a failure of this kind.",
			Cell:       func(kind joblog.Kind) doc.Cell { return doc.Text(kindMeanings[kind]) },
		},
	}
	columns = append(
		columns,
		totalColumns(func(kind joblog.Kind) failures.Total { return *l.Failures.ByKind[kind] })...)
	return doc.Section{
		ID:    "kind-totals",
		Title: "Kinds of failure",
		Note:  "Each failed job has one kind, from its log and its annotations.",
		Half:  true,
		Table: columns.Table(l.kindTotals()),
	}
}

func totalColumns[T any](total func(T) failures.Total) doc.Columns[T] {
	return doc.Columns[T]{
		{
			Heading:    "Jobs",
			Definition: failedJobMeaning,
			Cell:       func(row T) doc.Cell { return doc.Int(total(row).Jobs) },
		},
		{
			Heading:    "Minutes",
			Definition: "The time that those jobs spent on runners.",
			Cell:       func(row T) doc.Cell { return minutes(total(row).Seconds) },
		},
	}
}

const (
	recoveredJobsMeaning = "The failed jobs that passed on a re-run of the same commit."
	onDefaultJobsMeaning = "The failed jobs that were on the default branch, where no change is under review."
)

func (l layout) groupsSection() doc.Section {
	type group = *failures.Group
	leading := doc.Columns[group]{
		{
			Heading:    "Cause",
			Definition: "The line that says why, from the newest of the failures, and under it the jobs that it hit.",
			Cell:       groupCell,
		},
		{
			Heading:    "Kind",
			Definition: kindMeaning,
			Cell:       func(g group) doc.Cell { return groupKind(g) },
		},
	}
	trailing := doc.Columns[group]{
		{
			Heading:    "Passed on a re-run",
			Definition: recoveredJobsMeaning,
			Cell:       func(g group) doc.Cell { return doc.Int(g.Recovered) },
		},
		{
			Heading:    "On the default branch",
			Definition: onDefaultJobsMeaning,
			Cell:       func(g group) doc.Cell { return doc.Int(g.OnDefault) },
		},
		{
			Heading:    "Last seen",
			Definition: "The day of its newest failure, and under it that of its first in the window, in UTC.",
			Cell:       func(g group) doc.Cell { return doc.Date(g.LastAt).With("first " + g.FirstAt.Date()) },
		},
	}
	columns := slices.Concat(leading, totalColumns(func(g group) failures.Total { return g.Total }), trailing)
	return doc.Section{
		ID:    "failure-groups",
		Title: "Causes",
		Note:  "Failures whose logs give the same reason, whatever their job. Most jobs first.",
		Table: columns.AnchoredTable(l.Failures.Groups, func(g group) string { return "group-" + doc.Hash(g.ID) }),
	}
}

// groupKind has under it the tool or the rule that was recognised, where that says more.
func groupKind(g *failures.Group) doc.Cell {
	if g.Label == string(g.Kind) {
		return doc.Text(g.Label)
	}
	return doc.Text(string(g.Kind)).With(g.Label)
}

// groupName is the line that says why or, if there is none, what is known instead.
func groupName(g *failures.Group) string {
	return cmp.Or(g.Headline, fmt.Sprintf("A failure of the kind %s, with no line that says why", g.Kind))
}

func groupCell(g *failures.Group) doc.Cell {
	jobs := collect.Map(g.Where, func(j failures.JobCount) string { return j.Job })
	where := "in " + words.List(jobs, 2)
	if g.ForksOnly {
		where += "; " + onlyForksNote
	}
	return doc.Name(brief(groupName(g))).To(FailurePath(g.ID)).With(where)
}
