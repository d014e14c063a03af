package pages

import (
	"strings"
	"testing"

	"almanac/analyze/failures"
	"almanac/analyze/fixes"
	"almanac/analyze/harm"
	"almanac/internal/joblog"
)

func TestWhatToFixFirstHasItsCauseAndItsCost(t *testing.T) {
	record := quietRecord()
	record.Failures.Groups = []*failures.Group{{ID: "g", Kind: joblog.Disk}}
	record.FixFirst = []fixes.Fix{
		{Kind: fixes.Job, Name: "build", Broken: true, Explanation: "It fails."},
		{Kind: fixes.Runner, Name: "rack", Group: "g", Cause: "No space", Harm: harm.Harm{RerunSeconds: 90, Pulls: 1}},
	}
	section := newLayout(record).fixFirstExcerpt()
	wantRows(t, section,
		row{"What": "build (It fails.)", "Problem": "[bad] broken job", "Cause": "not known"},
		row{"Problem": "[warn] bad runner", "Cause": "No space", "Cost": "1m 30s of re-runs; 1 PR hit"},
	)
	if got := section.Table.Rows[1].Cells[2].Link; got != FailurePath("g") {
		t.Errorf("the cause leads to %q", got)
	}
}

func TestACauseThatOnlyForksGaveSaysSo(t *testing.T) {
	record := quietRecord()
	group := &failures.Group{
		ID:        "g",
		Headline:  "lie",
		ForksOnly: true,
		Where:     []failures.JobCount{{Job: "a, b"}, {Job: "c"}},
	}
	record.Failures.Groups = []*failures.Group{group}
	l := newLayout(record)
	wantRows(t, l.groupsSection(), row{"Cause": "lie (in a, b; c; " + onlyForksNote + ")"})
	if lead := l.groupPage(group).Lead; !strings.Contains(lead, onlyForksNote) {
		t.Errorf("the lead is %q", lead)
	}
}

func TestEveryKindOfFailureHasAMeaning(t *testing.T) {
	for _, kind := range append(joblog.Kinds(), joblog.Unknown) {
		if kindMeanings[kind] == "" {
			t.Errorf("%s has none", kind)
		}
	}
}
