package pages

import (
	"testing"

	"almanac/analyze/allowlist"
	"almanac/analyze/flakes"
)

func TestTheQuarantineSaysForHowLongAndWhoMayLeave(t *testing.T) {
	active := allowlist.Quarantine{Status: allowlist.Active, Owner: "@ann", Since: today, AgeDays: 3, DaysLeft: 11}
	ended := allowlist.Quarantine{Status: allowlist.Ended}
	record := quietRecord()
	record.Flakes.Tests = []*flakes.Test{
		{ID: "c::a", Quarantine: &flakes.Quarantine{Quarantine: active, Earned: true, Explanation: "It passes."}},
		{ID: "c::free"},
		{ID: "c::b", Quarantine: &flakes.Quarantine{Quarantine: ended, Explanation: "It is still broken."}},
	}
	wantRows(t, newLayout(record).quarantineSection(),
		row{
			"Since":      "2026-09-04 (3 days)",
			"Quarantine": "[warn] in force (11 more days)",
			"Release":    "[good] earned (It passes.)",
			"Owner":      "@ann",
		},
		row{"Quarantine": "[bad] ended (a failure blocks again)", "Release": "[muted] not yet (It is still broken.)"},
	)
}
