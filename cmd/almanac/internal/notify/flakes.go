package notify

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"almanac/analyze"
	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/comment"
)

// night is how long an issue counts against the cap. It is under a day, as schedules drift.
const night = 20 * utc.Hour

// flakeIssue is the issue of one cause. Its number is 0 if it is still to be opened.
type flakeIssue struct {
	gh.Issue
	marks comment.FlakeMarks
	tests []*flakes.Test
}

// PlanFlakes gives every flaky test an issue, worst first, as far as tonight's cap allows.
// remembered is the links that the store has, since GitHub's listing can come back short.
func (n *Notifier) PlanFlakes(ctx context.Context, record *analyze.Record, remembered map[testid.ID]int) error {
	n.Issues = map[testid.ID]int{}
	allowlist := flakes.Entries(&n.Config.Flakes)
	tests := slices.DeleteFunc(slices.Clone(record.Flakes.Tests), func(t *flakes.Test) bool {
		hasIssue := allowlist[t.ID] != nil && allowlist[t.ID].Issue != 0
		return t.State != flakes.Flaky || t.LastFlake == nil || hasIssue
	})
	if len(tests) == 0 {
		return nil
	}
	issues, theirs, err := n.findIssues(ctx, tests, remembered)
	if err != nil {
		return err
	}
	room := n.Config.Notify.MaxNewIssues
	byTest, byCause := map[string]*flakeIssue{}, map[string]*flakeIssue{}
	for _, issue := range slices.Backward(issues) {
		room -= stats.One(n.Now-utc.At(issue.Created.Time) < night)
		byCause[issue.marks.Cause] = issue
		for key := range issue.marks.Tests {
			byTest[key] = issue
		}
	}
	for _, t := range tests {
		issue := byTest[comment.TestKey(t.ID)]
		if number := theirs[t.ID]; issue == nil && number != 0 {
			n.Issues[t.ID] = number
			continue
		}
		if issue == nil && byCause[t.LastFlake.Cause] == nil {
			byCause[t.LastFlake.Cause] = &flakeIssue{marks: comment.FlakeMarks{Cause: t.LastFlake.Cause, Tests: map[string]utc.Time{}}}
			issues = append(issues, byCause[t.LastFlake.Cause])
		}
		if issue == nil {
			issue = byCause[t.LastFlake.Cause]
		}
		issue.tests = append(issue.tests, t)
	}
	waiting := 0
	for _, issue := range issues {
		switch {
		case issue.Number != 0:
			n.planUpdate(issue)
		case room > 0:
			n.planNew(issue)
			room--
		default:
			waiting++
		}
	}
	if waiting > 0 {
		n.Step.Printf("%s must wait for another night, as notify.max_new_issues is %d.", words.Count(waiting, "flake issue"), n.Config.Notify.MaxNewIssues)
	}
	return nil
}

// findIssues returns almanac's flake issues, and for each test the issue that a person has opened about it.
func (n *Notifier) findIssues(ctx context.Context, tests []*flakes.Test, remembered map[testid.ID]int) ([]*flakeIssue, map[testid.ID]int, error) {
	found, err := n.Client.OurIssues(ctx, "all", collect.First(n.Config.Notify.Labels, 1))
	if err != nil {
		return nil, nil, err
	}
	theirs := map[testid.ID]int{}
	for _, t := range tests {
		number := remembered[t.ID]
		if number == 0 || slices.ContainsFunc(found, func(i gh.Issue) bool { return i.Number == number && comment.FlakeMarksIn(i.Body).Cause != "" }) {
			continue
		}
		switch issue, err := n.Client.Issue(ctx, number); {
		case gh.IsGone(err):
		case err != nil:
			return nil, nil, err
		case issue.Ours && comment.FlakeMarksIn(issue.Body).Cause != "":
			found = append(found, issue)
		case issue.Open || utc.At(issue.Closed.Time) >= t.LastFlake.At:
			theirs[t.ID] = number
		}
	}
	var ours []*flakeIssue
	covered := map[string]utc.Time{}
	for _, issue := range found {
		if marks := comment.FlakeMarksIn(issue.Body); marks.Cause != "" {
			ours = append(ours, &flakeIssue{Issue: issue, marks: marks})
			maps.Copy(covered, marks.Tests)
		}
	}
	loose := slices.DeleteFunc(slices.Clone(tests), func(t *flakes.Test) bool { return theirs[t.ID] != 0 || covered[comment.TestKey(t.ID)] != 0 })
	if len(loose) == 0 {
		return ours, theirs, nil
	}
	open, err := n.Client.FindIssues(ctx, github.IssueListByRepoOptions{State: "open"})
	for _, t := range loose {
		if i := slices.IndexFunc(open, func(i gh.Issue) bool { return names(i.Title, t.ID) && comment.FlakeMarksIn(i.Body).Cause == "" }); i >= 0 {
			theirs[t.ID] = open[i].Number
		}
	}
	return ours, theirs, err
}

// names reports whether a title has a test's whole id, and not just the start of a longer one.
func names(title string, id testid.ID) bool {
	_, rest, found := strings.Cut(title, string(id))
	return found && id.HasGroup() && (rest == "" || strings.ContainsRune(" `'\",:)", rune(rest[0])))
}

func (n *Notifier) link(issue *flakeIssue, number int) {
	for _, t := range issue.tests {
		n.Issues[t.ID] = number
	}
}

func (n *Notifier) planNew(issue *flakeIssue) {
	title := comment.FlakeTitle(issue.tests)
	n.plan(func(ctx context.Context) error {
		number, err := n.Client.OpenIssue(ctx, title, comment.FlakeIssue(issue.tests, issue.marks, n.Links), n.Config.Notify.Labels)
		if err == nil {
			n.link(issue, number)
		}
		return err
	}, "open an issue: %s", title)
}

// planUpdate writes only for a flake that is newer than the issue knows of.
func (n *Notifier) planUpdate(issue *flakeIssue) {
	n.link(issue, issue.Number)
	news, returned := false, false
	for _, t := range collect.First(issue.tests, comment.MarkedTests) {
		news = news || t.LastFlake.At > issue.marks.Tests[comment.TestKey(t.ID)]
		returned = returned || !issue.Open && t.LastFlake.At > utc.At(issue.Closed.Time)
	}
	verb, state := "update", ""
	if returned {
		verb, state = "reopen", "open"
	}
	if news && (issue.Open || returned) {
		n.plan(func(ctx context.Context) error {
			return n.Client.EditIssue(ctx, issue.Number, comment.FlakeIssue(issue.tests, issue.marks, n.Links), state)
		}, "%s #%d: %s", verb, issue.Number, comment.FlakeTitle(issue.tests))
	}
}
