package fakehub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"almanac/internal/collect"
)

// findPull is the pull request with a number, or nil.
func (s *served) findPull(n int) *Pull {
	for _, p := range s.World.Pulls {
		if p.Number == n && s.reached(p.Created) {
			return p
		}
	}
	return nil
}

func (s *served) pull(p *Pull) *github.PullRequest {
	out := &github.PullRequest{
		Number:         new(p.Number),
		Title:          new(p.Title),
		State:          new(stateOpen),
		MergeCommitSHA: new(p.MergeSHA),
		ChangedFiles:   new(len(p.Files) + p.Unlisted),
		CreatedAt:      stamp(p.Created),
		UpdatedAt:      stamp(p.Created),
		Head:           &github.PullRequestBranch{Ref: new(p.Branch), SHA: new(p.SHA), Repo: s.headRepository(p.Fork)},
		Base:           &github.PullRequestBranch{Ref: new(s.defaultBranch()), Repo: s.repository()},
	}
	if s.reached(p.Merged) {
		out.State = new(stateClosed)
		out.UpdatedAt = stamp(p.Merged)
		out.MergedAt = stamp(p.Merged)
		out.ClosedAt = stamp(p.Merged)
	}
	for _, name := range p.Labels {
		out.Labels = append(out.Labels, &github.Label{Name: name})
	}
	return out
}

// listPulls always puts the most recently updated first.
func (s *served) listPulls(req *http.Request) reply {
	owner, _, _ := strings.Cut(s.World.Repo, "/")
	pulls := []*github.PullRequest{}
	for _, p := range s.World.Pulls {
		if !s.reached(p.Created) || !fits(req, "head", cmp.Or(p.Fork, owner)+":"+p.Branch) {
			continue
		}
		if described := s.pull(p); asksForState(req, described.GetState()) {
			pulls = append(pulls, described)
		}
	}
	slices.SortStableFunc(pulls, func(a, b *github.PullRequest) int { return b.UpdatedAt.Compare(a.UpdatedAt.Time) })
	return paged(req, pulls, func(page []*github.PullRequest) any { return page })
}

func (s *served) getPull(req *http.Request) reply {
	p := s.findPull(threadNumber(req))
	if p == nil {
		return notFound
	}
	return ok(s.pull(p))
}

func (s *served) listFiles(req *http.Request) reply {
	p := s.findPull(threadNumber(req))
	if p == nil {
		return notFound
	}
	return paged(req, p.Files, func(page []string) any { return collect.Map(page, changedFile) })
}

func changedFile(path string) github.CommitFile {
	if before, after, renamed := strings.Cut(path, ">"); renamed {
		return github.CommitFile{Filename: &after, PreviousFilename: &before}
	}
	return github.CommitFile{Filename: &path}
}
