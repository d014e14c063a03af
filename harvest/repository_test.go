package harvest_test

import (
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/internal/utc"
)

func TestAClockThatIsAheadMarksNoFutureAsHarvested(t *testing.T) {
	f := newFixture(t)
	f.date = now
	f.options.Now = now + 60*utc.Day

	summary := f.harvest()

	state := f.store.Repo(repoName).State
	if state.Harvested != now || summary.Now != now || state.Listed[0].Until != now {
		t.Errorf("got %+v, want all to end at GitHub's time", state)
	}
	if len(summary.Notes) != 1 || !strings.Contains(summary.Notes[0], "GitHub's says 2026-12-01") {
		t.Errorf("got the notes %q", summary.Notes)
	}
}

func TestWhatAClockThatWasAheadMarkedIsListedAgain(t *testing.T) {
	f := newFixture(t)
	f.options.Now = now + 60*utc.Day
	f.harvest() // with no date in the replies, it cannot tell
	for i := range utc.Time(250) {
		f.addRun(now - i*utc.Hour)
	}
	f.listOnly()
	f.date = now
	f.options.Now = now

	f.harvest()

	if runs, at := len(f.stored().Runs), f.store.Repo(repoName).Harvested; runs != 250 || at != now {
		t.Errorf("got %d runs as of %s, want 250 as of %s", runs, at, now)
	}
}

func TestTheStateFollowsTheRepository(t *testing.T) {
	f := newFixture(t)
	f.repo.ID = 4242
	f.repo.DefaultBranch = "master"
	f.harvest()
	if state := f.store.Repo(repoName).State; state.ID != 4242 || state.Visibility != data.VisibilityPrivate {
		t.Errorf("got %+v, want its id, and private as long as it is not known to be public", state)
	}

	f.repo.DefaultBranch = "main"
	f.repo.Private = new(false)
	f.harvestNextNight()
	f.harvestNextNight()

	state := f.store.Repo(repoName).State
	want := []data.FormerBranch{{Name: "master", LastSeen: now, Until: now + utc.Day}}
	if !slices.Equal(state.FormerBranches, want) || state.Visibility != data.VisibilityPublic {
		t.Errorf("got %+v, want it public, with the former branches %v", state, want)
	}
}
