package pages

// This file holds the page of one workflow or job.

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/profile"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) profilePages() []Detail {
	return collect.Map(profiles(l.Record), func(p *profile.Profile) Detail {
		return Detail{Path: ProfilePath(keyOf(p)), Page: func() doc.Page { return l.profilePage(p) }}
	})
}

func (l layout) profilePage(p *profile.Profile) doc.Page {
	shifts := l.shiftsOf(p)
	page := doc.Page{
		Path:  ProfilePath(keyOf(p)),
		Title: cmp.Or(p.Job, p.Workflow),
		Topic: JobsPath,
		Lead:  describeProfile(p),
		Tiles: profileTiles(p),
		Sections: []doc.Section{
			l.pointsSection(p, shifts),
			l.outcomesSection(p),
			ownWaitsSection(p),
			l.ownShiftsSection(shifts),
			l.ownCausesSection(p),
			l.newestFailuresSection(p),
			l.ownJobsSection(p),
			ownStepsSection(p),
			ownRunnersSection(p),
		},
	}
	if workflow := l.profileLink(history.JobKey{Workflow: p.Workflow}); p.Job != "" && workflow != "" {
		page.Neighbours = []doc.Cell{doc.Text("Its workflow, " + p.Workflow).To(workflow)}
	}
	return page
}

func describeProfile(p *profile.Profile) string {
	subject := "This workflow"
	if p.Job != "" {
		subject = "This job of " + p.Workflow
	}
	clauses := []string{
		"passed " + words.Count(p.Outcomes.Passed, "time"),
		"failed " + words.Count(p.Outcomes.Failed, "time"),
	}
	if p.Outcomes.Cancelled > 0 {
		clauses = append(clauses, "was cancelled "+words.Count(p.Outcomes.Cancelled, "time"))
	}
	text := subject + " " + inProse(clauses) + "."
	if p.Outcomes.Recovered > 0 {
		text += " Of the failures, " + words.Int(p.Outcomes.Recovered) + " passed on a re-run."
	}
	return text
}

func profileTiles(p *profile.Profile) []doc.Tile {
	tile := func(label, definition string, cell doc.Cell) doc.Tile {
		t := cell.Tile(label)
		t.Definition = definition
		return t
	}
	inFailures := minutes(p.FailedSeconds).Text + " in failures"
	return []doc.Tile{
		tile("Failure rate", failureRateMeaning, rate(p.FailureRate)),
		tile("Median duration", "How long its successes took.", medianAndTail(p.Duration)),
		tile("Median wait", waitMeaning, medianAndTail(p.Wait)),
		tile("Runner minutes", runnerMinutesMeaning, minutes(p.RunnerSeconds).With(inFailures)),
	}
}

func medianAndTail(s stats.Spread) doc.Cell {
	if s.P90 == nil {
		return doc.Seconds(s.P50)
	}
	return doc.Seconds(s.P50).With("9 in 10 within " + words.Duration(*s.P90))
}

// shiftsOf lists a profile's lasting changes in duration, oldest first.
func (l layout) shiftsOf(p *profile.Profile) []shiftRow {
	all := slices.Concat(l.Runtime.Workflows, l.Runtime.Jobs)
	i := slices.IndexFunc(all, func(t *timing.Timed) bool { return t.Workflow == p.Workflow && t.Job == p.Job })
	if i < 0 {
		return nil
	}
	return shiftRows(all[i])
}

func inMinutes(seconds float64) float64 {
	const secondsInMinute = 60
	return toDecimals(seconds/secondsInMinute, 2)
}

func (l layout) pointsSection(p *profile.Profile, shifts []shiftRow) doc.Section {
	elsewhere := doc.Series{Name: "passed on another branch", Tone: doc.Muted}
	onDefault := doc.Series{Name: "passed on the default branch", Tone: doc.Info}
	failed := doc.Series{Name: "failed", Tone: doc.Bad}
	for _, point := range p.Points {
		series := &elsewhere
		if point.Failed {
			series = &failed
		} else if point.OnDefault {
			series = &onDefault
		}
		series.AddLinked(float64(point.At), inMinutes(point.Seconds), l.runLink(point.RunID))
	}
	chart := &doc.Chart{Kind: doc.Points, Unit: doc.UnitMinutes}
	chart.Series = collect.Filter(
		[]doc.Series{elsewhere, onDefault, failed},
		func(s doc.Series) bool { return len(s.X) > 0 },
	)
	for _, s := range shifts {
		if len(p.Points) > 0 && s.To >= p.Points[0].At && s.To <= p.Points[len(p.Points)-1].At {
			chart.Events = append(chart.Events, doc.Event{X: float64(s.To), Label: shiftLevels(s).Text})
		}
	}
	note := "A point leads to its run."
	if len(chart.Events) > 0 {
		note += " A dashed line marks a lasting change."
	}
	if p.PointsLeftOut > 0 {
		note += " These are " + words.Int(len(p.Points)) + " of " + words.Int(len(p.Points)+p.PointsLeftOut) +
			". Passes and failures are each sampled evenly."
	}
	return doc.Section{ID: "durations", Title: "Durations", Note: note, Chart: chart}
}

