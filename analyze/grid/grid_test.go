package grid

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/collect"
)

// plant adds a push for each word, with a letter for each attempt of the job test: p passed, f failed, c cancelled.
func plant(t *testing.T, story string) *planted.History {
	h := planted.New(t)
	cancelled := planted.Job{Name: "test", Conclusion: data.Cancelled, Seconds: 5, Notes: []string{}}
	attempts := map[rune]planted.Attempt{
		'p': planted.Printing(""),
		'f': planted.Printing(planted.CompileError),
		'c': {Conclusion: data.Cancelled, Jobs: []planted.Job{cancelled}},
	}
	for word := range strings.FieldsSeq(story) {
		h.Add(data.Run{}, collect.Map([]rune(word), func(letter rune) planted.Attempt { return attempts[letter] })...)
	}
	return h
}

func oldestFirst(g Grid) []State {
	states := collect.Map(g.Commits, func(c Commit) State { return c.Cells[0].State })
	slices.Reverse(states)
	return states
}

func TestStreaksAreToldFromLoneFailuresAndFlakes(t *testing.T) {
	for story, want := range map[string][]State{
		"p f p":       {Passed, FailedOnce, Passed},
		"p f":         {Passed, FirstRed},
		"p f f p":     {Passed, FirstRed, StillRed, Passed},
		"p f c f":     {Passed, FirstRed, Cancelled, StillRed},
		"f f":         {StillRed, StillRed},
		"p fp cp fc":  {Passed, Flaky, Passed, FirstRed},
		"p pf fpp pc": {Passed, FailedOnce, Flaky, Passed},
	} {
		if diff := cmp.Diff(want, oldestFirst(Make(plant(t, story).View("")))); diff != "" {
			t.Errorf("%s: %s", story, diff)
		}
	}
}

func TestAStreakNamesItsEndsAndItsLine(t *testing.T) {
	g := Make(plant(t, "p f f p f").View(""))
	if len(g.Streaks) != 2 {
		t.Fatalf("want 2 streaks, got %+v", g.Streaks)
	}
	lasting, mended := g.Streaks[0], g.Streaks[1]
	if lasting.MendedBy != nil || lasting.First.SHA != g.Commits[0].SHA || lasting.Cell.Line != planted.CompileError {
		t.Errorf("the lasting streak is %+v", lasting)
	}
	if mended.Commits != 2 || mended.First.SHA != g.Commits[3].SHA || mended.MendedBy.SHA != g.Commits[1].SHA {
		t.Errorf("the mended streak is %+v", mended)
	}
}

func TestAStreakThatBeganBeforeTheWindowHasNoFirstRedCommitInIt(t *testing.T) {
	h := plant(t, "p f f f")
	g := Make(h.Load("", history.Filter{}).At(history.Ending(h.Now, 2*h.Pace)))
	if diff := cmp.Diff([]State{StillRed, StillRed}, oldestFirst(g)); diff != "" {
		t.Error(diff)
	}
	if got := g.Streaks[0].Commits; got != 3 {
		t.Errorf("want a streak of 3 commits, got %d", got)
	}
}

func TestARunThatFailedWithNoJobHasAColumn(t *testing.T) {
	h := plant(t, "p")
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.StartupFailure})
	h.Add(data.Run{Event: history.PullRequest, Branch: "topic"}, planted.Printing(planted.DiskFull))
	g := Make(h.View(""))
	if diff := cmp.Diff(
		[]history.JobKey{{Workflow: "ci.yml"}, {Workflow: "ci.yml", Name: "test"}},
		g.Jobs,
	); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]State{NotRun, FirstRed}, oldestFirst(g)); diff != "" {
		t.Error(diff)
	}
}

func TestATestThatPassedOnARetryMakesItsJobFlaky(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Attempt{
		Jobs:    []planted.Job{{Name: "test", Seconds: 60}},
		Reports: map[string][]planted.Test{"junit": {{ID: "t", Outcome: data.TestFlaky}}},
	})
	if diff := cmp.Diff([]State{Flaky}, oldestFirst(Make(h.View("")))); diff != "" {
		t.Error(diff)
	}
}

func TestAFailureAfterACancellationIsNotRed(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Cancelled, Jobs: []planted.Job{
		{Name: "build", Conclusion: data.Failure, Seconds: 600},
		{Name: "test", Conclusion: data.Cancelled, Seconds: 590, Notes: []string{}},
	}})
	if diff := cmp.Diff([]State{Cancelled}, oldestFirst(Make(h.View("")))); diff != "" {
		t.Error(diff)
	}
}
