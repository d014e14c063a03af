package pulls_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/pulls"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/utc"
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestAPullRequestCostsAllItsRuns(t *testing.T) {
	h := planted.New(t).Tell("pr:ff pr:p queue:f queue:p queue:p")
	h.Merge(1)
	v := h.View("")
	got := pulls.Judge(v)
	check(t, "list", got.List, []*pulls.Pull{
		{Number: 1, Merged: h.Now, Reruns: 1, JobSeconds: 360, FirstGreen: new(3670.0), RunIDs: v.Runs.IDs()},
	})
	check(t, "cost", got.MergedCost, stats.Estimate{N: 1, Value: new(360.0)})
	check(t, "cost alone", pulls.MergedCost(v), got.MergedCost)
}

func TestACostThatIsNotKnownIsNoZero(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{Event: history.PullRequest, Pull: 1}, planted.Attempt{Unfetched: true})
	h.Merge(1)
	check(t, "cost", pulls.MergedCost(h.View("")), stats.Estimate{})
}

func TestAPullRequestOlderThanTheHistoryHasNoFirstGreen(t *testing.T) {
	h := planted.New(t).Tell("pr:p")
	h.AddPull(data.Pull{Number: 1, Created: planted.Start - 200*utc.Day})
	got := pulls.Judge(h.View(""))
	check(t, "its own", got.List[0].FirstGreen, nil)
	check(t, "of all", got.FirstGreen, stats.Spread{})
}

func TestTheMergeQueue(t *testing.T) {
	h := planted.New(t).Tell("pr:ff pr:p queue:f queue:p queue:pp")
	v := h.View("")
	q := pulls.JudgeQueue(v)
	check(t, "entries", q.Entries, 3)
	check(t, "wait", q.Wait, stats.SpreadOf([]float64{10, 10, 10}))
	check(t, "execution", q.Execution, stats.SpreadOf([]float64{60, 60, 60}))
	check(t, "retry", q.Retry, stats.SpreadOf([]float64{1200}))
	check(t, "re-entry", q.Reentry, stats.SpreadOf([]float64{3530, 3530}))
	check(t, "failed after green", q.ByCohort, map[string]stats.Estimate{history.PullRequest: stats.Rate(1, 3)})
	check(t, "failed runs", q.FailedRunIDs, []int64{v.Runs[2].ID})

	alerts := pulls.QueueAlerts(h.Load("", history.Filter{Events: []string{history.Push}}).At(h.Window()))
	check(t, "message", alerts[0].Message,
		"1 of 3 entries (33.3%) failed after passing on the pull request; the limit is 15.0%.")
	check(t, "since", alerts[0].Since, h.Now)
}

func TestNoQueueAlert(t *testing.T) {
	for _, c := range []struct {
		name      string
		story     string
		unfetched int
	}{
		{name: "no queue", story: "pr:p p"},
		{name: "too few entries", story: "pr:p queue:f queue:f"},
		{name: "the pull request was red", story: "pr:f queue:f*3"},
		{name: "within the limit", story: "pr:p queue:f queue:p*6"},
		{name: "unfetched entries could flip it", story: "pr:p queue:f queue:p*5", unfetched: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := planted.New(t).Tell(c.story)
			for range c.unfetched {
				run := data.Run{Event: history.MergeGroup, Branch: "gh-readonly-queue/main/pr-1-abc"}
				h.Add(run, planted.Attempt{Conclusion: data.Cancelled, Unfetched: true})
			}
			check(t, "alerts", pulls.QueueAlerts(h.View("")), nil)
		})
	}
}

// addMerges merges a pull request on each of some days. Each has one run on the day, and one some days before.
func addMerges(h *planted.History, days, seconds int, before utc.Time) {
	attempt := planted.Attempt{Jobs: []planted.Job{{Name: "test", Seconds: seconds}}}
	for range days {
		h.Wait(utc.Day - 2*h.Pace)
		number := int32(h.NewID())
		run := data.Run{Event: history.PullRequest, Pull: number, Branch: fmt.Sprint("topic-", number)}
		h.Add(run, attempt)
		if run.Created = h.Now - before; run.Created > planted.Start {
			h.Add(run, attempt)
		}
		h.Merge(number)
	}
}

func TestARiseInCost(t *testing.T) {
	h := planted.New(t)
	addMerges(h, 20, 100, utc.Hour)
	addMerges(h, 5, 200, utc.Hour)
	loaded := h.Load("", history.Filter{Events: []string{history.Push}})
	alerts := pulls.CostAlerts(loaded.At(history.Ending(h.Now, 5*utc.Day)))
	check(t, "message", alerts[0].Message, "Runner time for each rose by 100%, from 3m 20s (n=5) to 6m 40s (n=5).")
	check(t, "since", alerts[0].Since, h.Now-3*utc.Day)
	check(
		t,
		"id a day earlier",
		pulls.CostAlerts(loaded.At(history.Ending(h.Now-utc.Day, 5*utc.Day)))[0].ID,
		alerts[0].ID,
	)
}

func TestRunsFromBeforeTheHistoryMakeNoRise(t *testing.T) {
	h := planted.New(t)
	addMerges(h, 10, 100, 5*utc.Day)
	check(t, "alerts", pulls.CostAlerts(h.Load("", history.Filter{}).At(history.Ending(h.Now, 5*utc.Day))), nil)
}
