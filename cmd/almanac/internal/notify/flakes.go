package notify

import (
	"context"
	"fmt"
	"slices"

	"almanac/analyze/flakes"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/comment"
)

// capPeriod is how long a new issue counts against notify.max_new_issues. It is under a day, as schedules drift.
const capPeriod = 20 * utc.Hour

// flakeIssue is almanac's issue about the tests that flake with one cause. Its Number is 0 until it is opened.
type flakeIssue struct {
	gh.Issue
	// marks is what the issue's body remembers.
	marks comment.FlakeMarks
	// tests are those that belong in it tonight.
	tests []*flakes.Test
}

func (issue *flakeIssue) testIDs() []testid.ID {
	return collect.Map(issue.tests, func(test *flakes.Test) testid.ID { return test.ID })
}

// planFlakes gives every flaky test an issue, as far as tonight's cap allows. The tests come worst first.
// remembered is the store's issue of each test, which is needed because GitHub's listing can come back short.
func (p *planner) planFlakes(ctx context.Context, all []*flakes.Test, remembered map[testid.ID]int) error {
	tests := p.needingIssues(all)
	if len(tests) == 0 {
		return nil
	}
	found, err := p.findIssues(ctx, tests, remembered)
	if err != nil {
		return err
	}
	room := p.config.Notify.MaxNewIssues - collect.Count(found.ours, p.countsAgainstCap)
	fresh := p.assign(tests, found)
	for _, issue := range found.ours {
		p.planUpdate(issue)
	}
	opened := collect.First(fresh, max(room, 0))
	for _, issue := range opened {
		p.planNew(issue)
	}
	if waiting := len(fresh) - len(opened); waiting > 0 {
		p.step.Printf("%s must wait for another night, as notify.max_new_issues is %d.",
			words.Count(waiting, "flake issue"), p.config.Notify.MaxNewIssues)
	}
	return nil
}

// needingIssues returns the flaky tests, except those whose allowlist entry names an issue already.
func (p *planner) needingIssues(tests []*flakes.Test) []*flakes.Test {
	return collect.Filter(tests, func(test *flakes.Test) bool {
		return !test.EntryNamesIssue() && test.State == flakes.Flaky && test.LastFlake != nil
	})
}

func (p *planner) countsAgainstCap(issue *flakeIssue) bool {
	return p.now-utc.At(issue.Created.Time) < capPeriod
}

// assign finds each test its issue: almanac's that has it already, else a person's, else almanac's about the same
// cause, else a new one. It returns the new ones.
func (p *planner) assign(tests []*flakes.Test, found *foundIssues) (fresh []*flakeIssue) {
	byTest := map[string]*flakeIssue{}
	byCause := map[string]*flakeIssue{}
	for _, issue := range slices.Backward(found.ours) { // so that the first of several wins
		byCause[issue.marks.Cause] = issue
		for key := range issue.marks.Tests {
			byTest[key] = issue
		}
	}
	for _, test := range tests {
		if issue := byTest[comment.TestKey(test.ID)]; issue != nil {
			issue.tests = append(issue.tests, test)
			continue
		}
		if number := found.theirs[test.ID]; number != 0 {
			p.plan.issueOf[test.ID] = number
			continue
		}
		cause := test.LastFlake.Cause
		issue := byCause[cause]
		if issue == nil {
			issue = &flakeIssue{marks: comment.FlakeMarks{Cause: cause, Tests: map[string]utc.Time{}}}
			byCause[cause] = issue
			fresh = append(fresh, issue)
		}
		issue.tests = append(issue.tests, test)
	}
	return fresh
}

func (p *planner) planNew(issue *flakeIssue) {
	title := comment.FlakeTitle(issue.tests)
	p.plan.add(change{
		action:  openIssue,
		summary: "open an issue: " + title,
		title:   title,
		body:    comment.FlakeIssue(issue.tests, issue.marks, p.links),
		labels:  p.config.Notify.Labels,
		tests:   issue.testIDs(),
	})
}

// planUpdate rewrites an issue only for a flake that it does not know of.
// One that is closed is left alone, unless a test has flaked since it was closed.
func (p *planner) planUpdate(issue *flakeIssue) {
	p.plan.link(issue.testIDs(), issue.Number)
	tracked := collect.First(issue.tests, comment.MarkedTests)
	if !slices.ContainsFunc(tracked, issue.lacksLastFlake) {
		return
	}
	if issue.Open {
		p.planRewrite(issue, rewriteIssue, "update")
	} else if slices.ContainsFunc(tracked, issue.closedBeforeLastFlake) {
		p.planRewrite(issue, reopenIssue, "reopen")
	}
}

func (issue *flakeIssue) lacksLastFlake(test *flakes.Test) bool {
	return test.LastFlake.At > issue.marks.Tests[comment.TestKey(test.ID)]
}

func (issue *flakeIssue) closedBeforeLastFlake(test *flakes.Test) bool {
	return flakedSinceClosed(test, issue.Issue)
}

func flakedSinceClosed(test *flakes.Test, issue gh.Issue) bool {
	return !issue.Open && test.LastFlake.At > utc.At(issue.Closed.Time)
}

func (p *planner) planRewrite(issue *flakeIssue, how action, verb string) {
	p.plan.add(change{
		action:  how,
		summary: fmt.Sprintf("%s #%d: %s", verb, issue.Number, comment.FlakeTitle(issue.tests)),
		number:  issue.Number,
		body:    comment.FlakeIssue(issue.tests, issue.marks, p.links),
	})
}
