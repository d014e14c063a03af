package artifact

import (
	"testing"

	"almanac/data"
)

func TestAReportHasOneChecksumWhereverItLies(t *testing.T) {
	sumsOf := func(content string) string {
		var rows data.Rows
		read(t, content).AddTo(&rows, data.Artifact{})
		return rows.Artifacts[0].ReportSums
	}
	passed := sumsOf(suite("s", pass))
	failed := sumsOf(suite("s", fail))
	if len(passed) != data.ReportSumLength || passed == failed {
		t.Fatalf("got the checksums %q and %q", passed, failed)
	}
	merged := zipOf("1/r.xml", suite("s", pass), "2.zip", zipOf("r.xml", suite("s", fail)), "none.xml", suite("s", ""))
	if got, want := sumsOf(merged), min(passed, failed)+max(passed, failed); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
