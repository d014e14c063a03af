package pages

import (
	"fmt"
	"math"

	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/render/doc"
)

func (l layout) runtimePage() doc.Page {
	runtime := &l.Runtime
	sections := []doc.Section{
		l.workflowTimeSection(),
		l.runnerMinutesSection(),
		l.budgetsSection(),
	}
	sections = append(sections, l.budgetEvidenceSections()...)
	sections = append(sections,
		l.workflowsSection(),
		l.jobsSection(),
		l.stepsSection(),
		l.queueTimeSection(),
		l.wasteSection(),
		l.mergeQueueSection(),
		l.queueFailuresSection(),
		l.pullRequestsSection(),
		l.duplicatesSection(),
		l.shardsSection(),
	)
	page := doc.Page{
		Path:  RuntimePath,
		Title: "Runtime",
		Lead: fmt.Sprintf("Jobs took %s runner minutes, %s of them in re-runs.",
			minutes(runtime.JobSeconds).Text, minutes(runtime.RerunJobSeconds).Text),
		Tiles:    pullTiles(&runtime.Pulls),
		Sections: sections,
	}
	if runtime.JobSeconds == 0 && len(runtime.Budgets) == 0 {
		page.Off = "No job ran in this window: run almanac harvest, or widen --since."
	}
	return page
}

// workflowTimeSection draws the slowest workflows, which the record has first.
func (l layout) workflowTimeSection() doc.Section {
	const tenthOfAMinute = 6 // seconds
	chart := &doc.Chart{Kind: doc.Lines, Unit: doc.UnitMinutes}
	for _, workflow := range collect.First(l.Runtime.Workflows, mostSeries) {
		series := doc.Series{Name: workflow.Workflow}
		for i, seconds := range workflow.Daily {
			if seconds != nil {
				tenths := math.Round(*seconds / tenthOfAMinute)
				series.Add(float64(l.Runtime.Daily[i].Day), tenths/10)
			}
		}
		chart.Series = append(chart.Series, series)
	}
	return doc.Section{ID: "workflow-time", Title: "Median minutes of each workflow", Half: true, Chart: chart}
}

func (l layout) runnerMinutesSection() doc.Section {
	firstAttempts := func(d timing.Day) float64 { return math.Round((d.JobSeconds - d.RerunJobSeconds) / 60) }
	reruns := func(d timing.Day) float64 { return math.Round(d.RerunJobSeconds / 60) }
	bars := dailyBars[timing.Day]{
		unit: doc.UnitMinutes,
		date: func(d timing.Day) utc.Time { return d.Day },
		layers: []layer[timing.Day]{
			{name: "first attempts", tone: doc.Info, value: firstAttempts},
			{name: "re-runs", tone: doc.Warn, value: reruns},
		},
	}
	return doc.Section{ID: "runner-minutes", Title: "Runner minutes", Half: true, Chart: bars.chart(l.Runtime.Daily)}
}

func (l layout) queueTimeSection() doc.Section {
	waits := func(q timing.Queue) stats.Spread { return q.Spread }
	columns := doc.Columns[timing.Queue]{
		{
			Heading:    "Runner labels",
			Definition: "The labels that the jobs asked for in runs-on.",
			Cell:       func(q timing.Queue) doc.Cell { return doc.Name(q.Labels) },
		},
		{
			Heading:    "Jobs",
			Definition: "The jobs whose wait, from their creation to their start, is known.",
			Cell:       func(q timing.Queue) doc.Cell { return doc.Int(q.N) },
		},
		p50Column(waits),
		p90Column(waits),
	}
	return doc.Section{
		ID:    "queue-time",
		Title: "Waiting for a runner",
		Half:  true,
		Table: columns.Table(l.Runtime.Queues),
	}
}

func (l layout) wasteSection() doc.Section {
	type kind = named[timing.Lost]
	columns := doc.Columns[kind]{
		{
			Heading:    "Spent on",
			Definition: "A kind of runner time that told nobody anything new.",
			Cell:       func(k kind) doc.Cell { return doc.Text(k.name) },
		},
		{
			Heading:    "Minutes",
			Definition: "Runner minutes. None counts under two kinds.",
			Cell:       func(k kind) doc.Cell { return minutes(k.value.Seconds) },
		},
		{
			Heading:    "Count",
			Definition: "How many runs they were spent in.",
			Cell:       func(k kind) doc.Cell { return doc.Int(len(k.value.RunIDs)) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs that they were spent in.",
			Cell:       func(k kind) doc.Cell { return doc.Runs(k.value.RunIDs...) },
		},
	}
	waste := &l.Runtime.Waste
	kinds := []kind{
		{name: "Re-runs", value: waste.Reruns},
		{name: "Superseded runs", value: waste.Superseded},
		{name: "Repeating a green commit", value: waste.Repeated},
	}
	occurred := collect.Filter(kinds, func(k kind) bool { return k.value.Seconds > 0 })
	return doc.Section{ID: "waste", Title: "Wasted minutes", Half: true, Table: columns.Table(occurred)}
}
