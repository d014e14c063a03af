package data

import (
	"errors"
	"io/fs"
	"testing"

	"almanac/internal/testid"
	"almanac/internal/utc"
)

func seconds(since, until utc.Time) utc.Spans {
	return utc.Spans{{Since: since * utc.Second, Until: until * utc.Second}}
}

func TestMergeUnitesAndForgettingLasts(t *testing.T) {
	ours := openWriter(t, t.TempDir())
	must(t, ours.Commit(testRepo, batchOf(1, 2, 4, 8), nil))
	removed, err := ours.Forget(testRepo, []int64{4, 8}, nil)
	must(t, err)
	equal(t, "the rows removed with two runs", 12, removed)

	theirs := openWriter(t, t.TempDir())
	must(t, theirs.Commit(testRepo, batchOf(1, 2, 3, 4, 6, 8), nil))
	_, err = theirs.Forget(testRepo, []int64{1}, nil)
	must(t, err)

	for range 2 {
		must(t, ours.Merge(theirs.Store, false))
		wantRuns(t, ours.Dir(), 2, 3, 6)
	}
	must(t, ours.Commit(testRepo, batchOf(1, 4), nil))
	wantRuns(t, ours.Dir(), 2, 3, 6)
}

func TestForgetReachesEveryTable(t *testing.T) {
	whole := sampleRows()
	cases := []struct {
		name      string
		runs      []int64
		artifacts []int64
		want      *Rows
	}{
		{name: "the run", runs: []int64{sampleRun}, want: &Rows{Pulls: whole.Pulls}},
		{
			name:      "its artifact",
			artifacts: []int64{sampleArtifact},
			want: &Rows{
				Runs:        whole.Runs,
				Attempts:    whole.Attempts,
				Jobs:        whole.Jobs,
				Steps:       whole.Steps,
				Annotations: whole.Annotations,
				Logs:        whole.Logs,
				Pulls:       whole.Pulls,
			},
		},
	}
	for _, c := range cases {
		w := openWriter(t, t.TempDir())
		must(t, w.Commit(sampleRepo, Batch{sampleDay: sampleRows()}, nil))
		removed, err := w.Forget(sampleRepo, c.runs, c.artifacts)
		must(t, err)
		equal(t, "the rows removed with "+c.name, whole.Len()-c.want.Len(), removed)
		equal(t, "what is left without "+c.name, c.want, loadAll(t, w.Repo(sampleRepo), sampleDay))

		must(t, w.Commit(sampleRepo, Batch{sampleDay: sampleRows()}, nil))
		equal(t, "a new harvest of "+c.name, c.want, loadAll(t, w.Repo(sampleRepo), sampleDay))
	}
}

func TestStatesAreUnitedInEitherOrder(t *testing.T) {
	older := State{
		ID:             42,
		Visibility:     VisibilityPublic,
		Name:           testRepo,
		URL:            "https://github.example/acme/widgets",
		DefaultBranch:  "main",
		Harvested:      firstDay,
		FormerBranches: []FormerBranch{{Name: "master", Until: firstDay}},
		Listed:         seconds(1, 5),
		Settled:        seconds(1, 2),
		PullsListed:    seconds(1, 5),
		ForgottenRuns:  []int64{3},
		Issues:         map[testid.ID]int{"a": 1, "b": 2},
	}
	newer := State{
		Visibility:    VisibilityPrivate,
		Name:          testRepo,
		Harvested:     firstDay + utc.Day,
		Listed:        seconds(6, 9),
		ForgottenRuns: []int64{1, 3},
		Issues:        map[testid.ID]int{"b": 9},
	}
	want := older
	want.Visibility = VisibilityPrivate
	want.Harvested = newer.Harvested
	want.Listed = seconds(1, 9)
	want.ForgottenRuns = []int64{1, 3}
	want.Issues = map[testid.ID]int{"a": 1, "b": 9}
	equal(t, "the newer into the older", want, united(older, newer))
	equal(t, "the older into the newer", want, united(newer, older))
}

func TestOnlyAMergedDayIsNoLongerFinished(t *testing.T) {
	week := utc.Span{Since: firstDay, Until: firstDay + 7*utc.Day}
	finish := func(state *State) { state.Finished = utc.Spans{week} }
	ours := openWriter(t, t.TempDir())
	theirs := openWriter(t, t.TempDir())
	must(t, ours.Commit(testRepo, batchOf(2, 4), finish))
	must(t, theirs.Commit(testRepo, batchOf(3, 4), finish))
	must(t, ours.Merge(theirs.Store, false))
	unfinished := ours.Repo(testRepo).Finished.Gaps(week)
	equal(t, "what is not finished", utc.Spans{utc.WholeDay(firstDay + utc.Day)}, unfinished)
}

func TestWriteOnceFilesSurviveAConflict(t *testing.T) {
	cases := []struct {
		theirsIsPublished bool
		want              []string // the file that keeps the name, then the one that gets a suffix
	}{
		{theirsIsPublished: false, want: []string{"ours", "theirs"}},
		{theirsIsPublished: true, want: []string{"theirs", "ours"}},
	}
	for _, c := range cases {
		ours := openWriter(t, t.TempDir())
		theirs := openWriter(t, t.TempDir())
		must(t, ours.PutOpaque("pin.zip", []byte("ours")))
		must(t, theirs.PutOpaque("pin.zip", []byte("theirs")))
		if err := ours.PutOpaque("pin.zip", nil); !errors.Is(err, fs.ErrExist) {
			t.Errorf("a second write gave %v, want %v", err, fs.ErrExist)
		}
		if _, ok := errors.AsType[*ConflictError](ours.Merge(theirs.Store, c.theirsIsPublished)); !ok {
			t.Error("the merge did not report the conflict")
		}
		must(t, ours.Merge(theirs.Store, c.theirsIsPublished))
		var got []string
		for _, name := range ours.OpaqueNames("pin") {
			content, err := ours.Opaque(name)
			must(t, err)
			got = append(got, string(content))
		}
		equal(t, "the files", c.want, got)
	}
}

func TestOfWhatSlackWasToldTheNewerIsKept(t *testing.T) {
	newerNews := Notified{Alerts: []ToldAlert{{ID: "new"}}, NewsAt: 2 * utc.Day, DigestAt: utc.Day}
	newerDigest := Notified{
		Author:   "app[bot]",
		Alerts:   []ToldAlert{{ID: "old"}},
		NewsAt:   utc.Day,
		DigestAt: 3 * utc.Day,
	}
	want := Notified{Author: "app[bot]", Alerts: newerNews.Alerts, NewsAt: 2 * utc.Day, DigestAt: 3 * utc.Day}
	equal(t, "one way", want, united(State{Notified: newerNews}, State{Notified: newerDigest}).Notified)
	equal(t, "the other", want, united(State{Notified: newerDigest}, State{Notified: newerNews}).Notified)
}
