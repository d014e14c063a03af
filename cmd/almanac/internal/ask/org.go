package ask

import (
	"context"
	"errors"
	"fmt"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/locate"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/testid"
)

// sighting is what one repository of an organisation has of a test.
type sighting struct {
	repo  string
	story *analyze.TestStory
	err   error
}

// tellInOrg tells the story from the one repository whose tests fit a name best.
func tellInOrg(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, question report.Question, name string,
) (*analyze.TestStory, error) {
	var sightings []*sighting
	for _, repo := range locate.Candidates(ctx, ws, store) {
		if ws.Config.Repos.Selects(repo) && !store.Repo(repo).Retired() {
			sightings = append(sightings, &sighting{repo: repo})
		}
	}
	parallel.Do(sightings, func(s *sighting) {
		s.story, s.err = tell(ctx, ws.ForRepo(s.repo).Silenced(), store, question, name)
	})
	var failures []error
	for _, s := range sightings {
		if s.err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.repo, s.err))
		}
	}
	if len(failures) > 0 { // the test may be in one of those
		return nil, errors.Join(failures...)
	}
	best := closest(sightings, testid.NewSearch(name))
	switch len(best) {
	case 0:
		return nil, fmt.Errorf("no report or log of %s in the store names a test like %q", ws.Org(), name)
	case 1:
		ws.Logf("In %s:", best[0].repo)
		return best[0].story, nil
	}
	repos := collect.Map(best, func(s *sighting) string { return s.repo })
	return nil, locate.Ambiguous(fmt.Sprintf("%q fits a test", name), repos)
}

// closest keeps the sightings whose tests fit best.
func closest(sightings []*sighting, search testid.Search) []*sighting {
	found := collect.Filter(sightings, func(s *sighting) bool { return len(s.story.Matches) > 0 })
	best := testid.Unrelated
	for _, s := range found {
		best = max(best, search.Closeness(s.story.Matches[0]))
	}
	return collect.Filter(found, func(s *sighting) bool { return search.Closeness(s.story.Matches[0]) == best })
}
