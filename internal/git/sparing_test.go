package git_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"almanac/internal/git"
	"almanac/internal/git/gittest"
)

func TestASparingRepositoryFetchesOnlyWhatIsReadAndRemembersAFailure(t *testing.T) {
	const ref = "refs/almanac/store"
	origin := gittest.NewRemote(t)
	origin.Git("config", "uploadpack.allowFilter", "true")
	origin.Commit(ref, map[string]string{"read": "1", "ahead": "2", "left": "3"})
	dir := t.TempDir()
	repo, err := git.OpenSparing(t.Context(), dir, origin.Remote)
	if err != nil {
		t.Fatal(err)
	}
	tip, err := repo.Fetch(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	defer tip.Close()
	content, err := tip.ReadFile("read")
	if err := errors.Join(err, tip.Prefetch([]string{"ahead", "never there"})); err != nil || string(content) != "1" {
		t.Fatalf("got %q and %v, want 1", content, err)
	}
	if fetched := strings.Count(origin.ObjectsIn(dir), " blob "); fetched != 2 {
		t.Errorf("%d contents are fetched, want 2", fetched)
	}

	if err := os.RemoveAll(origin.FetchURL); err != nil {
		t.Fatal(err)
	}
	if content, err := tip.ReadFile("ahead"); err != nil || string(content) != "2" {
		t.Errorf("got %q and %v with no remote, want 2", content, err)
	}
	_, err = tip.ReadFile("left")
	if !errors.Is(err, git.ErrNoContent) || !errors.Is(repo.FetchFailure(), git.ErrNoContent) {
		t.Errorf("got %v, and then %v, want %v", err, repo.FetchFailure(), git.ErrNoContent)
	}
}
