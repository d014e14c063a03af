package pages

import (
	"cmp"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/org"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l orgLayout) reposSection() doc.Section {
	columns := doc.Columns[org.Repo]{
		{Heading: "Repository", Definition: "It leads to the repository's own site.", Cell: l.repoCell},
		{
			Heading: "State",
			Definition: "Attention if it has an alert. Otherwise unknown if its present is not known, " +
				"quiet if nothing ran in the window, and else healthy.",
			Cell: l.stateCell,
		},
		{
			Heading:    "Default branch",
			Definition: "It is red while one of its jobs is failing. " + failingMeaning,
			Cell:       l.branchCell,
		},
		{
			Heading: "Green at first attempt",
			Definition: pullRateMeaning + " Where there are no pull requests, " +
				"it is the share of the runs of the commonest event.",
			Cell: firstAttemptCell,
		},
		{
			Heading:    "Time to green",
			Definition: "The median time from a pull request's first run to the end of its first green commit.",
			Cell:       timeToGreenCell,
		},
		{
			Heading:    "Cost",
			Definition: dollarsMeaning + " Under it are its billed minutes. " + costChangeMeaning,
			Cell:       l.costCell,
		},
		{
			Heading: "Trend",
			Definition: "Its pass rates and times, beside the period of the same length before the window. " +
				"One is worse or better only if the two 95% intervals are apart.",
			Cell: l.trendCell,
		},
	}
	return doc.Section{
		ID:            reposID,
		Title:         "Repositories",
		Note:          "Worst first: by state, then a red default branch, then errors and warnings.",
		IfNoMatch:     "No repository matches.",
		OmittedPrefix: l.Org + "/",
		Table:         columns.AnchoredTable(l.Repos, func(r org.Repo) string { return rowAnchor("repo", r.Name) }),
	}
}

func (l orgLayout) repoCell(r org.Repo) doc.Cell {
	cell := l.repoName(r.Name, OverviewPath)
	if r.Visibility == data.VisibilityPrivate {
		return cell.With("private")
	}
	return cell
}

func (l orgLayout) stateCell(r org.Repo) doc.Cell {
	var cell doc.Cell
	switch r.State {
	case org.Attention:
		cell = doc.Status(r.State, DescribeHealth(r.Headline).Tone).To(l.within(r.Name, AlertsPath))
	case org.Healthy:
		cell = doc.Status(r.State, doc.Good)
	case org.ActionsOff:
		cell = doc.Text("Actions off")
	case org.Quiet:
		cell = doc.Text(string(r.State))
	default:
		cell = doc.Status(r.State, doc.Muted).To(l.within(r.Name, CoveragePath))
	}
	return cell.With(brief(ExplainState(&r)))
}

// ExplainState says why a repository is in its state, and what its figures lack. It may be "".
func ExplainState(r *org.Repo) string {
	const rulesNamed = 2
	var parts []string
	switch {
	case r.State == org.ActionsOff:
		return ""
	case r.Headline == nil:
		return cmp.Or(r.Trouble, r.Unjudged)
	case r.State == org.Quiet:
		return "no run in the window"
	case r.State == org.Attention:
		parts = append(parts, countAlerts(r.Headline)+": "+words.List(collect.Map(r.Rules, ruleInProse), rulesNamed))
	case r.State == org.Unknown && r.Trouble == "" && len(r.Headline.Unknowns) > 0:
		return r.Headline.Unknowns[0]
	}
	if r.IsLacking() {
		parts = append(parts, "partly harvested")
	}
	if r.Trouble != "" {
		parts = append(parts, "the last harvest failed: "+r.Trouble)
	}
	return strings.Join(parts, "; ")
}

// ruleInProse is a rule's title for the middle of a sentence. One that starts with capitals, as PRs does, keeps them.
func ruleInProse(rule alert.Rule) string {
	title := RuleTitle(rule)
	if strings.HasPrefix(title, "PR") || title == "" {
		return title
	}
	return strings.ToLower(title[:1]) + title[1:]
}

func countAlerts(h *analyze.Headline) string {
	var counts []string
	if h.Errors > 0 {
		counts = append(counts, words.Count(h.Errors, "error"))
	}
	if h.Warnings > 0 {
		counts = append(counts, words.Count(h.Warnings, "warning"))
	}
	return strings.Join(counts, ", ")
}

// absent is the cell of a figure that a repository does not have: blank if nothing ran, and else unknown.
func absent(r org.Repo) doc.Cell {
	if r.State == org.Quiet || r.State == org.ActionsOff {
		return doc.Blank()
	}
	return doc.Text(doc.Unknown)
}

func (l orgLayout) branchCell(r org.Repo) doc.Cell {
	if r.Headline == nil || r.Headline.DefaultBranch == "" {
		return absent(r)
	}
	verdict := r.Headline.DefaultBranch
	cell := doc.Status(verdict, verdictTones[verdict]).With(r.DefaultBranch)
	if r.IsRed() {
		cell = cell.To(l.within(r.Name, VerdictsPath+"#failing-jobs"))
	}
	if r.RedSince != 0 {
		cell = cell.With(r.DefaultBranch + ", since " + r.RedSince.Date())
	}
	return cell
}

func firstAttemptCell(r org.Repo) doc.Cell {
	first := r.FirstAttempt
	if first.Rate.N == 0 {
		return absent(r)
	}
	noun := first.Event + " run"
	if first.Event == history.PullRequest {
		noun = "PR commit"
	}
	return doc.Percent(first.Rate.Value).With("of " + words.Count(first.Rate.N, noun))
}

func timeToGreenCell(r org.Repo) doc.Cell {
	if r.TimeToGreen.N == 0 {
		return absent(r)
	}
	return doc.Seconds(r.TimeToGreen.P50).With("of " + words.Count(r.TimeToGreen.N, "PR"))
}

func (l orgLayout) trendCell(r org.Repo) doc.Cell {
	if !r.Compared {
		return absent(r)
	}
	if len(r.Trend) == 0 {
		return doc.Text("no clear change")
	}
	first := r.Trend[0]
	format := changeFormat(first)
	detail := first.Figure + ", " + first.Cohort + ": " +
		format(*first.Before.Value) + " to " + format(*first.After.Value)
	alike := collect.Count(r.Trend, func(c analyze.Change) bool { return c.Verdict == first.Verdict })
	if alike > 1 {
		detail += ", and more"
	}
	link := l.within(r.Name, AlertsPath+"#comparison")
	return doc.Status(first.Verdict, changeTones[first.Verdict]).To(link).With(brief(detail))
}
