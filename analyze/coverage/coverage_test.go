package coverage_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/analyze/coverage"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

func uploading(name string, state data.ArtifactState) planted.Attempt {
	return planted.Attempt{Artifacts: []data.Artifact{{Name: name, State: state, Size: 9}}}
}

func TestWhatIsMissing(t *testing.T) {
	unfetched := planted.Attempt{Unfetched: true}
	for name, c := range map[string]struct {
		run     data.Run
		attempt planted.Attempt
		want    coverage.Coverage
	}{
		"a run to fetch": {attempt: unfetched, want: coverage.Coverage{RunsPending: 1}},
		"a deleted run": {
			run:     data.Run{Gone: true},
			attempt: unfetched,
			want:    coverage.Coverage{Complete: true, RunsGone: 1},
		},
		"a report to read": {attempt: uploading("junit", data.Listed), want: coverage.Coverage{ArtifactsPending: 1}},
		"an expired report": {
			attempt: uploading("junit", data.Expired),
			want:    coverage.Coverage{Complete: true, ArtifactsExpired: 1},
		},
		"a corrupt report": {
			attempt: uploading("junit", data.Unreadable),
			want:    coverage.Coverage{Complete: true, ArtifactsUnreadable: 1},
		},
		"a binary": {
			attempt: uploading("binary", data.Listed),
			want: coverage.Coverage{
				Complete:   true,
				PassedOver: []coverage.PassedOver{{Name: "binary", Count: 1, Bytes: 9}},
			},
		},
		"a test job with no report": {
			run:     data.Run{ID: 7},
			attempt: planted.Attempt{Jobs: []planted.Job{{Name: "test", Seconds: 60}}},
			want:    coverage.Coverage{Complete: true, RunsWithoutReports: 1, RunIDsWithoutReports: []int64{7}},
		},
		"a skipped test job": {
			attempt: planted.Attempt{Jobs: []planted.Job{{Name: "test", Conclusion: data.Skipped}}},
			want:    coverage.Coverage{Complete: true},
		},
		"a workflow that is not selected": {
			run:     data.Run{Workflow: "bot.yml"},
			attempt: unfetched,
			want:    coverage.Coverage{Complete: true, RunsUnselected: 1},
		},
		"a run that is filtered out": {
			run:     data.Run{Event: history.Schedule},
			attempt: unfetched,
			want:    coverage.Coverage{Complete: true, RunsFiltered: 1},
		},
	} {
		h := planted.New(t).Tell("p")
		h.Add(c.run, c.attempt)
		loaded := h.Load("[harvest]\nworkflows = ['ci.yml']", history.Filter{Events: []string{history.Push}})
		got := coverage.Judge(loaded.At(h.Window()))
		c.want.ArtifactsRead = 1
		c.want.Harvested = h.State.Harvested
		if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if got.Complete != (len(got.Missing()) == 0) {
			t.Errorf("%s: it lacks %q", name, got.Missing())
		}
	}
}

func TestALostDayIsAGapWithItsOwnReason(t *testing.T) {
	day := utc.WholeDay(planted.Start)
	v := planted.New(t).Load("", history.Filter{}).At(day)
	v.State.Lost = utc.Spans{day}
	c := coverage.Judge(v)
	want := []string{fmt.Sprintf("%s to %s lacks rows that were in a damaged file", day.Since, day.Until)}
	if c.Complete || !slices.Equal(c.Gaps, v.State.Lost) || !slices.Equal(c.Missing(), want) {
		t.Errorf("got complete %v, the gaps %v and %q", c.Complete, c.Gaps, c.Missing())
	}
}

func TestAnUnlistedTimeIsAGap(t *testing.T) {
	h := planted.New(t).Tell("p p")
	h.State.Listed = utc.Spans{{Since: planted.Start + utc.Hour, Until: utc.Always.Until}}
	c := coverage.Judge(h.View(""))
	want := []string{"2026-09-04T00:00:00Z to 2026-09-04T00:59:59Z is not harvested"}
	if diff := cmp.Diff(want, c.Missing()); diff != "" || c.Complete {
		t.Errorf("complete is %t (-want +got):\n%s", c.Complete, diff)
	}
}
