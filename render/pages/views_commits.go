package pages

// This file holds the default branch as a grid of commits by jobs.

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/branch"
	"almanac/analyze/grid"
	"almanac/analyze/history"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	// marksInPage keeps a page of the grid quick, however many jobs there are.
	marksInPage       = 2400
	mostCommitsInPage = 100
	linesUnderCommit  = 2
	longestLine       = 240 // bytes
)

var marks = map[grid.State]doc.Mark{
	grid.FirstRed:   {Look: doc.LookFirstRed, Sign: "!", Meaning: "first red commit"},
	grid.StillRed:   {Look: doc.LookStreak, Sign: "×", Meaning: "red in a streak"},
	grid.FailedOnce: {Look: doc.LookLone, Sign: "x", Meaning: "failed, and passed on the next commit"},
	grid.Flaky:      {Look: doc.LookFlaky, Sign: "~", Meaning: "passed on a retry"},
	grid.Passed:     {Look: doc.LookPassed, Sign: "·", Meaning: "passed"},
	grid.Cancelled:  {Look: doc.LookOpen, Sign: "–", Meaning: "cancelled"},
	grid.Unfinished: {Look: doc.LookOpen, Sign: "…", Meaning: "not finished"},
}

var legendOrder = []grid.State{
	grid.FirstRed, grid.StillRed, grid.FailedOnce, grid.Flaky, grid.Passed, grid.Cancelled, grid.Unfinished,
}

// commitsByPage splits the grid's rows. The first page has the newest.
func (l layout) commitsByPage() [][]grid.Commit {
	g := &l.Detail.Grid
	return slices.Collect(slices.Chunk(g.Commits, min(marksInPage/max(len(g.Jobs), 1), mostCommitsInPage)))
}

func commitsPagePath(index int) string {
	if index == 0 {
		return CommitsPath
	}
	return fmt.Sprintf("%s%d.html", commitsFolder, index+1)
}

func (l layout) olderCommitsPages() []doc.Page {
	var older []doc.Page
	for index := 1; index < len(l.commitsByPage()); index++ {
		older = append(older, l.commitsPage(index))
	}
	return older
}

func (l layout) commitsPage(index int) doc.Page {
	g := &l.Detail.Grid
	page := doc.Page{Path: commitsPagePath(index), Title: "Commits on " + g.Branch, MenuTitle: "Commits"}
	byPage := l.commitsByPage()
	if len(byPage) == 0 || len(g.Jobs) == 0 {
		page.Off = "No push to the default branch ran a job in this window."
		return page
	}
	page.Scripts = []string{"matrix.js"}
	page.Lead, page.Tone = l.describeBranchForGrid()
	page.Sections = []doc.Section{l.matrixSection(byPage[index])}
	if index == 0 {
		page.Sections = slices.Insert(page.Sections, 0, l.streaksSection())
	} else {
		page.Topic = CommitsPath
		page.Title += fmt.Sprintf(", page %d of %d", index+1, len(byPage))
		page.Lead, page.Tone = describeOlderCommits(byPage[index]), doc.NoTone
		page.Neighbours = append(page.Neighbours, doc.Text("Newer commits").To(commitsPagePath(index-1)))
	}
	if index+1 < len(byPage) {
		page.Neighbours = append(page.Neighbours, doc.Text("Older commits").To(commitsPagePath(index+1)))
	} else if g.CommitsLeftOut > 0 {
		page.Notes = []string{"The grid leaves out " + words.Count(g.CommitsLeftOut, "older commit") + "."}
	}
	return page
}

// describeOlderCommits takes them newest first.
func describeOlderCommits(commits []grid.Commit) string {
	oldest, newest := commits[len(commits)-1], commits[0]
	return fmt.Sprintf("The pushes from %s to %s UTC.", doc.When(oldest.Pushed).Text, doc.When(newest.Pushed).Text)
}

func (l layout) describeBranchForGrid() (string, doc.Tone) {
	b := &l.Heads.DefaultBranch
	switch {
	case b.Latest == nil:
		return "How the branch stands now is not known.", doc.Muted
	case len(b.Failing) == 0:
		return "The branch is green.", doc.Good
	}
	jobs := collect.Map(b.Failing, func(j branch.FailingJob) string { return cmp.Or(j.Job, j.Workflow) })
	return "The branch is red in " + words.List(jobs, 3) + ".", doc.Bad
}

