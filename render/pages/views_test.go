package pages

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

func detailedLayout(t *testing.T, h *planted.History) layout {
	t.Helper()
	store := h.Store()
	query := analyze.Query{Window: h.Window(), Now: h.Window().Until, Detail: analyze.WithEarlierRuns}
	record, err := analyze.Build(store, store.State, h.Config(""), query)
	if err != nil {
		t.Fatal(err)
	}
	return newLayout(record)
}

func TestTheGridSaysWhyUnderTheFirstRedCommitOnly(t *testing.T) {
	h := planted.New(t)
	for _, output := range []string{"", planted.CompileError, planted.CompileError} {
		h.Add(data.Run{}, planted.Printing(output))
	}
	page := detailedLayout(t, h).commitsPage(0)
	if page.Lead != "The branch is red in test." {
		t.Errorf("the lead is %q", page.Lead)
	}
	wantRows(
		t,
		page.Sections[0],
		row{"Mended by": "[bad] still failing", "Red commits": "2", "Why": planted.CompileError},
	)

	rows := page.Sections[1].Matrix.Rows
	if diff := cmp.Diff([]string{"test: " + planted.CompileError}, rows[1].Lines); diff != "" {
		t.Error(diff)
	}
	if newest := rows[0]; len(newest.Lines) != 0 || newest.Marks[0].Line != planted.CompileError {
		t.Errorf("want the line in the newest commit's mark alone, got %+v", newest)
	}
}

func TestAStreakOfARemovedJobIsNotCalledFailing(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Printing(planted.CompileError))
	h.Add(data.Run{}, planted.Attempt{Jobs: []planted.Job{{Name: "renamed", Seconds: 60}}})
	want := row{"Mended by": "[muted] no pass since (it does not make the branch red)"}
	wantRows(t, detailedLayout(t, h).streaksSection(), want)
}

func TestAnIncompleteWeekIsABoundAndTheNewestIsNotCharted(t *testing.T) {
	h := planted.New(t).Tell("p p")
	h.Wait(7 * utc.Day)
	h.Tell("p p p")
	h.Wait(7 * utc.Day)
	h.Tell("p")
	sections := detailedLayout(t, h).trendsPage().Sections
	wantRows(t, sections[len(sections)-1], row{"Runs": "≥ 1"}, row{"Runs": "3"}, row{"Runs": "≥ 2"})
	if weeks := len(sections[0].Chart.Series[0].X); weeks != 2 {
		t.Errorf("want 2 weeks in the chart, got %d", weeks)
	}
}

func TestAFailureIsExplainedInPlainWords(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Printing(planted.DiskFull), planted.Printing(""))
	l := detailedLayout(t, h)
	drawn := NewDrawn(l.Record)
	got := drawn.Failures(l.Detail.Runs.Days[0].Runs)[0]
	if got.Blame.Text != "The infrastructure failed" || got.Attempt != 1 || got.Headline != planted.DiskFull {
		t.Errorf("got %+v", got)
	}
	if cause := drawn.Causes()[0]; cause.Link == "" || got.Cause != cause.Link || cause.Text != planted.DiskFull {
		t.Errorf("the failure leads to %q, and its cause is %+v", got.Cause, cause)
	}
}
