package shakenfist

import (
	"fmt"
	"strings"

	"almanac/analyze/headroom"
	"almanac/data"
	"almanac/internal/words"
)

// describe gives one line for each thing that `ci headroom` found. whyOff is empty unless the gate is turned off.
func describe(summary *headroom.Summary, waits headroom.Waits, whyOff string) []string {
	verdict := &summary.Verdict
	lines := []string{
		"Cluster-wide p90: " + describeBand(verdict.P90, verdict.Band),
		"Per-node maximum p90: " + describeBand(verdict.PerNodeP90, verdict.PerNodeBand),
		"Refusal warning: " + describeRefusals(summary),
	}
	if summary.Guard.Denials != nil {
		lines = append(lines, fmt.Sprintf("Guard denials: %d", *summary.Guard.Denials))
	}
	if waits.State != data.NotRequested {
		lines = append(lines, "Capacity waits: "+describeWaits(waits))
	}
	switch {
	case verdict.Gates && whyOff != "":
		lines = append(lines, "Gate: would fail, but is off, as "+whyOff)
	case verdict.Gates:
		lines = append(lines, "Gate: fails, with exit status 3")
	case verdict.Is(headroom.Oversubscribed):
		lines = append(lines, "Gate: WITHHELD, as "+strings.Join(verdict.GateWithheld, "; "))
	}
	return lines
}

func describeBand(p90 *float64, band *headroom.Band) string {
	if p90 == nil {
		return "NO VERDICT"
	}
	return fmt.Sprintf("%.3f, %s", *p90, *band)
}

func describeRefusals(summary *headroom.Summary) string {
	warning := summary.Verdict.RefusalWarning
	if warning == nil {
		return "UNKNOWN"
	}
	drops := words.Count(*summary.Census.CapacityDrops, "capacity-stage drop")
	if *warning {
		return "YES, with " + drops
	}
	return "no, with " + drops
}

func describeWaits(waits headroom.Waits) string {
	if !waits.Available {
		return "the file is " + string(waits.State)
	}
	longest := 0.0
	if waits.Longest != nil {
		longest = *waits.Longest
	}
	test := "an unnamed test"
	if waits.LongestTest != nil {
		test = *waits.LongestTest
	}
	return fmt.Sprintf("%d (%d informed, %d degraded), %s in all; the longest was %s, in %s",
		*waits.Count, *waits.Informed, *waits.Degraded, words.Duration(*waits.Seconds), words.Duration(longest), test)
}
