package terminal

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/branch"
	"almanac/analyze/fixes"
	"almanac/analyze/history"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/pages"
)

// longestPart keeps a name or a message from filling the screen.
const longestPart = 110

var healthWords = map[analyze.Health]string{
	analyze.Attention: "needs attention",
	analyze.Unknown:   "cannot be judged",
	analyze.Healthy:   "is healthy",
}

// Status says how things stand, in about one screen.
func Status(s analyze.Status) string {
	const fixesShown = 3
	var t text
	t.line("CI of %s %s: %s and %s, as of %s.", s.Repo, healthWords[s.Headline.Health],
		words.Count(s.Headline.Errors, "error"), words.Count(s.Headline.Warnings, "warning"), s.Present)
	for _, unknown := range s.Headline.Unknowns {
		t.line("%s", unknown)
	}
	t.defaultBranch(s.DefaultBranch)
	t.runs(s)
	t.cost(s.Cost)
	t.alerts("Alerts:", s.Alerts)
	t.alerts("New since yesterday:", s.Changes.New)
	t.alerts("Resolved since yesterday:", s.Changes.Resolved)
	if len(s.FixFirst) > 0 {
		t.heading("Fix first:")
		for _, fix := range collect.First(s.FixFirst, fixesShown) {
			t.line("  %s", describeFix(fix))
			t.line("    %s", clean.Cut(fix.Explanation, 2*longestPart))
		}
	}
	return t.String()
}

func (t *text) runs(s analyze.Status) {
	runs := s.Headline.Runs
	line := fmt.Sprintf("Since %s: %s, of which %s passed, %s passed after a retry and %s failed",
		s.Window.Since.Date(), words.Count(runs.Total, "run"),
		words.Int(runs.Green), words.Int(runs.Yellow), words.Int(runs.Red))
	if others := runs.Total - runs.Green - runs.Yellow - runs.Red; others > 0 {
		line += "; " + words.Int(others) + " cancelled or other"
	}
	t.line("%s.", line)
}

func (t *text) defaultBranch(b branch.DefaultBranch) {
	switch {
	case b.Latest != nil:
		t.line("%s is %s.", b.Name, *b.Latest)
	case b.LastKnown != nil:
		t.line("%s was %s at the last harvest.", b.Name, *b.LastKnown)
	}
	const jobsShown = 3
	list(t, b.Failing, jobsShown, func(job branch.FailingJob) string {
		line := fmt.Sprintf("%s has been failing since %s", cmp.Or(job.Job, job.Workflow), job.Since.Date())
		if len(job.Suspects) > 0 {
			line += ", from " + history.NameSuspects(job.Suspects)
		}
		return line
	})
}

// alerts adds a line for each rule that has some of the alerts.
func (t *text) alerts(heading string, alerts alert.List) {
	const (
		rulesShown    = 12
		subjectsShown = 2
	)
	if len(alerts) == 0 {
		return
	}
	var firstOfRule alert.List
	subjects := map[alert.Rule][]string{}
	for _, a := range alerts {
		if subjects[a.Rule] == nil {
			firstOfRule = append(firstOfRule, a)
		}
		if !slices.Contains(subjects[a.Rule], a.Subject) {
			subjects[a.Rule] = append(subjects[a.Rule], a.Subject)
		}
	}
	t.heading("%s", heading)
	list(t, firstOfRule, rulesShown, func(a alert.Alert) string {
		about := words.List(subjects[a.Rule], subjectsShown)
		if slices.Contains(aboutTheWhole, a.Rule) {
			about = a.Message
		}
		return fmt.Sprintf("%-7s  %s: %s", a.Severity, pages.RuleTitle(a.Rule), clean.Cut(about, longestPart))
	})
}

// aboutTheWhole has the rules whose subject is always the same, and so says less than their message.
var aboutTheWhole = []alert.Rule{
	alert.PullsNotGreenAtOnce, alert.OuterReruns, alert.FullMatrixRed, alert.PullCostRise, alert.QueueFailures,
	alert.DuplicateTests,
}

func describeFix(fix fixes.Fix) string {
	line := fmt.Sprintf("%s: %s", pages.ProblemOf(fix), clean.Cut(fix.Name, longestPart))
	if fix.Cause != "" && fix.Cause != fix.Name {
		line += " (" + clean.Cut(fix.Cause, longestPart) + ")"
	}
	return line
}
