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
	runs := s.Headline.Runs
	t.line("Since %s: %s, of which %d green, %d yellow and %d red.",
		s.Window.Since.Date(), words.Count(runs.Total, "run"), runs.Green, runs.Yellow, runs.Red)
	t.cost(s.Cost)
	t.alerts("Alerts:", s.Alerts)
	t.alerts("New since yesterday:", s.Changes.New)
	t.alerts("Resolved since yesterday:", s.Changes.Resolved)
	if len(s.FixFirst) > 0 {
		t.heading("Fix first:")
		list(&t, collect.First(s.FixFirst, fixesShown), fixesShown, describeFix)
	}
	return t.String()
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
		named := clean.Cut(words.List(subjects[a.Rule], subjectsShown), longestPart)
		return fmt.Sprintf("%-7s  %s: %s", a.Severity, a.Rule, named)
	})
}

func describeFix(fix fixes.Fix) string {
	line := fmt.Sprintf("%s %s", fix.Kind, clean.Cut(fix.Name, longestPart))
	if fix.Cause != "" {
		line += ": " + clean.Cut(fix.Cause, longestPart)
	}
	return line
}
