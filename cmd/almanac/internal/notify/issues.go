package notify

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"almanac/analyze/flakes"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/render/comment"
)

// foundIssues is the issues about flaky tests that GitHub has now.
type foundIssues struct {
	// ours are almanac's own, open or closed.
	ours []*flakeIssue
	// theirs has, for some tests, the number of an issue that a person opened. almanac never edits those.
	theirs map[testid.ID]int
}

func (f *foundIssues) addOurs(issue gh.Issue) {
	f.ours = append(f.ours, &flakeIssue{Issue: issue, marks: comment.FlakeMarksIn(issue.Body)})
}

func (f *foundIssues) isOurs(number int) bool {
	return slices.ContainsFunc(f.ours, func(issue *flakeIssue) bool { return issue.Number == number })
}

// without returns the tests that none of the issues is about.
func (f *foundIssues) without(tests []*flakes.Test) []*flakes.Test {
	marked := map[string]bool{}
	for _, issue := range f.ours {
		for key, lastFlake := range issue.marks.Tests {
			marked[key] = lastFlake != 0
		}
	}
	return collect.Filter(tests, func(test *flakes.Test) bool {
		return f.theirs[test.ID] == 0 && !marked[comment.TestKey(test.ID)]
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
	for _, issue := range collect.Filter(listed, hasFlakeMarker) {
		found.addOurs(issue)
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
// A person's issue no longer counts once the test has flaked after it was closed.
func (p *planner) recall(ctx context.Context, found *foundIssues, test *flakes.Test, number int) error {
	if number == 0 || found.isOurs(number) {
		return nil
	}
	issue, err := p.client.Issue(ctx, number)
	if gh.IsGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if issue.Ours && hasFlakeMarker(issue) {
		found.addOurs(issue)
	} else if !flakedSinceClosed(test, issue) {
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