func (l layout) outcomesSection(p *profile.Profile) doc.Section {
	count := func(name string, tone doc.Tone, of func(profile.Outcomes) int) layer[profile.Day] {
		value := func(d profile.Day) float64 { return float64(of(d.Outcomes)) }
		return layer[profile.Day]{name: name, tone: tone, value: value}
	}
	bars := dailyBars[profile.Day]{
		unit: doc.UnitCount,
		date: func(d profile.Day) utc.Time { return d.Day },
		link: func(d profile.Day) string { return l.runLink(d.RunID) },
		layers: []layer[profile.Day]{
			count("failed", doc.Bad, func(o profile.Outcomes) int { return o.Failed - o.Recovered }),
			count("failed, then passed", doc.Warn, func(o profile.Outcomes) int { return o.Recovered }),
			count("passed", doc.Good, func(o profile.Outcomes) int { return o.Passed }),
			count("cancelled", doc.Muted, func(o profile.Outcomes) int { return o.Cancelled }),
		},
	}
	const note = "Every attempt, by the day of its run. A bar leads to its newest failure, or else to its newest run."
	return doc.Section{ID: "outcomes", Title: "Outcomes", Note: note, Half: true, Chart: bars.chart(p.Days)}
}

func ownWaitsSection(p *profile.Profile) doc.Section {
	day := func(d profile.Day) utc.Time { return d.Day }
	return doc.Section{
		ID:    "waits",
		Title: "Waits for a runner",
		Note:  "By the day of the run.",
		Half:  true,
		Chart: waitsChart(p.Days, day, func(d profile.Day) stats.Spread { return d.Wait }),
	}
}

// waitsChart is empty if nothing ever waited.
func waitsChart[T any](periods []T, start func(T) utc.Time, wait func(T) stats.Spread) *doc.Chart {
	return linesOf(doc.UnitMinutes,
		lineOf("median", periods, start, func(period T) *float64 { return maybeMinutes(wait(period).P50) }),
		lineOf("9 in 10 within", periods, start, func(period T) *float64 { return maybeMinutes(wait(period).P90) }),
	)
}

func maybeMinutes(seconds *float64) *float64 {
	if seconds == nil {
		return nil
	}
	return new(inMinutes(*seconds))
}

// lineOf has a gap for each period whose value is nil.
func lineOf[T any](name string, periods []T, start func(T) utc.Time, value func(T) *float64) doc.Series {
	return doc.Series{
		Name: name,
		X:    collect.Map(periods, func(period T) float64 { return float64(start(period)) }),
		Y:    collect.Map(periods, value),
	}
}

// linesOf leaves out the lines that never rise above 0.
func linesOf(unit doc.Unit, lines ...doc.Series) *doc.Chart {
	rises := func(s doc.Series) bool {
		return slices.ContainsFunc(s.Y, func(y *float64) bool { return orZero(y) > 0 })
	}
	return &doc.Chart{Kind: doc.Lines, Unit: unit, Series: collect.Filter(lines, rises)}
}

func (l layout) ownShiftsSection(shifts []shiftRow) doc.Section {
	return doc.Section{
		ID:    "shifts",
		Title: "Lasting changes in duration",
		Note:  "Newest first, those before the window too. Waits for a runner are no part of these medians.",
		Table: l.shiftColumns().Table(newestFirst(shifts)),
	}
}

