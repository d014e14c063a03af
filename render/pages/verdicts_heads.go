package pages

import (
	"fmt"

	"almanac/analyze/verdict"
	"almanac/internal/utc"
	"almanac/internal/words"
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
	return fmt.Sprintf("Of the heads, %s were green, %s red, %s infra-error, %s superseded and %s running.",
		words.Int(h.Green), words.Int(h.Red), words.Int(h.InfraError), words.Int(h.Superseded), words.Int(h.Running))
}

func (l layout) headVerdictsSection() doc.Section {
	type day = verdict.DayVerdicts
	bars := dailyBars[day]{
		unit: doc.UnitCount,
		date: func(d day) utc.Time { return d.Day },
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
		Title: "Heads by verdict",
		Note:  "A head is one commit under one event.",
		Half:  true,
		Chart: bars.chart(l.Heads.Daily),
	}
}

func (l layout) notGreenSection() doc.Section {
	columns := doc.Columns[verdict.HeadRow]{
		createdColumn(func(h verdict.HeadRow) utc.Time { return h.At }),
		{
			Heading:    "Verdict",
			Definition: "The verdict on a head. " + headMeaning,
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
		{
			Heading:    "Pull request",
			Definition: "Its pull request, if one is known.",
			Cell:       func(h verdict.HeadRow) doc.Cell { return l.issue(h.Pull) },
		},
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
	return doc.Section{ID: "not-green", Title: "Heads that are not green", Table: columns.Table(l.Heads.NotGreen)}
}