func (l layout) matrixSection(commits []grid.Commit) doc.Section {
	g := &l.Detail.Grid
	matrix := &doc.Matrix{
		Legend: collect.Map(legendOrder, func(state grid.State) doc.Mark { return marks[state] }),
		Rows:   collect.Map(commits, l.matrixRow),
	}
	for _, job := range g.Jobs {
		column := doc.MatrixColumn{Group: job.Workflow, Name: jobOrWholeRun(job), Link: l.profileLink(job)}
		matrix.Columns = append(matrix.Columns, column)
	}
	note := "Each push, newest first, with times in UTC. A mark leads to its run. A blank is a job that did not run."
	if g.JobsLeftOut > 0 {
		note += " There is no room for " + words.Count(g.JobsLeftOut, "job") + ", those that failed least."
	}
	return doc.Section{ID: "commit-grid", Title: "Commits by jobs", Note: note, Matrix: matrix}
}

func jobOrWholeRun(job history.JobKey) string {
	return cmp.Or(job.Name, "the run as a whole")
}

func (l layout) matrixRow(c grid.Commit) doc.MatrixRow {
	row := doc.MatrixRow{
		Commit: l.commit(c.SHA),
		Title:  clean.Cut(cmp.Or(c.PullTitle, c.Title), longestTitle),
		Pull:   l.issue(c.Pull),
		When:   c.Pushed.UTC().Format("Jan 02 15:04"),
	}
	for _, cell := range c.Cells {
		mark := marks[cell.State]
		mark.Link = l.runLink(cell.RunID)
		mark.Line = failureLine(cell.Kind, cell.Line)
		row.Marks = append(row.Marks, mark)
	}
	row.Lines = l.linesUnder(c)
	return row
}

// linesUnder says which of a commit's jobs failed and why, with one line for all those that give the same reason.
// It leaves out the rest of a streak, which would mostly repeat its first commit.
func (l layout) linesUnder(c grid.Commit) []string {
	var reasons []string
	jobs := map[string][]string{}
	for i, cell := range c.Cells {
		if cell.Kind == "" || cell.State == grid.StillRed {
			continue
		}
		reason := failureLine(cell.Kind, cell.Line)
		if jobs[reason] == nil {
			reasons = append(reasons, reason)
		}
		jobs[reason] = append(jobs[reason], jobOrWholeRun(l.Detail.Grid.Jobs[i]))
	}
	return collect.Map(collect.First(reasons, linesUnderCommit), func(reason string) string {
		return words.List(jobs[reason], 1) + ": " + reason
	})
}

// failureLine is the line that says why a job failed or, if it left none, what is known instead.
func failureLine(kind joblog.Kind, line string) string {
	return clean.Cut(cmp.Or(line, kindMeanings[kind]), longestLine)
}

// failureCell shows a line from a log as code, and our own words as prose.
func failureCell(kind joblog.Kind, line string) doc.Cell {
	if line == "" {
		return doc.Text(kindMeanings[kind])
	}
	return doc.Name(failureLine(kind, line))
}

func (l layout) streaksSection() doc.Section {
	columns := doc.Columns[grid.Streak]{
		{
			Heading:    "Job",
			Definition: jobAndWorkflowMeaning,
			Cell: func(s grid.Streak) doc.Cell {
				return doc.Name(jobOrWholeRun(s.Job)).To(l.profileLink(s.Job)).With(s.Job.Workflow)
			},
		},
		{
			Heading:    "First red commit",
			Definition: "The first commit on which it failed. A commit on which it had no verdict may be the cause.",
			Cell:       l.streakStart,
		},
		{
			Heading:    "Mended by",
			Definition: "The next commit on which the job passed.",
			Cell:       l.streakEnd,
		},
		{
			Heading:    "Red commits",
			Definition: "On how many commits in a row it failed.",
			Cell:       func(s grid.Streak) doc.Cell { return doc.Int(s.Commits) },
		},
		{
			Heading:    "Why",
			Definition: "The line that says why, from its newest failure. It leads to that run.",
			Cell: func(s grid.Streak) doc.Cell {
				return failureCell(s.Cell.Kind, s.Cell.Line).To(l.runLink(s.Cell.RunID))
			},
		},
	}
	return doc.Section{
		ID:     "streaks",
		Title:  "Streaks",
		Note:   "A job's failures on commits in a row. Those that have not ended come first.",
		Length: doc.Folded,
		Table:  columns.Table(l.Detail.Grid.Streaks),
	}
}

func (l layout) streakStart(s grid.Streak) doc.Cell {
	when := doc.When(s.Began).Text
	if s.OutOfSight {
		when += ", or earlier: no pass before it is known"
	}
	return doc.List(l.suspect(s.First)).With(when)
}

func (l layout) streakEnd(s grid.Streak) doc.Cell {
	if s.MendedBy != nil {
		return doc.List(l.suspect(*s.MendedBy))
	}
	same := func(j branch.FailingJob) bool { return j.Workflow == s.Job.Workflow && j.Job == s.Job.Name }
	if slices.ContainsFunc(l.Heads.DefaultBranch.Failing, same) {
		return doc.Status("still failing", doc.Bad)
	}
	return doc.Status("no pass since", doc.Muted).With("it does not make the branch red")
}
