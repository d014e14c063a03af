package artifact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

func TestAReportHasOneChecksumWhereverItLies(t *testing.T) {
	sumsOf := func(content string) string { return rowsOf(t, content).Artifacts[0].ReportSums }
	passed := sumsOf(suite(pass))
	failed := sumsOf(suite(fail))
	if len(passed) != data.ReportSumLength || passed == failed {
		t.Fatalf("got the checksums %q and %q", passed, failed)
	}
	merged := zipOf(
		file{name: "1/r.xml.gz", content: gzipOf(suite(pass))},
		file{name: "2.zip", content: zipOf(file{name: "r.xml", content: suite(fail)})},
		file{name: "none.xml", content: suite("")},
	)
	if got, want := sumsOf(merged), min(passed, failed)+max(passed, failed); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRowsKeepEveryMissButOnlySomeText(t *testing.T) {
	const failures = 2000
	var cases strings.Builder
	message := "password=hunter22 " + strings.Repeat("long ", 500)
	for i := range failures {
		fmt.Fprintf(&cases, `<testcase name="t%d"><failure message="%s"/></testcase>`, i, message)
	}
	rows := rowsOf(t, zipOf(file{name: "r.xml", content: suite(cases.String())}, report))
	type totals struct{ Failed, Passed, Misses, Results, TextBytes int }
	a := rows.Artifacts[0]
	got := totals{Failed: int(a.Failed), Passed: int(a.Passed), Misses: len(rows.Misses), Results: rows.Results.Len()}
	for _, miss := range rows.Misses {
		got.TextBytes += len(miss.Message)
		if strings.Contains(miss.Message, "hunter22") {
			t.Fatal("a password was kept")
		}
	}
	want := totals{
		Failed:    failures,
		Passed:    1,
		Misses:    failures,
		Results:   failures + 1,
		TextBytes: testreport.MaxMessages * clean.MaxMessage,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFailedHookIsStoredAsAFailureOutsideAnyTest(t *testing.T) {
	const hook = `<testcase name='"before each" hook for "opens"'><failure message="no database"/></testcase>`
	rows := rowsOf(t, suite(hook+pass))
	want := []data.Miss{{
		RunID:      7,
		ArtifactID: 8,
		File:       "s",
		Outcome:    data.TestFailed,
		Message:    `"before each" hook for "opens": no database`,
	}}
	if diff := cmp.Diff(want, rows.Misses); diff != "" {
		t.Error(diff)
	}
	if a := rows.Artifacts[0]; a.Failed != 0 || a.Passed != 1 || rows.Results.Len() != 1 {
		t.Errorf("got %d results in %+v, want only the pass", rows.Results.Len(), a)
	}
}

func TestRetriesAreHiddenUntilOneIsSeen(t *testing.T) {
	cases := []struct{ content, want string }{
		{content: playwrightOf("chromium", pass), want: "playwright"},
		{content: playwrightOf("chromium", `<testcase name="a"><flakyFailure/></testcase>`), want: ""},
		{content: suite(pass), want: ""},
	}
	for _, c := range cases {
		if got := rowsOf(t, c.content).Artifacts[0].HidesRetries; got != c.want {
			t.Errorf("%s: got %q, want %q", c.content, got, c.want)
		}
	}
}

func TestTheReasonSaysWhatGaveNoRows(t *testing.T) {
	cut := file{name: "cut.xml", content: "<testsuite>" + pass}
	cases := []struct {
		files []file
		want  string
	}{
		{files: []file{report}, want: ""},
		{files: []file{{name: "log.txt"}}, want: "it holds no test report and no series"},
		{files: []file{cut, cut}, want: "cut.xml: the XML is cut off or broken"},
		{
			files: []file{cut, {name: "2.xml", content: "<testsuite>"}, {name: "3.xml", content: "<testsuite>"}},
			want:  "cut.xml: the XML is cut off or broken (and 2 more files)",
		},
	}
	for _, c := range cases {
		if got := rowsOf(t, zipOf(c.files...)).Artifacts[0].Reason; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
