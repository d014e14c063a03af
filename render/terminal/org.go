package terminal

import (
	"fmt"
	"path"

	"almanac/analyze/org"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/pages"
)

// OrgStatus says how an organisation's repositories stand, in about one screen.
func OrgStatus(r *org.Record) string {
	const (
		reposShown = 12
		itemsShown = 5
	)
	var t text
	t.line("%s, as of %s. %s", r.Org, r.Present, pages.DescribeOrg(r).Sentence)
	if lacking := len(r.Coverage.Partial) + len(r.Coverage.Unjudged); lacking > 0 {
		t.line("Totals are too low: the window is not wholly harvested for %s.", words.Count(lacking, "repository"))
	}
	bill := r.Cost.Brief()
	if !r.Cost.HasWholeTrend() {
		bill.Trend = nil
	}
	t.cost(bill)
	if len(r.Repos) > 0 {
		t.heading("Repositories, worst first:")
		list(&t, r.Repos, reposShown, repoDescriber(collect.First(r.Repos, reposShown+1)))
	}
	if ongoing := collect.Filter(r.Shared, func(s *org.Shared) bool { return s.Ongoing }); len(ongoing) > 0 {
		t.heading("Failing several repositories:")
		list(&t, ongoing, itemsShown, func(s *org.Shared) string {
			return clean.Cut(s.Name, longestPart) + ": " + s.Explain()
		})
	}
	if len(r.Changes.New) > 0 {
		t.heading("New since yesterday:")
		list(&t, r.Changes.New, itemsShown, describeNews)
	}
	if len(r.Changes.Resolved) > 0 {
		t.heading("Resolved since yesterday:")
		list(&t, r.Changes.Resolved, itemsShown, describeNews)
	}
	if len(r.FixFirst) > 0 {
		t.heading("Fix first:")
		list(&t, collect.First(r.FixFirst, itemsShown), itemsShown, describeOrgFix)
	}
	return t.String()
}

// repoDescriber lines up the states of some repositories.
func repoDescriber(repos []org.Repo) func(org.Repo) string {
	width := 0
	for _, repo := range repos {
		width = max(width, len(repo.ShortName()))
	}
	return func(repo org.Repo) string {
		why := clean.Cut(pages.ExplainState(&repo), longestPart)
		return fmt.Sprintf("%-*s  %-11s  %s", width, repo.ShortName(), repo.State, why)
	}
}

func describeNews(news org.News) string {
	title := pages.RuleTitle(news.Rule)
	line := fmt.Sprintf("%s: %s: %s", path.Base(news.Repo), title, clean.Cut(news.Subject, longestPart))
	if news.Alerts > 1 {
		line += " and " + words.Int(news.Alerts-1) + " more"
	}
	return line
}

func describeOrgFix(f org.Fix) string {
	const namesShown = 3
	return words.List(collect.Map(f.Repos, path.Base), namesShown) + ": " + describeFix(f.Fix)
}
