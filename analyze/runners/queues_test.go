package runners_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/runners"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/utc"
)

var (
	prompt  = planted.Job{Name: "test", Labels: "gpu", Seconds: 60}
	delayed = planted.Job{Name: "test", Labels: "gpu", Seconds: 60, Wait: 50 * utc.Minute}
	stuck   = planted.Job{Name: "test", Labels: "gpu", Seconds: 3000, NeverStarted: true, Conclusion: data.Cancelled}
)

func addRuns(h *planted.History, times int, jobs ...planted.Job) {
	for range times {
		h.Add(data.Run{}, planted.Attempt{Jobs: jobs})
	}
}

func TestQueuesCountJobsThatNeverStarted(t *testing.T) {
	h := planted.New(t)
	addRuns(h, 5, prompt, planted.Job{Name: "lint", Labels: "arm"}, planted.Job{Name: "docs", Conclusion: data.Skipped})
	addRuns(h, 3, stuck)
	v := h.View("")
	want := []runners.Queue{
		{Labels: "gpu", Spread: stats.Spread{N: 8, P50: new(10.0), P90: new(3000.0)}, NeverStarted: 3},
		{Labels: "arm", Spread: stats.Spread{N: 5, P50: new(10.0), P90: new(10.0)}},
	}
	if diff := cmp.Diff(want, runners.Queues(v.Counted), cmpopts.IgnoreUnexported(runners.Queue{})); diff != "" {
		t.Error(diff)
	}
	alerts := runners.QueueAlerts(v)
	check(t, "subject", alerts[0].Subject, "gpu")
	check(t, "since", alerts[0].Since, h.Now+50*utc.Minute)
	check(
		t,
		"message",
		alerts[0].Message,
		"In the last 7 days, 3 of 8 jobs waited over 30m 00s for a runner, "+
			"and the p90 is 50m 00s. 3 jobs never started.",
	)
}

func TestQueueWait(t *testing.T) {
	for _, c := range []struct {
		name      string
		plant     func(h *planted.History)
		wantAlert bool
	}{
		{name: "over a tenth wait", wantAlert: true, plant: func(h *planted.History) {
			addRuns(h, 26, prompt)
			addRuns(h, 3, delayed)
		}},
		{name: "a tenth wait", plant: func(h *planted.History) {
			addRuns(h, 27, prompt)
			addRuns(h, 3, delayed)
		}},
		{name: "one unlucky run", plant: func(h *planted.History) {
			addRuns(h, 2, prompt)
			addRuns(h, 1, slices.Repeat([]planted.Job{delayed}, 20)...)
		}},
		{name: "over a week ago", plant: func(h *planted.History) {
			addRuns(h, 20, delayed)
			h.Wait(history.Week)
			addRuns(h, 3, prompt)
		}},
		{name: "an unfetched run could flip it", plant: func(h *planted.History) {
			addRuns(h, 26, prompt)
			addRuns(h, 3, delayed)
			h.Add(data.Run{}, planted.Attempt{Unfetched: true})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := planted.New(t)
			c.plant(h)
			check(t, "has an alert", len(runners.QueueAlerts(h.View(""))) == 1, c.wantAlert)
		})
	}
}

func TestALongQueueKeepsItsID(t *testing.T) {
	h := planted.New(t)
	h.Pace = 12 * utc.Hour
	addRuns(h, 40, delayed)
	loaded := h.Load("", history.Filter{})
	now := runners.QueueAlerts(loaded.At(h.Window()))
	earlier := runners.QueueAlerts(loaded.At(history.Ending(h.Now-10*utc.Day, utc.Day)))
	check(t, "id", earlier[0].ID, now[0].ID)
}
