package data

import (
	"testing"

	"almanac/internal/utc"
)

func TestTheLatestWordOnVisibilityHoldsInAMerge(t *testing.T) {
	harvested := func(at utc.Time, visibility Visibility) State {
		return State{Name: sampleRepo, Harvested: at, Visibility: visibility}
	}
	listed := func(at utc.Time, visibility Visibility, presence Presence) State {
		state := harvested(1, visibility)
		state.Sighting = Sighting{At: at, Presence: presence}
		return state
	}
	cases := map[string]struct {
		a, b State
		want Visibility
	}{
		"a listing after the harvest": {
			a: harvested(5, VisibilityPublic), b: listed(6, VisibilityPrivate, PresenceActive), want: VisibilityPrivate,
		},
		"a harvest after the listing": {
			a: harvested(7, VisibilityPublic), b: listed(6, VisibilityPrivate, PresenceActive), want: VisibilityPublic,
		},
		"gone since": {
			a: harvested(5, VisibilityPublic), b: listed(6, VisibilityUnknown, PresenceGone), want: VisibilityUnknown,
		},
		"gone at the same time": {
			a: harvested(6, VisibilityPublic), b: listed(6, VisibilityUnknown, PresenceGone), want: VisibilityUnknown,
		},
		"a later harvest that did not ask": {
			a: harvested(5, VisibilityPublic), b: harvested(6, VisibilityUnknown), want: VisibilityPublic,
		},
	}
	for name, c := range cases {
		equal(t, name, c.want, united(c.a, c.b).Visibility)
		equal(t, name+", the other way", c.want, united(c.b, c.a).Visibility)
	}
}

// Two legs of a matrix both list the organisation, and only one of them harvests the repository.
func TestAListingAndATurnAreMergedApart(t *testing.T) {
	listed := State{Name: sampleRepo, Sighting: Sighting{At: 9, Presence: PresenceArchived}, Turn: Turn{At: 1}}
	failed := State{
		Name:     sampleRepo,
		Sighting: Sighting{At: 8, Presence: PresenceActive},
		Turn:     Turn{At: 8, Failure: "GitHub answered 500."},
	}
	for _, both := range []State{united(listed, failed), united(failed, listed)} {
		equal(t, "the sighting", listed.Sighting, both.Sighting)
		equal(t, "the turn", failed.Turn, both.Turn)
	}
}

func TestTroubleIsSaidInASentence(t *testing.T) {
	cases := []struct {
		state   State
		want    string
		retired bool
	}{
		{state: State{Sighting: Sighting{Presence: PresenceActive}}},
		{state: State{Turn: Turn{Failure: "GitHub answered 500."}}, want: "GitHub answered 500."},
		{state: State{Turn: Turn{ActionsOff: true}}, want: "Actions is turned off."},
		{state: State{Sighting: Sighting{Presence: PresenceArchived}}, want: "It is archived.", retired: true},
		{
			state:   State{Sighting: Sighting{Presence: PresenceGone}, Turn: Turn{ActionsOff: true}},
			want:    "It was deleted or moved, or the token can no longer see it.",
			retired: true,
		},
	}
	for _, c := range cases {
		equal(t, "the trouble", c.want, c.state.Trouble())
		equal(t, "retired: "+c.want, c.retired, c.state.Retired())
	}
}

func TestAListingAddsRepositoriesAndKeepsHistories(t *testing.T) {
	w := openWriter(t, t.TempDir())
	writeSample(t, w)
	must(t, w.RecordListing(sampleDay, []Sighted{
		{Name: sampleRepo, Presence: PresenceGone},
		{Name: "synthetic/New", ID: 7, Visibility: VisibilityPrivate, Presence: PresenceActive},
	}))
	want := sampleState()
	want.Visibility = VisibilityUnknown
	want.Sighting = Sighting{At: sampleDay, Presence: PresenceGone}
	equal(t, "the old one", want, w.Repo(sampleRepo).State)
	sighting := Sighting{At: sampleDay, Presence: PresenceActive}
	want = State{Name: "synthetic/New", ID: 7, Visibility: VisibilityPrivate, Sighting: sighting}
	equal(t, "the new one", want, w.Repo("synthetic/new").State)
	if err := w.RecordListing(sampleDay, []Sighted{{Name: "synthetic/.."}}); err == nil {
		t.Error("a name that leads out of the store was taken")
	}
}

func TestANewRepositoryWithAFormerNameOfAnotherHasItsOwnHistory(t *testing.T) {
	w := openWriter(t, t.TempDir())
	writeSample(t, w)
	must(t, w.Identify(sampleRepo, "synthetic/renamed", sampleState().ID))
	must(t, w.Identify(sampleRepo, sampleRepo, 7))
	equal(t, "the new one", State{Name: sampleRepo, ID: 7}, w.Repo(sampleRepo).State)
	equal(t, "the renamed one", sampleState().ID, w.Repo("synthetic/renamed").ID)
}
