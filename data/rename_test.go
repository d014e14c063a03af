package data

import (
	"errors"
	"syscall"
	"testing"

	"almanac/internal/utc"
)

func withID(id int64, harvested utc.Time) func(*State) {
	return func(state *State) {
		state.ID = id
		state.Harvested = harvested
	}
}

func TestARenameOfFormat1SurvivesAFullDiskAtAnyWrite(t *testing.T) {
	w := openSample(t, 1)
	for room := int32(0); ; room++ {
		w.save = diskWithRoomFor(room)
		err := w.Identify(sampleRepo, "Synthetic/store", 42)
		must(t, verify(w.Dir()))
		if err == nil {
			break
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
	}
	must(t, w.Merge(openSample(t, 1).Store, false))
	equal(t, "the repositories", []string{"Synthetic/store"}, w.Repos())
	equal(t, "the rows, by the former name", rowsOfFormat1, loadAll(t, w.Repo(sampleRepo), sampleDay).Len())
	equal(t, "the pins", []string{"synthetic/store/pins/kept.zip"}, w.OpaqueNames("synthetic/store/pins/"))
}

func TestACrashJustAfterARenameDoublesNothing(t *testing.T) {
	w := openWriter(t, t.TempDir())
	must(t, w.Commit(testRepo, batchOf(1), nil))
	tx := w.begin()
	tx.dropRepo(repoKey(testRepo))
	must(t, tx.seal(nil))
	must(t, tx.commit())
	w.Close()
	openWriter(t, w.Dir())
	must(t, verify(w.Dir()))
}

func TestTwoRepositoriesThatHadOneNameStayApart(t *testing.T) {
	for _, newerIsOurs := range []bool{true, false} {
		ours := openWriter(t, t.TempDir())
		theirs := openWriter(t, t.TempDir())
		must(t, ours.Commit(testRepo, batchOf(1), withID(7, firstDay)))
		must(t, theirs.Commit(testRepo, batchOf(2), withID(8, firstDay+utc.Day)))
		if newerIsOurs {
			ours, theirs = theirs, ours
		}
		must(t, ours.Merge(theirs.Store, false))
		wantRuns(t, ours.Dir(), 2)
		must(t, ours.Identify("acme/gadgets", "acme/gadgets", 7))
		equal(t, "the repositories", []string{"acme/gadgets", testRepo}, ours.Repos())
		equal(t, "the days of the renamed one", []utc.Time{firstDay}, ours.Repo("acme/gadgets").Days(always))
	}
}
