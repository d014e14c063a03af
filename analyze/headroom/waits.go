package headroom

import "almanac/data"

// Waits summarises the times that tests waited for capacity. Its figures are nil unless the file was read.
type Waits struct {
	State          data.FileState `json:"state"`
	Available      bool           `json:"available"`
	Count          *int           `json:"count"`
	MalformedLines *int           `json:"malformed_lines"`
	Seconds        *float64       `json:"seconds_waited_total"`
	Longest        *float64       `json:"longest_wait_seconds"`
	LongestTest    *string        `json:"longest_wait_test"`
	Informed       *int           `json:"informed_waits"`
	Degraded       *int           `json:"degraded_waits"`
	Other          *int           `json:"other_waits"`
}

// MeasureWaits summarises a bundle's waits.
func MeasureWaits(t *data.Traces) Waits {
	w := Waits{State: t.Bundle.Waits, Available: t.Bundle.Waits == data.FileRead}
	if w.Available || w.State == data.Unparseable {
		w.MalformedLines = new(int(t.Bundle.MalformedWaits))
	}
	if !w.Available {
		return w
	}
	var informed, degraded, other int
	seconds := 0.0
	for _, wait := range t.Waits {
		switch wait.Mode {
		case "informed":
			informed++
		case "degraded":
			degraded++
		default:
			other++
		}
		if wait.Seconds == nil {
			continue
		}
		seconds += *wait.Seconds
		if w.Longest == nil || *wait.Seconds > *w.Longest {
			w.Longest = new(*wait.Seconds)
			w.LongestTest = optional(wait.Test)
		}
	}
	w.Count = new(len(t.Waits))
	w.Seconds = &seconds
	w.Informed = &informed
	w.Degraded = &degraded
	w.Other = &other
	return w
}

// JobWaits sums the waits of the job-runs that recorded them. Its figures are nil if none did.
type JobWaits struct {
	Runs    int      `json:"runs"`
	Count   *int     `json:"count"`
	Seconds *float64 `json:"seconds"`
	Longest *float64 `json:"longest_seconds"`
}

// sumWaits takes an empty file to mean that no test waited. A missing file says nothing.
func sumWaits(jobRuns []*JobRun) JobWaits {
	var runs, count int
	var seconds, longest float64
	for _, j := range jobRuns {
		w := j.Waits
		if w == nil || !w.Available && w.State != data.FileEmpty {
			continue
		}
		runs++
		count += orZero(w.Count)
		seconds += orZero(w.Seconds)
		longest = max(longest, orZero(w.Longest))
	}
	if runs == 0 {
		return JobWaits{}
	}
	return JobWaits{Runs: runs, Count: &count, Seconds: &seconds, Longest: &longest}
}
