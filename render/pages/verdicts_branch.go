package pages

// This file holds the tables about the default branch and its nightly backstops.

import (
	"cmp"
	"fmt"

	"almanac/analyze/branch"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	lastGreenMeaning = "The last commit on which it succeeded before that."
	suspectsMeaning  = "The commits after the last green one, up to the first red, oldest first. " +
		"There are several if the runs between were cancelled, or skipped the job."
)

func (l layout) defaultBranchName() string {
	return cmp.Or(l.Heads.DefaultBranch.Name, "the default branch")
}

func (l layout) failingJobsSection() doc.Section {
	columns := doc.Columns[branch.FailingJob]{
		{
			Heading:    "Job",
			Definition: jobAndWorkflowMeaning,
			Cell:       l.failingJobName,
		},
		{
			Heading:    "Since",
			Definition: "The end of the first attempt in which it failed, in UTC.",
			Cell:       func(j branch.FailingJob) doc.Cell { return doc.When(j.Since) },
		},
		{
			Heading:    "Failures",
			Definition: "The attempts in which it has failed since then.",
			Cell:       func(j branch.FailingJob) doc.Cell { return doc.Int(j.Failures) },
		},
		{
			Heading:    "First red",
			Definition: "The first commit on which it failed.",
			Cell:       func(j branch.FailingJob) doc.Cell { return l.commit(j.SHA) },
		},
		{
			Heading:    "Last green",
			Definition: lastGreenMeaning,
			Cell:       func(j branch.FailingJob) doc.Cell { return l.commit(orZero(j.LastGreenSHA)) },
		},
		{
			Heading:    "Suspects",
			Definition: suspectsMeaning,
			Cell:       func(j branch.FailingJob) doc.Cell { return l.suspectsAfter(j.LastGreenSHA, j.Suspects) },
		},
		{
			Heading:    "Newest failure",
			Definition: "The newest run in which it failed.",
			Cell:       func(j branch.FailingJob) doc.Cell { return doc.Runs(j.RunID) },
		},
	}
	section := doc.Section{
		ID:    "failing-jobs",
		Title: "Jobs that are failing on " + l.defaultBranchName(),
		Note:  failingMeaning,
		Table: columns.AnchoredTable(l.Heads.DefaultBranch.Failing, func(j branch.FailingJob) string {
			return rowAnchor("failing", j.Workflow, cmp.Or(j.Job, j.Workflow))
		}),
	}
	if l.Heads.DefaultBranch.Latest == nil {
		section.Title = "Jobs that were failing on " + l.defaultBranchName() + " when it was last seen"
		section.Note = "How it stands now is not known. " + failingMeaning
	}
	return section
}

func (l layout) failingJobName(j branch.FailingJob) doc.Cell {
	if j.Job == "" {
		return doc.Name(j.Workflow).With("the run as a whole")
	}
	return l.jobCell(j.Workflow, j.Job)
}

