package pages

// This file holds the list of what to fix first.

import (
	"cmp"
	"slices"

	"almanac/analyze/fixes"
	"almanac/analyze/harm"
	"almanac/analyze/history"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	fixOrderNote = "What is broken now comes first, and then what has cost most in this window."
	// unexplainedNote is for a list that has such a job.
	unexplainedNote = " Jobs that fail for no known reason come last."
	harmMeaning     = "The runner time of the re-runs that it caused, the pull requests that it hit, " +
		"and how long it kept people waiting. The cost of a re-run is shared among all that caused it."
	lostMeaning = "A slower job costs the rise in its median for each success since. " +
		"One that often fails costs the time of its failures."
	fixMeaning      = "A test, a job, a cause of failures, a runner or a queue, and under it what it has done."
	problemMeaning  = "What is broken fails every time on the default branch. What is flaky passes when run again."
	fixCauseMeaning = "The line of a log or of a test report that says why, most times. It is never a fork's."
)

var fixKindNames = map[fixes.Kind]string{
	fixes.Test:         "flaky test",
	fixes.Job:          "flaky job",
	fixes.Cause:        "recurring cause",
	fixes.Runner:       "bad runner",
	fixes.Queue:        "slow queue",
	fixes.MassFailures: "mass failures",
	fixes.Slowdown:     "slower job",
	fixes.Unexplained:  "often fails",
}

func describeFixOrder(listed []fixes.Fix) string {
	if slices.ContainsFunc(listed, func(f fixes.Fix) bool { return f.Kind == fixes.Unexplained }) {
		return fixOrderNote + unexplainedNote
	}
	return fixOrderNote
}

// leadingFixColumns say what a fix is, and why it is needed.
func (l layout) leadingFixColumns() doc.Columns[fixes.Fix] {
	return doc.Columns[fixes.Fix]{
		{
			Heading:    "What",
			Definition: fixMeaning,
			Cell: func(f fixes.Fix) doc.Cell {
				return doc.Name(brief(f.Name)).To(l.fixLink(f)).With(brief(f.Explanation))
			},
		},
		{
			Heading:    "Problem",
			Definition: problemMeaning,
			Cell:       fixProblem,
		},
		{
			Heading:    "Cause",
			Definition: fixCauseMeaning,
			Cell:       l.fixCause,
		},
	}
}

func (l layout) briefFixColumns() doc.Columns[fixes.Fix] {
	cost := doc.Column[fixes.Fix]{Heading: "Cost", Definition: harmMeaning + " " + lostMeaning, Cell: fixCost}
	return append(l.leadingFixColumns(), cost)
}

func (l layout) toFixSection() doc.Section {
	columns := append(l.leadingFixColumns(), harmColumns(func(f fixes.Fix) harm.Harm { return f.Harm })...)
	lost := doc.Column[fixes.Fix]{Heading: "Other minutes", Definition: lostMeaning, Cell: lostMinutes}
	columns = append(columns, lost)
	return doc.Section{
		ID:     "to-fix",
		Title:  "All there is to fix",
		Note:   describeFixOrder(l.FixFirst) + " What has been mended is left out.",
		Length: doc.Folded,
		Table:  columns.Table(l.FixFirst),
	}
}

func harmColumns[T any](harmOf func(T) harm.Harm) doc.Columns[T] {
	return doc.Columns[T]{
		{
			Heading:    "Re-run minutes",
			Definition: "Its share of the runner minutes of the re-runs that it caused.",
			Cell:       func(row T) doc.Cell { return minutes(harmOf(row).RerunSeconds) },
		},
		{
			Heading:    "PRs hit",
			Definition: "The pull requests in which it failed or needed a retry.",
			Cell:       func(row T) doc.Cell { return doc.Int(harmOf(row).Pulls) },
		},
		{
			Heading:    "Waiting",
			Definition: "The time that it added to runs, as from the end of a red attempt to the end of the last one.",
			Cell:       func(row T) doc.Cell { return doc.Seconds(new(harmOf(row).WaitSeconds)) },
		},
	}
}

func (l layout) fixLink(f fixes.Fix) string {
	switch f.Kind {
	case fixes.Test:
		return l.testLink(testid.ID(f.Name))
	case fixes.Job:
		if f.Broken {
			return l.firstShown(VerdictsPath, rowAnchor("failing", f.Workflow, f.Name), "failing-jobs")
		}
		return l.firstShown(FlakesPath, rowAnchor("flaky-job", f.Workflow, f.Name))
	case fixes.Cause:
		return l.groupLink(f.Group)
	case fixes.Runner:
		return l.firstShown(RuntimePath, rowAnchor("runner", f.Name))
	case fixes.Queue:
		return l.firstShown(RuntimePath, rowAnchor("queue", f.Name))
	case fixes.MassFailures:
		return l.massFailuresLink(f.Name)
	case fixes.Slowdown, fixes.Unexplained:
		return l.profileLink(history.JobKey{Workflow: f.Workflow, Name: f.Name})
	}
	return ""
}

func fixProblem(f fixes.Fix) doc.Cell {
	if f.Broken {
		return doc.Status(ProblemOf(f), doc.Bad)
	}
	return doc.Status(ProblemOf(f), doc.Warn)
}

// ProblemOf says in two words what is wrong with something that is to be fixed.
func ProblemOf(f fixes.Fix) string {
	if f.Broken {
		return "broken " + string(f.Kind)
	}
	return cmp.Or(fixKindNames[f.Kind], string(f.Kind))
}

func (l layout) fixCause(f fixes.Fix) doc.Cell {
	if f.Cause != "" {
		return doc.Name(brief(f.Cause)).To(l.groupLink(f.Group))
	}
	return causeWithoutLine(f.Kind, orZero(l.groups[f.Group]).Kind)
}

// causeWithoutLine takes the kind of a fix, and that of its cause or "".
func causeWithoutLine(kind fixes.Kind, ofCause joblog.Kind) doc.Cell {
	switch {
	case kind == fixes.Cause && ofCause != "": // its name is already the line
		return doc.Text(string(ofCause)).With(kindMeanings[ofCause])
	case kind == fixes.Queue:
		return doc.Text("no runner is free in time")
	case kind == fixes.Slowdown:
		return doc.Text("a lasting change in duration")
	}
	return doc.Text("not known")
}

func fixCost(f fixes.Fix) doc.Cell { return harmCost(f.Harm) }

// lostMinutes is an estimate for a slowdown, which goes by medians.
func lostMinutes(f fixes.Fix) doc.Cell {
	if f.Kind == fixes.Slowdown {
		return minutes(f.Harm.LostSeconds).Roughly()
	}
	return minutes(f.Harm.LostSeconds)
}

// harmCost leaves out the kinds of cost that there have not been.
func harmCost(h harm.Harm) doc.Cell {
	var lines []doc.Line
	if h.RerunSeconds > 0 {
		lines = append(lines, doc.Line{doc.Text(words.Duration(h.RerunSeconds) + " of re-runs")})
	}
	if h.LostSeconds > 0 {
		lines = append(lines, doc.Line{doc.Text("about " + minutes(h.LostSeconds).Text + " runner minutes")})
	}
	if h.Pulls > 0 {
		lines = append(lines, doc.Line{doc.Text(words.Count(h.Pulls, "PR") + " hit")})
	}
	if h.WaitSeconds > 0 {
		lines = append(lines, doc.Line{doc.Text(words.Duration(h.WaitSeconds) + " of waiting")})
	}
	if len(lines) == 0 {
		return doc.Text("no re-run, no PR hit")
	}
	return doc.List(lines...)
}
