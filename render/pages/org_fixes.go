package pages

// This file holds an organisation's list of what to fix, its shared causes, and its news.

import (
	"almanac/analyze/alert"
	"almanac/analyze/fixes"
	"almanac/analyze/history"
	"almanac/analyze/org"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l orgLayout) fixesSection() doc.Section {
	columns := doc.Columns[org.Fix]{
		{
			Heading:    "What",
			Definition: fixMeaning,
			Cell: func(f org.Fix) doc.Cell {
				return doc.Name(brief(f.Name)).To(l.fixLink(f)).With(brief(f.Explanation))
			},
		},
		{Heading: "Where", Definition: "Its repository, or all that a shared cause struck.", Cell: l.fixRepos},
		{Heading: "Problem", Definition: problemMeaning, Cell: l.fixProblem},
		{Heading: "Cause", Definition: fixCauseMeaning, Cell: l.fixCause},
		{
			Heading:    "Cost",
			Definition: harmMeaning + " " + lostMeaning,
			Cell:       func(f org.Fix) doc.Cell { return harmCost(f.Harm) },
		},
	}
	section := doc.Section{
		ID:    orgFixesID,
		Title: "What to fix first",
		Note: describeFixOrder(collect.Map(l.FixFirst, func(f org.Fix) fixes.Fix { return f.Fix })) +
			" What hit several repositories is listed once.",
		Length: doc.Folded,
		Table:  columns.Table(l.FixFirst),
	}
	if l.Headline.Runs > 0 {
		section.IfEmpty = "Nothing is broken or flaky, and no cause keeps coming back, in what is harvested."
	}
	return section
}

// fixLink leads to the evidence, in the repository's site unless the fix is a shared cause.
func (l orgLayout) fixLink(f org.Fix) string {
	if f.Shared != "" {
		return anchorOf(sharedAnchor(f.Shared))
	}
	page := FailuresPath + "#to-fix"
	switch {
	case f.Kind == fixes.Test && f.HasDetail:
		page = TestPath(testid.ID(f.Name))
	case f.Kind == fixes.Test:
		page = FlakesPath + "#" + testAnchor(testid.ID(f.Name))
	case (f.Kind == fixes.Slowdown || f.Kind == fixes.Unexplained) && f.HasDetail:
		page = ProfilePath(history.JobKey{Workflow: f.Workflow, Name: f.Name})
	case f.Kind == fixes.Job && f.Broken:
		page = VerdictsPath + "#failing-jobs"
	case f.Kind == fixes.Job:
		page = FlakesPath + "#" + rowAnchor("flaky-job", f.Workflow, f.Name)
	case f.Kind == fixes.Cause && f.Group != "":
		page = FailurePath(f.Group)
	case f.Kind == fixes.Runner:
		page = RuntimePath + "#" + rowAnchor("runner", f.Name)
	}
	return l.within(f.Repos[0], page)
}

func (l orgLayout) fixRepos(f org.Fix) doc.Cell {
	s := l.shared[f.Shared]
	if s == nil {
		return l.repoName(f.Repos[0], OverviewPath)
	}
	return listStruck(s, func(struck org.Struck) doc.Line { return doc.Line{l.struckName(struck)} })
}

// listStruck lists the repositories that a shared cause struck most. An outage can strike a thousand.
func listStruck(s *org.Shared, line func(org.Struck) doc.Line) doc.Cell {
	const mostListed = 30
	cell := doc.List(collect.Map(collect.First(s.Repos, mostListed), line)...)
	if len(s.Repos) > mostListed {
		return cell.With("the first " + words.Int(mostListed) + " of " + words.Int(len(s.Repos)))
	}
	return cell
}

// struckName leads to the cause's own page in the repository's site.
func (l orgLayout) struckName(struck org.Struck) doc.Cell {
	if struck.Group == "" {
		return l.repoName(struck.Repo, FailuresPath)
	}
	return l.repoName(struck.Repo, FailurePath(struck.Group))
}

func (l orgLayout) fixProblem(f org.Fix) doc.Cell {
	s := l.shared[f.Shared]
	if s == nil {
		return fixProblem(f.Fix)
	}
	if f.Broken {
		return doc.Status(sharedNames[s.Type], doc.Bad).With("a default branch is red")
	}
	if s.Ongoing {
		return doc.Status(sharedNames[s.Type], doc.Warn).With("ongoing")
	}
	return doc.Status(sharedNames[s.Type], doc.Warn).With("over since " + s.Latest().Until.Date())
}

func (l orgLayout) fixCause(f org.Fix) doc.Cell {
	switch {
	case f.Cause != "" && f.Cause != f.Name && f.Group != "":
		return doc.Name(brief(f.Cause)).To(l.within(f.Repos[0], FailurePath(f.Group)))
	case f.Cause != "" && f.Cause != f.Name:
		return doc.Name(brief(f.Cause))
	}
	return causeWithoutLine(f.Kind, f.CauseKind)
}

var sharedNames = map[org.SharedType]string{
	org.SharedHost:   "outage",
	org.SharedLine:   "shared cause",
	org.SharedRunner: "bad runner",
}

func sharedAnchor(id string) string { return "shared-" + id }