func (l layout) redPeriodsSection() doc.Section {
	columns := doc.Columns[branch.RedPeriod]{
		{
			Heading:    "From",
			Definition: "When a job began to fail on the default branch, in UTC.",
			Cell:       func(p branch.RedPeriod) doc.Cell { return doc.When(p.From) },
		},
		{
			Heading:    "To",
			Definition: "When no job was failing any more, in UTC.",
			Cell:       l.redPeriodEnd,
		},
		{
			Heading:    "Red for",
			Definition: "How much of the window it took up.",
			Cell:       l.redPeriodLength,
		},
		{
			Heading:    "Jobs",
			Definition: "All the jobs that failed in that time. A workflow stands for a run with no job to blame.",
			Cell:       func(p branch.RedPeriod) doc.Cell { return names(p.Jobs) },
		},
		{
			Heading:    "Commit",
			Definition: "The first commit that was red.",
			Cell:       func(p branch.RedPeriod) doc.Cell { return l.commit(p.SHA) },
		},
		{
			Heading:    "Last green",
			Definition: "The last commit before it on which the jobs that failed there succeeded.",
			Cell:       func(p branch.RedPeriod) doc.Cell { return l.commit(orZero(p.LastGreenSHA)) },
		},
		{
			Heading:    "Suspects",
			Definition: suspectsMeaning,
			Cell:       func(p branch.RedPeriod) doc.Cell { return l.suspectsAfter(p.LastGreenSHA, p.SuspectCommits) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs that failed on the first red commit.",
			Cell:       func(p branch.RedPeriod) doc.Cell { return doc.Runs(p.RunIDs...) },
		},
	}
	figures := &l.Heads.DefaultBranch
	section := doc.Section{
		ID:    "default-branch",
		Title: "When the default branch was red",
		Note: fmt.Sprintf("%s in all, over %s. A re-run closes a period and never erases it. "+
			"A suspect need not be the cause: a job can also fail by chance.",
			doc.Seconds(figures.RedSeconds).Text, words.Count(figures.Pushes, "commit")),
		Table: columns.Table(newestFirst(figures.RedPeriods)),
	}
	if figures.RedSeconds != nil {
		section.IfEmpty = "It was not red in what is harvested of this window, which has " + words.Count(
			figures.Pushes,
			"commit",
		) + "."
	}
	return section
}

func (l layout) redPeriodEnd(p branch.RedPeriod) doc.Cell {
	switch {
	case p.To != 0:
		return doc.When(p.To)
	case l.Heads.DefaultBranch.Latest == nil:
		return doc.Status("unknown", doc.Muted).With("red when last seen")
	}
	return doc.Status("still red", doc.Bad)
}

func (l layout) redPeriodLength(p branch.RedPeriod) doc.Cell {
	length := doc.Seconds(&p.Seconds)
	if p.From < l.Window.Since {
		return length.With("of this window")
	}
	return length
}

var nightTones = map[verdict.NightStatus]doc.Tone{
	verdict.NightPassed:  doc.Good,
	verdict.NightFailed:  doc.Bad,
	verdict.NightMissing: doc.Bad,
	verdict.NightUnknown: doc.Muted,
}

const backstopMeaning = "A scheduled workflow that the configuration names as a backstop."

func (l layout) backstopsSection() doc.Section {
	columns := doc.Columns[verdict.Backstop]{
		{
			Heading:    "Workflow",
			Definition: backstopMeaning,
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Name(b.Workflow) },
		},
		{
			Heading:    "Latest night",
			Definition: nightMeaning + " It is missing if that run is overdue.",
			Cell: func(b verdict.Backstop) doc.Cell {
				return doc.Status(b.Status, nightTones[b.Status]).With(b.Reason)
			},
		},
		{
			Heading:    "Nights",
			Definition: "Its runs in the window.",
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Int(len(b.Nights)) },
		},
		{
			Heading:    "Passed",
			Definition: "How many of those passed.",
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Int(b.Passed) },
		},
		{
			Heading:    "Failed",
			Definition: "How many failed, or ran far fewer tests than usual.",
			Cell:       func(b verdict.Backstop) doc.Cell { return countNights(b, verdict.NightFailed) },
		},
		{
			Heading:    "Unknown",
			Definition: "How many succeeded, but have reports that expired or could not be read.",
			Cell:       func(b verdict.Backstop) doc.Cell { return countNights(b, verdict.NightUnknown) },
		},
		{
			Heading:    "Gaps",
			Definition: "How often it went for longer than max_gap without a run.",
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Int(len(b.Gaps)) },
		},
	}
	return doc.Section{
		ID:    "backstops",
		Title: "Nightly backstops",
		Note:  "Scheduled workflows that must pass every night.",
		Table: columns.AnchoredTable(
			l.Heads.Backstops,
			func(b verdict.Backstop) string { return rowAnchor("backstop", b.Workflow) },
		),
	}
}

func countNights(b verdict.Backstop, status verdict.NightStatus) doc.Cell {
	return doc.Int(collect.Count(b.Nights, func(n verdict.Night) bool { return n.Status == status }))
}

func (l layout) backstopNightsSection() doc.Section {
	type night = named[verdict.Night]
	columns := doc.Columns[night]{
		nameColumn[verdict.Night]("Workflow", backstopMeaning),
		runColumn(func(n night) int64 { return n.value.RunID }),
		createdColumn(func(n night) utc.Time { return n.value.At }),
		{
			Heading:    "Night",
			Definition: nightMeaning,
			Cell:       func(n night) doc.Cell { return doc.Status(n.value.Status, nightTones[n.value.Status]) },
		},
		{
			Heading:    "Why",
			Definition: "What kept the run from being a pass.",
			Cell:       func(n night) doc.Cell { return doc.Text("It " + n.value.Problem + ".") },
		},
	}
	var nights []night
	for _, backstop := range l.Heads.Backstops {
		for _, n := range newestFirst(backstop.Nights) {
			if n.Status != verdict.NightPassed {
				nights = append(nights, night{name: backstop.Workflow, value: n})
			}
		}
	}
	return doc.Section{
		ID:     "backstop-nights",
		Title:  "Nights that are not known to have passed",
		Note:   "The backstops' runs that failed, or whose reports are missing.",
		Length: doc.Folded,
		Table:  columns.Table(nights),
	}
}
