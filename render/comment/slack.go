package comment

import (
	"fmt"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/fixes"
	"almanac/analyze/flakes"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/pages"
)

// These keep a message under the 4,000 characters at which Slack splits it.
const (
	mostBegunLines      = 8
	mostEndedLines      = 5
	mostFixLines        = 3
	longestSlackName    = 100 // bytes
	longestSlackMessage = 200
)

// slackEscapes keeps text from mentioning, linking, or leaving its line or its code span.
var slackEscapes = strings.NewReplacer(
	"&", "&amp;",
	"<", "&lt;",
	">", "&gt;",
	"@", "@\u200b",
	"://", ":\u200b//",
	"`", "'",
	"\r", " ",
	"\n", " ",
)

func slackText(text string) string { return clean.Cut(slackEscapes.Replace(text), longestSlackMessage) }

func slackName(name string) string {
	return "`" + clean.Cut(slackEscapes.Replace(name), longestSlackName) + "`"
}

// slackLink is a last line that leads to a page of the site, if there is a site.
func (l Links) slackLink(path, text string) []string {
	if l.Site == "" {
		return nil
	}
	return []string{"<" + l.Site + path + "|" + text + ">"}
}

// SlackNews says which problems of a repository began and ended.
func SlackNews(repo string, changes alert.Changes, links Links) string {
	lines := []string{fmt.Sprintf("*%s*: %s began, and %d ended.",
		slackText(repo), words.Count(len(changes.New), "problem"), len(changes.Resolved))}
	for _, a := range collect.First(changes.New, mostBegunLines) {
		lines = append(lines, fmt.Sprintf("• Began (%s, %s): %s %s",
			a.Severity, a.Rule, slackName(a.Subject), slackText(a.Message)))
	}
	if more := len(changes.New) - mostBegunLines; more > 0 {
		lines = append(lines, fmt.Sprintf("• %d more began.", more))
	}
	for _, a := range collect.First(changes.Resolved, mostEndedLines) {
		lines = append(lines, fmt.Sprintf("• Ended (%s): %s", slackText(string(a.Rule)), slackName(a.Subject)))
	}
	if more := len(changes.Resolved) - mostEndedLines; more > 0 {
		lines = append(lines, fmt.Sprintf("• %d more ended.", more))
	}
	return strings.Join(append(lines, links.slackLink(pages.AlertsPath, "All alerts")...), "\n")
}

// SlackDigest sums up a record of the last week in about ten lines.
func SlackDigest(week *analyze.Record, links Links) string {
	h := &week.Headline
	lines := []string{
		fmt.Sprintf("*%s*: the week to %s", slackText(week.Repo), week.Present.Date()),
		slackText(pages.DescribeHealth(h).Sentence),
	}
	say := func(format string, args ...any) { lines = append(lines, "• "+fmt.Sprintf(format, args...)) }
	if !h.Complete {
		say("The week is not wholly harvested, so these figures are of a part of it.")
	}
	say("%s: %d green, %d yellow, %d red.", words.Count(h.Runs.Total, "run"), h.Runs.Green, h.Runs.Yellow, h.Runs.Red)
	if rate := h.PullRate.Value; rate != nil {
		say("%s of pull request heads were green at the first attempt; the target is %s.",
			words.Percent(*rate), words.Percent(h.PullTarget))
	}
	if h.RedSeconds != nil && *h.RedSeconds > 0 {
		say("The default branch was red for %s.", words.Duration(*h.RedSeconds))
	}
	if h.JobSeconds > 0 {
		say("Jobs ran for %s, of which %s was wasted.", words.Duration(h.JobSeconds), words.Duration(h.WastedSeconds))
	}
	if h.TestRate.Value != nil || len(week.Flakes.Tests) > 0 {
		quarantined := collect.Filter(week.Flakes.Tests, func(t *flakes.Test) bool { return t.Quarantine != nil })
		earned := collect.Count(quarantined, func(t *flakes.Test) bool { return t.Quarantine.Earned })
		say("Tests: %d flaky, %d broken, %d in quarantine, %d ready for release.",
			h.FlakyTests, h.BrokenTests, len(quarantined), earned)
	}
	trusted := collect.Filter(week.FixFirst, func(f fixes.Fix) bool { return !f.ForksOnly() })
	for _, fix := range collect.First(trusted, mostFixLines) {
		say("To fix (%s): %s %s", fix.Kind, slackName(fix.Name), slackText(fix.Explanation))
	}
	return strings.Join(append(lines, links.slackLink(pages.OverviewPath, "The report")...), "\n")
}
