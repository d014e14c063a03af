package notify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"almanac/analyze"
	"almanac/analyze/fixes"
	"almanac/analyze/flakes"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/comment"
)

// capPeriod is how long a new issue counts against notify.max_new_issues. It is under a day, as schedules drift.
const capPeriod = 20 * utc.Hour

// flakeIssue is an issue with almanac's marker: about the tests that flake with one cause, a flaky job, or a cause
// that recurs. Its Number is 0 until it is opened.
type flakeIssue struct {
	gh.Issue
	// marks is what the issue's body remembers.
	marks comment.FlakeMarks
	// foreign is set if another bot wrote it. It then stands in for almanac's own, and is never edited.
	foreign bool

	// Tonight it is about some tests, or one fix, or nothing.
	tests []*flakes.Test
	fix   *fixes.Fix
}

func (issue *flakeIssue) testIDs() []testid.ID {
	return collect.Map(issue.tests, func(test *flakes.Test) testid.ID { return test.ID })
}

// draft is what an issue should say tonight.
type draft struct {
	title     string
	body      string
	assignees []string
}

func (p *planner) draftOf(issue *flakeIssue) draft {
	if fix := issue.fix; fix != nil {
		var owners string
		if p.owners != nil && fix.Kind == fixes.Job {
			owners = p.owners.OfFile(workflows.Folder + "/" + fix.Workflow)
		}
		return draft{
			title:     comment.RecurringTitle(fix),
			body:      comment.RecurringIssue(fix, owners, p.links),
			assignees: comment.Assignees(owners),
		}
	}
	return draft{
		title:     comment.FlakeTitle(issue.tests),
		body:      comment.FlakeIssue(issue.tests, issue.marks, p.links),
		assignees: comment.Assignees(comment.OwnersOf(issue.tests)...),
	}
}

// planFlakes gives every flaky test, flaky job and recurring cause an issue, as far as tonight's cap allows, and
// closes those that are over. remembered is the store's issue of each test, which is needed because GitHub's listing
// can come back short.
func (p *planner) planFlakes(ctx context.Context, record *analyze.Record, remembered map[testid.ID]int) error {
	tests := collect.Filter(record.Flakes.Tests, (*flakes.Test).IsFlaking)
	recurring := collect.Filter(
		record.FixFirst,
		func(f fixes.Fix) bool { return f.Recurs(p.config.Notify.Recurrences) },
	)
	hasOpenedAny := len(remembered) > 0 || p.plan.notified.Author != ""
	hasMended := slices.ContainsFunc(record.Flakes.Tests, func(t *flakes.Test) bool { return t.State.Mended() })
	if len(tests) == 0 && len(recurring) == 0 && !hasOpenedAny && !hasMended {
		return nil
	}
	found, err := p.findIssues(ctx, tests, remembered)
	if err != nil {
		return err
	}
	fresh := slices.Concat(p.assignTests(tests, found), assignFixes(recurring, found))
	for _, issue := range found.marked {
		if issue.foreign {
			continue
		}
		if len(issue.tests) > 0 || issue.fix != nil {
			p.planUpdate(issue)
		} else if err := p.planClosing(ctx, issue, record); err != nil {
			return err
		}
	}
	room := p.config.Notify.MaxNewIssues - collect.Count(found.marked, p.countsAgainstCap)
	p.planWorst(fresh, max(room, 0), record.FixFirst)
	return nil
}

func (p *planner) countsAgainstCap(issue *flakeIssue) bool {
	return p.now-utc.At(issue.Created.Time) < capPeriod
}

// assignTests finds each test its issue: almanac's that has it already, else its entry's, else a person's, else
// almanac's about the same cause, else a new one. It returns the new ones.
func (p *planner) assignTests(tests []*flakes.Test, found *foundIssues) (fresh []*flakeIssue) {
	byTest := map[string]*flakeIssue{}
	byCause := map[string]*flakeIssue{}
	for _, issue := range slices.Backward(found.marked) { // so that the first of several wins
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
		if test.EntryNamesIssue() {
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

// assignFixes does the same for flaky jobs and recurring causes.
func assignFixes(recurring []fixes.Fix, found *foundIssues) (fresh []*flakeIssue) {
	for i := range recurring {
		fix := &recurring[i]
		cause := comment.RecurringMarks(fix).Cause
		index := slices.IndexFunc(found.marked, func(issue *flakeIssue) bool { return issue.marks.Cause == cause })
		if index >= 0 {
			found.marked[index].fix = fix
		} else {
			fresh = append(fresh, &flakeIssue{fix: fix})
		}
	}
	return fresh
}

// planWorst opens as many new issues as there is room for, in the order of what to fix first.
func (p *planner) planWorst(fresh []*flakeIssue, room int, ranked []fixes.Fix) {
	slices.SortStableFunc(fresh, func(a, b *flakeIssue) int { return cmp.Compare(a.rank(ranked), b.rank(ranked)) })
	for _, issue := range collect.First(fresh, room) {
		text := p.draftOf(issue)
		p.plan.add(change{
			action:    openIssue,
			summary:   "open an issue: " + text.title,
			title:     text.title,
			body:      text.body,
			labels:    p.config.Notify.Labels,
			assignees: text.assignees,
			tests:     issue.testIDs(),
		})
	}
	if waiting := len(fresh) - room; waiting > 0 {
		p.step.Printf("%s must wait for another night, as notify.max_new_issues is %d.",
			words.Count(waiting, "flake issue"), p.config.Notify.MaxNewIssues)
	}
}

// rank is the place of its subject among what to fix first. One that is not among those comes last.
func (issue *flakeIssue) rank(ranked []fixes.Fix) int {
	for i, fix := range ranked {
		if issue.fix != nil && issue.fix.Recurrence == fix.Recurrence {
			return i
		}
		if issue.fix == nil && fix.Kind == fixes.Test && fix.Name == string(issue.tests[0].ID) {
			return i
		}
	}
	return math.MaxInt
}

// planUpdate rewrites an issue only for a flake that it does not know of.
// One that a person closed is left alone, unless that flake came later.
func (p *planner) planUpdate(issue *flakeIssue) {
	p.plan.link(issue.testIDs(), issue.Number)
	newest := issue.newestUnmarked()
	switch {
	case newest == 0:
	case issue.Open:
		p.planRewrite(issue, rewriteIssue, "update")
	case comment.WasClosed(issue.Body) || newest > utc.At(issue.Closed.Time):
		p.planRewrite(issue, reopenIssue, "reopen")
	}
}

// newestUnmarked is the time of the newest flake that the issue's body lacks, or 0.
func (issue *flakeIssue) newestUnmarked() utc.Time {
	tonight := map[string]utc.Time{}
	if issue.fix != nil {
		tonight = comment.RecurringMarks(issue.fix).Tests
	}
	for _, test := range collect.First(issue.tests, comment.MarkedTests) {
		tonight[comment.TestKey(test.ID)] = test.LastFlake.At
	}
	var newest utc.Time
	for key, at := range tonight {
		if at/utc.Second > issue.marks.Tests[key]/utc.Second { // a marker has whole seconds
			newest = max(newest, at)
		}
	}
	return newest
}

func (p *planner) planRewrite(issue *flakeIssue, how action, verb string) {
	text := p.draftOf(issue)
	p.plan.add(change{
		action:  how,
		summary: fmt.Sprintf("%s #%d: %s", verb, issue.Number, text.title),
		number:  issue.Number,
		body:    text.body,
	})
}
