package pages

import (
	"almanac/analyze/verdict"
	"almanac/internal/utc"
	"almanac/render/doc"
)

var verdictTones = map[verdict.Verdict]doc.Tone{
	verdict.Green:      doc.Good,
	verdict.Red:        doc.Bad,
	verdict.InfraError: doc.Warn,
	verdict.Running:    doc.Info,
	verdict.Superseded: doc.Muted,
}

func describeHeads(h *verdict.Heads) string {
	verdicts := inStates(
		named[int]{name: "green", value: h.Green},
		named[int]{name: "red", value: h.Red},
		named[int]{name: "ended by an infra-error", value: h.InfraError},
		named[int]{name: "superseded", value: h.Superseded},
		named[int]{name: "still running", value: h.Running},
	)
	if verdicts == "" {
		return ""
	}
	return "Of the commits that they tested, " + verdicts + "."
}

func (l layout) headVerdictsSection() doc.Section {
	type day = verdict.DayVerdicts
	bars := dailyBars[day]{
		unit: doc.UnitCount,
		date: func(d day) utc.Time { return d.Day },
		link: func(d day) string { return notGreenOn(d.Day) },
		layers: []layer[day]{
			{name: "green", tone: doc.Good, value: func(d day) float64 { return float64(d.Green) }},
			{name: "infra-error", tone: doc.Warn, value: func(d day) float64 { return float64(d.InfraError) }},
			{name: "red", tone: doc.Bad, value: func(d day) float64 { return float64(d.Red) }},
			{name: "superseded", tone: doc.Muted, value: func(d day) float64 { return float64(d.Superseded) }},
			{name: "running", tone: doc.Info, value: func(d day) float64 { return float64(d.Running) }},
		},
	}
	return doc.Section{
		ID:    "head-verdicts",
		Title: "Commits by verdict",
		Note:  "All of a commit's runs together. One that was tested under two events counts twice.",
		Half:  true,
		Chart: bars.chart(l.Heads.Daily),
	}
}

func (l layout) notGreenSection() doc.Section {
	columns := doc.Columns[verdict.HeadRow]{
		createdColumn(func(h verdict.HeadRow) utc.Time { return h.At }),
		{
			Heading:    "Verdict",
			Definition: headMeaning,
			Cell:       func(h verdict.HeadRow) doc.Cell { return doc.Status(h.Verdict, verdictTones[h.Verdict]) },
		},
		{
			Heading:    "Commit",
			Definition: "The commit that was tested, and under it its title.",
			Cell:       func(h verdict.HeadRow) doc.Cell { return l.titledCommit(h.SHA, h.Title) },
		},
		{
			Heading:    "Branch",
			Definition: "Its branch, and under it the event that started the runs.",
			Cell:       func(h verdict.HeadRow) doc.Cell { return branchName(h.Branch).With(h.Event) },
		},
		pullColumn(l, func(h verdict.HeadRow) int { return h.Pull }),
		{
			Heading:    "Why",
			Definition: "What kept it from being green.",
			Cell:       func(h verdict.HeadRow) doc.Cell { return doc.Text(h.Reason) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs behind the verdict.",
			Cell:       func(h verdict.HeadRow) doc.Cell { return doc.Runs(h.RunIDs...) },
		},
	}
	return doc.Section{
		ID:        "not-green",
		Title:     "Commits that are not green",
		Note:      "Newest first.",
		IfNoMatch: "No commit that matches was other than green.",
		Table:     columns.Table(l.Heads.NotGreen),
	}
}
