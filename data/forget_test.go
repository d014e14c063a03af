package data

import (
	"errors"
	"testing"

	"almanac/internal/testid"
	"almanac/internal/utc"
)

func TestForgetClearsPullRequestsAndTheState(t *testing.T) {
	harvested := func() Batch {
		batch := batchOf(2, 3, 4)
		rows := batch.On(firstDay + utc.Day)
		rows.Runs[0].Pull = 1
		rows.Runs[1].Pull = 1
		rows.Results.Add([]Result{{RunID: 2, ArtifactID: 102, Test: "secret"}})
		rows.Pulls = []Pull{{Number: 1, Branch: "a", Title: "secret"}, {Number: 2, Branch: "secret"}}
		batch.On(firstDay + 2*utc.Day).Runs[0].Pull = 2
		return batch
	}
	withIssues := func(state *State) { state.Issues = map[testid.ID]int{"a": 1, "secret": 2} }
	w := openWriter(t, t.TempDir())
	stale := openWriter(t, t.TempDir())
	must(t, w.Commit(testRepo, harvested(), withIssues))
	must(t, stale.Commit(testRepo, harvested(), withIssues))

	_, err := w.Forget(testRepo, []int64{2, 102}, nil)
	equal(t, "an artifact's id as a run", true, errors.As(err, new(*UnknownIDError)))
	equal(t, "what that forgot", 0, w.Repo(testRepo).Forgotten())

	_, err = w.Forget(testRepo, []int64{2, 4}, nil)
	must(t, err)
	must(t, w.Merge(stale.Store, false))
	must(t, stale.Merge(w.Store, false))
	for _, store := range []*Writer{w, stale} {
		repo := store.Repo(testRepo)
		equal(t, "the pull requests", []Pull{{Number: 1, Branch: "a"}}, loadAll(t, repo, firstDay+utc.Day).Pulls)
		equal(t, "the issues", map[testid.ID]int{"a": 1}, repo.Issues)
		equal(t, "the days", []utc.Time{firstDay + utc.Day}, repo.Days(always))
	}
}
