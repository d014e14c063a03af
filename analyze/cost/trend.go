package cost

import (
	"almanac/analyze/history"
	"almanac/analyze/timing"
	"almanac/internal/utc"
)

// Trend sets the window beside the period of the same length just before it.
type Trend struct {
	Before utc.Span `json:"previous_period"`
	// Previous and Current are the two periods' costs. In a sum they are of the repositories that have a trend.
	Previous Amount `json:"previous"`
	Current  Amount `json:"current"`
	// MinutesChange is a fraction of the previous minutes: 0.25 is a quarter more. It is nil if there were none.
	MinutesChange *float64 `json:"minutes_change"`
	// DollarsChange is the same for the dollars. It is nil if nothing was charged before, or has a price now.
	DollarsChange *float64 `json:"dollars_change"`
}

func newTrend(before utc.Span, previous, current Amount) *Trend {
	t := &Trend{Before: before, Previous: previous, Current: current}
	if previous.BilledMinutes > 0 {
		t.MinutesChange = new(rounded(float64(current.BilledMinutes)/float64(previous.BilledMinutes) - 1))
	}
	if previous.Charged() && current.Dollars != nil {
		t.DollarsChange = new(rounded(*current.Dollars / *previous.Dollars - 1))
	}
	return t
}

// findTrend gives nil unless the previous period is wholly known. GitHub lists a time whose runs it has deleted as
// one that had none, so the history must also have a run from that period's first day, or from before it.
func findTrend(meter *Meter, v history.View, current Amount) *Trend {
	previous := v.At(v.WindowEndingAt(v.Window.Since - utc.Second))
	if len(v.Runs) == 0 || v.Runs[0].Created > previous.Window.Since+utc.Day || !isComplete(previous) {
		return nil
	}
	return newTrend(previous.Window, meter.Total(previous.Counted), current)
}

func findDays(meter *Meter, runs history.Runs, wasted []timing.WastedJob) []Day {
	calendar := runs.Calendar()
	waste := make([]tally, len(calendar))
	for _, w := range wasted {
		waste[calendar.Index(w.Run.Created)].add(meter.charge(w.Run, w.Job))
	}
	days := make([]Day, len(calendar))
	for i, day := range calendar {
		days[i] = Day{Day: day, Amount: meter.Total(runs.Within(utc.WholeDay(day))), Wasted: waste[i].amount()}
	}
	return days
}
