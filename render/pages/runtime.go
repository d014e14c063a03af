package pages

import (
	"math"

	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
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
		Path:     RuntimePath,
		Title:    "Runtime",
		Lead:     l.describeRunnerTime(),
		Tiles:    pullTiles(&runtime.Pulls),
		Sections: append(sections, l.budgetEvidenceSections()...),
	}
	if !page.HasContent() {
		page.Off = "No job ran in this window: run almanac harvest, or widen --since."
	}
	return page
}

func (l layout) describeRunnerTime() string {
	inWords := func(seconds float64) string { return words.Count(int(math.Round(seconds/60)), "minute") }
	text := "Jobs ran for " + inWords(l.Runtime.JobSeconds) + " in all. Waste took " + inWords(l.Headline.WastedSeconds)
	if l.Runtime.RerunJobSeconds == 0 {
		return text + "."
	}
	return text + ", and re-runs alone " + inWords(l.Runtime.RerunJobSeconds) + "."
}

// workflowTimeSection draws the workflows that take most time in all.
func (l layout) workflowTimeSection() doc.Section {
	chart := &doc.Chart{Kind: doc.Lines, Unit: doc.UnitMinutes}
	for _, workflow := range collect.First(costliestFirst(l.Runtime.Workflows), mostSeries) {
		series := doc.Series{Name: workflow.Workflow}
		row := RuntimePath + "#" + timedAnchor("workflow")(workflow)
		for i, seconds := range workflow.Daily {
			if seconds != nil {
				series.AddLinked(float64(l.Runtime.Daily[i].Day), toDecimals(*seconds/60, 1), row)
			}
		}
		if len(series.X) > 0 {
			chart.Series = append(chart.Series, series)
		}
	}
	return doc.Section{
		ID:    "workflow-time",
		Title: "How long each workflow takes",
		Note:  "The median of each day's successes.",
		Half:  true,
		Chart: chart,
	}
}

func (l layout) runnerMinutesSection() doc.Section {
	firstAttempts := func(d timing.Day) float64 { return math.Round((d.JobSeconds - d.RerunJobSeconds) / 60) }
	reruns := func(d timing.Day) float64 { return math.Round(d.RerunJobSeconds / 60) }
	bars := dailyBars[timing.Day]{
		unit: doc.UnitMinutes,
		date: func(d timing.Day) utc.Time { return d.Day },
		link: func(d timing.Day) string { return l.runLink(d.CostliestRun) },
		layers: []layer[timing.Day]{
			{name: "first attempts", tone: doc.Info, value: firstAttempts},
			{name: "re-runs", tone: doc.Warn, value: reruns},
		},
	}
	return doc.Section{
		ID:    "runner-minutes",
		Title: "Runner minutes",
		Note:  "The time that each day's jobs ran. A bar leads to the day's costliest run.",
		Half:  true,
		Chart: bars.chart(l.Runtime.Daily),
	}
}
