package notify

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"almanac/analyze/flakes"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render/comment"
)

// foundIssues is the issues about flakes that GitHub has now.
type foundIssues struct {
	// marked are those with almanac's marker, open or closed.
	marked []*flakeIssue
	// theirs has, for some tests, the number of an issue that a person opened, or moved to another repository.
	// almanac never edits those.
	theirs map[testid.ID]int
}

func (f *foundIssues) add(issue gh.Issue, foreign bool) {
	f.marked = append(f.marked, &flakeIssue{Issue: issue, marks: comment.FlakeMarksIn(issue.Body), foreign: foreign})
}

func (f *foundIssues) has(number int) bool {
	return slices.ContainsFunc(f.marked, func(issue *flakeIssue) bool { return issue.Number == number })
}

// without returns the tests that none of the issues is about.
func (f *foundIssues) without(tests []*flakes.Test) []*flakes.Test {
	marked := map[string]bool{}
	for _, issue := range f.marked {
		for key, lastFlake := range issue.marks.Tests {
			marked[key] = lastFlake != 0
		}
	}
	return collect.Filter(tests, func(test *flakes.Test) bool {
		return !test.EntryNamesIssue() && f.theirs[test.ID] == 0 && !marked[comment.TestKey(test.ID)]
	})
}

func hasFlakeMarker(issue gh.Issue) bool { return comment.FlakeMarksIn(issue.Body).Cause != "" }

// findIssues looks in almanac's own issues, then in those that the store remembers, and only then in all open ones.
func (p *planner) findIssues(
	ctx context.Context, tests []*flakes.Test, remembered map[testid.ID]int,
) (*foundIssues, error) {
	listed, err := p.client.OurIssues(ctx, gh.StateAny, collect.First(p.config.Notify.Labels, 1))
	if err != nil {
		return nil, err
	}
	found := &foundIssues{theirs: map[testid.ID]int{}}
	numbers := slices.Collect(maps.Values(remembered))
	for _, issue := range collect.Filter(listed, hasFlakeMarker) {
		// An app's token cannot ask who it is, so only the store can tell its issues from another app's.
		foreign := issue.ByApp && issue.Author != p.plan.notified.Author && !slices.Contains(numbers, issue.Number)
		if !foreign || issue.Open {
			found.add(issue, foreign)
		}
	}
	for _, test := range tests {
		if err := p.recall(ctx, found, test, remembered[test.ID]); err != nil {
			return nil, err
		}
	}
	if err := p.findByTitle(ctx, found, found.without(tests)); err != nil {
		return nil, err
	}
	return found, nil
}

// recall fetches the issue that the store remembers for a test, unless the listing had it. number is 0 for none.
// A person's issue, or one that was moved, no longer counts once the test has flaked after it was closed.
func (p *planner) recall(ctx context.Context, found *foundIssues, test *flakes.Test, number int) error {
	if number == 0 || found.has(number) {
		return nil
	}
	issue, err := p.client.Issue(ctx, number)
	if gh.IsGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if issue.Ours && !issue.Moved && hasFlakeMarker(issue) {
		found.add(issue, false)
	} else if issue.Open || test.LastFlake.At <= utc.At(issue.Closed.Time) {
		found.theirs[test.ID] = number
	}
	return nil
}

// findByTitle gives each test the first open issue of a person's whose title names it.
func (p *planner) findByTitle(ctx context.Context, found *foundIssues, tests []*flakes.Test) error {
	if len(tests) == 0 {
		return nil
	}
	open, err := p.client.FindIssues(ctx, github.IssueListByRepoOptions{State: "open"})
	if err != nil {
		return err
	}
	for _, test := range tests {
		for _, issue := range open {
			if titleNames(issue.Title, test.ID) && !hasFlakeMarker(issue) {
				found.theirs[test.ID] = issue.Number
				break
			}
		}
	}
	return nil
}

// titleNames reports whether a title has a test's whole id, and not just the start of a longer one.
// An id with no group never counts, as it could be an ordinary word.
func titleNames(title string, id testid.ID) bool {
	const endsAnID = " `'\",:)"
	_, rest, found := strings.Cut(title, string(id))
	if !found || !id.HasGroup() {
		return false
	}
	return rest == "" || strings.ContainsAny(rest[:1], endsAnID)
}