func (l layout) ownCausesSection(p *profile.Profile) doc.Section {
	columns := doc.Columns[profile.Cause]{
		{Heading: "Cause", Definition: "The line that says why, from the newest of the failures.", Cell: l.causeCell},
		{
			Heading:    "Kind",
			Definition: kindMeaning,
			Cell:       func(c profile.Cause) doc.Cell { return doc.Text(string(c.Example.Kind)) },
		},
		{
			Heading:    "Jobs",
			Definition: failedJobMeaning,
			Cell:       func(c profile.Cause) doc.Cell { return doc.Int(c.Jobs) },
		},
		{
			Heading:    "Passed on a re-run",
			Definition: recoveredJobsMeaning,
			Cell:       func(c profile.Cause) doc.Cell { return doc.Int(c.Recovered) },
		},
		{
			Heading:    "Minutes",
			Definition: "The time that the failed jobs spent on runners.",
			Cell:       func(c profile.Cause) doc.Cell { return minutes(c.Seconds) },
		},
		runColumn(func(c profile.Cause) int64 { return c.Example.RunID }),
	}
	const note = "Its failures whose logs give the same reason. Most jobs first."
	return doc.Section{ID: "causes", Title: "Commonest causes", Note: note, Table: columns.Table(p.Causes)}
}

func (l layout) causeCell(c profile.Cause) doc.Cell {
	cell := failureCell(c.Example.Kind, c.Example.Line).To(l.groupLink(c.Example.Group))
	if c.Example.Fork && c.Example.Line != "" {
		return cell.With(onlyForksNote)
	}
	return cell
}

func (l layout) newestFailuresSection(p *profile.Profile) doc.Section {
	columns := doc.Columns[profile.Failure]{
		{
			Heading:    "Why",
			Definition: "The line that says why the job failed.",
			Cell: func(f profile.Failure) doc.Cell {
				var details []string
				if p.Job == "" {
					details = append(details, f.Job)
				}
				if f.Recovered {
					details = append(details, "passed on a re-run")
				}
				return failureCell(f.Kind, f.Line).To(l.runLink(f.RunID)).With(strings.Join(details, "; "))
			},
		},
		{
			Heading:    "Branch",
			Definition: runBranchMeaning,
			Cell:       func(f profile.Failure) doc.Cell { return runBranch(f.Branch, f.Fork) },
		},
		createdColumn(func(f profile.Failure) utc.Time { return f.At }),
		runColumn(func(f profile.Failure) int64 { return f.RunID }),
	}
	return doc.Section{
		ID:     "newest-failures",
		Title:  "Newest failures",
		Note:   "Each leads to its run, which has the lines around it and whose failure it is.",
		Length: doc.Folded,
		Table:  columns.Table(p.Failures),
	}
}

func (l layout) ownJobsSection(p *profile.Profile) doc.Section {
	own := func(job *profile.Profile) bool { return p.Job == "" && job.Workflow == p.Workflow }
	table := profileColumns().Table(collect.Filter(l.Detail.Profiles.Jobs, own))
	return doc.Section{ID: "jobs", Title: "Its jobs", Note: costliestFirstNote, Table: table}
}

func ownStepsSection(p *profile.Profile) doc.Section {
	durations := func(s profile.Step) stats.Spread { return s.Duration }
	columns := doc.Columns[profile.Step]{
		{
			Heading:    "Step",
			Definition: "The step's name.",
			Cell:       func(s profile.Step) doc.Cell { return doc.Name(s.Name) },
		},
		p50Column(durations),
		p90Column(durations),
		{
			Heading:    "Failed",
			Definition: "How many times the step failed.",
			Cell:       func(s profile.Step) doc.Cell { return countOfProblems(s.Failed, doc.Bad) },
		},
	}
	const note = "In the order of its newest run."
	return doc.Section{ID: "steps", Title: "Steps", Note: note, Half: true, Table: columns.Table(p.Steps)}
}

func ownRunnersSection(p *profile.Profile) doc.Section {
	columns := doc.Columns[profile.Runner]{
		{
			Heading:    "Runner",
			Definition: "The machine, and under it the labels that the job asked for.",
			Cell:       runnerName,
		},
		{
			Heading:    "Failed",
			Definition: "How many times the job failed there, of those that it passed or failed.",
			Cell:       func(r profile.Runner) doc.Cell { return outOf(r.Failed, r.Jobs) },
		},
		p50Column(func(r profile.Runner) stats.Spread { return r.Duration }),
	}
	const note = "GitHub's standard runners, and any others that took the job only once, are counted together."
	return doc.Section{ID: "runners", Title: "Runners", Note: note, Half: true, Table: columns.Table(p.Runners)}
}

func runnerName(r profile.Runner) doc.Cell {
	if r.Name == "" {
		return doc.Text("machines used once").With(r.Labels)
	}
	return doc.Name(r.Name).With(r.Labels)
}
