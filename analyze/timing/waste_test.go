package timing_test

import (
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/timing"
	"almanac/data"
	"almanac/internal/utc"
)

func TestKindsOfWaste(t *testing.T) {
	type seconds struct{ Reruns, Timeouts, Superseded, Repeated float64 }
	timedOut := ending(data.Cancelled, 600)
	timedOut.Jobs[0].Notes = []string{planted.TimeoutNote}
	same := data.Run{SHA: "same"}
	sameInPull := data.Run{SHA: "same", Event: history.PullRequest, Branch: "topic"}

	for _, c := range []struct {
		name  string
		pace  utc.Time
		plant func(h *planted.History)
		want  seconds
	}{
		{
			name: "a timeout on a re-run counts once",
			plant: func(h *planted.History) {
				h.Add(data.Run{}, timedOut, timedOut)
			},
			want: seconds{Reruns: 600, Timeouts: 600},
		},
		{
			name: "superseded, though lint failed",
			pace: utc.Minute,
			plant: func(h *planted.History) {
				h.Add(same, ending(data.Cancelled, 200))
				h.Add(data.Run{SHA: "same", Workflow: "lint.yml"}, ending(data.Failure, 10))
				h.Add(data.Run{}, taking(300))
			},
			want: seconds{Superseded: 200},
		},
		{
			name: "cancelled by hand",
			plant: func(h *planted.History) {
				h.Add(data.Run{}, ending(data.Cancelled, 200))
				h.Add(data.Run{}, taking(300))
			},
		},
		{
			name: "a green commit again",
			plant: func(h *planted.History) {
				h.Add(data.Run{SHA: "same", Event: history.MergeGroup}, taking(60))
				h.Add(same, taking(70))
			},
			want: seconds{Repeated: 70},
		},
		{
			name: "one commit twice at once",
			pace: utc.Second,
			plant: func(h *planted.History) {
				h.Add(same, ending(data.Failure, 60))
				h.Add(sameInPull, ending(data.Failure, 70))
			},
			want: seconds{Repeated: 70},
		},
		{
			name: "the first of the two was cancelled",
			pace: utc.Second,
			plant: func(h *planted.History) {
				h.Add(same, ending(data.Cancelled, 60))
				h.Add(sameInPull, taking(70))
			},
		},
		{
			name: "a red commit again",
			plant: func(h *planted.History) {
				h.Add(same, ending(data.Failure, 60))
				h.Add(sameInPull, taking(70))
			},
		},
		{
			name: "a tag publishes, and tests again",
			plant: func(h *planted.History) {
				h.Add(same, taking(60))
				jobs := []planted.Job{{Name: "test", Seconds: 70}, {Name: "publish", Seconds: 500}}
				h.Add(data.Run{SHA: "same", Branch: "v1.0"}, planted.Attempt{Jobs: jobs})
			},
			want: seconds{Repeated: 70},
		},
		{
			name: "a schedule, and another workflow",
			plant: func(h *planted.History) {
				h.Add(same, taking(60))
				h.Add(data.Run{SHA: "same", Event: history.Schedule}, taking(60))
				h.Add(data.Run{SHA: "same", Workflow: "arm.yml"}, taking(60))
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := planted.New(t)
			if c.pace != 0 {
				h.Pace = c.pace
			}
			c.plant(h)
			runtime, _ := judge(t, h.View(""))
			w := &runtime.Waste
			got := seconds{
				Reruns:     w.Reruns.Seconds,
				Timeouts:   w.Timeouts.Seconds,
				Superseded: w.Superseded.Seconds,
				Repeated:   w.Repeated.Seconds,
			}
			check(t, "seconds", got, c.want)
			check(t, "total", w.Seconds(), c.want.Reruns+c.want.Timeouts+c.want.Superseded+c.want.Repeated)
		})
	}
}

func TestWasteIsSplitByWorkflowAndJob(t *testing.T) {
	h := planted.New(t)
	both := planted.Attempt{Jobs: []planted.Job{{Name: "lint", Seconds: 10}, {Name: "test", Seconds: 100}}}
	first := h.Add(data.Run{}, both, both, taking(100))
	second := h.Add(data.Run{Workflow: "arm.yml"}, taking(50), taking(50))
	runtime, _ := judge(t, h.View(""))
	check(t, "re-runs", runtime.Waste.Reruns, timing.Lost{
		Seconds: 260,
		RunIDs:  []int64{first.ID, second.ID},
		ByWorkflow: []timing.Share{
			{Workflow: "ci.yml", Jobs: 3, Seconds: 210},
			{Workflow: "arm.yml", Jobs: 1, Seconds: 50},
		},
		ByJob: []timing.Share{
			{Workflow: "ci.yml", Job: "test", Jobs: 2, Seconds: 200},
			{Workflow: "arm.yml", Job: "test", Jobs: 1, Seconds: 50},
			{Workflow: "ci.yml", Job: "lint", Jobs: 1, Seconds: 10},
		},
	})
}
