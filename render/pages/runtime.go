package pages

import (
	"fmt"
	"math"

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
		l.runnersSection(),
		l.queueTimeSection(),
		l.neverStartedSection(),
		l.wasteSection(),
		l.wasteByWorkflowSection(),
		l.wasteByJobSection(),
		l.shiftsSection(),
		l.workflowsSection(),
		l.jobsSection(),
		l.stepsSection(),
		l.mergeQueueSection(),
		l.queueFailuresSection(),
		l.pullRequestsSection(),
		l.duplicatesSection(),
		l.shardsSection(),
	}
	page := doc.Page{
		Path:  RuntimePath,
		Title: "Runtime",
		Lead: fmt.Sprintf(
			"Jobs ran for %s runner minutes. %s of them were wasted, %s in re-runs.",
			minutes(
				runtime.JobSeconds,
			).Text,
			minutes(l.Headline.WastedSeconds).Text,
			minutes(runtime.RerunJobSeconds).Text,
		),
		Tiles:    pullTiles(&runtime.Pulls),
		Sections: append(sections, l.budgetEvidenceSections()...),
	}
	if !page.HasContent() {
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
		if len(series.X) > 0 {
			chart.Series = append(chart.Series, series)
		}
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