func (l orgLayout) sharedSection() doc.Section {
	columns := doc.Columns[*org.Shared]{
		{
			Heading:    "What",
			Definition: "A host that did not answer, the line that says why jobs failed, or a self-hosted runner.",
			Cell:       sharedName,
		},
		{
			Heading: "State",
			Definition: "A runner is ongoing until it is mended or out of use. " +
				"Any other cause is ongoing if it struck in the last 24 hours.",
			Cell: sharedState,
		},
		{
			Heading: "When",
			Definition: "The first and the last failure of its latest spell, in UTC. " +
				"A spell is a time in which it struck several repositories.",
			Cell: sharedWhen,
		},
		{
			Heading:    "Where",
			Definition: "Each repository that it struck, and the jobs that it failed there.",
			Cell: func(s *org.Shared) doc.Cell {
				return listStruck(s, func(struck org.Struck) doc.Line {
					return doc.Line{l.struckName(struck), doc.Text(words.Count(struck.Jobs, "job"))}
				})
			},
		},
		{
			Heading:    "Failed jobs",
			Definition: "The jobs that it failed in all its spells, and how many of them passed on a re-run.",
			Cell: func(s *org.Shared) doc.Cell {
				return doc.Int(s.Jobs).With(words.Int(s.Recovered) + " passed later")
			},
		},
		{Heading: "Cost", Definition: harmMeaning, Cell: func(s *org.Shared) doc.Cell { return harmCost(s.Harm) }},
	}
	section := doc.Section{
		ID:    sharedID,
		Title: "Causes that hit several repositories",
		Note: "One cause that struck them at the same time, or one runner that fails their jobs, " +
			"more than chance would have it. The latest is first.",
		Table: columns.AnchoredTable(l.Shared, func(s *org.Shared) string { return sharedAnchor(s.ID) }),
	}
	if l.Headline.Runs > 0 && len(l.Repos) > 1 {
		section.IfEmpty = "None is found in this window."
	}
	return section
}

func sharedName(s *org.Shared) doc.Cell {
	cell := doc.Name(brief(s.Name))
	switch s.Type {
	case org.SharedRunner:
		return cell.With(s.Explain())
	case org.SharedHost:
		return cell.With(brief(s.Headline))
	default:
		return cell.With(string(s.Kind) + ": " + kindMeanings[s.Kind])
	}
}

func sharedState(s *org.Shared) doc.Cell {
	if s.Ongoing {
		return doc.Status("ongoing", doc.Bad).With(sharedNames[s.Type])
	}
	return doc.Status("over", doc.Muted).With(sharedNames[s.Type])
}

func sharedWhen(s *org.Shared) doc.Cell {
	latest := s.Latest()
	detail := "to " + doc.When(latest.Until).Text
	if length := latest.Until - latest.Since; length == 0 {
		detail = "all at once"
	} else if length < utc.Day {
		detail = "for " + words.Duration(length.Seconds())
	}
	if earlier := len(s.Spells) - 1; earlier > 0 {
		detail += "; " + words.Count(earlier, "earlier spell")
	}
	return doc.When(latest.Since).With(detail)
}

// orgNews is a row of what began or ended. Its cells are made first, as it is either alerts or a shared cause.
type orgNews struct {
	what    doc.Cell
	change  doc.Cell
	where   doc.Cell
	subject doc.Cell
}

func (l orgLayout) newsSection() doc.Section {
	columns := doc.Columns[orgNews]{
		{Heading: "What", Definition: kindOfAlertMeaning, Cell: func(n orgNews) doc.Cell { return n.what }},
		{
			Heading:    newsChangeColumn.Heading,
			Definition: newsChangeColumn.Definition,
			Cell:       func(n orgNews) doc.Cell { return n.change },
		},
		{
			Heading:    "Where",
			Definition: "The repository. It leads to all that began and ended there.",
			Cell:       func(n orgNews) doc.Cell { return n.where },
		},
		{
			Heading:    "Subject",
			Definition: firstSubjectMeaning + " Under it is what the rule found.",
			Cell:       func(n orgNews) doc.Cell { return n.subject },
		},
	}
	var rows []orgNews
	for _, id := range l.Changes.NewShared {
		rows = append(rows, l.sharedNews(l.shared[id]))
	}
	for _, news := range l.Changes.New {
		rows = append(rows, l.alertNews(news, doc.Status("new "+news.Severity, severityTones[news.Severity])))
	}
	for _, news := range l.Changes.Resolved {
		news.Message = "A day ago: " + news.Message
		rows = append(rows, l.alertNews(news, doc.Status("resolved", doc.Good)))
	}
	section := doc.Section{ID: orgNewsID, Title: "Since yesterday", Note: l.describeNews(), Table: columns.Table(rows)}
	if len(l.Repos) > 0 {
		section.IfEmpty = section.Note
	}
	return section
}

func (l orgLayout) sharedNews(s *org.Shared) orgNews {
	return orgNews{
		what:    doc.Text("Several repositories fail together"),
		change:  doc.Status("new "+sharedNames[s.Type], severityTones[alert.Warning]),
		where:   doc.Text(words.Count(len(s.Repos), "repository")).To(anchorOf(sharedAnchor(s.ID))),
		subject: doc.Name(brief(s.Name)).With(s.Explain()),
	}
}

func (l orgLayout) alertNews(news org.News, change doc.Cell) orgNews {
	what := doc.Text(RuleTitle(news.Rule))
	if news.Alerts > 1 {
		what = what.With(words.Count(news.Alerts, "alert"))
	}
	return orgNews{
		what:    what,
		change:  change,
		where:   l.repoName(news.Repo, AlertsPath+"#changed-alerts"),
		subject: doc.Name(brief(news.Subject)).With(brief(news.Message)),
	}
}

func (l orgLayout) describeNews() string {
	c := &l.Changes
	return describeChanges(c.Since, org.CountAlerts(c.New), org.CountAlerts(c.Resolved), !l.Coverage.Complete)
}
