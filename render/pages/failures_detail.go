package pages

// This file holds the page of one cause of failures.

import (
	"fmt"

	"almanac/analyze/failures"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

// FailurePath is the address of the page of one of the record's groups of failures.
func FailurePath(groupID string) string { return failuresFolder + doc.Hash(groupID) + ".html" }

// groupLink is "" if the record does not have the group.
func (l layout) groupLink(id string) string {
	if l.groups[id] == nil {
		return ""
	}
	return FailurePath(id)
}

func (l layout) groupPages() []Detail {
	return collect.Map(l.Failures.Groups, func(g *failures.Group) Detail {
		return Detail{Path: FailurePath(g.ID), Page: func() doc.Page { return l.groupPage(g) }}
	})
}

func (l layout) groupPage(g *failures.Group) doc.Page {
	return doc.Page{
		Path:  FailurePath(g.ID),
		Title: brief(groupName(g)),
		Topic: FailuresPath,
		Lead:  describeGroup(g),
		Tiles: groupTiles(g),
		Sections: []doc.Section{
			groupLogSection(g),
			l.groupDaysSection(g),
			l.groupJobsSection(g),
			l.groupTestsSection(g),
			l.groupFailuresSection(g),
		},
	}
}

func describeGroup(g *failures.Group) string {
	text := fmt.Sprintf("This failed %s on %s, %s.",
		words.Count(g.Jobs, "job"), words.Count(g.Branches, "branch"), dates(g.FirstAt, g.LastAt))
	if g.Vague {
		text += " The line names no cause, so these are only one job's failures that ended alike."
	}
	if g.ForksOnly {
		text += " It was seen " + onlyForksNote + "."
	}
	return text
}

func groupTiles(g *failures.Group) []doc.Tile {
	return []doc.Tile{
		groupKind(g).Tile("Kind").Meaning(kindMeaning + " Here, " + kindMeanings[g.Kind] + "."),
		outOf(g.Recovered, g.Jobs).Tile("Passed on a re-run").Meaning(recoveredJobsMeaning),
		outOf(g.OnDefault, g.Jobs).Tile("On the default branch").Meaning(onDefaultJobsMeaning),
		minutes(g.Seconds).Tile("Runner minutes").Meaning("The time that the failed jobs spent on runners."),
	}
}

func groupLogSection(g *failures.Group) doc.Section {
	note := "From the newest failure that is no fork's. Secrets are masked."
	if g.ForksOnly {
		note = "From the newest failure, which is a fork's. Secrets are masked."
	}
	return doc.Section{
		ID:    "log",
		Title: "What the log says",
		Note:  note,
		Log:   &doc.Log{Lines: g.Evidence, Headline: g.Headline},
	}
}

func (l layout) groupDaysSection(g *failures.Group) doc.Section {
	listed := map[utc.Time]bool{}
	for _, o := range g.Newest {
		listed[o.At.Midnight()] = true
	}
	failed := layer[int]{
		name:  "failed jobs",
		tone:  doc.Bad,
		value: func(day int) float64 { return float64(g.Daily[day]) },
		link: func(day int) string {
			return rowsOfDay(FailurePath(g.ID), "failures", l.Failures.Daily[day].Day, listed)
		},
	}
	bars := dailyBars[int]{
		unit:   doc.UnitCount,
		date:   func(day int) utc.Time { return l.Failures.Daily[day].Day },
		layers: []layer[int]{failed},
	}
	return doc.Section{
		ID:    "days",
		Title: "When it happened",
		Note:  "Failed jobs, by the day of their run.",
		Half:  true,
		Chart: bars.chart(indexesOf(g.Daily)),
	}
}

func (l layout) groupJobsSection(g *failures.Group) doc.Section {
	columns := doc.Columns[failures.JobCount]{
		{
			Heading:    "Job",
			Definition: jobAndWorkflowMeaning,
			Cell:       func(j failures.JobCount) doc.Cell { return l.jobCell(j.Workflow, j.Job) },
		},
		{
			Heading:    "Failures",
			Definition: "How often the job failed for this cause.",
			Cell:       func(j failures.JobCount) doc.Cell { return doc.Int(j.Jobs) },
		},
	}
	return doc.Section{
		ID:    "jobs",
		Title: "Where it happened",
		Note:  "The jobs that it hit most.",
		Half:  true,
		Table: columns.Table(g.Where),
	}
}

func (l layout) groupTestsSection(g *failures.Group) doc.Section {
	columns := doc.Columns[testid.ID]{
		{
			Heading:    "Test",
			Definition: "A test that failed, as the log names it.",
			Cell:       func(id testid.ID) doc.Cell { return doc.Name(string(id)).To(l.testLink(id)) },
		},
	}
	return doc.Section{
		ID:    "tests",
		Title: "Tests that failed with it",
		Note:  "Those that its logs name most.",
		Table: columns.Table(g.Tests),
	}
}

func (l layout) groupFailuresSection(g *failures.Group) doc.Section {
	type failure = failures.Occurrence
	columns := doc.Columns[failure]{
		{
			Heading:    "Job",
			Definition: "The job, and under it its own line, where that differs from the page's title.",
			Cell: func(o failure) doc.Cell {
				if o.Headline == g.Headline {
					return doc.Name(o.Job)
				}
				return doc.Name(o.Job).With(brief(o.Headline))
			},
		},
		{Heading: "Then", Definition: "Whether the job passed on a re-run of the same commit.", Cell: afterFailure},
		runColumn(func(o failure) int64 { return o.RunID }),
		createdColumn(func(o failure) utc.Time { return o.At }),
		{
			Heading:    "Branch",
			Definition: runBranchMeaning,
			Cell:       func(o failure) doc.Cell { return runBranch(o.Branch, o.Fork) },
		},
		pullColumn(l, func(o failure) int { return o.Pull }),
	}
	return doc.Section{
		ID:    "failures",
		Title: "Each failure",
		Note:  newestOf(len(g.Newest), g.Jobs),
		Table: columns.Table(g.Newest),
	}
}

func afterFailure(o failures.Occurrence) doc.Cell {
	if o.Recovered {
		return doc.Status("passed on a re-run", doc.Warn)
	}
	return doc.Status("stayed failed", doc.Bad)
}
